#include "passes/interface/resource_tree.h"

#include <algorithm>
#include <utility>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// A handle, a buffer, a pointer that stands for one, or an array of these.
bool IsResource(Inst* type) {
  const Inst* element = InnermostElement(type);
  return IsHandle(element) || IsLogicalPointer(element) || IsBlock(element);
}

std::string MemberName(const Inst* type, uint32_t member) {
  const Decoration* name = type->FindDecoration(kMemberName, member);
  return name ? DecodeString(name->operands) : std::to_string(member);
}

}  // namespace

ResourceTree::Contents ResourceTree::ContentsOf(Inst* type) {
  const Inst* element = InnermostElement(type);
  if (!IsStruct(element)) return Contents::kPlain;
  Contents contents = contents_.Get(element);
  if (contents != Contents::kUnknown) return contents;
  contents = Contents::kPlain;
  for (const Operand& member : element->operands()) {
    contents = std::max(contents, ContentsOf(member.id()));
    if (IsResource(member.id())) contents = std::max(contents, Contents::kBuffers);
    if (IsHandle(InnermostElement(member.id()))) contents = Contents::kHandles;
  }
  return contents_[element] = contents;
}

bool ResourceTree::IsGroup(const Inst* variable) {
  Inst* element = InnermostElement(Pointee(variable->type()));
  if (!IsStruct(element) || VariableOp(variable).initializer()) return false;
  if (StorageOf(variable) == spv::StorageClassUniformConstant) return ContentsOf(element) != Contents::kPlain;
  // In a buffer, a nested block or a pointer may be meant as data, unless there is nothing else and no layout.
  if (StorageOf(variable) == spv::StorageClassUniform && ContentsOf(element) == Contents::kHandles) return true;
  const bool is_buffer =
      StorageOf(variable) == spv::StorageClassUniform || StorageOf(variable) == spv::StorageClassStorageBuffer;
  return is_buffer && HoldsOnlyBlocks(element);
}

bool ResourceTree::HoldsOnlyBlocks(Inst* type) {
  if (!IsStruct(type) || IsBlock(type) || type->size() == 0 || HasOwnLayout(type)) return false;
  if (const std::optional<bool> known = holds_only_blocks_.Get(type)) return *known;
  const bool holds = std::ranges::all_of(type->operands(), [&](Operand member) {
    Inst* element = InnermostElement(member.id());
    return IsBlock(element) || HoldsOnlyBlocks(element);
  });
  holds_only_blocks_[type] = holds;
  return holds;
}

bool ResourceTree::Build(const Inst* variable) {
  nodes_.clear();
  return Add({.type = Pointee(variable->type()), .name = std::string(variable->name()), .offset = 0});
}

bool ResourceTree::Add(Node node) {
  const size_t position = nodes_.size();
  nodes_.push_back(node);
  if (node.kind != Kind::kGroup) return true;
  const std::optional<uint64_t> count = PartCount(node.type);
  for (uint32_t i = 0; i < count; ++i) {
    Node part = {.type = PartType(node.type, i), .holder = node.type, .member = i};
    std::optional<uint64_t> offset;
    if (IsStruct(node.type)) {
      part.name = node.name + (node.name.empty() ? "" : ".") + MemberName(node.type, i);
      offset = node.type->DecorationValue(spv::DecorationOffset, i);
      if (ContentsOf(part.type) == Contents::kPlain) part.kind = IsResource(part.type) ? Kind::kResource : Kind::kData;
    } else {
      part.name = node.name + "[" + std::to_string(i) + "]";
      if (const auto stride = node.type->DecorationValue(spv::DecorationArrayStride)) offset = uint64_t{*stride} * i;
    }
    if (node.offset && offset) part.offset = *node.offset + *offset;
    nodes_[position].parts.push_back(static_cast<uint32_t>(nodes_.size()));
    if (nodes_.size() > limits::kValueParts || !Add(std::move(part))) return false;
  }
  return count.has_value();
}

uint32_t ResourceTree::BindingCount() const {
  const bool has_data = std::ranges::count(nodes_, Kind::kData, &Node::kind) != 0;
  return static_cast<uint32_t>(std::ranges::count(nodes_, Kind::kResource, &Node::kind)) + (has_data ? 1 : 0);
}

}  // namespace spvlegal
