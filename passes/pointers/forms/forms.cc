#include "passes/pointers/forms/forms.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/analysis/unavoidable.h"
#include "core/ir/descriptor.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"
#include "passes/pointers/forms/byte_image.h"
#include "passes/pointers/forms/cell_form.h"
#include "passes/pointers/forms/cell_type.h"
#include "passes/pointers/forms/declared_form.h"
#include "passes/pointers/forms/device_form.h"
#include "passes/pointers/forms/expand_atomics.h"

namespace spvlegal {
namespace {

// Only in a buffer are offsets unsigned.
constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 31;

bool IsPrivate(spv::StorageClass storage) {
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

bool OnlyReads(const std::vector<Access>& accesses) {
  return std::ranges::all_of(
      accesses, [](const Access& each) { return each.kind == AccessKind::kLoad || each.kind == AccessKind::kLength; });
}

// Memory with a fixed type that no other invocation sees.
bool IsRayData(spv::StorageClass storage) {
  return storage == spv::StorageClassRayPayloadKHR || storage == spv::StorageClassIncomingRayPayloadKHR ||
         storage == spv::StorageClassCallableDataKHR || storage == spv::StorageClassIncomingCallableDataKHR ||
         storage == spv::StorageClassHitAttributeKHR;
}

bool MovesData(const Access& access) { return access.kind == AccessKind::kLoad || access.kind == AccessKind::kStore; }

bool HasViewsFor(const Root& root, const std::vector<Access>& accesses) {
  const auto is_served = [](const Access& each) { return each.kind != AccessKind::kOther || TakesAnyArray(each); };
  return IsStorageBuffer(root.variable) && std::ranges::all_of(accesses, is_served);
}

class FormChooser {
 public:
  FormChooser(PassContext& context, TypeRules& rules, PointsTo& points_to)
      : context_(context),
        module_(context.module()),
        layout_(context.layout()),
        rules_(rules),
        paths_(points_to.paths),
        specialized_(points_to.specialized),
        b_(module_) {}

  std::span<const PartialWords> partial_words() const { return partial_words_; }

  void Emit(const Root& root, std::vector<Access>& accesses) {
    if (root.is_handle) return EmitHandles(root, accesses);
    const auto is_query = [](const Access& access) { return access.kind == AccessKind::kBytes; };
    std::vector<Access> queries;
    std::ranges::copy_if(accesses, std::back_inserter(queries), is_query);
    std::erase_if(accesses, is_query);
    words_ = {};
    EmitData(root, accesses);
    words_.variable = root.variable;
    EmitBoundSize(b_, queries, words_);
    if (!words_.loads.empty() || !words_.stores.empty() || !words_.queries.empty())
      partial_words_.push_back(std::move(words_));
  }

 private:
  void EmitData(const Root& root, std::vector<Access>& accesses) {
    const spv::StorageClass storage = FinalStorage(root, accesses);
    if (IsPrivate(storage)) ExpandPrivateAtomics(b_, layout_, accesses);
    DropOutOfRange(root, accesses);
    if (storage == spv::StorageClassPrivate && !root.owner && OnlyReads(accesses)) FoldConstantLoads(root, accesses);
    // Later passes see a dead table too, and could not retype its contents.
    if (accesses.empty() && storage == spv::StorageClassPrivate) DropInitializer(root.variable);
    if (accesses.empty() || context_.failed()) return;
    if (!IsStorageBuffer(root.variable) && layout_.Extent(root.type) > kMaxObjectBytes) {
      return context_.Error(Code::kLimit, accesses[0].inst,
                            "`" + DisplayName(root.variable) + "` is past the limit of 2 GiB for a variable");
    }

    const bool is_ours = IsPrivate(storage) || (storage == spv::StorageClassWorkgroup && !IsBlock(root.type));
    const bool has_open_offsets = specialized_.HasOpenOffsets(root.type);
    if (has_open_offsets && !is_ours) return RefuseOpenOffsets(root, accesses[0].inst);
    const auto picky = std::ranges::find(accesses, AccessKind::kOther, &Access::kind);
    // The type of a kernel's buffer says nothing.
    const bool has_type =
        module_.semantics.host_binds_variables || !IsStorageBuffer(root.variable) || picky != accesses.end();
    const bool can_retype = picky == accesses.end() && (is_ours || HasExplicitLayout(root.variable));
    DeclaredForm declared(layout_, paths_, root.type, !is_ours || picky != accesses.end(), can_retype);
    const bool can_keep_type = has_type && !has_open_offsets && rules_.CanKeepType(root.variable);
    if (can_keep_type && IsRayData(storage)) DivertMisfits(root, declared, accesses);
    if (can_keep_type && std::ranges::all_of(accesses, [&](const Access& each) { return declared.Fits(each); })) {
      Storage kept(b_, root, storage, root.type, VariableOp(root.variable).initializer());
      for (const Access& access : accesses) declared.Emit(b_, kept, access);
    } else if (picky != accesses.end() && !IsPrivate(storage) && !HasViewsFor(root, accesses)) {
      RefuseReinterpretation(root, picky->inst);
    } else if (is_ours || HasExplicitLayout(root.variable)) {
      EmitCells(root, storage, accesses);
    } else if (TypeContains(IsReference)(root.type)) {
      RefuseReinterpretation(root, accesses[0].inst);
    } else {
      EmitThroughPrivateCopy(root, accesses);
    }
  }

  void RefuseReinterpretation(const Root& root, const Inst* where) {
    context_.Error(Code::kUnsupported, where,
                   "`" + DisplayName(root.variable) + "` has to keep its type, but is used at another");
  }

  void EmitHandles(const Root& root, const std::vector<Access>& accesses) {
    Inst* handle = InnermostElement(root.type);
    const uint64_t size = layout_.Size(handle);
    Inst* type = root.type;
    // Vulkan has no arrays of arrays of descriptors.
    if (IsArray(type) && IsArray(ElementType(type))) {
      if (TypeContains(IsRuntimeArray)(ElementType(type))) {
        return context_.Error(Code::kMalformed, root.variable,
                              "`" + DisplayName(root.variable) + "` is an array of arrays without a length");
      }
      if (layout_.Size(type) / size > INT32_MAX) {
        return context_.Error(Code::kLimit, root.variable,
                              "`" + DisplayName(root.variable) + "` is past the limit of 2^31 descriptors");
      }
      type = module_.ArrayType(
          handle, has_open_length_(type) ? nullptr : module_.Int(module_.U32Type(), layout_.Size(type) / size));
    }
    Storage storage(b_, root, spv::StorageClassUniformConstant, type, nullptr);
    for (const Access& access : accesses) {
      b_.Before(access.inst);
      if (!IsArray(type)) {
        access.inst->set_operand(access.operand, root.variable);
        continue;
      }
      const auto stride = static_cast<int64_t>(size);
      Inst* index = access.offset.congruence().period % stride == 0
                        ? access.offset.InUnits(b_, stride)
                        : b_.Binary(spv::OpUDiv, access.offset.InBytes(b_), size);
      access.inst->set_operand(access.operand, storage.Chain(access, {index}));
    }
  }

  // Where the last byte that a value takes ends.
  uint64_t Extent(const Shape& shape) {
    if (!IsAggregate(shape.type) || PartCount(shape.type).value_or(0) == 0) return layout_.Size(shape);
    const uint64_t last = PartCount(shape.type).value_or(1) - 1;
    return layout_.PartOffset(shape, last) + Extent(Layout::Part(shape, last));
  }

  // Where the root is chosen at run time, an access that sticks out of a block is meant for another root. It must not
  // make the block larger than what the host binds.
  bool SticksOut(const Root& root, const Access& access) {
    return !access.is_certain && HasExplicitLayout(root.variable) &&
           access.offset.constant() + Extent(access.shape) > layout_.Extent(root.type);
  }

  bool IsOutOfRange(const Root& root, const Access& access) {
    if (!access.offset.is_constant()) return false;
    const int64_t start = access.offset.constant();
    if (start < 0 || has_open_length_(root.type) || IsStorageBuffer(root.variable))
      return start < 0 || start > UINT32_MAX;
    return start >= static_cast<int64_t>(layout_.PaddedExtent(root.type)) || SticksOut(root, access);
  }

  // No correct program runs an access outside its object, but optimizers leave such code behind a test.
  void DropOutOfRange(const Root& root, std::vector<Access>& accesses) {
    std::erase_if(accesses, [&](const Access& access) {
      if (!MovesData(access)) return false;
      if (layout_.Size(access.shape) != 0) {
        if (!IsOutOfRange(root, access)) return false;
        if (access.is_certain) RefuseIfReached(root, access);
      }
      if (access.inst->type()) {
        access.inst->ReplaceWith(module_.Undef(access.inst->type()));
      } else {
        access.inst->Erase();
      }
      return true;
    });
  }

  void RefuseIfReached(const Root& root, const Access& access) {
    const std::string what = "this access is at byte " + std::to_string(access.offset.constant()) + " of `" +
                             DisplayName(root.variable) + "`";
    if (access.offset.constant() > 0 && MayEndInDiscriminant(module_, layout_, root.type)) {
      return context_.Error(Code::kUnknownSize, access.inst, what + ", and the module does not say how large that is");
    }
    if (!always_runs_) always_runs_ = FindUnavoidableBlocks(module_);
    if (!always_runs_->Get(access.inst->block())) return;
    context_.Error(Code::kUnsupported, access.inst, what + ", which has " + std::to_string(layout_.Extent(root.type)));
  }

  bool HasOpenInitializer(const Root& root) {
    return VariableOp(root.variable).initializer() &&
           VariableOp(root.variable).initializer()->op() != spv::OpConstantNull && has_open_length_(root.type);
  }

  // Whether the initializer's bytes are the same for any specialized length.
  bool HasFixedImage(const Root& root) {
    if (!HasOpenInitializer(root)) return true;
    const Inst* tail = VariableOp(root.variable).initializer();
    while (IsStruct(tail->type()) && tail->size() != 0 && ListsParts(tail)) tail = ListedPart(tail, tail->size() - 1);
    return tail->op() == spv::OpConstantNull && !specialized_.HasOpenOffsets(root.type);
  }

  void FoldConstantLoads(const Root& root, std::vector<Access>& accesses) {
    if (!VariableOp(root.variable).initializer() || !HasFixedImage(root)) return;
    std::optional<ByteImage> image;
    std::erase_if(accesses, [&](const Access& access) {
      if (access.kind != AccessKind::kLoad) return false;
      if (!access.offset.is_constant() && VariableOp(root.variable).initializer()->op() != spv::OpConstantNull)
        return false;
      if (!image) image.emplace(module_, layout_, VariableOp(root.variable).initializer());
      Inst* value = image->Read(access.shape, access.offset.is_constant() ? access.offset.constant() : 0);
      if (value) access.inst->ReplaceWith(value);
      return value != nullptr;
    });
  }

  // The host would need to know the offsets, or the variable could not become cells.
  void RefuseOpenOffsets(const Root& root, const Inst* where) {
    context_.Error(Code::kUnsupported, where,
                   "pointers into `" + DisplayName(root.variable) +
                       "` need byte offsets, which depend on a specialization constant");
  }

  void EmitCells(const Root& root, spv::StorageClass storage, const std::vector<Access>& accesses) {
    if (HasOpenInitializer(root)) return RefuseOpenOffsets(root, accesses[0].inst);
    const CellPlan plan = PlanCells(context_, rules_, root, accesses);
    Storage retyped = RetypeRoot(context_, b_, root, storage, plan);
    EmitCellAccesses(context_, b_, root, plan, retyped, accesses);
    words_ = std::move(retyped.partial_words());
  }

  // Other shaders read and write ray data in mid-function, so each access that its type has no part for goes to a
  // private copy that is filled just before, and written back just after.
  void DivertMisfits(const Root& root, DeclaredForm& declared, std::vector<Access>& accesses) {
    if (has_open_length_(root.type)) return;
    std::vector<Access> diverted;
    std::erase_if(accesses, [&](const Access& access) {
      if (!MovesData(access) || declared.Fits(access)) return false;
      diverted.push_back(access);
      return true;
    });
    if (diverted.empty()) return;
    const Root private_copy = {module_.NewVariable(spv::StorageClassPrivate, root.type), root.type};
    for (size_t i = 0, count = diverted.size(); i < count; ++i) {
      Inst* inst = diverted[i].inst;
      Inst* before = b_.Before(inst).Load(root.variable);
      diverted.push_back(WholeAccess(b_.Store(private_copy.variable, before), root));
      if (inst->op() != spv::OpStore) continue;
      Inst* after = b_.After(inst).Load(private_copy.variable);
      diverted.push_back(WholeAccess(after, root));
      b_.Store(root.variable, after);
    }
    EmitCells(private_copy, spv::StorageClassPrivate, diverted);
  }

  static Access WholeAccess(Inst* inst, const Root& root) {
    return {inst, 0, inst->op() == spv::OpStore ? AccessKind::kStore : AccessKind::kLoad, false, false, {root.type}};
  }

  // Copies an input when the entry point starts, or an output when it returns.
  void EmitThroughPrivateCopy(const Root& root, std::vector<Access>& accesses) {
    const bool is_input = StorageOf(root.variable) == spv::StorageClassInput;
    const auto can_copy = [&](const EntryPoint& entry) {
      return is_input || entry.model == spv::ExecutionModelVertex || entry.model == spv::ExecutionModelFragment ||
             entry.model == spv::ExecutionModelTessellationEvaluation;
    };
    const std::vector<const EntryPoint*> entries = EntriesThatUse(accesses);
    if ((!is_input && StorageOf(root.variable) != spv::StorageClassOutput) || has_open_length_(root.type) ||
        !std::ranges::all_of(entries, [&](const EntryPoint* entry) { return can_copy(*entry); })) {
      return RefuseReinterpretation(root, accesses[0].inst);
    }
    Root private_copy = {module_.NewVariable(spv::StorageClassPrivate, root.type), root.type};
    for (const EntryPoint* entry : entries) {
      if (is_input || VariableOp(root.variable).initializer()) {
        b_.AtStart(entry->function->entry());
        Inst* value = is_input ? b_.Load(root.variable) : VariableOp(root.variable).initializer();
        accesses.push_back(WholeAccess(b_.Store(private_copy.variable, value), root));
      }
      for (Block* block : entry->function->blocks()) {
        if (is_input || block->terminator()->op() != spv::OpReturn) continue;
        Inst* value = b_.BeforeExit(block).Load(private_copy.variable);
        accesses.push_back(WholeAccess(value, root));
        b_.Store(root.variable, value);
      }
    }
    EmitCells(private_copy, spv::StorageClassPrivate, accesses);
  }

  std::vector<const EntryPoint*> EntriesThatUse(const std::vector<Access>& accesses) {
    if (!calls_) calls_.emplace(module_);
    std::unordered_set<const Function*> users;
    for (const Access& access : accesses) users.insert(access.inst->function());
    std::vector<const EntryPoint*> entries;
    for (const EntryPoint& entry : module_.entry_points) {
      if (std::ranges::any_of(calls_->CallTree(entry.function),
                              [&](const Function* each) { return users.contains(each); })) {
        entries.push_back(&entry);
      }
    }
    return entries;
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  TypeRules& rules_;
  const Paths& paths_;
  SpecializedLayout& specialized_;
  Builder b_;
  TypeContains has_open_length_{IsOpenArray};
  PartialWords words_;  // Of the current root.
  std::vector<PartialWords> partial_words_;
  std::optional<CallGraph> calls_;
  std::optional<InstMap<bool>> always_runs_;
};

}  // namespace

void EmitAccesses(PassContext& context, TypeRules& rules, PointsTo& points_to, Accesses& accesses) {
  FormChooser chooser(context, rules, points_to);
  bool moves_locals = false;
  for (RootId id = 1; id < accesses.size(); ++id) {
    moves_locals |= std::ranges::any_of(accesses[id], &Access::is_remote);
    if (id == points_to.roots.device()) {
      EmitDeviceAccesses(context, accesses[id]);
    } else if (!accesses[id].empty()) {
      chooser.Emit(points_to.roots[id], accesses[id]);
    }
  }
  if (!context.failed()) SettlePartialWords(context, chooser.partial_words());
  // A driver keeps a Private variable in registers only if it may inline, and NVIDIA's miscompiles Private arrays
  // that functions share if it may not.
  constexpr uint32_t kControl = 0;  // The operand of OpFunction.
  for (Function* function : context.module().functions) {
    if (moves_locals)
      function->set_operand(kControl, Lit(function->literal(kControl) & ~spv::FunctionControlDontInlineMask));
  }
}

}  // namespace spvlegal
