// Loads at a known place in a built-in become values. For any other use of its address, the variable turns into a
// Private one that each entry point fills; that goes as dead code if nothing needs it.
#include "passes/kernel/abi/built_ins.h"

#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/ir/workgroup_size.h"
#include "passes/kernel/abi.h"
#include "passes/kernel/clspv/range.h"
#include "passes/kernel/work_item.h"

namespace spvlegal {
namespace {

// A built-in, or one lane of it.
struct Place {
  Inst* variable = nullptr;
  Inst* lane = nullptr;
};

// The value of a built-in, in 32-bit lanes.
struct Loaded {
  Inst* vector = nullptr;
  spv::BuiltIn built_in = spv::BuiltInMax;
};

class BuiltIns {
 public:
  explicit BuiltIns(PassContext& context) : context_(context), module_(context.module()), builder_(module_) {}

  bool Run() {
    std::vector<Inst*> variables;
    for (Inst* variable : module_.variables) {
      if (Admit(variable)) variables.push_back(variable);
    }
    // clspv's reflection would tell of any constant with such an id.
    if (!variables.empty() || context_.options().clspv_reflection) {
      kernel_abi::ReserveSpecIds(context_, kernel_abi::kWorkDimId, 4);
    }
    if (variables.empty()) return false;
    for (const EntryPoint& entry : module_.entry_points) {
      if (HasWorkgroups(entry.model)) continue;
      context_.Error(Code::kUnsupported, entry.function,
                     DescribeEntryPoint(entry) + " cannot share a module with OpenCL's work-item built-ins");
    }
    FindSizes();
    module_.ForEachInst([&](Inst* inst) { Visit(inst); });
    for (Inst* variable : variables) {
      if (needs_memory_.Get(variable)) MakePrivate(variable);
    }
    std::erase_if(module_.variables,
                  [&](const Inst* variable) { return places_.Get(variable).variable && !needs_memory_.Get(variable); });
    for (EntryPoint& entry : module_.entry_points) {
      std::erase_if(entry.interface, [&](const Inst* variable) { return places_.Get(variable).variable; });
      if (size_variable_) builder_.AtStart(entry.function->entry()).Store(size_variable_, SizeOf(entry));
      range_.Fill(entry);
    }
    return true;
  }

 private:
  bool Admit(Inst* variable) {
    const std::optional<spv::BuiltIn> built_in = WorkItemBuiltInOf(variable);
    if (!built_in) return false;
    Inst* type = Pointee(variable->type());
    const uint64_t lanes = IsArray(type) ? PartCount(type).value_or(0) : Lanes(type);
    if (!IsInt(IsArray(type) ? ElementType(type) : ScalarOf(type)) || lanes != WorkItemLanes(*built_in)) {
      context_.Error(Code::kMalformed, variable, "the built-in `" + DisplayName(variable) + "` has the wrong type");
      return false;
    }
    places_[variable] = {variable};
    built_ins_[variable] = *built_in;
    // A constant expression may hold its address.
    needs_memory_[variable] = module_.Mentions(spv::OpSpecConstantOp);
    return true;
  }

  Inst* SizeOf(const EntryPoint& entry) {
    const ExecutionMode* mode = entry.FindMode(spv::ExecutionModeLocalSize);
    if (!mode) mode = entry.FindMode(spv::ExecutionModeLocalSizeId);
    if (!mode || is_split_) return SpecializableWorkgroupSize(module_);
    std::vector<Operand> axes = mode->operands;
    for (Operand& axis : axes) axis = axis.is_id() ? axis.id() : module_.U32(axis.literal());
    return module_.Composite(module_.VectorType(module_.U32Type(), 3), axes);
  }

  // A function knows the workgroup size if all kernels that reach it agree.
  void FindSizes() {
    const auto merge = [&](const Function* function, Inst* size) {
      Inst*& known = sizes_[function];
      known = !known || known == size ? size : module_.Undef(size->type());
    };
    for (const EntryPoint& entry : module_.entry_points) merge(entry.function, SizeOf(entry));
    const CallGraph& calls = context_.call_graph();
    for (const Function* function : calls.callees_first() | std::views::reverse) {
      for (const Inst* call : calls.CallsIn(function)) merge(Callee(call), sizes_.Get(function));
    }
  }

  Inst* WorkgroupSize() {
    Inst* size = sizes_.Get(builder_.block()->function());
    if (size && size->op() != spv::OpUndef) return size;
    if (!size_variable_) {
      size_variable_ = module_.NewVariable(spv::StorageClassPrivate, module_.VectorType(module_.U32Type(), 3));
      module_.SetName(size_variable_, "workgroup_size");
    }
    return builder_.Load(size_variable_);
  }

