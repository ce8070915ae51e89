#include "core/transform/constant_strings.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/analysis/call_graph.h"
#include "core/analysis/layout.h"
#include "core/analysis/uses.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// What fits into an OpString several times.
constexpr size_t kLongestString = 16384;

// `offset` bytes past `base`, give or take any multiple of `stride`.
struct Address {
  Inst* base = nullptr;
  uint64_t offset = 0;  // It wraps.
  uint64_t stride = 0;

  bool operator==(const Address&) const = default;

  // The least offset that it may have.
  uint64_t First() const {
    if (stride == 0) return offset;
    const auto step = static_cast<int64_t>(stride);
    return static_cast<uint64_t>(((static_cast<int64_t>(offset) % step) + step) % step);
  }
  bool MayBeAt(uint64_t place) const { return First() == (stride == 0 ? place : place % stride); }
};

void AddChain(Layout& layout, spv::Op op, std::span<const Operand> operands, Address& address) {
  Shape shape = {Pointee(operands[0].id()->type())};
  for (size_t i = 1; i < operands.size(); ++i) {
    const std::optional<int64_t> known = SignedConstant(operands[i].id());
    const auto index = static_cast<uint64_t>(known.value_or(0));
    if (i == 1 && IsPtrAccessChain(op)) {
      if (!known) address.stride = std::gcd(address.stride, layout.PaddedSize(shape));
      address.offset += index * layout.PaddedSize(shape);
    } else if (!known && IsStruct(shape.type)) {
      address.stride = 1;
      return;
    } else {
      if (!known) address.stride = std::gcd(address.stride, layout.Stride(shape));
      address.offset += IsStruct(shape.type) ? layout.PartOffset(shape, index) : index * layout.Stride(shape);
      shape = Layout::Part(shape, index);
    }
  }
}

// Steps back over casts and chains, be they code or constant expressions.
Address Trace(Layout& layout, Address address) {
  while (true) {
    const bool is_constant = address.base->op() == spv::OpSpecConstantOp;
    const spv::Op op = is_constant ? static_cast<spv::Op>(address.base->literal(0)) : address.base->op();
    const std::span<const Operand> operands = address.base->operands().subspan(is_constant ? 1 : 0);
    const bool is_chain = IsAccessChain(op) || IsPtrAccessChain(op);
    const bool is_cast = op == spv::OpBitcast || op == spv::OpPtrCastToGeneric || op == spv::OpGenericCastToPtr ||
                         op == spv::OpCopyObject;
    if ((!is_chain && !is_cast) || !IsPointer(operands[0].id()->type())) return address;
    if (is_chain) AddChain(layout, op, operands, address);
    address.base = operands[0].id();
  }
}

bool IsReadOnly(const Inst* base) {
  return Is(base, spv::OpVariable) &&
         (StorageOf(base) == spv::StorageClassUniformConstant || base->Has(spv::DecorationConstant));
}

Inst* TableOf(const Inst* base) { return IsReadOnly(base) && base->size() > 1 ? base->arg(1) : nullptr; }

std::optional<char> ByteAt(Layout& layout, const Inst* constant, uint64_t offset) {
  while (constant->op() == spv::OpConstantComposite) {
    const Shape shape = {constant->type()};
    uint64_t part = IsStruct(shape.type) ? 0 : offset / std::max<uint64_t>(layout.Stride(shape), 1);
    while (IsStruct(shape.type) && part + 1 < constant->size() && layout.PartOffset(shape, part + 1) <= offset) ++part;
    if (part >= constant->size()) return std::nullopt;
    offset -= layout.PartOffset(shape, part);
    constant = constant->arg(static_cast<uint32_t>(part));
  }
  if (constant->op() == spv::OpConstantNull) return 0;
  const std::optional<uint64_t> bits = ConstantBits(constant);
  if (!bits || offset >= layout.Size(constant->type())) return std::nullopt;
  return static_cast<char>(*bits >> (8 * offset));
}

std::optional<std::string> TextAt(Layout& layout, const StringPlace& place) {
  const Inst* table = TableOf(place.variable);
  if (!table || place.offset > INT32_MAX) return std::nullopt;
  std::string text;
  while (text.size() < kLongestString) {
    const std::optional<char> byte = ByteAt(layout, table, place.offset + text.size());
    if (!byte) break;
    if (*byte == 0) return text;
    text += *byte;
  }
  return std::nullopt;
}

