#include "passes/blame/twins.h"

#include <algorithm>
#include <optional>
#include <string>

#include "core/ir/query.h"
#include "core/ir/stage.h"

namespace spvlegal::blame {
namespace {

using grammar::Kind;

// Passes add these on their own.
bool IsSupplied(spv::Decoration kind) {
  switch (static_cast<uint32_t>(kind)) {
    case spv::DecorationAliasedPointer:
    case spv::DecorationArrayStride:
    case spv::DecorationBinding:
    case spv::DecorationBlock:
    case spv::DecorationColMajor:
    case spv::DecorationDescriptorSet:
    case spv::DecorationFlat:
    case spv::DecorationLocation:
    case spv::DecorationMatrixStride:
    case spv::DecorationNoContraction:
    case spv::DecorationNonReadable:
    case spv::DecorationNonUniform:
    case spv::DecorationNonWritable:
    case spv::DecorationOffset:
    case kMemberName: return true;
    default: return false;
  }
}

bool IsOnExtensionType(const Inst* inst) {
  const auto is_of_extension = [](const Inst* type) { return type && type->op() > spv::OpPtrDiff; };
  return is_of_extension(inst->type()) || std::ranges::any_of(inst->operands(), [&](Operand operand) {
           return operand.is_id() && is_of_extension(operand.id()->type());
         });
}

// Of the rest, the verifier knows the rules or a pass has to meet them.
bool IsCarriedAlong(const Inst* inst, const Rule& rule) {
  const spv::Op op = inst->op();
  switch (grammar::ClassOf(op)) {
    case grammar::OpClass::kType: return !IsInt(inst) && !IsVector(inst) && !IsPointer(inst);
    case grammar::OpClass::kImage:
    case grammar::OpClass::kGroup:
    case grammar::OpClass::kDerivative: return true;
    default:
      return op == spv::OpVariable || op == spv::OpExtInst || op == spv::OpImageTexelPointer || op > spv::OpPtrDiff ||
             inst->Has(spv::DecorationBuiltIn) || IsOnExtensionType(inst) ||
             rule.Names("PhysicalStorageBuffer64 addressing") || rule.Names("Aligned operand value");
  }
}

// Such a mask may bring a scope.
bool EndsInMask(const Inst* inst) {
  const std::span<const grammar::OperandSpec> specs = grammar::FindOp(inst->op())->operands();
  return !specs.empty() && inst->size() > specs.size() &&
         (specs.back().kind == Kind::kMemoryAccess || specs.back().kind == Kind::kImageOperands);
}

bool IsWideScope(const Inst* value) {
  const uint64_t scope = ConstantBits(value).value_or(spv::ScopeCrossDevice);
  return scope == spv::ScopeDevice || scope == spv::ScopeWorkgroup || scope == spv::ScopeQueueFamily;
}

class Twins {
 public:
  Twins(const Side& in, const Side& out, const Rule& rule) : in_(in), out_(out), rule_(rule) {}

  const Inst* FindOrigin(size_t number) const {
    RawInst raw = out_.stream().At(kHeaderWords);
    const Inst* node = nullptr;
    for (; --number > 0 && raw.end < out_.stream().size();) {
      raw = out_.stream().At(raw.end);
      if (raw.op == spv::OpLine || raw.op == spv::OpNoLine) continue;
      if (raw.result != 0 || !node) {
        node = out_.Node(raw.result);
      } else {
        node = node->op() == spv::OpLabel ? static_cast<const Block*>(node)->first() : node->next();
      }
    }
    switch (raw.op) {
      case spv::OpDecorate:
      case spv::OpDecorateId:
      case spv::OpDecorateString: return FindDecorated(out_.Node(raw[0]), raw[1], false);
      case spv::OpMemberDecorate:
      case spv::OpMemberDecorateIdEXT:
      case spv::OpMemberDecorateString: return FindDecorated(out_.Node(raw[0]), raw[2], true);
      case spv::OpEntryPoint: return FindEntryPoint(out_.Node(raw[1]), std::nullopt);
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId: return FindEntryPoint(out_.Node(raw[0]), raw[1]);
      default: return Is(node, raw.op) ? FindOriginOf(node) : nullptr;
    }
  }

