#include "passes/target/check_legal.h"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/limits.h"
#include "passes/target/feature_walk.h"
#include "passes/target/stage_limits.h"
#include "passes/target/variable_pointers.h"
#include "passes/target/vulkan_features.h"

namespace spvlegal {
namespace {

// Kernels may also use floats and pointers in specialization constants.
bool ShadersCanSpecialize(spv::Op op) {
  const bool is_integer_arithmetic = op == spv::OpSNegate || op == spv::OpIAdd || op == spv::OpISub ||
                                     op == spv::OpIMul || op == spv::OpUDiv || op == spv::OpSDiv ||
                                     (op >= spv::OpUMod && op <= spv::OpSMod);
  return is_integer_arithmetic || (op >= spv::OpUConvert && op <= spv::OpQuantizeToF16) ||
         (op >= spv::OpLogicalEqual && op <= spv::OpSLessThanEqual) ||
         (op >= spv::OpShiftRightLogical && op <= spv::OpNot) || op == spv::OpVectorShuffle ||
         op == spv::OpCompositeExtract || op == spv::OpCompositeInsert || op == spv::OpCooperativeMatrixLengthKHR ||
         op == spv::OpCooperativeMatrixLengthNV;
}

bool IsSubgroupOperation(spv::Op op) {
  return (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) ||
         op == spv::OpGroupNonUniformRotateKHR;
}

class Checker : FeatureWalk {
 public:
  explicit Checker(PassContext& context) : FeatureWalk(context.module()), context_(context) {}

  void Run() {
    Walk();
    CheckStageLimits(context_, stage_limited_);
  }

 private:
  void VisitForeign(const std::string& what, const Inst* where) override { Refuse(where, what); }

  void VisitEntryPoint(EntryPoint& entry) override {
    if (!entry.function->parameters().empty() || !IsVoid(entry.function->type())) {
      context_.Error(Code::kUnsupported, entry.function, DescribeEntryPoint(entry) + " has parameters or a result");
    }
  }

  void VisitDecoration(const Decoration& decoration, const Inst* where) override {
    const bool is_of_older_model =
        decoration.kind == spv::DecorationCoherent || decoration.kind == spv::DecorationVolatile;
    if (is_of_older_model && module().memory_model == spv::MemoryModelVulkan) {
      Refuse(where, "under the Vulkan memory model, a Coherent or Volatile decoration");
    }
  }

  void VisitGlobal(const Inst* global, const Inst* where) override {
    switch (global->op()) {
      case spv::OpTypeInt:
      case spv::OpTypeFloat: return VisitNumberType(global, where);
      case spv::OpTypeVector:
        if (Lanes(global) > 4 && !module().Declares(spv::CapabilityLongVectorEXT)) {
          Refuse(where, "a vector of " + std::to_string(Lanes(global)) + " components");
        }
        return;
      case spv::OpTypeStruct: return CheckCount(global->size(), "members of a struct", where);
      case spv::OpTypeImage:
        if (const ImageType image(global); !image.has_known_use || !IsScalar(image.sampled_type)) {
          Refuse(where, "an image of unknown use or texel type");
        }
        return;
      case spv::OpTypePointer:
        if (StorageOf(global) == spv::StorageClassCrossWorkgroup) Refuse(where, "the storage class CrossWorkgroup");
        if (IsDeviceAddress(global) && has_pointer_(Pointee(global)))
          Refuse(where, "a logical pointer behind a device address");
        return;
      case spv::OpVariable: return VisitVariable(global, where);
      case spv::OpSpecConstantOp:
        if (const spv::Op op = ConstantOp(global).op(); !ShadersCanSpecialize(op)) {
          Refuse(where, std::string(grammar::OpName(op)) + " on specialization constants");
        }
        return;
      default: return;
    }
  }

  void VisitNumberType(const Inst* type, const Inst* where) {
    // The grammar covers floats of other encodings.
    if (IsFloat(type) && type->size() > 1) return;
    const uint32_t width = BitWidth(type);
    if (!std::has_single_bit(width) || width > 64 || width < (IsInt(type) ? 8 : 16)) {
      Refuse(where, (IsInt(type) ? "an integer of " : "a float of ") + std::to_string(width) + " bits");
    }
  }

