#include "passes/math/routines/selection.h"

#include <bit>

#include "passes/math/routines/float_bits.h"

namespace spvlegal::math {
namespace {

Val WrapIndex(Val index, uint32_t count) {
  const Val word = ResizeInt(index, 32);
  return std::has_single_bit(count) ? word & (count - 1) : Binary(spv::OpUMod, word, count);
}

Val LaneAt(Val x, Val index) {
  const Val wrapped = WrapIndex(index, x.lanes());
  if (const std::optional<uint64_t> known = ConstantBits(wrapped.inst())) return x[static_cast<uint32_t>(*known)];
  return x.With(x.emitter().Emit(spv::OpVectorExtractDynamic, ScalarOf(x.type()), {x.inst(), wrapped.inst()}));
}

}  // namespace

Val BitSelect(Val a, Val b, Val mask) {
  if (IsInt(a.type())) return a ^ ((a ^ b) & mask);
  const Words first = WordsOf(a);
  const Words second = WordsOf(b);
  const Words masks = WordsOf(mask);
  return FromWords(a.width(),
                   {BitSelect(first.high, second.high, masks.high), BitSelect(first.low, second.low, masks.low)});
}

Val SelectByInteger(Val a, Val b, Val condition) {
  return Select(a.lanes() == 1 ? condition != 0 : condition < 0, b, a);
}

Val Shuffle(Val x, Val indices) {
  return FromLanes(indices.lanes(), [&](uint32_t lane) { return LaneAt(x, indices[lane]); });
}

Val Shuffle2(Val x, Val y, Val indices) {
  return FromLanes(indices.lanes(), [&](uint32_t lane) {
    const Val index = WrapIndex(indices[lane], 2 * x.lanes());
    const Val in_first = Below(index, x.lanes());
    const Val first = LaneAt(x, index);
    return Select(in_first, first, LaneAt(y, index));
  });
}

}  // namespace spvlegal::math