 private:
  const Inst* FindOriginOf(const Inst* node) const {
    if (node->op() == spv::OpFunction && rule_.Names("current execution mode")) return FindStageLimited(node);
    const bool is_misplaced =
        node->op() == spv::OpVariable && (rule_.Names("torage class") || rule_.Names("Storage Class"));
    if (node->op() == spv::OpFunction || IsStruct(node) || is_misplaced) {
      if (const Inst* origin = FindMisdecorated(node)) return origin;
    }
    if (is_misplaced) {
      if (const Inst* origin = FindMisdecorated(InnermostElement(Pointee(node->type())))) return origin;
    }
    if (!rule_.Names("BuiltIn")) {
      if (!IsCarriedAlong(node, rule_)) return nullptr;
      const Inst* twin = FindLike(node);
      return twin ? twin : FindUndeclared(node->op());
    }
    // A built-in in the wrong stage is reported where it is used.
    for (const Operand& operand : node->block() ? node->operands() : std::span<Operand>()) {
      if (operand.is_id() && !operand.id()->parent() && operand.id()->attributes()) return FindLike(operand.id());
    }
    return FindLike(node);
  }

  // The parts of `out` may have changed, but a decoration that it cannot have has not.
  const Inst* FindMisdecorated(const Inst* out) const {
    for (const Decoration& each : out->decorations()) {
      if (IsSupplied(each.kind) || each.kind == spv::DecorationBuiltIn || !rule_.Names(Kind::kDecoration, each.kind))
        continue;
      return FindDecorated(out, each.kind, each.member != kNoMember);
    }
    return nullptr;
  }

  // No pass knows an extension's instruction, so one that lacks even its capability is not sound to begin with.
  const Inst* FindUndeclared(spv::Op op) const {
    const std::span<const spv::Capability> needed = grammar::FindOp(op)->capabilities();
    const auto is_declared = [&](spv::Capability each) { return in_.module().Declares(each); };
    if (op <= spv::OpPtrDiff || needed.empty() || std::ranges::any_of(needed, is_declared)) return nullptr;
    return in_.Find([op](const Inst* in) { return in->op() == op; });
  }

  bool SameOperands(std::span<const Operand> in, std::span<const Operand> out) const {
    return std::ranges::equal(in, out, [&](Operand a, Operand b) { return in_.ShapeOf(a) == out_.ShapeOf(b); });
  }

  bool HasDecoration(const Inst* in, const Decoration& out) const {
    return std::ranges::any_of(in->decorations(), [&](const Decoration& each) {
      return each.kind == out.kind && each.member == out.member && SameOperands(each.operands, out.operands);
    });
  }

  // The passes may have dropped or supplied some, unless the complaint is about those.
  bool SameDecorations(const Inst* in, const Inst* out) const {
    const auto is_carried = [&](const Decoration& each) {
      return (IsSupplied(each.kind) && !rule_.Names(Kind::kDecoration, each.kind)) || HasDecoration(in, each);
    };
    const auto is_lost = [&](const Decoration& each) {
      return rule_.Names(Kind::kDecoration, each.kind) && !out->Has(each.kind, each.member);
    };
    return std::ranges::all_of(out->decorations(), is_carried) && std::ranges::none_of(in->decorations(), is_lost);
  }

  const Inst* FindLike(const Inst* out) const {
    const auto is_like = [&](const Inst* in) {
      return in->op() == out->op() && (!in->type() || in_.ShapeOf(in->type()) == out_.ShapeOf(out->type())) &&
             SameDecorations(in, out);
    };
    if (out->op() == spv::OpVariable) {
      const Inst* twin = in_.Find([&](const Inst* in) { return is_like(in) && ClassOf(in) == ClassOf(out); });
      return twin ? twin : FindRetyped(out);
    }
    const Inst* exact =
        in_.Find([&](const Inst* in) { return is_like(in) && SameOperands(in->operands(), out->operands()); });
    if (exact) return exact;
    // A computed value may have turned out to be a global, a variable may have given way to a copy, and an interpolated
    // value to the pointer that it was loaded from.
    const bool may_widen_scope = EndsInMask(out) && !rule_.Names("Scope") && !rule_.Names("scope");
    const auto became = [&](Operand from, Operand to) {
      if (in_.ShapeOf(from) == out_.ShapeOf(to)) return true;
      if (!from.is_id() || !to.is_id() || !to.id()->type()) return false;
      if (may_widen_scope && IsInt(from.id()->type()) && IsWideScope(to.id())) return true;
      // Only a scalar keeps its shape when its integers are lowered.
      if (IsConstant(from.id()) ? !IsVector(from.id()->type()) : !from.id()->type()) return false;
      Inst* type = to.id()->type();
      if (rule_.Names("must have storage class") && IsPointer(type)) return IsPointer(from.id()->type());
      const uint64_t shape = in_.ShapeOf(from.id()->type());
      return shape == out_.ShapeOf(type) || (IsPointer(type) && shape == out_.ShapeOf(Pointee(type)));
    };
    return in_.Find(
        [&](const Inst* in) { return is_like(in) && std::ranges::equal(in->operands(), out->operands(), became); });
  }