  void VisitVariable(const Inst* variable, const Inst* where) {
    const Inst* element = InnermostElement(VariableOp(variable).pointee());
    if (StorageOf(variable) == spv::StorageClassUniformConstant && (IsScalar(element) || IsComposite(element))) {
      Refuse(where, "the uniform `" + DisplayName(variable) + "`, which is in no buffer,");
    }
  }

  void VisitInst(const Inst* inst, const Inst* where) override {
    ForEachVariablePointer(inst, [&](const Inst* pointer) {
      if (DeclaredCapabilityFor(module(), pointer)) return;
      Refuse(where, "this use of a pointer from " + std::string(OpcodeName(pointer->op())));
    });
    switch (inst->op()) {
      case spv::OpAccessChain:
      case spv::OpLoad:
      case spv::OpStore: return;
      case spv::OpBitcast:
      case spv::OpConvertUToPtr:
        if (IsLogicalPointer(inst->type())) Refuse(where, "a cast to a logical pointer");
        return;
      case spv::OpSwitch: return CheckCount(SwitchOp(inst).count(), "cases of a switch", inst);
      case spv::OpExtInst: return VisitExtInst(inst);
      default: break;
    }
    const grammar::OpClass op_class = grammar::ClassOf(inst->op());
    if (op_class == grammar::OpClass::kComputation) return;
    if (op_class == grammar::OpClass::kAtomic) VisitAtomic(inst);
    if (op_class == grammar::OpClass::kGroup) VisitGroupOperation(inst);
    if (IsStageLimited(inst)) stage_limited_.push_back(inst);
  }

  void VisitAtomic(const Inst* atomic) {
    const Inst* address = AccessedPointer(atomic)->type();
    if (IsPointer(address) && IsInt(Pointee(address)) && BitWidth(Pointee(address)) < 32) {
      Refuse(atomic, "an atomic operation on an integer of less than 32 bits");
    }
  }

  void VisitGroupOperation(const Inst* inst) {
    const spv::Op op = inst->op();
    if (IsUniformGroupOperation(op) && std::ranges::count(module().extensions, kBallotExtension) == 0) {
      Refuse(inst, std::string(grammar::OpName(op)));
    }
    if (!IsSubgroupOperation(op)) return;
    const GroupOp group(inst);
    if (!IsSpecConstant(group.scope()) && ConstantBits(group.scope()) != uint64_t{spv::ScopeSubgroup}) {
      Refuse(inst, std::string(grammar::OpName(op)) + " at a scope other than Subgroup");
    }
    // It is the fourth operand of both.
    const bool may_have_cluster = op == spv::OpGroupNonUniformRotateKHR ||
                                  (IsSubgroupArithmetic(op) && group.operation() <= spv::GroupOperationClusteredReduce);
    const Inst* cluster = may_have_cluster && inst->size() > 3 ? inst->operands().back().id() : nullptr;
    if (cluster && (!IsConstant(cluster) || cluster->op() == spv::OpUndef))
      Refuse(inst, "a cluster size that is no constant");
  }

  void VisitExtInst(const Inst* inst) {
    const ExtInstOp call(inst);
    const std::string_view set = call.set_name();
    if (set == "GLSL.std.450") {
      if (IsInterpolation(inst) && StorageOf(call.argument(0)->type()) != spv::StorageClassInput) {
        Refuse(inst, "interpolating what is no input");
      }
    } else if (set == "OpenCL.std") {
      Refuse(inst, "this use of OpenCL's `" + std::string(grammar::OpenClInstructionName(call.number())) + "`");
    } else if (!set.starts_with("NonSemantic.") && !set.starts_with("SPV_AMD_")) {
      Refuse(inst, "instruction " + std::to_string(call.number()) + " of the set `" + std::string(set) + "`");
    }
  }

  void CheckCount(uint32_t count, std::string_view what, const Inst* where) {
    if (count <= limits::kMembers) return;
    context_.Error(Code::kLimit, where,
                   std::to_string(count) + " " + std::string(what) + " are past SPIR-V's limit of " +
                       std::to_string(limits::kMembers));
  }

  void Refuse(const Inst* where, const std::string& what) {
    context_.Error(Code::kUnsupported, where, what + " has no Vulkan form");
  }

  PassContext& context_;
  TypeContains has_pointer_{IsLogicalPointer};
  std::vector<const Inst*> stage_limited_;
};

}  // namespace

bool CheckLegal(PassContext& context) {
  Checker(context).Run();
  return false;
}

}  // namespace spvlegal
