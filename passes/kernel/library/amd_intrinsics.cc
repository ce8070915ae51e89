#include "passes/kernel/library/amd_intrinsics.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Three integers in a row, one for each axis.
struct Field {
  uint64_t offset;
  uint32_t bytes;
  spv::BuiltIn built_in;  // BuiltInMax: zeros.
};

// Of code object version 5 and later. The third is the size of a partial workgroup, which Vulkan does not have.
constexpr Field kImplicitArguments[] = {{0, 4, spv::BuiltInNumWorkgroups},
                                        {12, 2, spv::BuiltInWorkgroupSize},
                                        {18, 2, spv::BuiltInMax},
                                        {40, 8, spv::BuiltInGlobalOffset}};
// HSA's kernel dispatch packet.
constexpr Field kDispatchPacket[] = {{4, 2, spv::BuiltInWorkgroupSize}, {12, 4, spv::BuiltInGlobalSize}};

struct Place {
  std::span<const Field> record;  // Empty for any other value.
  uint64_t offset = 0;
};

class LaunchData {
 public:
  LaunchData(PassContext& context, BuiltInLoader& built_ins)
      : module_(context.module()), layout_(context.layout()), built_ins_(built_ins), builder_(module_) {}

  bool Run() {
    if (!FindImports()) return false;
    module_.ForEachInst([&](Inst* inst) { Visit(inst); });
    // A phi may come before the address that it takes.
    bool escapes = false;
    module_.ForEachInst([&](const Inst* inst) {
      escapes |= !IsAddress(inst) && std::ranges::any_of(inst->operands(), [&](Operand each) {
        return each.is_id() && IsAddress(each.id());
      });
    });
    if (escapes) return true;
    for (Inst* address : addresses_) address->Erase();
    return true;
  }

 private:
  bool IsAddress(const Inst* inst) const { return !places_.Get(inst).record.empty(); }

  bool FindImports() {
    bool found = false;
    for (const Function* function : module_.functions) {
      const std::optional<Linkage> linkage = function->entry() ? std::nullopt : LinkageOf(function);
      const std::string name = linkage ? IntrinsicName(linkage->symbol) : "";
      if (name == "amdgcn_implicitarg_ptr") imports_[function] = {kImplicitArguments};
      if (name == "amdgcn_dispatch_ptr") imports_[function] = {kDispatchPacket};
      found |= !imports_.Get(function).record.empty();
    }
    return found;
  }

  void Visit(Inst* inst) {
    if (inst->op() == spv::OpLoad) {
      if (Inst* value = Read(inst, places_.Get(AccessedPointer(inst)))) return builder_.Replace(inst, value);
    } else if (const Place place = IsPointer(inst->type()) ? PlaceOf(inst) : Place(); !place.record.empty()) {
      places_[inst] = place;
      addresses_.push_back(inst);
    }
  }

  Place PlaceOf(const Inst* pointer) {
    const spv::Op op = pointer->op();
    if (op == spv::OpFunctionCall) return imports_.Get(Callee(pointer));
    if (op == spv::OpBitcast || op == spv::OpPtrCastToGeneric) return places_.Get(SourceOf(pointer));
    if (!IsPtrAccessChain(op) || pointer->size() != ChainOp::kFirstIndex + 1) return {};
    const Inst* base = ChainOp(pointer).base();
    const std::optional<int64_t> step = SignedConstant(pointer->arg(ChainOp::kFirstIndex));
    if (!step || !IsAddress(base) || !IsInt(Pointee(base->type()))) return {};
    const Place place = places_.Get(base);
    return {place.record, place.offset + static_cast<uint64_t>(*step) * layout_.PaddedSize({Pointee(base->type())})};
  }

  Inst* Read(Inst* load, const Place& place) {
    if (!IsInt(load->type())) return nullptr;
    for (const Field& field : place.record) {
      const uint64_t axis = (place.offset - field.offset) / field.bytes;
      if (axis >= 3 || place.offset % field.bytes != 0 || BitWidth(load->type()) != 8 * field.bytes) continue;
      if (field.built_in == spv::BuiltInMax) return module_.Null(load->type());
      Inst* vector = built_ins_.Load(builder_.Before(load), field.built_in);
      return builder_.ResizeInt(load->type(), builder_.Extract(vector, static_cast<uint32_t>(axis)));
    }
    return nullptr;
  }

  Module& module_;
  Layout& layout_;
  BuiltInLoader& built_ins_;
  Builder builder_;
  InstMap<Place> imports_;
  InstMap<Place> places_;
  std::vector<Inst*> addresses_;
};

}  // namespace

Inst* TranslateAmdCall(const LibraryCall& call) {
  std::string_view name = call.name;
  if (name == "amdgcn_s_barrier" && call.Fits("v")) {
    // It stands between two fences that name no memory.
    return WorkgroupBarrier(
        call.builder, uint32_t{spv::MemorySemanticsWorkgroupMemoryMask} | spv::MemorySemanticsCrossWorkgroupMemoryMask);
  }
  const bool is_local = TakePrefix(name, "amdgcn_workitem_id_");
  if (!is_local && !TakePrefix(name, "amdgcn_workgroup_id_")) return nullptr;
  if ((name != "x" && name != "y" && name != "z") || !call.Fits("i")) return nullptr;
  Inst* id = call.built_ins.Load(call.builder, is_local ? spv::BuiltInLocalInvocationId : spv::BuiltInWorkgroupId);
  return call.builder.ResizeInt(call.type(), call.builder.Extract(id, static_cast<uint32_t>(name.front() - 'x')));
}

bool ReadAmdLaunchData(PassContext& context, BuiltInLoader& built_ins) { return LaunchData(context, built_ins).Run(); }

}  // namespace spvlegal
