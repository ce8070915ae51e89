#include "passes/math/opencl_memory.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/ir/views.h"
#include "passes/math/routines/exact_functions.h"
#include "passes/math/routines/float_bits.h"
#include "passes/math/routines/rounding.h"
#include "passes/math/routines/special_functions.h"
#include "passes/math/routines/trigonometric.h"
#include "passes/math/signature.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace math {
namespace {

namespace cl = OpenCLLIB;

// The type that a pointer points to says nothing: a compiler with opaque pointers has to guess it.
Val PointerTo(Inst* type, Val pointer) {
  return Bitcast(pointer.module().PointerType(StorageOf(pointer.type()), type), pointer);
}

Val Advance(Val pointer, Val count) {
  if (ConstantBits(count.inst()) == 0U) return pointer;
  return pointer.With(pointer.emitter().Emit(spv::OpPtrAccessChain, pointer.type(), {pointer.inst(), count.inst()}));
}

Lit NaturalAlignment(const Inst* type) { return Lit(std::bit_ceil(Lanes(type) * BitWidth(type) / 8)); }

Val Load(Val pointer) {
  Inst* type = Pointee(pointer.type());
  return pointer.With(pointer.emitter().Emit(
      spv::OpLoad, type, {pointer.inst(), Lit(spv::MemoryAccessAlignedMask), NaturalAlignment(type)}));
}

void Store(Val pointer, Val value) {
  pointer.emitter().Emit(
      spv::OpStore, nullptr,
      {pointer.inst(), value.inst(), Lit(spv::MemoryAccessAlignedMask), NaturalAlignment(value.type())});
}

// The elements from `pointer + offset * stride` on.
class Elements {
 public:
  Elements(Inst* type, Val pointer, Val offset, uint32_t stride) : offset_(offset), first_(PointerTo(type, pointer)) {
    first_ = Advance(first_, offset * stride);
  }
  Val operator[](uint32_t index) const { return Advance(first_, offset_.Like(index)); }

 private:
  Val offset_;
  Val first_;
};

// UnpackHalf2x16 may flush a subnormal half, which is a normal float. The half is in the low bits of `bits`.
Val WithSubnormals(Val unpacked, Val bits) {
  const Val magnitude = WordsOf(ToFloat(bits & 0x3FF, 32) * 0x1p-24).high;
  const Val subnormal = FromWords(32, {magnitude | ((bits & 0x8000) << 16), 0});
  return Select((bits & 0x7C00) == 0, subnormal, unpacked);
}

// Halves in memory. Where the vector is aligned, they go two to a word, and a store needs no atomics.
class Halves {
 public:
  Halves(Val pointer, Val offset, uint32_t lanes, bool aligned)
      : lanes_(lanes),
        paired_(aligned ? lanes / 2 * 2 : 0),
        elements_(pointer.module().IntType(paired_ != 0 ? 32 : 16), pointer, offset,
                  paired_ != 0 ? std::bit_ceil(lanes) / 2 : lanes) {}

  Val Read(uint32_t width) const {
    std::vector<Val> floats;
    for (uint32_t lane = 0; lane < lanes_; lane += lane < paired_ ? 2 : 1) {
      const Val word = ResizeInt(Load(PointerAt(lane)), 32);
      Inst* pair_type = word.module().VectorType(word.FloatType(32), 2);
      const Val pair = word.With(word.emitter().Glsl(GLSLstd450UnpackHalf2x16, pair_type, {word.inst()}));
      floats.push_back(WithSubnormals(pair[0], word));
      if (lane < paired_) floats.push_back(WithSubnormals(pair[1], word >> 16));
    }
    return FromLanes(lanes_, [&](uint32_t lane) { return ResizeFloat(floats[lane], width); });
  }

  void Write(Val data, spv::FPRoundingMode mode) const {
    const auto bits = [&](uint32_t lane) {
      return NarrowFloatBits(ResizeFloat(data[lane], std::max(data.width(), 32U)), 16, mode);
    };
    for (uint32_t lane = 0; lane < lanes_; lane += lane < paired_ ? 2 : 1) {
      const Val low = bits(lane);
      const Val value = lane < paired_ ? low | (bits(lane + 1) << 16) : ResizeInt(low, 16);
      Store(PointerAt(lane), value);
    }
  }

 private:
  Val PointerAt(uint32_t lane) const {
    const Val pointer = elements_[paired_ != 0 ? lane / 2 : lane];
    return lane < paired_ ? pointer : PointerTo(pointer.module().IntType(16), pointer);
  }

