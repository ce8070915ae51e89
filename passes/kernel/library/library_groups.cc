// Work-group and sub-group functions, and asynchronous copies.
#include <algorithm>
#include <string_view>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/library/library_call.h"

namespace spvlegal {
namespace {

struct Arithmetic {
  std::string_view name;
  spv::Op on_unsigned;
  spv::Op on_signed;
  spv::Op on_float;
};

constexpr Arithmetic kArithmetic[] = {
    {"add", spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformIAdd, spv::OpGroupNonUniformFAdd},
    {"mul", spv::OpGroupNonUniformIMul, spv::OpGroupNonUniformIMul, spv::OpGroupNonUniformFMul},
    {"min", spv::OpGroupNonUniformUMin, spv::OpGroupNonUniformSMin, spv::OpGroupNonUniformFMin},
    {"max", spv::OpGroupNonUniformUMax, spv::OpGroupNonUniformSMax, spv::OpGroupNonUniformFMax},
    {"and", spv::OpGroupNonUniformBitwiseAnd, spv::OpGroupNonUniformBitwiseAnd, spv::OpNop},
    {"or", spv::OpGroupNonUniformBitwiseOr, spv::OpGroupNonUniformBitwiseOr, spv::OpNop},
    {"xor", spv::OpGroupNonUniformBitwiseXor, spv::OpGroupNonUniformBitwiseXor, spv::OpNop},
    {"logical_and", spv::OpGroupNonUniformLogicalAnd, spv::OpGroupNonUniformLogicalAnd, spv::OpNop},
    {"logical_or", spv::OpGroupNonUniformLogicalOr, spv::OpGroupNonUniformLogicalOr, spv::OpNop},
    {"logical_xor", spv::OpGroupNonUniformLogicalXor, spv::OpGroupNonUniformLogicalXor, spv::OpNop},
};

// An instruction that takes the scope and then the arguments. A `b` of the signature is a truth value.
struct Plain {
  std::string_view name;
  std::string_view signature;
  spv::Op op;
  spv::GroupOperation operation = spv::GroupOperationMax;
};

constexpr Plain kPlain[] = {
    {"all", "bb", spv::OpGroupNonUniformAll},
    {"any", "bb", spv::OpGroupNonUniformAny},
    {"all_equal", "bn", spv::OpGroupNonUniformAllEqual},
    {"elect", "b", spv::OpGroupNonUniformElect},
    {"broadcast", "n=i", spv::OpGroupBroadcast},
    {"broadcast_first", "n=", spv::OpGroupNonUniformBroadcastFirst},
    {"ballot", "nb", spv::OpGroupNonUniformBallot},
    {"inverse_ballot", "bn", spv::OpGroupNonUniformInverseBallot},
    {"ballot_bit_extract", "bni", spv::OpGroupNonUniformBallotBitExtract},
    {"ballot_bit_count", "in", spv::OpGroupNonUniformBallotBitCount, spv::GroupOperationReduce},
    {"ballot_inclusive_scan", "in", spv::OpGroupNonUniformBallotBitCount, spv::GroupOperationInclusiveScan},
    {"ballot_exclusive_scan", "in", spv::OpGroupNonUniformBallotBitCount, spv::GroupOperationExclusiveScan},
    {"ballot_find_lsb", "in", spv::OpGroupNonUniformBallotFindLSB},
    {"ballot_find_msb", "in", spv::OpGroupNonUniformBallotFindMSB},
    {"shuffle", "n=i", spv::OpGroupNonUniformShuffle},
    {"shuffle_xor", "n=i", spv::OpGroupNonUniformShuffleXor},
    {"shuffle_up", "n=i", spv::OpGroupNonUniformShuffleUp},
    {"shuffle_down", "n=i", spv::OpGroupNonUniformShuffleDown},
    {"rotate", "n=i", spv::OpGroupNonUniformRotateKHR},
    {"clustered_rotate", "n=ii", spv::OpGroupNonUniformRotateKHR},
};

Inst* EmitPlain(const LibraryCall& call, const Plain& plain, Inst* scope) {
  std::vector<Operand> operands = {scope};
  if (plain.operation != spv::GroupOperationMax) operands.emplace_back(Lit(plain.operation));
  for (uint32_t i = 0; i < call.count(); ++i) {
    operands.emplace_back(plain.signature[i + 1] == 'b' ? call.Truth(i) : call.arg(i));
  }
  if (plain.signature.front() != 'b') return call.builder.Emit(plain.op, call.type(), operands);
  return call.FromTruth(call.builder.Emit(plain.op, call.module.BoolType(), operands));
}

Inst* EmitArithmetic(const LibraryCall& call, std::string_view name, Inst* scope, spv::GroupOperation operation) {
  const Arithmetic* arithmetic = std::ranges::find(kArithmetic, name, &Arithmetic::name);
  const bool is_clustered = operation == spv::GroupOperationClusteredReduce;
  if (arithmetic == std::end(kArithmetic) || !call.Fits(is_clustered ? "n=i" : "n=")) return nullptr;
  const spv::Op on_integer = call.is_signed ? arithmetic->on_signed : arithmetic->on_unsigned;
  const spv::Op op = IsFloat(ScalarOf(call.type())) ? arithmetic->on_float : on_integer;
  if (op == spv::OpNop) return nullptr;
  const bool is_logical = name.starts_with("logical_");
  Inst* value = is_logical ? call.Truth(0) : call.arg(0);
  std::vector<Operand> operands = {scope, Lit(operation), value};
  if (is_clustered) operands.emplace_back(call.arg(1));
  Inst* result = call.builder.Emit(op, value->type(), operands);
  return is_logical ? call.FromTruth(result) : result;
}

Inst* TranslateCollective(const LibraryCall& call, std::string_view name, spv::Scope group) {
  Inst* scope = call.module.U32(group);
  TakePrefix(name, "non_uniform_");
  if (const Plain* plain = std::ranges::find(kPlain, name, &Plain::name);
      plain != std::end(kPlain) && call.Fits(plain->signature)) {
    return EmitPlain(call, *plain, scope);
  }
  if (name == "broadcast" && call.Fits("n=ii|i")) {
    std::vector<Operand> axes;
    for (uint32_t i = 1; i < call.count(); ++i) {
      axes.emplace_back(call.builder.ResizeInt(call.module.U32Type(), call.arg(i)));
    }
    Inst* id = call.builder.Construct(call.module.VectorType(call.module.U32Type(), call.count() - 1), axes);
    return call.builder.Emit(spv::OpGroupBroadcast, call.type(), {scope, call.arg(0), id});
  }
  if (TakePrefix(name, "reduce_")) return EmitArithmetic(call, name, scope, spv::GroupOperationReduce);
  if (TakePrefix(name, "scan_inclusive_")) return EmitArithmetic(call, name, scope, spv::GroupOperationInclusiveScan);
  if (TakePrefix(name, "scan_exclusive_")) return EmitArithmetic(call, name, scope, spv::GroupOperationExclusiveScan);
  if (!TakePrefix(name, "clustered_reduce_")) return nullptr;
  return EmitArithmetic(call, name, scope, spv::GroupOperationClusteredReduce);
}

Inst* EmitCopy(const LibraryCall& call, bool is_strided) {
  if (call.element_bytes == 0) return nullptr;
  Module& module = call.module;
  const uint32_t unit_bytes = std::min(call.element_bytes, 4U);
  Inst* unit = module.IntType(8 * unit_bytes);
  Inst* element = call.element_bytes > 4 ? module.ArrayType(unit, module.U32(call.element_bytes / 4)) : unit;
  const auto elements = [&](Inst* pointer) {
    return call.builder.Bitcast(module.PointerType(StorageOf(pointer->type()), element), pointer);
  };
  enum : uint8_t { kTarget, kSource, kCount, kStride };
  return call.builder.Emit(
      spv::OpGroupAsyncCopy, call.type(),
      {module.U32(spv::ScopeWorkgroup), elements(call.arg(kTarget)), elements(call.arg(kSource)), call.arg(kCount),
       is_strided ? call.arg(kStride) : module.U32(1), call.arg(call.count() - 1)});
}

}  // namespace

Inst* TranslateGroupCall(const LibraryCall& call) {
  std::string_view name = call.name;
  if (TakePrefix(name, "work_group_")) return TranslateCollective(call, name, spv::ScopeWorkgroup);
  if (TakePrefix(name, "sub_group_") || TakePrefix(name, "intel_sub_group_")) {
    return TranslateCollective(call, name, spv::ScopeSubgroup);
  }
  const bool is_strided = name == "async_work_group_strided_copy";
  if ((is_strided || name == "async_work_group_copy") && call.Fits(is_strided ? "eppiie" : "eppie")) {
    return EmitCopy(call, is_strided);
  }
  if (name != "wait_group_events" || !call.Fits("vip")) return nullptr;
  return call.builder.Emit(spv::OpGroupWaitEvents, nullptr,
                           {call.module.U32(spv::ScopeWorkgroup), call.arg(0), call.arg(1)});
}

}  // namespace spvlegal
