#include "core/verify/signatures.h"

#include <array>
#include <cstddef>
#include <initializer_list>

#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal::verify {
namespace {

struct Row {
  const char* signature;
  std::initializer_list<uint32_t> instructions;
};

// Holds the text itself, so that loading the program relocates nothing.
template <size_t kSize>
class Table {
 public:
  constexpr Table(std::initializer_list<Row> rows) {
    for (const Row& row : rows) {
      for (const uint32_t instruction : row.instructions) {
        for (size_t i = 0; row.signature[i] != 0; ++i) signatures_[instruction][i] = row.signature[i];
      }
    }
  }

  const char* operator[](uint32_t instruction) const {
    return instruction < kSize && signatures_[instruction][0] != 0 ? signatures_[instruction].data() : nullptr;
  }

 private:
  std::array<std::array<char, 8>, kSize> signatures_ = {};
};

// NOLINTBEGIN(google-build-using-namespace): the tables are lists of these names.
using namespace spv;
using namespace OpenCLLIB;
// NOLINTEND(google-build-using-namespace)

// clang-format off
constexpr Table<OpPtrDiff + 1> kCore = {
    {"I=", {OpSNegate, OpNot, OpBitReverse}},
    {"I==", {OpIAdd, OpISub, OpIMul, OpUDiv, OpSDiv, OpUMod, OpSRem, OpSMod, OpBitwiseOr, OpBitwiseXor}},
    {"I=I", {OpShiftRightLogical, OpShiftRightArithmetic, OpShiftLeftLogical}},
    {"I==ii", {OpBitFieldInsert}},
    {"I=ii", {OpBitFieldSExtract, OpBitFieldUExtract}},
    {"II", {OpBitCount, OpUConvert, OpSConvert, OpSatConvertSToU, OpSatConvertUToS}},
    {"F=", {OpFNegate, OpQuantizeToF16, OpDPdx, OpDPdy, OpFwidth, OpDPdxFine, OpDPdyFine, OpFwidthFine, OpDPdxCoarse,
            OpDPdyCoarse, OpFwidthCoarse}},
    {"F==", {OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpFMod}},
    {"F=e", {OpVectorTimesScalar}},
    {"IF", {OpConvertFToU, OpConvertFToS}},
    {"FI", {OpConvertSToF, OpConvertUToF}},
    {"FF", {OpFConvert}},
    {"ip", {OpConvertPtrToU}},
    {"pi", {OpConvertUToPtr}},
    {"pp.", {OpPtrCastToGeneric, OpGenericCastToPtr, OpGenericCastToPtrExplicit}},
    {"BF", {OpIsNan, OpIsInf, OpIsFinite, OpIsNormal, OpSignBitSet}},
    {"B=", {OpLogicalNot}},
    {"B==", {OpLogicalEqual, OpLogicalNotEqual, OpLogicalOr, OpLogicalAnd}},
    {"BI^", {OpIEqual, OpINotEqual, OpUGreaterThan, OpSGreaterThan, OpUGreaterThanEqual, OpSGreaterThanEqual,
             OpULessThan, OpSLessThan, OpULessThanEqual, OpSLessThanEqual}},
    {"BF^", {OpLessOrGreater, OpOrdered, OpUnordered, OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual,
             OpFOrdLessThan, OpFUnordLessThan, OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual,
             OpFUnordLessThanEqual, OpFOrdGreaterThanEqual, OpFUnordGreaterThanEqual}},
    {"bpp", {OpPtrEqual, OpPtrNotEqual}},
    {"ipp", {OpPtrDiff}},
    {"ip", {OpSizeOf, OpGenericPtrMemSemantics}},
    {"-pp.", {OpCopyMemory}},
    {"-ppi.", {OpCopyMemorySized}},
    {"-pl", {OpLifetimeStart, OpLifetimeStop}},
    {"-iii", {OpControlBarrier}},
    {"-ii", {OpMemoryBarrier}},
    {"npii", {OpAtomicLoad}},
    {"-piin", {OpAtomicStore}},
    {"npii=", {OpAtomicExchange}},
    {"ipiii==", {OpAtomicCompareExchange, OpAtomicCompareExchangeWeak}},
    {"ipii", {OpAtomicIIncrement, OpAtomicIDecrement}},
    {"ipii=", {OpAtomicIAdd, OpAtomicISub, OpAtomicSMin, OpAtomicUMin, OpAtomicSMax, OpAtomicUMax, OpAtomicAnd,
               OpAtomicOr, OpAtomicXor}},
    {"bpii", {OpAtomicFlagTestAndSet}},
    {"-pii", {OpAtomicFlagClear}},
    {"hgs", {OpSampledImage}},
    {"gh", {OpImage}},
    {"paXi", {OpImageTexelPointer}},
    {"NhX.", {OpImageSampleImplicitLod, OpImageSampleExplicitLod, OpImageSampleProjImplicitLod,
              OpImageSampleProjExplicitLod, OpImageQueryLod}},
    {"NhXf.", {OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageSampleProjDrefImplicitLod,
               OpImageSampleProjDrefExplicitLod, OpImageDrefGather}},
    {"NhXi.", {OpImageGather}},
    {"NgX.", {OpImageFetch, OpImageRead}},
    {"-gXX.", {OpImageWrite}},
    {"ahX.", {OpImageSparseSampleImplicitLod, OpImageSparseSampleExplicitLod}},
    {"ahXf.", {OpImageSparseSampleDrefImplicitLod, OpImageSparseSampleDrefExplicitLod, OpImageSparseDrefGather}},
    {"ahXi.", {OpImageSparseGather}},
    {"agX.", {OpImageSparseFetch, OpImageSparseRead}},
    {"bi", {OpImageSparseTexelsResident}},
    {"Ig", {OpImageQueryFormat, OpImageQueryOrder, OpImageQuerySize, OpImageQueryLevels, OpImageQuerySamples}},
    {"Igi", {OpImageQuerySizeLod}},
    {"aippiia", {OpGroupAsyncCopy}},
    {"-iip", {OpGroupWaitEvents}},
    {"bib", {OpGroupAll, OpGroupAny, OpGroupNonUniformAll, OpGroupNonUniformAny}},
    {"ai=J", {OpGroupBroadcast}},
    {"Iil=.", {OpGroupIAdd, OpGroupUMin, OpGroupSMin, OpGroupUMax, OpGroupSMax, OpGroupNonUniformIAdd,
               OpGroupNonUniformIMul, OpGroupNonUniformSMin, OpGroupNonUniformUMin, OpGroupNonUniformSMax,
               OpGroupNonUniformUMax, OpGroupNonUniformBitwiseAnd, OpGroupNonUniformBitwiseOr,
               OpGroupNonUniformBitwiseXor}},
    {"Fil=.", {OpGroupFAdd, OpGroupFMin, OpGroupFMax, OpGroupNonUniformFAdd, OpGroupNonUniformFMul,
               OpGroupNonUniformFMin, OpGroupNonUniformFMax}},
    {"Bil=.", {OpGroupNonUniformLogicalAnd, OpGroupNonUniformLogicalOr, OpGroupNonUniformLogicalXor}},
    {"bi", {OpGroupNonUniformElect}},
    {"bia", {OpGroupNonUniformAllEqual}},
    {"ai=", {OpGroupNonUniformBroadcastFirst}},
    {"ai=i", {OpGroupNonUniformBroadcast, OpGroupNonUniformShuffle, OpGroupNonUniformShuffleXor,
              OpGroupNonUniformShuffleUp, OpGroupNonUniformShuffleDown, OpGroupNonUniformQuadBroadcast,
              OpGroupNonUniformQuadSwap}},
    {"Iib", {OpGroupNonUniformBallot}},
    {"biJ.", {OpGroupNonUniformInverseBallot, OpGroupNonUniformBallotBitExtract}},
    {"iilJ", {OpGroupNonUniformBallotBitCount}},
    {"iiJ", {OpGroupNonUniformBallotFindLSB, OpGroupNonUniformBallotFindMSB}},
};

constexpr Table<GLSLstd450Count> kGlsl = {
    {"F=", {GLSLstd450Round, GLSLstd450RoundEven, GLSLstd450Trunc, GLSLstd450FAbs, GLSLstd450FSign, GLSLstd450Floor,
            GLSLstd450Ceil, GLSLstd450Fract, GLSLstd450Radians, GLSLstd450Degrees, GLSLstd450Sin, GLSLstd450Cos,
            GLSLstd450Tan, GLSLstd450Asin, GLSLstd450Acos, GLSLstd450Atan, GLSLstd450Sinh, GLSLstd450Cosh,
            GLSLstd450Tanh, GLSLstd450Asinh, GLSLstd450Acosh, GLSLstd450Atanh, GLSLstd450Exp, GLSLstd450Log,
            GLSLstd450Exp2, GLSLstd450Log2, GLSLstd450Sqrt, GLSLstd450InverseSqrt, GLSLstd450Normalize}},
    {"F==", {GLSLstd450Atan2, GLSLstd450Pow, GLSLstd450FMin, GLSLstd450FMax, GLSLstd450NMin, GLSLstd450NMax,
             GLSLstd450Step, GLSLstd450Cross, GLSLstd450Reflect}},
    {"F===", {GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450FMix, GLSLstd450SmoothStep, GLSLstd450Fma,
              GLSLstd450FaceForward}},
    {"F==f", {GLSLstd450Refract}},
    {"F=p", {GLSLstd450Modf, GLSLstd450Frexp}},
    {"aG", {GLSLstd450ModfStruct, GLSLstd450FrexpStruct}},
    {"F=I", {GLSLstd450Ldexp}},
    {"I=", {GLSLstd450SAbs, GLSLstd450SSign}},
    {"II", {GLSLstd450FindILsb, GLSLstd450FindSMsb, GLSLstd450FindUMsb}},
    {"I==", {GLSLstd450UMin, GLSLstd450SMin, GLSLstd450UMax, GLSLstd450SMax}},
    {"I===", {GLSLstd450UClamp, GLSLstd450SClamp}},
    {"fm", {GLSLstd450Determinant}},
    {"m=", {GLSLstd450MatrixInverse}},
    {"fG", {GLSLstd450Length}},
    {"fG^", {GLSLstd450Distance}},
    {"iG", {GLSLstd450PackSnorm4x8, GLSLstd450PackUnorm4x8, GLSLstd450PackSnorm2x16, GLSLstd450PackUnorm2x16,
            GLSLstd450PackHalf2x16}},
    {"fJ", {GLSLstd450PackDouble2x32}},
    {"Fi", {GLSLstd450UnpackSnorm2x16, GLSLstd450UnpackUnorm2x16, GLSLstd450UnpackHalf2x16, GLSLstd450UnpackSnorm4x8,
            GLSLstd450UnpackUnorm4x8}},
    {"If", {GLSLstd450UnpackDouble2x32}},
    {"Fa", {GLSLstd450InterpolateAtCentroid}},
    {"Fai", {GLSLstd450InterpolateAtSample}},
    {"FaG", {GLSLstd450InterpolateAtOffset}},
};

// clang passes on the scalar arguments that OpenCL C allows beside vectors.
constexpr Table<UMad_hi + 1> kOpenCl = {
    {"F=", {Acos, Acosh, Acospi, Asin, Asinh, Asinpi, Atan, Atanh, Atanpi, Cbrt, Ceil, Cos, Cosh, Cospi, Erfc, Erf, Exp,
            Exp2, Exp10, Expm1, Fabs, Floor, Lgamma, Log, Log2, Log10, Log1p, Logb, Rint, Round, Rsqrt, Sin, Sinh,
            Sinpi, Sqrt, Tan, Tanh, Tanpi, Tgamma, Trunc}},
    {"F=", {Half_cos, Half_exp, Half_exp2, Half_exp10, Half_log, Half_log2, Half_log10, Half_recip, Half_rsqrt,
            Half_sin, Half_sqrt, Half_tan}},
    {"F=", {Native_cos, Native_exp, Native_exp2, Native_exp10, Native_log, Native_log2, Native_log10, Native_recip,
            Native_rsqrt, Native_sin, Native_sqrt, Native_tan}},
    {"F=", {Degrees, Radians, Sign, Normalize, Fast_normalize}},
    {"F==", {Atan2, Atan2pi, Copysign, Fdim, Fmod, Hypot, Maxmag, Minmag, Nextafter, Pow, Powr, Remainder, Half_divide,
             Half_powr, Native_divide, Native_powr, Cross}},
    {"F=~", {Fmax, Fmin, FMax_common, FMin_common}},
    {"F~=", {Step}},
    {"F===", {Fma, Mad}},
    {"F=~~", {FClamp}},
    {"F==~", {Mix}},
    {"F~~=", {Smoothstep}},
    {"F=p", {Fract, Frexp, Lgamma_r, Modf, Sincos}},
    {"F==p", {Remquo}},
    {"F=K", {Ldexp, Pown, Rootn}},
    {"IF", {Ilogb}},
    {"FI", {Nan}},
    {"fG", {Length, Fast_length}},
    {"fG^", {Distance, Fast_distance}},
    {"I=", {SAbs, UAbs, Clz, Ctz, Popcount}},
    {"I==", {SAbs_diff, UAbs_diff, SAdd_sat, UAdd_sat, SHadd, UHadd, SRhadd, URhadd, SMul_hi, UMul_hi, Rotate, SSub_sat,
             USub_sat, SMul24, UMul24}},
    {"I=~", {SMax, UMax, SMin, UMin}},
    {"I=~~", {SClamp, UClamp}},
    {"I===", {SMad_hi, UMad_hi, SMad_sat, UMad_sat, SMad24, UMad24}},
    {"II^", {U_Upsample, S_Upsample}},
    {"N===", {Bitselect}},
    {"N==I", {Select}},
    {"NXI", {Shuffle}},
    {"NX^I", {Shuffle2}},
    {"Nipl", {Vloadn}},
    {"fip", {Vload_half}},
    {"Fipl", {Vload_halfn, Vloada_halfn}},
    {"-Xip", {Vstoren}},
    {"-Gip", {Vstore_half, Vstore_halfn, Vstorea_halfn}},
    {"-Gipl", {Vstore_half_r, Vstore_halfn_r, Vstorea_halfn_r}},
    {"ip.", {Printf}},
    {"-pi", {Prefetch}},
};
// clang-format on

}  // namespace