  Inst* AbiConstant(uint32_t usual_id, uint32_t default_value) {
    return kernel_abi::SpecConstant(module_, kernel_abi::SpecIdFor(module_, usual_id), default_value);
  }

  Inst* Vulkan(spv::BuiltIn built_in) { return loader_.Load(builder_, built_in); }

  // Vulkan's SubgroupSize counts lanes that have no invocation; OpenCL's does not.
  Inst* SubgroupSize() {
    Inst* width = Vulkan(spv::BuiltInSubgroupSize);
    Inst* before = builder_.Binary(spv::OpIMul, Vulkan(spv::BuiltInSubgroupId), width);
    Inst* rest = builder_.Binary(spv::OpISub, Volume(builder_, WorkgroupSize()), before);
    return builder_.Select(builder_.Compare(spv::OpULessThan, rest, width), rest, width);
  }

  Inst* LinearGlobalId(Inst* id) {
    Inst* type = module_.VectorType(module_.IntType(8 * module_.pointer_bytes), 3);
    Inst* wide = Widen(type, id);
    return LinearId(builder_, wide, Widen(type, Value(spv::BuiltInGlobalSize)));
  }

  // Null for a built-in that is the same in a part of a launch as in the whole.
  Inst* ValueInWholeRange(spv::BuiltIn built_in) {
    switch (built_in) {
      case spv::BuiltInGlobalInvocationId:
      case spv::BuiltInWorkgroupId: {
        Inst* first = range_.Load(builder_, built_in);
        return builder_.Binary(spv::OpIAdd, Vulkan(built_in), first);
      }
      case spv::BuiltInEnqueuedWorkgroupSize:
      case spv::BuiltInGlobalOffset:
      case spv::BuiltInGlobalSize:
      case spv::BuiltInNumWorkgroups: return range_.Load(builder_, built_in);
      case spv::BuiltInGlobalLinearId: {
        Inst* id = Value(spv::BuiltInGlobalInvocationId);
        return LinearGlobalId(builder_.Binary(spv::OpISub, id, Value(spv::BuiltInGlobalOffset)));
      }
      case spv::BuiltInNumEnqueuedSubgroups: {
        Inst* last = builder_.Binary(spv::OpISub, Volume(builder_, Value(spv::BuiltInEnqueuedWorkgroupSize)), 1);
        return builder_.Binary(spv::OpIAdd, builder_.Binary(spv::OpUDiv, last, Vulkan(spv::BuiltInSubgroupSize)), 1);
      }
      default: return nullptr;
    }
  }

  // In 32-bit lanes, but for the linear id, which may need all of a size_t.
  Inst* Value(spv::BuiltIn built_in) {
    if (Inst* value = is_split_ ? ValueInWholeRange(built_in) : nullptr) return value;
    switch (built_in) {
      case spv::BuiltInWorkgroupSize:
      case spv::BuiltInEnqueuedWorkgroupSize: return WorkgroupSize();
      case spv::BuiltInGlobalSize: {
        Inst* groups = Vulkan(spv::BuiltInNumWorkgroups);
        return builder_.Binary(spv::OpIMul, groups, WorkgroupSize());
      }
      case spv::BuiltInGlobalOffset: return module_.Null(module_.VectorType(module_.U32Type(), 3));
      case spv::BuiltInGlobalLinearId: return LinearGlobalId(Vulkan(spv::BuiltInGlobalInvocationId));
      case spv::BuiltInWorkDim: return AbiConstant(kernel_abi::kWorkDimId, 3);
      case spv::BuiltInSubgroupSize: return SubgroupSize();
      case spv::BuiltInSubgroupMaxSize: return Vulkan(spv::BuiltInSubgroupSize);
      case spv::BuiltInNumEnqueuedSubgroups: return Vulkan(spv::BuiltInNumSubgroups);
      default: return Vulkan(built_in);
    }
  }

  // Leaves the builder before `load`. The global size is the stride of many loops, and not every driver hoists it.
  Inst* ValueFor(Inst* load, spv::BuiltIn built_in) {
    const Function* function = load->function();
    const bool is_hoisted = built_in == spv::BuiltInGlobalSize;
    if (is_hoisted && !global_sizes_.Get(function)) {
      builder_.AtStart(function->entry());
      global_sizes_[function] = Value(built_in);
    }
    builder_.Before(load);
    return is_hoisted ? global_sizes_.Get(function) : Value(built_in);
  }

  Inst* Lane(const Loaded& loaded, Inst* lane) {
    return AxisOf(builder_, loaded.built_in, loaded.vector, builder_.ResizeInt(module_.U32Type(), lane));
  }

  Inst* Widen(Inst* type, Inst* value) {
    if (!IsArray(type)) return builder_.ResizeInt(type, value);
    std::vector<Operand> parts;
    parts.reserve(Lanes(value->type()));
    for (uint32_t i = 0; i < Lanes(value->type()); ++i) {
      parts.emplace_back(Widen(ElementType(type), IsVector(value->type()) ? builder_.Extract(value, i) : value));
    }
    return builder_.Construct(type, parts);
  }