  uint32_t lanes_;
  uint32_t paired_;
  Elements elements_;
};

enum class Access : uint8_t { kElements, kHalves, kAlignedHalves };

struct VectorAccess {
  uint32_t number;
  std::string_view signature;
  Access access;
};

constexpr VectorAccess kVectorAccesses[] = {
    {cl::Vloadn, "aop#", Access::kElements},
    {cl::Vload_half, "fop", Access::kHalves},
    {cl::Vload_halfn, "fop#", Access::kHalves},
    {cl::Vloada_halfn, "fop#", Access::kAlignedHalves},
    {cl::Vstoren, "-aop", Access::kElements},
    {cl::Vstore_half, "-fop", Access::kHalves},
    {cl::Vstore_half_r, "-fop#", Access::kHalves},
    {cl::Vstore_halfn, "-fop", Access::kHalves},
    {cl::Vstore_halfn_r, "-fop#", Access::kHalves},
    {cl::Vstorea_halfn, "-fop", Access::kAlignedHalves},
    {cl::Vstorea_halfn_r, "-fop#", Access::kAlignedHalves},
};

void LowerLoad(Inst* inst, Access access, Val offset, Val pointer) {
  const uint32_t lanes = Lanes(inst->type());
  const auto elements = [&] {
    const Elements memory(ScalarOf(inst->type()), pointer, offset, lanes);
    return FromLanes(lanes, [&](uint32_t lane) { return Load(memory[lane]); });
  };
  const Val value = access == Access::kElements
                        ? elements()
                        : Halves(pointer, offset, lanes, access == Access::kAlignedHalves).Read(BitWidth(inst->type()));
  pointer.emitter().Replace(inst, value.inst());
}

void LowerStore(Inst* inst, Access access, std::span<const Val> arguments, spv::FPRoundingMode mode) {
  const Val data = arguments[0];
  if (access == Access::kElements) {
    const Elements memory(ScalarOf(data.type()), arguments[2], arguments[1], data.lanes());
    for (uint32_t lane = 0; lane < data.lanes(); ++lane) {
      const Val value = data[lane];
      Store(memory[lane], value);
    }
  } else {
    Halves(arguments[2], arguments[1], data.lanes(), access == Access::kAlignedHalves).Write(data, mode);
  }
  inst->Erase();
}

void LowerVectorAccess(PassContext& context, Emitter& emitter, Inst* inst, const VectorAccess& entry) {
  const std::optional<std::vector<Val>> arguments = ReadArguments(context, emitter, inst, entry.signature);
  if (!arguments) return;
  if (!IsVoid(inst->type())) return LowerLoad(inst, entry.access, (*arguments)[0], (*arguments)[1]);
  const uint32_t mode = entry.signature.ends_with('#') ? inst->literal(inst->size() - 1) : 0;
  if (mode > spv::FPRoundingModeRTN) return ReportIllTyped(context, inst);
  LowerStore(inst, entry.access, *arguments, static_cast<spv::FPRoundingMode>(mode));
}

// A function that stores a second result. Its routine gives the pair of both, for scalars.
struct TwoResults {
  uint32_t number;
  std::string_view signature;
  bool takes_halves;
  Routine routine;
};

constexpr TwoResults kTwoResults[] = {
    {cl::Fract, "ffp", true, +[](Val x) { return CallHelper("fract", Routine(Fract), {x}); }},
    {cl::Modf, "ffp", true, Modf},
    {cl::Frexp, "ffp", false, +[](Val x) { return CallHelper("frexp", Routine(Frexp), {x}); }},
    {cl::Sincos, "ffp", false, SinCos},
    {cl::Lgamma_r, "ffp", false, +[](Val x) { return CallHelper("lgamma_r", Routine(LgammaAndSign), {x}); }},
    {cl::Remquo, "fffp", false, +[](Val x, Val y) { return CallHelper("remquo", Routine(Remquo), {x, y}); }},
};

void LowerTwoResults(PassContext& context, Emitter& emitter, Inst* inst, const TwoResults& entry) {
  const std::optional<std::vector<Val>> arguments = ReadArguments(context, emitter, inst, entry.signature);
  if (!arguments) return;
  const uint32_t lanes = Lanes(inst->type());
  const uint32_t width = BitWidth(inst->type());
  std::vector<Val> pairs;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    std::vector<Val> scalars;
    for (const Val& argument : std::span(*arguments).first(arguments->size() - 1)) {
      scalars.push_back(ResizeFloat(argument[lane], entry.takes_halves ? width : std::max(width, 32U)));
    }
    pairs.push_back(entry.routine(scalars));
  }
  const auto result = [&](uint32_t member) {
    return FromLanes(lanes, [&](uint32_t lane) {
      const Val scalar = pairs[lane][member];
      return IsFloat(scalar.type()) ? ResizeFloat(scalar, width) : scalar;
    });
  };
  const Val second = result(1);
  Store(PointerTo(second.type(), arguments->back()), second);
  emitter.Replace(inst, result(0).inst());
}

bool Lower(PassContext& context, Emitter& emitter, Inst* inst) {
  const uint32_t number = ExtInstOp(inst).number();
  emitter.Before(inst);
  if (const auto* access = std::ranges::find(kVectorAccesses, number, &VectorAccess::number);
      access != std::end(kVectorAccesses)) {
    LowerVectorAccess(context, emitter, inst, *access);
  } else if (const auto* function = std::ranges::find(kTwoResults, number, &TwoResults::number);
             function != std::end(kTwoResults)) {
    LowerTwoResults(context, emitter, inst, *function);
  } else if (number == cl::Prefetch) {
    if (ReadArguments(context, emitter, inst, "-po")) inst->Erase();
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace math

bool LowerOpenClMemory(PassContext& context) {
  math::Helpers helpers;
  math::Emitter emitter(context.module(), helpers);
  bool changed = false;
  for (Inst* inst : math::OpenClInstructions(context.module())) changed |= math::Lower(context, emitter, inst);
  return changed;
}

}  // namespace spvlegal
