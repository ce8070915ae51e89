#include "core/binary/word_stream.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/diagnostics/diagnostic.h"
#include "core/limits.h"
#include "core/target.h"

namespace spvlegal {
namespace {

static_assert(std::endian::native == std::endian::little, "strings are read in place");

void CheckHeader(std::span<const uint32_t> words) {
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber) {
    throw FatalError(Code::kMalformed, "the input does not start with a SPIR-V header");
  }
  if (words.size_bytes() > limits::kInputBytes) {
    throw FatalError(Code::kLimit,
                     "the input is past the file size limit of " + std::to_string(limits::kInputBytes) + " bytes");
  }
  if (words[1] < SpirvVersion(0) || words[1] > SpirvVersion(6) || (words[1] & 0xFF) != 0) {
    throw FatalError(Code::kMalformed, "the header's version is not one of SPIR-V 1.0 to 1.6");
  }
  if (words[3] > limits::kIdBound) {
    throw FatalError(Code::kLimit, "the header claims " + std::to_string(words[3]) +
                                       " ids, past the id bound limit of " + std::to_string(limits::kIdBound));
  }
}

// The opcode that `op` continues, or OpNop.
spv::Op ContinuedOp(spv::Op op) {
  switch (op) {
    case spv::OpTypeStructContinuedINTEL: return spv::OpTypeStruct;
    case spv::OpConstantCompositeContinuedINTEL: return spv::OpConstantComposite;
    case spv::OpSpecConstantCompositeContinuedINTEL: return spv::OpSpecConstantComposite;
    default: return spv::OpNop;
  }
}

}  // namespace

std::string_view RawInst::Text(size_t position) const {
  if (position >= operands.size()) return {};
  const std::string_view bytes(reinterpret_cast<const char*>(&operands[position]), (operands.size() - position) * 4);
  return bytes.substr(0, bytes.find('\0'));
}

WordStream::WordStream(std::span<const uint32_t> words) : words_(words) {
  CheckHeader(words);
  const uint32_t claimed_bound = words[3];
  definitions_ = NewSparseTable<uint32_t>(claimed_bound);
  uint32_t head = kHeaderWords;
  for (uint32_t offset = kHeaderWords; offset < size();) {
    const uint32_t length = words[offset] >> 16;
    const RawInst place = {offset, static_cast<spv::Op>(words[offset] & 0xFFFF)};
    const grammar::Entry* entry = grammar::FindOp(place.op);
    if (!entry) Refuse(place, "opcode " + std::to_string(place.op) + " is not one that SPIR-V defines");
    if (length > size() - offset) Refuse(place, "the input is truncated in the middle of it");
    if (length < 1U + entry->has_type + entry->has_result) Refuse(place, "it has too few operands");
    if (entry->has_result) {
      const uint32_t id = words[offset + 1 + entry->has_type];
      if (id == 0 || id >= claimed_bound) Refuse(place, "its result id is outside the header's bound");
      if (definitions_[id] != 0) Refuse(At(offset), "its result id is defined twice");
      definitions_[id] = offset;
      id_bound_ = std::max(id_bound_, id + 1);
    }
    if (ContinuedOp(place.op) == spv::OpNop) {
      head = offset;
    } else {
      Join(head, At(offset));
    }
    NoteStructure(place.op, offset, offset + length);
    offset += length;
  }
  if (is_in_function_) throw FatalError(Code::kMalformed, "the input is truncated: its last function has no end");
}

void WordStream::Join(uint32_t head, const RawInst& continuation) {
  const RawInst start = At(head);
  if (start.op != ContinuedOp(continuation.op)) Refuse(continuation, "it follows nothing that it could continue");
  Joined& joined = joined_[head];
  if (joined.end == 0) joined.operands.assign(start.operands.begin(), start.operands.end());
  joined.operands.insert(joined.operands.end(), continuation.operands.begin(), continuation.operands.end());
  joined.end = continuation.end;
}

inline void WordStream::NoteStructure(spv::Op op, uint32_t offset, uint32_t end) {
  if (op == spv::OpFunction) {
    if (std::exchange(is_in_function_, true)) Refuse(At(offset), "the function before it has no end");
  } else if (op == spv::OpFunctionEnd) {
    if (std::exchange(is_in_function_, false)) function_ends_.push_back(end);
  } else if (op == spv::OpBitcast && !casts_pointers_) {
    const RawInst type = Definition(words_[offset + 1]);
    casts_pointers_ = type.op == spv::OpTypePointer && type[0] != spv::StorageClassPhysicalStorageBuffer;
  }
}

RawInst WordStream::At(uint32_t offset) const {
  RawInst inst;
  inst.offset = offset;
  inst.op = static_cast<spv::Op>(words_[offset] & 0xFFFF);
  inst.grammar = grammar::FindOp(inst.op);
  inst.end = offset + (words_[offset] >> 16);
  uint32_t position = offset + 1;
  if (inst.grammar->has_type) inst.type = words_[position++];
  if (inst.grammar->has_result) inst.result = words_[position++];
  inst.operands = words_.subspan(position, inst.end - position);
  if (joined_.empty()) return inst;
  if (const auto found = joined_.find(offset); found != joined_.end()) {
    inst.operands = found->second.operands;
    inst.end = found->second.end;
  }
  return inst;
}

void WordStream::Refuse(const RawInst& inst, std::string_view fault) {
  const std::string result = inst.result != 0 ? "%" + std::to_string(inst.result) + " = " : "";
  throw FatalError(Code::kMalformed, "malformed instruction `" + result + std::string(grammar::OpName(inst.op)) +
                                         "` at byte " + std::to_string(uint64_t{inst.offset} * 4) + ": " +
                                         std::string(fault));
}

}  // namespace spvlegal
