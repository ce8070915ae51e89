#include "passes/pointers/analysis/chain.h"

#include <algorithm>
#include <bit>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/chain_steps.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

constexpr int kMaxDepth = 5;
constexpr uint32_t kMaxShift = 12;

int64_t Wrap(uint64_t value) { return static_cast<int32_t>(value); }
// With 8-byte pointers a constant may be up to 4 GiB either way. It keeps more bits than that, but few enough to add.
int64_t AddToConstant(const Module& module, int64_t constant, int64_t count, int64_t stride) {
  const uint64_t sum = static_cast<uint64_t>(constant) + static_cast<uint64_t>(count) * static_cast<uint64_t>(stride);
  return SignExtend(sum, module.pointer_bytes == 8 ? 40 : 32);
}

int64_t Product(int64_t a, int64_t b) { return Wrap(static_cast<uint64_t>(a) * static_cast<uint64_t>(b)); }

// How many low bits are known to be zero. `loop` is a phi that is being looked into.
uint32_t TrailingZeros(const Inst* value, int depth, const Inst* loop = nullptr) {
  if (const std::optional<uint64_t> bits = ConstantBits(value)) return static_cast<uint32_t>(std::countr_zero(*bits));
  if (value == loop) return 64;
  if (depth == 0 || !IsInt(value->type())) return 0;
  const auto of = [&](uint32_t operand) { return TrailingZeros(value->arg(operand), depth - 1, loop); };
  switch (value->op()) {
    case spv::OpUConvert:
    case spv::OpSConvert: return value->Has(spv::DecorationSaturatedConversion) ? 0 : of(0);
    case spv::OpSNegate: return of(0);
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor: return std::min(of(0), of(1));
    case spv::OpSelect: return std::min(of(1), of(2));
    case spv::OpBitwiseAnd: return std::max(of(0), of(1));
    case spv::OpIMul: return std::min(of(0) + of(1), 64U);
    case spv::OpShiftLeftLogical:
      return static_cast<uint32_t>(std::min<uint64_t>(of(0) + ConstantBits(BinaryOp(value).right()).value_or(0), 64));
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: {
      // What is assumed of a loop's phi holds only through steps that lose no zeros.
      const uint32_t zeros = loop ? 0 : of(0);
      return zeros -
             static_cast<uint32_t>(std::min<uint64_t>(zeros, ConstantBits(BinaryOp(value).right()).value_or(64)));
    }
    case spv::OpPhi:
      if (loop || PhiOp(value).count() != 2) return 0;
      return std::min(TrailingZeros(PhiOp(value)[0].value, depth - 1, value),
                      TrailingZeros(PhiOp(value)[1].value, depth - 1, value));
    default: return 0;
  }
}

// Whether the result is that of arithmetic on unbounded integers, as far as an offset can tell.
bool IsExact(const Inst* inst) {
  return IsInt(inst->type()) && (BitWidth(inst->type()) == 64 || inst->Has(spv::DecorationNoSignedWrap));
}

bool IsDisjointOr(const Inst* inst) {
  if (inst->op() != spv::OpBitwiseOr) return false;
  const std::optional<uint64_t> bits = ConstantBits(BinaryOp(inst).right());
  return bits && *bits < (uint64_t{1} << std::min(TrailingZeros(BinaryOp(inst).left(), kMaxDepth), kMaxShift));
}

}  // namespace

const ChainOffset& ChainReader::Read(const Inst* chain, PathId base_path, const Inst* buffer_element) {
  result_.constant = 0;
  result_.terms.clear();
  result_.slot_terms.clear();
  const Inst* base_type = ChainOp(chain).base()->type();
  // A call or a phi may have changed the pointer's type without a cast.
  const bool is_at_buffers =
      IsArray(Pointee(base_type)) && BufferCount(ElementType(Pointee(base_type)), buffer_element) != 0;
  PathId path = is_at_buffers ? base_path : paths_.Cast(base_path, Pointee(base_type));
  const Shape start = paths_.ShapeOf(path, Pointee(base_type));
  const Shape shape = ForEachStep(layout_, chain, start, [&](const ChainStep& step) {
    const bool may_pass_buffers = step.kind == ChainStep::kObjects || IsArray(step.from.type);
    if (const uint32_t count = may_pass_buffers ? BufferCount(step.to.type, buffer_element) : 0) {
      result_.slot_terms.push_back({step.index, count});
    } else if (step.kind != ChainStep::kObjects) {
      AddStep(step);
      path = paths_.Step(path, step.member);
    } else if (ConstantBits(step.index) != 0U) {
      AddStep(step);
      path = paths_.Move(path);
    }
  });
  if (path == kLostPath) path = paths_.Floating(shape);
  // A result type that is not the part's own is a cast.
  result_.path = Pointee(chain->type()) == shape.type ? path : paths_.Cast(path, Pointee(chain->type()));
  return result_;
}