  // An input or output may have a new type, which is no cause for a complaint about a decoration that it always had.
  const Inst* FindRetyped(const Inst* out) const {
    const auto is_named = [&](const Decoration& each) {
      return !IsSupplied(each.kind) && each.kind != spv::DecorationBuiltIn && rule_.Names(Kind::kDecoration, each.kind);
    };
    if (!IsStageVariable(out) || std::ranges::none_of(out->decorations(), is_named)) return nullptr;
    return in_.Find([&](const Inst* in) {
      return IsStageVariable(in) && ClassOf(in) == ClassOf(out) && SameDecorations(in, out) &&
             (out->name().empty() || in->name() == out->name());
    });
  }

  // The complaint is that `out` is not the sort of thing that can have this decoration.
  const Inst* FindDecorated(const Inst* out, uint32_t kind, bool on_member) const {
    return in_.Find([&](const Inst* in) {
      if (in->op() != out->op()) return false;
      // Resources change their class when they are taken out of a struct.
      if ((IsStageVariable(in) || IsStageVariable(out)) && ClassOf(in) != ClassOf(out)) return false;
      return std::ranges::any_of(out->decorations(), [&](const Decoration& each) {
        return each.kind == kind && (each.member != kNoMember) == on_member && HasDecoration(in, each);
      });
    });
  }

  // An entry point of the same name and stage that has `mode` too; without one, whose modes are all still there.
  const Inst* FindEntryPoint(const Inst* function, std::optional<uint32_t> mode) const {
    for (const EntryPoint& out : out_.module().entry_points) {
      for (const EntryPoint& in : in_.module().entry_points) {
        const bool was_kernel = in.model == spv::ExecutionModelKernel && out.model == spv::ExecutionModelGLCompute;
        if (out.function != function || in.name != out.name || (in.model != out.model && !was_kernel)) continue;
        const auto is_carried = [&](const ExecutionMode& each) {
          return std::ranges::any_of(in.modes, [&](const ExecutionMode& other) {
            if (other.mode == spv::ExecutionModeLocalSizeId && each.mode == spv::ExecutionModeLocalSize) return true;
            return other.mode == each.mode && SameOperands(other.operands, each.operands);
          });
        };
        const auto is_named = [&](const ExecutionMode& each) {
          return mode ? each.mode == *mode : rule_.Names(Kind::kExecutionMode, each.mode);
        };
        const auto is_new = [&](const ExecutionMode& each) { return is_named(each) && !is_carried(each); };
        const auto is_lost = [&](const ExecutionMode& each) { return is_named(each) && !out.FindMode(each.mode); };
        if (std::ranges::none_of(out.modes, is_new) && std::ranges::none_of(in.modes, is_lost)) return in.function;
      }
    }
    return nullptr;
  }

  // spirv-val rejects a whole function for what its stage does not have, and names the opcode or the storage class.
  const Inst* FindStageLimited(const Inst* function) const {
    const Inst* limited = out_.Find([&](const Inst* inst) {
      if (inst->op() == spv::OpVariable) {
        return rule_.Names(std::string(grammar::EnumerantName(Kind::kStorageClass, StorageOf(inst))) +
                           " Storage Class");
      }
      return inst->function() == function && rule_.Names(std::string(grammar::OpName(inst->op())) + " ");
    });
    return limited ? FindLike(limited) : nullptr;
  }

  const Side& in_;
  const Side& out_;
  const Rule& rule_;
};

}  // namespace

const Inst* FindTwin(const Side& in, const Side& out, size_t instruction, const Rule& rule) {
  return Twins(in, out, rule).FindOrigin(instruction);
}

}  // namespace spvlegal::blame
