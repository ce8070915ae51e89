// The types of GLSL.std.450 and OpenCL.std.
#include "core/ir/query.h"
#include "core/verify/signatures.h"
#include "core/verify/type_checker.h"
#include "core/verify/violation.h"
#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal::verify {
namespace {

// What the signatures of GLSL.std.450 leave open.
void CheckGlslShapes(const Operation& call) {
  const auto pack = [](Inst* packed, uint32_t width, Inst* parts, uint32_t lanes) {
    Require(BitWidth(packed) == width && Lanes(parts) == lanes && BitWidth(parts) == 32, "it packs other widths");
  };
  switch (call.operands[1].literal()) {
    case GLSLstd450ModfStruct: return CheckPairResult(call, 2, "F=");
    case GLSLstd450FrexpStruct: return CheckPairResult(call, 2, "IF");
    case GLSLstd450Cross: return Require(Lanes(call.type) == 3, "it takes three lanes");
    case GLSLstd450Length:
    case GLSLstd450Distance: return Require(ScalarOf(call.TypeOf(2)) == call.type, "the result is not one lane");
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackUnorm4x8: return pack(call.type, 32, call.TypeOf(2), 4);
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450PackHalf2x16: return pack(call.type, 32, call.TypeOf(2), 2);
    case GLSLstd450PackDouble2x32: return pack(call.type, 64, call.TypeOf(2), 2);
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8: return pack(call.TypeOf(2), 32, call.type, 4);
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
    case GLSLstd450UnpackHalf2x16: return pack(call.TypeOf(2), 32, call.type, 2);
    case GLSLstd450UnpackDouble2x32: return pack(call.TypeOf(2), 64, call.type, 2);
    default: return;
  }
}

void CheckOpenClShapes(const Operation& call) {
  switch (call.operands[1].literal()) {
    case OpenCLLIB::Cross: return Require(Lanes(call.type) == 3 || Lanes(call.type) == 4, "it takes 3 or 4 lanes");
    case OpenCLLIB::U_Upsample:
    case OpenCLLIB::S_Upsample:
      return Require(BitWidth(call.type) == 2 * BitWidth(call.TypeOf(2)), "the result is not twice as wide");
    case OpenCLLIB::Nan: return Require(BitWidth(call.type) == BitWidth(call.TypeOf(2)), "the widths differ");
    case OpenCLLIB::Vloadn:
    case OpenCLLIB::Vload_halfn:
    case OpenCLLIB::Vloada_halfn: return Require(call.operands[4].literal() == Lanes(call.type), "the lanes differ");
    case OpenCLLIB::Shuffle:
    case OpenCLLIB::Shuffle2:
      Require(IsVector(call.type) && IsVector(call.TypeOf(2)), "it takes vectors");
      [[fallthrough]];
    case OpenCLLIB::Length:
    case OpenCLLIB::Fast_length:
    case OpenCLLIB::Distance:
    case OpenCLLIB::Fast_distance:
      return Require(ScalarOf(call.TypeOf(2)) == ScalarOf(call.type), "the result has other components");
    default: return;
  }
}

}  // namespace

void TypeChecker::CheckExtended(const Operation& call) const {
  const Inst* set = call.arg(0);
  Require(set->op() == spv::OpExtInstImport, "it names no instruction set");
  if (set != glsl_ && set != opencl_) return;
  const uint32_t number = call.operands[1].literal();
  const char* signature = set == glsl_ ? GlslSignature(number) : OpenClSignature(number);
  Require(signature != nullptr, "its instruction set has no instruction of that number");
  CheckSignature(signature, call, 2);
  set == glsl_ ? CheckGlslShapes(call) : CheckOpenClShapes(call);
}

}  // namespace spvlegal::verify