// The pointers that a load may read. By now a table gets them from stores, at the start of each entry point.
std::vector<Inst*> TableEntries(PassContext& context, const Inst* load) {
  const Address source = Trace(context.layout(), {load->arg(0)});
  if (!IsReadOnly(source.base)) return {};
  std::vector<Inst*> entries;
  for (std::vector<Inst*> pointers = {source.base}; !pointers.empty();) {
    Inst* pointer = pointers.back();
    pointers.pop_back();
    for (Inst* user : context.uses()[pointer]) {
      if (IsAccessChain(user->op())) pointers.push_back(user);
      if (user->op() != spv::OpStore || user->arg(0) != pointer || !IsPointer(user->arg(1)->type())) continue;
      if (source.MayBeAt(Trace(context.layout(), {pointer}).offset)) entries.push_back(user->arg(1));
    }
  }
  return entries;
}

// The values that `value` is a choice of. Empty if it is no choice.
std::vector<Inst*> ChoicesOf(PassContext& context, Inst* value) {
  std::vector<Inst*> choices;
  switch (value->op()) {
    case spv::OpSelect: return {value->arg(1), value->arg(2)};
    case spv::OpLoad: return TableEntries(context, value);
    case spv::OpPhi:
      for (uint32_t i = 0; i < value->size(); i += 2) choices.push_back(value->arg(i));
      break;
    case spv::OpFunctionCall:
      Callee(value)->ForEachInst([&](const Inst* inst) {
        if (inst->op() == spv::OpReturnValue) choices.push_back(inst->arg(0));
      });
      break;
    case spv::OpFunctionParameter: {
      const std::span<Inst* const> parameters = value->function()->parameters();
      const auto position = static_cast<uint32_t>(std::ranges::find(parameters, value) - parameters.begin());
      for (const Inst* call : context.call_graph().CallsTo(value->function())) {
        choices.push_back(call->arg(position + 1));
      }
      break;
    }
    default: break;
  }
  return choices;
}

// Adds each place in a table that the address may be. False if one is no string, or if they pass the limit.
bool AddStrings(Layout& layout, const Address& address, size_t limit, std::vector<StringPlace>& strings) {
  const uint64_t size = layout.Size(TableOf(address.base)->type());
  StringPlace place = {address.base, address.First()};
  do {
    if (std::ranges::count(strings, place) == 0) {
      if (strings.size() == limit || !TextAt(layout, place)) return false;
      strings.push_back(place);
    }
    place.offset += address.stride;
  } while (address.stride != 0 && place.offset < size);
  return true;
}

}  // namespace

std::optional<std::string> ConstantString(PassContext& context, Inst* pointer) {
  const Address address = Trace(context.layout(), {pointer});
  if (address.stride != 0) return std::nullopt;
  return TextAt(context.layout(), {address.base, address.offset});
}

std::vector<StringPlace> PossibleStrings(PassContext& context, Inst* pointer, size_t limit) {
  std::vector<StringPlace> strings;
  std::unordered_map<const Inst*, Address> seen;
  for (std::vector<Address> work = {Address{pointer}}; !work.empty();) {
    const Address address = Trace(context.layout(), work.back());
    work.pop_back();
    if (address.base->op() == spv::OpUndef) continue;
    if (TableOf(address.base)) {
      if (!AddStrings(context.layout(), address, limit, strings)) return {};
      continue;
    }
    const auto [earlier, is_new] = seen.emplace(address.base, address);
    // A second offset may come from a loop that steps the pointer.
    if (earlier->second != address) return {};
    if (!is_new) continue;
    const std::vector<Inst*> choices = ChoicesOf(context, address.base);
    if (choices.empty()) return {};
    for (Inst* choice : choices) work.push_back({choice, address.offset, address.stride});
  }
  return strings;
}

Inst* PointerToString(Builder& builder, const StringPlace& place, Inst* pointer_type) {
  Module& module = builder.module();
  Inst* bytes = builder.Bitcast(module.PointerType(StorageOf(pointer_type), module.IntType(8)), place.variable);
  Inst* offset = module.U32(static_cast<uint32_t>(place.offset));
  return builder.Bitcast(pointer_type, builder.Emit(spv::OpInBoundsPtrAccessChain, bytes->type(), {bytes, offset}));
}

}  // namespace spvlegal
