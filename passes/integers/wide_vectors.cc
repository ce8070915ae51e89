#include "passes/integers/wide_vectors.h"

#include <algorithm>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/integers/printf_arguments.h"
#include "passes/integers/retyper.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

constexpr uint32_t kMaxLanes = 4;

bool IsWide(const Inst* type) { return Lanes(type) > kMaxLanes; }

uint32_t LaneBits(Inst* type) { return IsBool(ScalarOf(type)) ? 1 : BitWidth(type); }

// For an operation that makes one scalar of all lanes: what joins the results for two runs of lanes.
spv::Op JoinerOf(spv::Op op) {
  switch (op) {
    case spv::OpDot: return spv::OpFAdd;
    case spv::OpSDot:
    case spv::OpUDot:
    case spv::OpSUDot: return spv::OpIAdd;
    case spv::OpAny: return spv::OpLogicalOr;
    case spv::OpAll:
    case spv::OpGroupNonUniformAllEqual: return spv::OpLogicalAnd;
    default: return spv::OpNop;
  }
}

bool IsLanewise(const Inst* inst) {
  if (inst->op() != spv::OpExtInst) {
    const grammar::OpClass op_class = grammar::ClassOf(inst->op());
    return op_class == grammar::OpClass::kComputation || op_class == grammar::OpClass::kDerivative ||
           op_class == grammar::OpClass::kGroup;
  }
  const uint32_t number = ExtInstOp(inst).number();
  const bool is_geometric = number >= GLSLstd450Length && number <= GLSLstd450Refract;
  return ExtInstOp(inst).set_name() == "GLSL.std.450" && !is_geometric && number != GLSLstd450Modf &&
         number != GLSLstd450Frexp;
}

class VectorSplitter : public Retyper {
 public:
  using Retyper::Retyper;

 private:
  struct LaneRun {
    uint32_t first;
    uint32_t count;
  };

  bool BecomesArray(Inst* vector_type) override { return IsWide(vector_type); }

  void Refuse(const Inst* where, const std::string& what, Inst* type) override {
    context().Error(Code::kUnsupported, where,
                    what + " needs a vector of " + std::to_string(Lanes(type)) + " lanes, and Vulkan has at most 4");
  }

  Inst* Lower(Inst* inst) override {
    if (IsDebugPrintf(inst)) return LowerPrintf(inst);
    if (inst->op() == spv::OpBitcast) return LowerBitcast(inst);
    if (JoinerOf(inst->op()) != spv::OpNop) return LowerReduction(inst);
    if (!IsLanewise(inst)) return nullptr;
    if (IsStruct(inst->type())) return LowerPair(inst);
    if (!IsWide(inst->type())) return nullptr;
    Values lanes;
    for (const LaneRun run : RunsOf(inst->type())) Append(Apply(inst, Shorten(inst->type(), run), run), lanes);
    return FromLanes(inst->type(), lanes);
  }

  // No run is a single lane, so each operation stays one on vectors.
  static std::vector<LaneRun> RunsOf(const Inst* type) {
    std::vector<LaneRun> runs;
    for (uint32_t first = 0; first < Lanes(type); first += runs.back().count) {
      const uint32_t left = Lanes(type) - first;
      runs.push_back({first, left == kMaxLanes + 1 ? kMaxLanes - 1 : std::min(left, kMaxLanes)});
    }
    return runs;
  }

  Inst* Shorten(Inst* type, LaneRun run) { return module().VectorType(ScalarOf(type), run.count); }

  void Append(Inst* vector, Values& lanes) {
    for (uint32_t i = 0; i < Lanes(vector->type()); ++i) lanes.push_back(builder().Extract(vector, i));
  }

