#include "core/validate/outline.h"

#include <algorithm>

#include "core/ir/query.h"

namespace spvlegal {

OutlineReader::OutlineReader(const WordStream& stream) : stream_(stream), blocks_(stream.id_bound(), kNoNode) {
  uint32_t count = 0;
  for (uint32_t offset = kHeaderWords; offset < stream.size();) {
    const RawInst inst = stream.At(offset);
    if (inst.op == spv::OpLabel) ++count;
    if (inst.op == spv::OpFunctionEnd) count = 0;
    if (inst.result != 0 && count != 0) blocks_[inst.result] = count - 1;
    offset = inst.end;
  }
}

// The literals of an extended instruction are taken for ids, which can only make the checks stricter.
bool OutlineReader::FindIds(const RawInst& inst) {
  const bool has_wide_cases = inst.op == spv::OpSwitch && stream_.Definition(stream_.Definition(inst[0]).type)[0] > 32;
  if (walker_.Walk(*inst.grammar, inst.operands, has_wide_cases ? 2 : 1)) return false;
  ids_.clear();
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    if (walker_.kinds()[i] == grammar::Kind::kIdRef) ids_.push_back(inst[i]);
  }
  return true;
}

std::optional<uint32_t> OutlineReader::LargestId() {
  uint32_t largest = 0;
  for (uint32_t offset = kHeaderWords; offset < stream_.size();) {
    const RawInst inst = stream_.At(offset);
    if (!FindIds(inst)) return std::nullopt;
    largest = std::max({largest, inst.type, inst.result});
    for (const uint32_t id : ids_) largest = std::max(largest, id);
    offset = inst.end;
  }
  return largest;
}

uint32_t OutlineReader::BlockOf(uint32_t label) const {
  const RawInst definition = stream_.Definition(label);
  return definition.op == spv::OpLabel && IsOwn(definition) ? blocks_[label] : kNoNode;
}

std::optional<Outline> OutlineReader::Read(uint32_t start, uint32_t end) {
  start_ = start;
  end_ = end;
  Outline outline;
  for (uint32_t offset = start; offset < end;) {
    const RawInst inst = stream_.At(offset);
    if (inst.op == spv::OpLabel) outline.blocks.push_back({.start = offset});
    offset = inst.end;
  }
  const auto count = static_cast<uint32_t>(outline.blocks.size());
  branches_.clear();
  for (uint32_t block = 0; block < count; ++block) {
    if (!ReadBlock(block, block + 1 < count ? outline.blocks[block + 1].start : end, outline)) return std::nullopt;
  }
  outline.branches = Graph(count, branches_);
  return outline;
}

bool OutlineReader::ReadBlock(uint32_t number, uint32_t end, Outline& outline) {
  Outline::Block& block = outline.blocks[number];
  RawInst previous;
  RawInst inst = stream_.At(block.start);
  while (!IsTerminator(inst.op)) {
    if (inst.end == end) return false;
    previous = inst;
    inst = stream_.At(inst.end);
    if (!FindIds(inst) || !ReadUses(inst, number, outline)) return false;
  }
  block.exit = inst.op;
  block.tail = inst.offset;
  if (inst.op == spv::OpBranch || inst.op == spv::OpBranchConditional || inst.op == spv::OpSwitch) {
    for (const uint32_t label : std::span(ids_).subspan(inst.op == spv::OpBranch ? 0 : 1)) {
      if (branches_.emplace_back(number, BlockOf(label)).second == kNoNode) return false;
    }
  }
  if (previous.op != spv::OpSelectionMerge && previous.op != spv::OpLoopMerge) return true;
  block.tail = previous.offset;
  block.merge = BlockOf(previous[0]);
  if (previous.op == spv::OpSelectionMerge) return block.merge != kNoNode;
  block.continue_target = BlockOf(previous[1]);
  return block.merge != kNoNode && block.continue_target != kNoNode;
}

bool OutlineReader::ReadUses(const RawInst& inst, uint32_t block, Outline& outline) const {
  const bool is_phi = inst.op == spv::OpPhi;
  for (size_t i = 0; i < ids_.size(); i += is_phi ? 2 : 1) {
    const uint32_t place = is_phi ? BlockOf(ids_[i + 1]) : block;
    if (place == kNoNode) return false;
    if (ids_[i] >= blocks_.size() || blocks_[ids_[i]] == kNoNode) continue;
    const RawInst definition = stream_.Definition(ids_[i]);
    if (definition.op == spv::OpLabel) continue;
    const uint32_t home = IsOwn(definition) ? blocks_[ids_[i]] : kNoNode;
    if (home != place) outline.uses.push_back({home, place, block});
  }
  return true;
}

}  // namespace spvlegal