void ChainReader::AddStep(const ChainStep& step) {
  if (step.kind == ChainStep::kMember) {
    if (Inst* open_offset = specialized_.MemberOffset(step.from.type, step.member)) {
      result_.terms.push_back({open_offset, 0, layout_.Alignment(step.to), 0});
    } else {
      result_.constant = AddToConstant(module_, result_.constant, 1, static_cast<int64_t>(step.bytes));
    }
  } else if (specialized_.IsOpen(step.to.type)) {
    AddOpenElements(step.index, step.to.type);
  } else {
    const bool is_bounded = step.kind == ChainStep::kElement && !module_.semantics.has_c_memory;
    const uint64_t bound = is_bounded ? PartCount(step.from.type).value_or(0) : 0;
    AddIndex(step.index, Wrap(step.bytes), bound >> 31 == 0 ? static_cast<uint32_t>(bound) : 0);
  }
}

void ChainReader::AddOpenElements(Inst* index, Inst* element) {
  if (ConstantBits(index) == 0U) return;
  result_.terms.push_back({index, 0, layout_.Alignment(element), 0, false, specialized_.Size(element)});
}

void ChainReader::AddIndex(Inst* index, int64_t stride, uint32_t bound) {
  if (stride == 0) return;
  if (bound == 0 && (stride == 1 || stride == 2)) {
    const size_t first = result_.terms.size();
    AddByteIndex(index, stride, kMaxDepth);
    for (size_t i = first; i < result_.terms.size(); ++i)
      result_.terms[i].is_summand = result_.terms.size() > first + 1;
    return;
  }
  if (const std::optional<int64_t> constant = SignedConstant(index)) {
    result_.constant = AddToConstant(module_, result_.constant, *constant, stride);
  } else {
    result_.terms.push_back({index, 0, stride, bound});
  }
}

// Compilers fold `base + i * size + field` into one byte offset. This takes it apart again.
void ChainReader::AddByteIndex(Inst* index, int64_t stride, int depth) {
  if (const std::optional<int64_t> constant = SignedConstant(index)) {
    result_.constant = AddToConstant(module_, result_.constant, *constant, stride);
    return;
  }
  const spv::Op op = depth > 0 && index->parent() ? index->op() : spv::OpNop;
  if (op == spv::OpSConvert && BitWidth(index->type()) > BitWidth(SourceOf(index)->type())) {
    return AddByteIndex(SourceOf(index), stride, depth - 1);
  }
  if (op != spv::OpNop && (IsDisjointOr(index) || (IsExact(index) && (op == spv::OpIAdd || op == spv::OpISub)))) {
    AddByteIndex(BinaryOp(index).left(), stride, depth - 1);
    return AddByteIndex(BinaryOp(index).right(), op == spv::OpISub ? Product(stride, -1) : stride, depth - 1);
  }
  if ((op == spv::OpIMul || op == spv::OpShiftLeftLogical) && IsExact(index)) {
    const std::optional<int64_t> factor = SignedConstant(BinaryOp(index).right());
    if (factor && (op == spv::OpIMul || (*factor >= 0 && *factor < 31))) {
      return AddByteIndex(BinaryOp(index).left(), Product(stride, op == spv::OpIMul ? *factor : int64_t{1} << *factor),
                          depth - 1);
    }
  }
  const uint32_t shift = std::abs(stride) < 4 ? std::min(TrailingZeros(index, kMaxDepth), kMaxShift) : 0;
  if (stride != 0) result_.terms.push_back({index, shift, Product(stride, int64_t{1} << shift), 0});
}

}  // namespace spvlegal
