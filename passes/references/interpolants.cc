#include "passes/references/interpolants.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

using Path = std::vector<uint32_t>;

// One scalar of a value, or of what a pointer points to.
struct Part {
  Inst* whole;
  Path path;
  bool seeks_stores = false;  // Follows the pointer to its uses rather than to its origin.
};

std::optional<Path> IndicesOf(const Inst* inst, uint32_t first) {
  Path indices;
  for (const Operand& index : inst->operands().subspan(first)) {
    const std::optional<uint64_t> value = index.is_id() ? ConstantBits(index.id()) : index.literal();
    if (!value) return std::nullopt;
    indices.push_back(static_cast<uint32_t>(*value));
  }
  return indices;
}

std::optional<Path> Below(const Path& path, const Path& prefix) {
  if (prefix.size() > path.size() || !std::equal(prefix.begin(), prefix.end(), path.begin())) return std::nullopt;
  return Path(path.begin() + static_cast<ptrdiff_t>(prefix.size()), path.end());
}

class Tracer {
 public:
  explicit Tracer(PassContext& context) : uses_(context.uses()), calls_(context.call_graph()) {}

  // The one part of an input that this is a copy of.
  std::optional<Part> Source(const Part& start) {
    std::set<std::tuple<uint32_t, Path, bool>> seen;
    sources_.clear();
    for (work_ = {start}; !work_.empty();) {
      const Part part = work_.back();
      work_.pop_back();
      if (!seen.emplace(part.whole->index(), part.path, part.seeks_stores).second) continue;
      if (part.path.size() > limits::kNesting || !(part.seeks_stores ? FindStores(part) : FindOrigin(part))) {
        return std::nullopt;
      }
    }
    return sources_.size() == 1 ? std::optional(sources_[0]) : std::nullopt;
  }

 private:
  bool FindOrigin(const Part& part) {
    Inst* inst = part.whole;
    switch (inst->op()) {
      case spv::OpVariable:
        (StorageOf(inst) == spv::StorageClassInput ? sources_ : work_).push_back({inst, part.path, true});
        return true;
      case spv::OpLoad:
      case spv::OpCopyObject:
      case spv::OpCopyLogical: work_.push_back({SourceOf(inst), part.path}); return true;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpCompositeExtract: {
        std::optional<Path> path = IndicesOf(inst, 1);
        if (!path) return false;
        path->insert(path->end(), part.path.begin(), part.path.end());
        work_.push_back({SourceOf(inst), *path});
        return true;
      }
      case spv::OpCompositeInsert: {
        const std::optional<Path> rest = Below(part.path, *IndicesOf(inst, 2));
        work_.push_back({inst->arg(rest ? 0 : 1), rest.value_or(part.path)});
        return true;
      }
      case spv::OpVectorShuffle: return FindLane(inst->operands().first(2), inst->literal(2 + part.path[0]));
      case spv::OpCompositeConstruct:
        if (IsVector(inst->type())) return FindLane(inst->operands(), part.path[0]);
        work_.push_back({inst->arg(part.path[0]), Path(part.path.begin() + 1, part.path.end())});
        return true;
      case spv::OpFunctionParameter: {
        const uint32_t position = ParameterIndex(inst);
        for (const Inst* call : calls_.CallsTo(inst->function()))
          work_.push_back({CallOp(call).argument(position), part.path});
        return true;
      }
      default: return false;
    }
  }

  bool FindLane(std::span<const Operand> pieces, uint32_t lane) {
    for (const Operand& piece : pieces) {
      const Inst* type = piece.id()->type();
      if (lane < Lanes(type)) {
        work_.push_back({piece.id(), IsVector(type) ? Path{lane} : Path()});
        return true;
      }
      lane -= Lanes(type);
    }
    return false;
  }

  bool FindStores(const Part& part) {
    for (Inst* user : uses_[part.whole]) {
      if (user->op() == spv::OpStore && AccessedPointer(user) == part.whole) {
        work_.push_back({StoreOp(user).value(), part.path});
      } else if (IsAccessChain(user->op())) {
        const std::optional<Path> indices = IndicesOf(user, 1);
        if (!indices) return false;
        if (const std::optional<Path> rest = Below(part.path, *indices)) work_.push_back({user, *rest, true});
      } else if (user->op() == spv::OpFunctionCall) {
        for (uint32_t i = 1; i < user->size(); ++i) {
          if (user->arg(i) == part.whole) work_.push_back({Callee(user)->parameters()[i - 1], part.path, true});
        }
      } else if (user->op() != spv::OpLoad && user->op() != spv::OpExtInst) {
        return false;
      }
    }
    return true;
  }

  const Uses& uses_;
  const CallGraph& calls_;
  std::vector<Part> work_;
  std::vector<Part> sources_;
};

bool InterpolatesACopy(const Inst* inst, const Inst* glsl) {
  if (inst->op() != spv::OpExtInst || ExtInstOp(inst).set() != glsl ||
      ExtInstOp(inst).number() < GLSLstd450InterpolateAtCentroid ||
      ExtInstOp(inst).number() > GLSLstd450InterpolateAtOffset) {
    return false;
  }
  const Inst* base = ExtInstOp(inst).argument(0);
  while (IsAccessChain(base->op())) base = ChainOp(base).base();
  return base->op() != spv::OpVariable || StorageOf(base) != spv::StorageClassInput;
}

void Reinterpolate(PassContext& context, Tracer& tracer, Inst* inst) {
  Module& module = context.module();
  Builder builder(module);
  builder.Before(inst);
  std::vector<Operand> lanes;
  for (uint32_t lane = 0; lane < Lanes(inst->type()); ++lane) {
    const std::optional<Part> source =
        tracer.Source({ExtInstOp(inst).argument(0), IsVector(inst->type()) ? Path{lane} : Path()});
    if (!source) {
      // A pointer may still turn out to lead into inputs alone.
      if (!IsPointer(ExtInstOp(inst).argument(0)->type()) ||
          StorageOf(ExtInstOp(inst).argument(0)->type()) == spv::StorageClassFunction) {
        context.Error(Code::kUnsupported, inst, "what is interpolated here is not a plain copy of one input");
      }
      return;
    }
    std::vector<Operand> indices;
    for (const uint32_t index : source->path) indices.emplace_back(module.U32(index));
    Inst* pointer = builder.AccessChain(source->whole, indices);
    lanes.emplace_back(builder.Emit(spv::OpExtInst, ScalarOf(inst->type()), inst->operands()));
    lanes.back().id()->set_operand(ExtInstOp::kFirstArgument, pointer);
  }
  builder.Replace(inst, builder.Construct(inst->type(), lanes));
}

}  // namespace

bool TraceInterpolants(PassContext& context) {
  const Module& module = context.module();
  const Inst* glsl = module.FindInstructionSet("GLSL.std.450");
  if (!glsl || std::ranges::count(module.entry_points, spv::ExecutionModelFragment, &EntryPoint::model) == 0)
    return false;
  std::vector<Inst*> found;
  module.ForEachInst([&](Inst* inst) {
    if (InterpolatesACopy(inst, glsl)) found.push_back(inst);
  });
  if (found.empty()) return false;
  Tracer tracer(context);
  for (Inst* inst : found) Reinterpolate(context, tracer, inst);
  return true;
}

}  // namespace spvlegal