  void Visit(Inst* inst) {
    if (inst->size() == 0) return;
    Inst* first = inst->operands()[0].is_id() ? inst->arg(0) : nullptr;
    if (first && places_.Get(first).variable && FollowAddress(inst, places_.Get(first))) return;
    if (const Loaded loaded = first ? loaded_.Get(first) : Loaded{};
        loaded.vector && (inst->op() == spv::OpCompositeExtract || inst->op() == spv::OpVectorExtractDynamic)) {
      builder_.Before(inst);
      Inst* lane = inst->op() == spv::OpCompositeExtract ? module_.U32(ExtractOp(inst).first_index())
                                                         : ExtractOp(inst).dynamic_index();
      return builder_.Replace(inst, Widen(inst->type(), Lane(loaded, lane)));
    }
    // It is what get_global_id(n) becomes if there is no such dimension.
    if (inst->op() == spv::OpCompositeExtract && IsVector(first->type()) &&
        ExtractOp(inst).first_index() >= Lanes(first->type())) {
      return inst->ReplaceWith(module_.Null(inst->type()));
    }
    for (const Operand& operand : inst->operands()) {
      if (Inst* variable = operand.is_id() ? places_.Get(operand.id()).variable : nullptr)
        needs_memory_[variable] = true;
    }
  }

  // False if it is no load and no step to a lane. Addresses keep the variable, which then has to be legal.
  bool FollowAddress(Inst* inst, Place place) {
    Inst* whole = Pointee(place.variable->type());
    if (inst->op() == spv::OpLoad) return ReplaceLoad(inst, place, whole);
    if (place.lane || !IsPointer(inst->type())) return false;
    Inst* base = Pointee(SourceOf(inst)->type());
    const bool is_lane = IsComposite(whole) && Pointee(inst->type()) == ElementType(whole);
    if (inst->op() == spv::OpBitcast || inst->op() == spv::OpPtrCastToGeneric || inst->op() == spv::OpCopyObject) {
      places_[inst] = place;
    } else if (is_lane && inst->size() == 2 &&
               (IsAccessChain(inst->op()) || (IsPtrAccessChain(inst->op()) && base == ElementType(whole)))) {
      places_[inst] = {place.variable, inst->arg(ChainOp::kFirstIndex)};
    } else if (is_lane && inst->size() == 3 && IsPtrAccessChain(inst->op()) &&
               ConstantBits(inst->arg(ChainOp::kFirstIndex)) == 0U) {
      places_[inst] = {place.variable, ChainOp(inst).indices().front().id()};
    }
    return false;
  }

  bool ReplaceLoad(Inst* load, Place place, Inst* whole) {
    const bool is_lane = IsComposite(whole) && load->type() == ElementType(whole);
    if (!is_lane && (place.lane || load->type() != whole)) return false;
    const spv::BuiltIn built_in = built_ins_.Get(place.variable);
    Inst* value = ValueFor(load, built_in);
    if (is_lane) value = Lane({value, built_in}, place.lane ? place.lane : module_.U32(0));
    Inst* wide = Widen(load->type(), value);
    if (IsVector(value->type())) loaded_[wide] = {value, built_in};
    builder_.Replace(load, wide);
    return true;
  }

  void MakePrivate(Inst* variable) {
    Inst* type = Pointee(variable->type());
    variable->set_attributes(module_.NewAttributes({.name = variable->name()}));
    variable->set_type(module_.PointerType(spv::StorageClassPrivate, type));
    module_.Rewrite(variable, spv::OpVariable, {Lit(spv::StorageClassPrivate)});
    for (const EntryPoint& entry : module_.entry_points) {
      builder_.AtStart(entry.function->entry());
      builder_.Store(variable, Widen(type, Value(built_ins_.Get(variable))));
    }
  }

  PassContext& context_;
  Module& module_;
  Builder builder_;
  BuiltInLoader loader_;
  bool is_split_ = context_.options().clspv_reflection;  // The host may dispatch a launch in parts.
  RangeLoader range_{context_};
  InstMap<spv::BuiltIn> built_ins_;
  InstMap<Place> places_;
  InstMap<bool> needs_memory_;
  InstMap<Loaded> loaded_;       // By the vector that took the place of a load.
  InstMap<Inst*> sizes_;         // By function; undefined where kernels differ.
  InstMap<Inst*> global_sizes_;  // By function.
  Inst* size_variable_ = nullptr;
};

}  // namespace

bool LowerKernelBuiltIns(PassContext& context) { return BuiltIns(context).Run(); }

}  // namespace spvlegal
