#include "core/binary/annotations.h"

#include "core/binary/markers.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/inst.h"

namespace spvlegal {
namespace {

bool IsOnWhole(const RawInst& note, uint32_t member, spv::Decoration kind) {
  return (note.op == spv::OpDecorate || note.op == spv::OpDecorateString) && member == kNoMember && note[1] == kind;
}

}  // namespace

Annotations::Annotations(const WordStream& stream, uint64_t limit)
    : stream_(stream), limit_(limit), last_(WordStream::NewSparseTable<uint32_t>(stream.id_bound())) {}

bool Annotations::Note(const RawInst& inst) {
  switch (inst.op) {
    case spv::OpName:
    case spv::OpMemberName:
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString:
    case spv::OpMemberDecorate:
    case spv::OpMemberDecorateIdEXT:
    case spv::OpMemberDecorateString: Add(inst[0], inst.offset, kNoMember); return true;
    case spv::OpGroupDecorate:
    case spv::OpGroupMemberDecorate: ApplyGroup(inst); return true;
    case spv::OpDecorationGroup: return true;
    default: return false;
  }
}

RawInst Annotations::Find(uint32_t id, spv::Decoration kind) const {
  RawInst found;
  ForEach(id, [&](const RawInst& note, uint32_t member) {
    if (IsOnWhole(note, member, kind)) found = note;
  });
  return found;
}

std::optional<uint32_t> Annotations::StatedSize(uint32_t id) const {
  std::optional<uint32_t> found;
  ForEach(id, [&](const RawInst& note, uint32_t member) {
    if (!IsOnWhole(note, member, spv::DecorationUserTypeGOOGLE)) return;
    const std::optional<uint32_t> size = ParseSizeMarker(note.Text(2));
    if (size && found && size != found) WordStream::Refuse(note, "another mark states another size");
    if (size) found = size;
  });
  return found;
}

void Annotations::Add(uint32_t id, uint32_t offset, uint32_t member) {
  if (id >= stream_.id_bound()) return;
  if (entries_.size() > limit_) throw FatalError(Code::kLimit, "decoration groups expand past the output growth limit");
  entries_.push_back({offset, member, last_[id]});
  last_[id] = static_cast<uint32_t>(entries_.size() - 1);
}

void Annotations::ApplyGroup(const RawInst& inst) {
  if (stream_.Definition(inst[0]).op != spv::OpDecorationGroup) WordStream::Refuse(inst, "it names no group");
  const bool on_members = inst.op == spv::OpGroupMemberDecorate;
  for (size_t target = 1; target < inst.operands.size(); target += on_members ? 2 : 1) {
    ForEach(inst[0], [&](const RawInst& note, uint32_t /*member*/) {
      if (note.op != spv::OpName) Add(inst[target], note.offset, on_members ? inst[target + 1] : kNoMember);
    });
  }
}

}  // namespace spvlegal
