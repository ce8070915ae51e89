#include "passes/kernel/abi/value_blocks.h"

#include <algorithm>
#include <bit>

#include "core/analysis/layout.h"
#include "core/analysis/uses.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "passes/kernel/abi.h"
#include "passes/kernel/clspv/facts.h"
#include "passes/kernel/clspv/range.h"

namespace spvlegal {
namespace {

using Kind = KernelArgument::Kind;

// OpenCL C's smallest limit on the size of all arguments is 1 KiB; no device comes near this one.
constexpr uint64_t kValueBytesLimit = uint64_t{1} << 24;

}  // namespace

bool IsValueBehindPointer(const Inst* parameter) {
  return IsPointer(parameter->type()) && (StorageOf(parameter->type()) == spv::StorageClassFunction ||
                                          HasAttribute(parameter, spv::FunctionParameterAttributeByVal));
}

bool IsValue(const KernelArgument& argument) {
  return argument.kind == Kind::kPushConstant || argument.kind == Kind::kValueInBuffer;
}

ValueBlocks::ValueBlocks(PassContext& context, TypeContains& has_open_length, EntryPoint& entry)
    : context_(context),
      module_(context.module()),
      has_open_length_(has_open_length),
      entry_(entry),
      parameters_(entry.function->parameters().begin(), entry.function->parameters().end()) {}

// A pointer that is passed by value is a device address.
Inst* ValueBlocks::ValueType(const Inst* parameter) const {
  if (IsValueBehindPointer(parameter)) return Pointee(parameter->type());
  return IsPointer(parameter->type()) ? module_.IntType(64) : parameter->type();
}

uint32_t ValueBlocks::ValueAlignment(const Inst* parameter) const {
  // The type does not show an `aligned` attribute, and may be packed only to spell out its padding.
  const uint32_t given = parameter->DecorationValue(spv::DecorationAlignment).value_or(0);
  if (given == 0 || !IsValueBehindPointer(parameter)) return context_.layout().Alignment(ValueType(parameter));
  return 1U << std::countr_zero(given);  // clang sign-extends 128.
}

std::optional<uint32_t> ValueBlocks::PlaceFrom(uint64_t start) {
  uint64_t end = start;
  for (KernelArgument& argument : entry_.kernel_arguments) {
    if (!IsValue(argument)) continue;
    const Inst* parameter = parameters_[argument.ordinal];
    Inst* type = ValueType(parameter);
    if (!IsScalar(type) && !IsComposite(type)) return Refuse(argument, "its type has no Vulkan form", type);
    if (has_open_length_(type)) return Refuse(argument, "it has no fixed size", type);
    const uint64_t size = context_.layout().PaddedSize({type});
    uint64_t offset = RoundUp(end, ValueAlignment(parameter));
    // clvk pushes only as many words as the size takes.
    if (context_.options().clspv_reflection && (offset % 4) + size > RoundUp(size, 4)) offset = RoundUp(offset, 4);
    end = offset + size;
    if (end > kValueBytesLimit) return Refuse(argument, "the by-value arguments are larger than 16 MiB", type);
    argument.offset = static_cast<uint32_t>(offset);
    argument.size = static_cast<uint32_t>(size);
  }
  return static_cast<uint32_t>(end);
}

bool ValueBlocks::Place() {
  const auto range_bytes = static_cast<uint32_t>(module_.clspv.range_offsets.size() * kRangeConstantBytes);
  const std::optional<uint32_t> end = PlaceFrom(range_bytes);
  if (!end) return false;
  if (ReserveFacts(context_, entry_, static_cast<uint32_t>(RoundUp(*end, 4))) <= kernel_abi::kPushConstantBytes)
    return true;

  for (KernelArgument& argument : entry_.kernel_arguments) {
    if (IsValue(argument)) argument.kind = Kind::kValueInBuffer;
  }
  const uint32_t facts_end = ReserveFacts(context_, entry_, range_bytes);
  if (facts_end > kernel_abi::kPushConstantBytes) {
    context_.Error(Code::kLimit, entry_.function,
                   "kernel `" + entry_.name + "` has too many images and samplers for their formats and flags to fit " +
                       "in 128 bytes of push constants");
    return false;
  }
  // clvk gathers the facts and the buffer's values in one array.
  return PlaceFrom(facts_end == range_bytes ? 0 : facts_end).has_value();
}

std::nullopt_t ValueBlocks::Refuse(const KernelArgument& argument, const std::string& reason, const Inst* type) {
  context_.Error(Code::kUnsupported, entry_.function,
                 "argument " + std::to_string(argument.ordinal) + " of kernel `" + entry_.name + "` (" +
                     std::string(grammar::OpName(type->op())) + ") cannot be passed: " + reason);
  return std::nullopt;
}

Inst* ValueBlocks::NewBlock(spv::StorageClass storage, const std::vector<Member>& members) {
  std::vector<Operand> types;
  std::vector<Decoration> decorations;
  for (const Member& member : members) {
    const auto index = static_cast<uint32_t>(types.size());
    types.emplace_back(member.type);
    decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(member.offset)}, index));
    if (member.name.empty()) continue;
    std::vector<Operand> name;
    AppendString(name, member.name);
    decorations.push_back(module_.NewDecoration(kMemberName, name, index));
  }
  Inst* type = module_.StructType(types, module_.NewAttributes({.decorations = decorations}));
  Inst* block = module_.NewVariable(storage, type);
  module_.SetName(block, "arguments");
  return block;
}

