#include "passes/pointers/forms/globals_buffer.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"
#include "passes/pointers/analysis/host_data.h"
#include "passes/pointers/forms/byte_image.h"

namespace spvlegal {
namespace {

// A driver keeps a smaller table in registers, or folds it.
constexpr uint64_t kLargeTableBytes = 256;
// Its first bytes are part of the reflection.
constexpr uint64_t kMaxBufferBytes = uint64_t{1} << 26;
// clspv's reflection has them in one string, in hexadecimal.
constexpr uint64_t kMaxClspvBytes = 131064;

bool Writes(const Access& access) {
  const bool is_store = access.kind == AccessKind::kStore && !access.inst->Has(kInitializes);
  return is_store || (access.kind == AccessKind::kAtomic && access.inst->op() != spv::OpAtomicLoad);
}

// A store that completes an initializer, with what is known only at run time.
bool IsLateInitializer(const Access& access) {
  if (!access.inst->Has(kInitializes)) return false;
  const Inst* value = StoreOp(access.inst).value();
  return !IsConstant(value) || IsSpecConstant(value) || !access.offset.is_constant();
}

// The first that neither the arguments nor the literal samplers use.
uint32_t FreeSet(const Module& module) {
  uint32_t last = 0;
  for (const EntryPoint& entry : module.entry_points) {
    for (const KernelArgument& argument : entry.kernel_arguments) last = std::max(last, argument.set);
  }
  return last + 1;
}

class Gatherer {
 public:
  Gatherer(PassContext& context, Roots& roots, Accesses& accesses)
      : context_(context), module_(context.module()), layout_(context.layout()), roots_(roots), accesses_(accesses) {}

  void Run() {
    for (RootId id = 1; id < accesses_.size(); ++id) {
      if (BelongsInBuffer(roots_[id], accesses_[id])) Place(roots_[id], accesses_[id]);
    }
    if (moved_.empty()) return;
    GlobalsBuffer& globals = module_.globals;
    globals.data.resize(RoundUp(std::max<size_t>(globals.data.size(), 1), 4));
    globals.set = FreeSet(module_);
    Inst* buffer = module_.NewVariable(spv::StorageClassStorageBuffer, module_.ArrayType(module_.U32Type(), nullptr));
    module_.SetName(buffer, "globals");
    module_.Decorate(buffer, spv::DecorationDescriptorSet, {Lit(globals.set)});
    module_.Decorate(buffer, spv::DecorationBinding, {Lit(globals.binding)});
    const RootId root = roots_.Of(buffer);
    accesses_.resize(roots_.size());
    accesses_[root] = std::move(moved_);
  }

 private:
  bool BelongsInBuffer(const Root& root, const std::vector<Access>& accesses) {
    const spv::StorageClass storage = StorageOf(root.variable);
    const bool is_global = storage == spv::StorageClassCrossWorkgroup || storage == spv::StorageClassUniformConstant;
    if (!is_global || root.is_handle || accesses.empty()) return false;
    const bool is_completed_late = std::ranges::any_of(accesses, IsLateInitializer);
    if (std::ranges::any_of(accesses, Writes) || (IsFilledByHost(root.variable) && !is_completed_late)) {
      if (is_completed_late) return Refuse(root, accesses, "starts with an address or a specialization constant");
      return !context_.options().clspv_reflection ||
             Refuse(root, accesses, "needs a buffer that clspv's hosts do not bind");
    }
    const auto is_indexed = [](const Access& each) { return !each.offset.is_constant(); };
    if (is_completed_late || layout_.Size(root.type) < kLargeTableBytes || std::ranges::none_of(accesses, is_indexed)) {
      return false;
    }
    const bool for_clspv = context_.options().clspv_reflection;
    if (for_clspv ? ClspvHostTakes(root) : context_.options().tables_in_buffer) return true;
    const std::string remedy =
        for_clspv ? "clspv's hosts have no room for it in a buffer" : "pass `--tables-in-buffer`";
    if (HasTooManyParts(root.type) && VariableOp(root.variable).initializer() &&
        ListsParts(VariableOp(root.variable).initializer()))
      return Refuse(root, accesses, "is too large to be copied; " + remedy);
    context_.Remark(accesses.front().inst, "table: each invocation has a copy of `" + DisplayName(root.variable) +
                                               "`; " + (for_clspv ? remedy : "`--tables-in-buffer` shares one"));
    return false;
  }

  bool ClspvHostTakes(const Root& root) {
    return module_.clspv.spare_buffers != 0 && NextOffset(root) + layout_.PaddedExtent(root.type) <= kMaxClspvBytes;
  }

  uint64_t NextOffset(const Root& root) {
    const uint64_t stated = std::min(root.variable->DecorationValue(spv::DecorationAlignment).value_or(1), 4096U);
    return RoundUp(module_.globals.data.size(), std::max<uint64_t>({layout_.Alignment(root.type), stated, 4}));
  }

  // For the one instruction that would have to list them.
  static bool HasTooManyParts(const Inst* type) {
    constexpr uint64_t kMostOperands = 65532;
    while (IsStruct(type) && type->size() == 1) type = PartType(type, 0);
    return PartCount(type).value_or(0) > kMostOperands;
  }

  bool Refuse(const Root& root, const std::vector<Access>& accesses, const std::string& why) {
    context_.Error(Code::kUnsupported, accesses.back().inst,
                   "the program-scope variable `" + DisplayName(root.variable) + "` " + why);
    return false;
  }

  void Place(const Root& root, std::vector<Access>& accesses) {
    std::vector<uint8_t>& data = module_.globals.data;
    const uint64_t offset = NextOffset(root);
    const uint64_t size = layout_.PaddedExtent(root.type);
    if (offset + size > kMaxBufferBytes) {
      return context_.Error(Code::kLimit, root.variable, "the program-scope variables are past the limit of 64 MiB");
    }
    data.resize(offset + size);
    if (Inst* initializer = VariableOp(root.variable).initializer()) {
      Fill(offset, size, initializer);
      DropInitializer(root.variable);
    }
    // The name that a host looks up.
    const std::optional<Linkage> linkage = LinkageOf(root.variable);
    module_.globals.variables.push_back({linkage ? linkage->symbol : std::string(root.variable->name()),
                                         static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
    for (Access& access : accesses) {
      access.offset = access.offset.Plus(static_cast<int64_t>(offset));
      if (access.inst->Has(kInitializes)) {
        Fill(access.offset.constant(), layout_.Size(access.shape), StoreOp(access.inst).value());
        access.inst->Erase();
      } else {
        moved_.push_back(access);
      }
    }
    accesses.clear();
  }

  void Fill(uint64_t offset, uint64_t size, Inst* constant) {
    const ByteImage image(module_, layout_, constant);
    for (uint64_t i = 0; i < size && !image.is_zero(); ++i) {
      module_.globals.data.at(offset + i) = static_cast<uint8_t>(image.ReadBytes(static_cast<int64_t>(i), 1));
    }
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  Roots& roots_;
  Accesses& accesses_;
  std::vector<Access> moved_;
};

}  // namespace

void GatherGlobals(PassContext& context, Roots& roots, Accesses& accesses) {
  if (!context.module().semantics.host_binds_variables) Gatherer(context, roots, accesses).Run();
}

}  // namespace spvlegal
