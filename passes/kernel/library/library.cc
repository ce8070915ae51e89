#include "passes/kernel/library/library.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/grammar/operand_walker.h"
#include "core/ir/query.h"
#include "core/verify/verifier.h"
#include "passes/kernel/library/amd_intrinsics.h"
#include "passes/kernel/library/library_call.h"
#include "passes/kernel/library/mangling.h"

namespace spvlegal {
namespace {

struct WorkItemFunction {
  std::string_view name;
  spv::BuiltIn built_in;
};

constexpr WorkItemFunction kWorkItemFunctions[] = {
    {"get_work_dim", spv::BuiltInWorkDim},
    {"get_global_size", spv::BuiltInGlobalSize},
    {"get_global_id", spv::BuiltInGlobalInvocationId},
    {"get_global_offset", spv::BuiltInGlobalOffset},
    {"get_global_linear_id", spv::BuiltInGlobalLinearId},
    {"get_local_size", spv::BuiltInWorkgroupSize},
    {"get_enqueued_local_size", spv::BuiltInEnqueuedWorkgroupSize},
    {"get_local_id", spv::BuiltInLocalInvocationId},
    {"get_local_linear_id", spv::BuiltInLocalInvocationIndex},
    {"get_num_groups", spv::BuiltInNumWorkgroups},
    {"get_group_id", spv::BuiltInWorkgroupId},
    {"get_sub_group_size", spv::BuiltInSubgroupSize},
    {"get_max_sub_group_size", spv::BuiltInSubgroupMaxSize},
    {"get_num_sub_groups", spv::BuiltInNumSubgroups},
    {"get_enqueued_num_sub_groups", spv::BuiltInNumEnqueuedSubgroups},
    {"get_sub_group_id", spv::BuiltInSubgroupId},
    {"get_sub_group_local_id", spv::BuiltInSubgroupLocalInvocationId},
    {"get_sub_group_eq_mask", spv::BuiltInSubgroupEqMask},
    {"get_sub_group_ge_mask", spv::BuiltInSubgroupGeMask},
    {"get_sub_group_gt_mask", spv::BuiltInSubgroupGtMask},
    {"get_sub_group_le_mask", spv::BuiltInSubgroupLeMask},
    {"get_sub_group_lt_mask", spv::BuiltInSubgroupLtMask},
};

Inst* ReadAxis(const LibraryCall& call, spv::BuiltIn built_in, Inst* axis) {
  Inst* vector = call.built_ins.Load(call.builder, built_in);
  return call.builder.ResizeInt(call.type(), AxisOf(call.builder, built_in, vector, axis));
}

Inst* ReadBuiltIn(const LibraryCall& call, spv::BuiltIn built_in) {
  const uint32_t lanes = WorkItemLanes(built_in);
  if (lanes == 3 && call.Fits("ii")) return ReadAxis(call, built_in, call.arg(0));
  if (!call.Fits("n") || !IsInt(ScalarOf(call.type())) || Lanes(call.type()) != lanes) return nullptr;
  return call.builder.ResizeInt(call.type(), call.built_ins.Load(call.builder, built_in));
}

Inst* TranslateWorkItemCall(const LibraryCall& call) {
  std::string_view name = call.name;
  TakePrefix(name, "__ockl_");  // AMD's device library.
  if (const WorkItemFunction* function = std::ranges::find(kWorkItemFunctions, name, &WorkItemFunction::name);
      function != std::end(kWorkItemFunctions)) {
    return ReadBuiltIn(call, function->built_in);
  }
  // __spirv_BuiltInWorkgroupId(1), or __spirv_WorkgroupId_y().
  if (!TakePrefix(name, "__spirv_")) return nullptr;
  TakePrefix(name, "BuiltIn");
  uint32_t axis = 0;
  for (const std::string_view suffix : {"_x", "_y", "_z"}) {
    if (TakeSuffix(name, suffix)) break;
    ++axis;
  }
  const grammar::Entry* entry = grammar::FindEnumerant(grammar::Kind::kBuiltIn, name);
  if (!entry) return nullptr;
  const auto built_in = static_cast<spv::BuiltIn>(entry->value);
  if (axis == 3) return ReadBuiltIn(call, built_in);
  return WorkItemLanes(built_in) == 3 && call.Fits("i") ? ReadAxis(call, built_in, call.module.U32(axis)) : nullptr;
}

Inst* TranslateAddressSpaceCall(const LibraryCall& call) {
  std::string_view name = call.name;
  if (name == "get_fence" && call.Fits("ip")) {
    Inst* semantics = call.builder.Emit(spv::OpGenericPtrMemSemantics, call.type(), {call.arg(0)});
    return call.builder.Binary(spv::OpShiftRightLogical, semantics, 8);
  }
  TakePrefix(name, "__");
  if ((name != "to_global" && name != "to_local" && name != "to_private") || !call.Fits("pp")) return nullptr;
  return call.builder.Emit(spv::OpGenericCastToPtrExplicit, call.type(), {call.arg(0), Lit(StorageOf(call.type()))});
}

const grammar::Entry* FindOpByName(std::string_view name) {
  constexpr uint32_t kOpcodeBound = 7000;
  for (uint32_t opcode = 0; opcode < kOpcodeBound; ++opcode) {
    const grammar::Entry* entry = grammar::FindOp(opcode);
    if (entry && entry->name().ends_with(name) && entry->name().size() == name.size() + 2) return entry;
  }
  return nullptr;
}

// The arguments as operands of `op`: constants stand for enumerants, and what a mask brings with it is ids.
std::optional<std::vector<Operand>> OperandsFor(const LibraryCall& call, const grammar::Entry& op) {
  std::vector<Operand> operands = call.args();
  const std::span<const grammar::OperandSpec> specs = op.operands();
  const auto required = std::ranges::count(specs, grammar::Quantifier::kOne, &grammar::OperandSpec::quantifier);
  const bool ends_in_mask = !specs.empty() && specs.back().kind == grammar::Kind::kImageOperands;
  if (std::ssize(operands) < required || (operands.size() > specs.size() && !ends_in_mask)) return std::nullopt;
  for (size_t i = 0; i < std::min(specs.size(), operands.size()); ++i) {
    if (grammar::CategoryOf(specs[i].kind) == grammar::Category::kId) continue;
    const std::optional<uint64_t> value = ConstantBits(operands[i].id());
    if (!value) return std::nullopt;
    operands[i] = Lit(*value);
  }
  std::vector<uint32_t> words(operands.size());
  std::ranges::transform(operands, words.begin(), [](Operand each) { return each.is_id() ? 0 : each.literal(); });
  if (grammar::OperandWalker().Walk(op, words)) return std::nullopt;
  return operands;
}

// __spirv_Name or __spirv_Name_Rtype, LLVM's way to write any instruction.
Inst* TranslateInstructionCall(const LibraryCall& call) {
  std::string_view name = call.name;
  if (!TakePrefix(name, "__spirv_")) return nullptr;
  const grammar::Entry* op = FindOpByName(name.substr(0, name.find('_')));
  if (!op || op->has_type == IsVoid(call.type())) return nullptr;
  const bool is_code = op->op_class != grammar::OpClass::kOther && op->op_class != grammar::OpClass::kType &&
                       op->op_class != grammar::OpClass::kConstant;
  const std::optional<std::vector<Operand>> operands = is_code ? OperandsFor(call, *op) : std::nullopt;
  if (!operands) return nullptr;
  Inst* result = call.builder.Emit(static_cast<spv::Op>(op->value), op->has_type ? call.type() : nullptr, *operands);
  if (const std::optional<spv::FPRoundingMode> rounding = TakeRounding(name)) {
    call.module.Decorate(result, spv::DecorationFPRoundingMode, {Lit(*rounding)});
  }
  if (name.ends_with("_sat")) call.module.Decorate(result, spv::DecorationSaturatedConversion);
  return result;
}

// DPC++ leaves these to its runtime. They take their argument by reference, and those for vectors their result too.
Inst* TranslateBfloatCall(const LibraryCall& call) {
  std::string_view name = call.name;
  const bool narrows = TakePrefix(name, "__devicelib_ConvertFToBF16INTEL");
  if (!narrows && !TakePrefix(name, "__devicelib_ConvertBF16ToFINTEL")) return nullptr;
  Builder& builder = call.builder;
  Inst* source = narrows ? call.module.FloatType(32) : call.module.IntType(16);
  Inst* target = narrows ? call.module.IntType(16) : call.module.FloatType(32);
  const auto element = [&](uint32_t position, Inst* type, uint32_t lane) {
    Inst* first = builder.CastPointer(call.arg(position), type);
    return builder.Emit(spv::OpPtrAccessChain, first->type(), {first, call.module.U32(lane)});
  };
  const auto convert = [&](uint32_t lane) {
    const spv::Op op = narrows ? spv::OpConvertFToBF16INTEL : spv::OpConvertBF16ToFINTEL;
    return builder.Emit(op, target, {builder.Load(element(0, source, lane))});
  };
  if (name.empty()) return call.Fits("np") && call.type() == target ? convert(0) : nullptr;
  Inst* store = nullptr;
  for (const uint32_t lanes : {1U, 2U, 3U, 4U, 8U, 16U}) {
    if (name != "Vec" + std::to_string(lanes) || !call.Fits("vpp")) continue;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      Inst* value = convert(lane);
      store = builder.Store(element(1, target, lane), value);
    }
  }
  return store;
}

// The LLVM translator gives this intrinsic a body that compares the quotient with the wrong factor. Its own reader
// goes by the symbol, and ignores the body.
bool IsLibraryFunction(const Function* function) {
  if (!function->entry()) return true;
  const std::optional<Linkage> linkage = LinkageOf(function);
  return linkage && IntrinsicName(linkage->symbol) == "umul_with_overflow";
}

// The call's name is still its symbol.
Inst* Translate(LibraryCall call) {
  if (const std::string intrinsic = IntrinsicName(call.name); !intrinsic.empty()) {
    call.name = intrinsic;
    return intrinsic.starts_with("amdgcn_") ? TranslateAmdCall(call) : TranslateIntrinsicCall(call);
  }
  const std::optional<LibraryName> name = call.name == "printf" ? LibraryName{"printf"} : Demangle(call.name);
  if (!name) return nullptr;
  call.name = name->name;
  call.is_signed = name->is_signed;
  call.element_bytes = name->element_bytes;
  for (const auto family :
       {TranslateWorkItemCall, TranslateAtomicCall, TranslateGroupCall, TranslateImageCall, TranslateAddressSpaceCall,
        TranslateMathCall, TranslateBfloatCall, TranslateInstructionCall}) {
    if (Inst* result = family(call)) return result;
  }
  return nullptr;
}

}  // namespace

bool TranslateLibraryCalls(PassContext& context) {
  Module& module = context.module();
  if (std::ranges::none_of(module.functions, IsLibraryFunction)) return false;
  std::vector<Inst*> calls;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpFunctionCall && IsLibraryFunction(Callee(inst))) calls.push_back(inst);
  });
  Builder builder(module);
  BuiltInLoader built_ins;
  const uint32_t first_new = module.inst_count();
  bool changed = false;
  for (Inst* call : calls) {
    const std::optional<Linkage> linkage = LinkageOf(Callee(call));
    if (!linkage) continue;
    Inst* result = Translate({module, builder.Before(call), built_ins, call, linkage->symbol, false, 0});
    if (!result) continue;
    builder.Replace(call, result);
    changed = true;
  }
  changed |= ReadAmdLaunchData(context, built_ins);
  // An instruction takes the types of its call, which the verifier had no rules for.
  const std::optional<Fault> fault = changed ? Verify(module, Rules::kRewritten) : std::nullopt;
  if (fault && fault->where->index() >= first_new) {
    context.Error(Code::kMalformed, fault->where,
                  "a library function is called with types that it does not take: " + fault->message);
  }
  return changed;
}

}  // namespace spvlegal
