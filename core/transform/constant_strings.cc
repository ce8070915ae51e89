#include "core/transform/constant_strings.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/analysis/call_graph.h"
#include "core/analysis/layout.h"
#include "core/analysis/uses.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/chain_steps.h"

namespace spvlegal {
namespace {

// What fits into an OpString several times.
constexpr size_t kLongestString = 16384;
constexpr ptrdiff_t kMostTexts = 256;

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

// Steps back over casts and chains, be they code or constant expressions.
Address Trace(Layout& layout, Address address) {
  while (true) {
    const spv::Op op = OperationOf(address.base);
    const bool is_chain = IsAccessChain(op) || IsPtrAccessChain(op);
    const bool is_cast = op == spv::OpBitcast || op == spv::OpPtrCastToGeneric || op == spv::OpGenericCastToPtr ||
                         op == spv::OpCopyObject;
    Inst* source = is_chain || is_cast ? OperandsOfOperation(address.base).front().id() : nullptr;
    if (!source || !IsPointer(source->type())) return address;
    if (is_chain) {
      ForEachStep(layout, address.base, [&](const ChainStep& step) {
        const std::optional<uint64_t> bytes = step.ConstantBytes();
        address.offset += bytes.value_or(0);
        if (!bytes) address.stride = std::gcd(address.stride, step.bytes);
      });
    }
    address.base = source;
  }
}

bool IsReadOnly(const Inst* base) {
  return Is(base, spv::OpVariable) &&
         (StorageOf(base) == spv::StorageClassUniformConstant || base->Has(spv::DecorationConstant));
}

Inst* TableOf(const Inst* base) { return IsReadOnly(base) ? VariableOp(base).initializer() : nullptr; }

// The innermost part of a constant that `offset` may lie in, which is left counting from that part. Null if there is
// none.
const Inst* PartAt(Layout& layout, const Inst* constant, uint64_t& offset) {
  while (constant->op() == spv::OpConstantComposite) {
    const Shape shape = {constant->type()};
    uint64_t part = IsStruct(shape.type) ? 0 : offset / std::max<uint64_t>(layout.Stride(shape), 1);
    while (IsStruct(shape.type) && part + 1 < constant->size() && layout.PartOffset(shape, part + 1) <= offset) ++part;
    if (part >= constant->size()) return nullptr;
    offset -= layout.PartOffset(shape, part);
    constant = constant->arg(static_cast<uint32_t>(part));
  }
  return constant;
}

std::optional<char> ByteAt(Layout& layout, const Inst* table, uint64_t offset) {
  const Inst* part = PartAt(layout, table, offset);
  if (Is(part, spv::OpConstantNull)) return 0;
  const std::optional<uint64_t> bits = part ? ConstantBits(part) : std::nullopt;
  if (!bits || offset >= layout.Size(part->type())) return std::nullopt;
  return static_cast<char>(*bits >> (8 * offset));
}

// Up to a zero or the end. A language without bytes has one letter to a word.
std::string LettersFrom(Layout& layout, const Inst* table, uint64_t start) {
  std::string text;
  while (text.size() < kLongestString) {
    uint64_t offset = start;
    const Inst* part = PartAt(layout, table, offset);
    const uint64_t letter = part && offset == 0 ? ConstantBits(part).value_or(0) : 0;
    if (letter == 0 || letter > 0xFF) break;
    text += static_cast<char>(letter);
    start += layout.Size(part->type());
  }
  return text;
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
  const Address source = Trace(context.layout(), {AccessedPointer(load)});
  if (!IsReadOnly(source.base)) return {};
  std::vector<Inst*> entries;
  for (std::vector<Inst*> pointers = {source.base}; !pointers.empty();) {
    Inst* pointer = pointers.back();
    pointers.pop_back();
    for (Inst* user : context.uses()[pointer]) {
      if (IsAccessChain(user->op())) pointers.push_back(user);
      if (user->op() != spv::OpStore || AccessedPointer(user) != pointer || !IsPointer(StoreOp(user).value()->type()))
        continue;
      if (source.MayBeAt(Trace(context.layout(), {pointer}).offset)) entries.push_back(StoreOp(user).value());
    }
  }
  return entries;
}

// The values that `value` is a choice of. Empty if it is no choice.
std::vector<Inst*> ChoicesOf(PassContext& context, Inst* value) {
  std::vector<Inst*> choices;
  switch (value->op()) {
    case spv::OpSelect: return {SelectOp(value).if_true(), SelectOp(value).if_false()};
    case spv::OpLoad: return TableEntries(context, value);
    case spv::OpPhi:
      for (const PhiOp::Incoming& each : PhiOp(value).incoming()) choices.push_back(each.value);
      break;
    case spv::OpFunctionCall:
      Callee(value)->ForEachInst([&](const Inst* inst) {
        if (inst->op() == spv::OpReturnValue) choices.push_back(SourceOf(inst));
      });
      break;
    case spv::OpFunctionParameter:
      for (const Inst* call : context.call_graph().CallsTo(value->function())) {
        choices.push_back(CallOp(call).argument(ParameterIndex(value)));
      }
      break;
    default: break;
  }
  return choices;
}

// Where a pointer may come from: variables, and OpStrings.
struct Origins {
  std::vector<Address> found;
  bool is_complete = true;
};

Origins FindOrigins(PassContext& context, Inst* pointer) {
  Origins origins;
  std::unordered_map<const Inst*, Address> seen;
  for (std::vector<Address> work = {Address{pointer}}; !work.empty();) {
    const Address address = Trace(context.layout(), work.back());
    work.pop_back();
    if (address.base->op() == spv::OpUndef) continue;
    if (address.base->op() == spv::OpVariable || address.base->op() == spv::OpString) {
      origins.found.push_back(address);
      continue;
    }
    const auto [earlier, is_new] = seen.emplace(address.base, address);
    // A second offset may come from a loop that steps the pointer.
    origins.is_complete &= earlier->second == address;
    if (!is_new) continue;
    const std::vector<Inst*> choices = ChoicesOf(context, address.base);
    origins.is_complete &= !choices.empty();
    for (Inst* choice : choices) work.push_back({choice, address.offset, address.stride});
  }
  return origins;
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
  const Origins origins = FindOrigins(context, pointer);
  if (!origins.is_complete) return {};
  std::vector<StringPlace> strings;
  for (const Address& address : origins.found) {
    if (!TableOf(address.base) || !AddStrings(context.layout(), address, limit, strings)) return {};
  }
  return strings;
}

std::vector<std::string> PossibleTexts(PassContext& context, Inst* value) {
  std::vector<std::string> texts;
  const Origins origins = FindOrigins(context, value);
  // They were found last first.
  for (const Address& address : origins.found | std::views::reverse | std::views::take(kMostTexts)) {
    std::string text;
    if (address.base->op() == spv::OpString) {
      text = address.base->name();
    } else if (const Inst* table = VariableOp(address.base).initializer()) {
      text = LettersFrom(context.layout(), table, address.First());
    }
    if (!text.empty()) texts.push_back(std::move(text));
  }
  return texts;
}

Inst* PointerToString(Builder& builder, const StringPlace& place, Inst* pointer_type) {
  Module& module = builder.module();
  Inst* bytes = builder.Bitcast(module.PointerType(StorageOf(pointer_type), module.IntType(8)), place.variable);
  Inst* offset = module.U32(static_cast<uint32_t>(place.offset));
  return builder.Bitcast(pointer_type, builder.Emit(spv::OpInBoundsPtrAccessChain, bytes->type(), {bytes, offset}));
}

}  // namespace spvlegal