const char* CoreSignature(spv::Op op) {
  switch (op) {
    case OpAtomicFAddEXT:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT: return "Fpii=";
    case OpGroupIMulKHR:
    case OpGroupBitwiseAndKHR:
    case OpGroupBitwiseOrKHR:
    case OpGroupBitwiseXorKHR: return "Iil=";
    case OpGroupFMulKHR: return "Fil=";
    case OpGroupLogicalAndKHR:
    case OpGroupLogicalOrKHR:
    case OpGroupLogicalXorKHR: return "Bil=";
    case OpSubgroupShuffleINTEL:
    case OpSubgroupShuffleXorINTEL: return "N=i";
    case OpSubgroupShuffleDownINTEL:
    case OpSubgroupShuffleUpINTEL: return "N==i";
    case OpSubgroupBlockReadINTEL: return "Np";
    case OpSubgroupBlockWriteINTEL: return "-pX";
    case OpConvertFToBF16INTEL: return "IF";
    case OpConvertBF16ToFINTEL: return "FI";
    case OpGroupNonUniformRotateKHR: return "ai=i.";
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: return "iJ^.";
    case OpAssumeTrueKHR: return "-b";
    case OpExpectKHR: return "a==";
    case OpFmaKHR: return "F===";
    default: return kCore[op];
  }
}

const char* GlslSignature(uint32_t instruction) { return kGlsl[instruction]; }

const char* OpenClSignature(uint32_t instruction) { return kOpenCl[instruction]; }

}  // namespace spvlegal::verify