  Inst* Apply(Inst* inst, Inst* type, LaneRun run) {
    std::vector<Operand> operands(inst->operands().begin(), inst->operands().end());
    for (Operand& operand : operands) {
      if (!operand.is_id()) continue;
      Inst* value = operand.id();
      operand = Get(value);
      if (!IsWide(value->type())) continue;
      Values lanes(run.count);
      for (uint32_t i = 0; i < run.count; ++i) lanes[i] = builder().Extract(Get(value), run.first + i);
      operand = Gather(builder(), Shorten(value->type(), run), lanes);
    }
    Inst* result = builder().Emit(inst->op(), type, operands);
    if (inst->attributes()) result->set_attributes(inst->attributes());
    return result;
  }

  Inst* LowerReduction(Inst* inst) {
    Inst* result = nullptr;
    for (const LaneRun run : RunsOf(inst->arg(inst->op() == spv::OpGroupNonUniformAllEqual ? 1 : 0)->type())) {
      Inst* part = Apply(inst, inst->type(), run);
      result = result ? builder().Binary(JoinerOf(inst->op()), result, part) : part;
    }
    return result;
  }

  // Extended arithmetic, ModfStruct and FrexpStruct give two vectors.
  Inst* LowerPair(Inst* inst) {
    Inst* first_type = PartType(inst->type(), 0);
    Inst* second_type = PartType(inst->type(), 1);
    Values first;
    Values second;
    for (const LaneRun run : RunsOf(first_type)) {
      Inst* pair = Apply(inst, module().StructType({Shorten(first_type, run), Shorten(second_type, run)}), run);
      Append(builder().Extract(pair, 0), first);
      Append(builder().Extract(pair, 1), second);
    }
    return builder().Construct(NewType(inst->type()), {FromLanes(first_type, first), FromLanes(second_type, second)});
  }

  Inst* LowerBitcast(Inst* inst) {
    if (IsPointer(inst->type()) || IsPointer(SourceOf(inst)->type())) return nullptr;
    Builder& b = builder();
    const uint32_t from = LaneBits(SourceOf(inst)->type());
    const uint32_t to = LaneBits(inst->type());
    Values sources = LanesOf(SourceOf(inst));
    for (Inst*& source : sources) {
      source = IsBool(source->type()) ? b.Select(source, module().U32(1), module().U32(0))
                                      : b.Bitcast(module().IntType(from), source);
    }
    Inst* lane_type = ScalarOf(inst->type());
    Inst* bits_type = module().IntType(IsBool(lane_type) ? 32 : to);
    Values lanes(Lanes(inst->type()));
    for (uint32_t lane = 0; lane < lanes.size(); ++lane) {
      Inst* bits = module().Null(bits_type);
      for (uint32_t done = 0; done < to;) {
        const uint32_t at = lane * to + done;
        Inst* piece = b.Binary(spv::OpShiftRightLogical, sources.at(at / from), module().U32(at % from));
        piece = b.Binary(spv::OpShiftLeftLogical, b.ResizeInt(bits_type, piece), module().U32(done));
        bits = done == 0 ? piece : b.Binary(spv::OpBitwiseOr, bits, piece);
        done += from - at % from;
      }
      lanes[lane] = IsBool(lane_type)
                        ? b.Compare(spv::OpINotEqual, b.Binary(spv::OpBitwiseAnd, bits, 1), module().U32(0))
                        : b.Bitcast(lane_type, bits);
    }
    return FromLanes(inst->type(), lanes);
  }

  Inst* LowerPrintf(Inst* inst) {
    RewritePrintfArguments(module(), inst, [&](Inst* argument, const Conversion& conversion) -> Printed {
      if (!IsWide(argument->type())) return {conversion.Text(), {Get(argument)}};
      return {JoinLanes(conversion.Scalar().Text(), Lanes(argument->type())), LanesOf(argument)};
    });
    return inst;
  }
};

}  // namespace

bool HasWideVectors(const Module& module) { return std::ranges::any_of(module.interned(), IsWide); }

bool SplitWideVectors(PassContext& context) {
  return HasWideVectors(context.module()) && VectorSplitter(context).Run();
}

}  // namespace spvlegal