// An unused value keeps its room but is no member, so that its type asks for no capability.
void ValueBlocks::Declare() {
  std::vector<Member> pushed;
  for (const auto& [built_in, offset] : module_.clspv.range_offsets) {
    pushed.push_back({module_.ArrayType(module_.U32Type(), module_.U32(3)), offset, RangeConstantName(built_in)});
  }
  const auto range_count = static_cast<uint32_t>(pushed.size());
  std::vector<Member> buffered;
  const KernelArgument* last = nullptr;
  for (const KernelArgument& argument : entry_.kernel_arguments) {
    const Inst* parameter = parameters_[argument.ordinal];
    if (!IsValue(argument) || argument.size == 0 || context_.uses()[parameter].empty()) continue;
    (argument.kind == Kind::kPushConstant ? pushed : buffered)
        .push_back({ValueType(parameter), argument.offset, argument.name});
    last = &argument;
  }
  if (!pushed.empty()) values_ = NewBlock(spv::StorageClassPushConstant, pushed);
  if (range_count != 0) entry_.interface.push_back(values_);
  next_member_ = buffered.empty() ? range_count : 0;
  if (buffered.empty()) return;
  const bool is_uniform = context_.options().clspv_reflection && HasAddressInBuffer(entry_);
  values_ = NewBlock(is_uniform ? spv::StorageClassUniform : spv::StorageClassStorageBuffer, buffered);
  kernel_abi::Bind(module_, values_, *last);
}

Inst* ValueBlocks::Receive(Builder& builder, const KernelArgument& argument) {
  const Inst* parameter = parameters_[argument.ordinal];
  Inst* source = argument.size != 0 ? builder.AccessChain(values_, {module_.U32(next_member_++)}) : nullptr;
  if (argument.is_address) return builder.Emit(spv::OpConvertUToPtr, parameter->type(), {builder.Load(source)});
  if (!IsValueBehindPointer(parameter)) return source ? builder.Load(source) : module_.Undef(parameter->type());
  // The kernel may write to its copy, and index it per invocation, which push constants do not allow.
  Inst* copy = builder.Local(ValueType(parameter));
  module_.SetName(copy, argument.name);
  if (source) {
    builder.Emit(
        spv::OpCopyMemorySized, nullptr,
        {copy, source, module_.U32(argument.size), Lit(spv::MemoryAccessAlignedMask), Lit(ValueAlignment(parameter))});
  }
  return builder.Bitcast(parameter->type(), copy);
}

bool HasAddressInBuffer(const EntryPoint& entry) {
  return std::ranges::any_of(entry.kernel_arguments, [](const KernelArgument& argument) {
    return argument.is_address && argument.kind == Kind::kValueInBuffer;
  });
}

}  // namespace spvlegal
