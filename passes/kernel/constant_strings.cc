#include "passes/kernel/constant_strings.h"

#include <algorithm>
#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/analysis/layout.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// What fits into an OpString several times.
constexpr size_t kLongestString = 16384;

struct Address {
  Inst* base = nullptr;
  std::optional<int64_t> offset = 0;  // None if it is not constant.

  bool operator==(const Address&) const = default;
};

std::optional<int64_t> ChainOffset(Layout& layout, spv::Op op, std::span<const Operand> operands) {
  Shape shape = {Pointee(operands[0].id()->type())};
  uint64_t offset = 0;
  for (size_t i = 1; i < operands.size(); ++i) {
    const std::optional<int64_t> index = SignedConstant(operands[i].id());
    if (!index) return std::nullopt;
    if (i == 1 && IsPtrAccessChain(op)) {
      offset += *index * layout.PaddedSize(shape);
    } else {
      offset += layout.PartOffset(shape, *index);
      shape = Layout::Part(shape, *index);
    }
  }
  return static_cast<int64_t>(offset);
}

// Steps back over casts and chains, be they code or constant expressions.
Address AddressOf(Layout& layout, Inst* pointer) {
  Address address = {pointer};
  while (true) {
    const bool is_constant = address.base->op() == spv::OpSpecConstantOp;
    const spv::Op op = is_constant ? static_cast<spv::Op>(address.base->literal(0)) : address.base->op();
    const std::span<const Operand> operands = address.base->operands().subspan(is_constant ? 1 : 0);
    const bool is_chain = IsAccessChain(op) || IsPtrAccessChain(op);
    const bool is_cast = op == spv::OpBitcast || op == spv::OpPtrCastToGeneric || op == spv::OpGenericCastToPtr ||
                         op == spv::OpCopyObject;
    if ((!is_chain && !is_cast) || !IsPointer(operands[0].id()->type())) return address;
    const std::optional<int64_t> step = is_chain ? ChainOffset(layout, op, operands) : 0;
    const bool is_known = step && address.offset && *step < int64_t{1} << 32 && *step > -(int64_t{1} << 32);
    address = {operands[0].id(), is_known ? std::optional(*address.offset + *step) : std::nullopt};
  }
}

Inst* TableOf(const Inst* base) {
  const bool is_table = Is(base, spv::OpVariable) && base->size() > 1 &&
                        (StorageOf(base) == spv::StorageClassUniformConstant || base->Has(spv::DecorationConstant));
  return is_table ? base->arg(1) : nullptr;
}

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

// Adds the values that `value` is a choice of. False if it is no choice.
bool AddChoices(PassContext& context, Inst* value, std::vector<Inst*>& choices) {
  const auto add = [&](uint32_t first, uint32_t step) {
    for (uint32_t i = first; i < value->size(); i += step) choices.push_back(value->arg(i));
    return true;
  };
  switch (value->op()) {
    case spv::OpSelect: return add(1, 1);
    case spv::OpPhi: return add(0, 2);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: return add(0, 1);
    case spv::OpLoad: {
      Inst* table = TableOf(AddressOf(context.layout(), value->arg(0)).base);
      if (table) choices.push_back(table);
      return table != nullptr;
    }
    case spv::OpFunctionParameter: {
      const std::span<Inst* const> parameters = value->function()->parameters();
      const auto position = static_cast<uint32_t>(std::ranges::find(parameters, value) - parameters.begin());
      const std::span<Inst* const> calls = context.call_graph().CallsTo(value->function());
      for (const Inst* call : calls) choices.push_back(call->arg(position + 1));
      return !calls.empty();
    }
    default: return false;
  }
}

}  // namespace

std::optional<std::string> ConstantString(PassContext& context, Inst* pointer) {
  const Address address = AddressOf(context.layout(), pointer);
  const Inst* table = TableOf(address.base);
  if (!table || !address.offset || *address.offset < 0) return std::nullopt;
  std::string text;
  while (text.size() < kLongestString) {
    const std::optional<char> byte = ByteAt(context.layout(), table, *address.offset + text.size());
    if (!byte) break;
    if (*byte == 0) return text;
    text += *byte;
  }
  return std::nullopt;
}

std::vector<Inst*> PossibleStrings(PassContext& context, Inst* pointer, size_t limit) {
  std::vector<Inst*> strings;
  std::vector<Address> addresses;
  std::vector<Inst*> work = {pointer};
  std::unordered_set<const Inst*> seen;
  while (!work.empty()) {
    Inst* value = work.back();
    work.pop_back();
    if (!seen.insert(value).second || value->op() == spv::OpUndef) continue;
    const Address address = AddressOf(context.layout(), value);
    if (!ConstantString(context, value)) {
      if (address.offset != 0 || !AddChoices(context, address.base, work)) return {};
    } else if (std::ranges::count(addresses, address) == 0) {
      if (strings.size() == limit) return {};
      addresses.push_back(address);
      strings.push_back(value);
    }
  }
  return strings;
}

Inst* RebuildString(PassContext& context, Builder& builder, Inst* string, Inst* pointer_type) {
  Module& module = context.module();
  const Address address = AddressOf(context.layout(), string);
  Inst* bytes = builder.Bitcast(module.PointerType(StorageOf(pointer_type), module.IntType(8)), address.base);
  Inst* offset = module.U32(static_cast<uint32_t>(address.offset.value_or(0)));
  return builder.Bitcast(pointer_type, builder.Emit(spv::OpInBoundsPtrAccessChain, bytes->type(), {bytes, offset}));
}

}  // namespace spvlegal
