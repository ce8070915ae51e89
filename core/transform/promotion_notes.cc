#include "core/transform/promotion_notes.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "core/analysis/layout.h"
#include "core/ir/debug_info.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// None if the variable's type has no such part, as when it is read at another type.
std::optional<DebugSlot> SlotOf(Layout& layout, const PromotedPart& part) {
  if (part.offset < 0 || IsLogicalPointer(part.type) || IsHandle(part.type)) return std::nullopt;
  DebugSlot slot;
  Shape shape = {Pointee(part.variable->type())};
  auto offset = static_cast<uint64_t>(part.offset);
  while (offset != 0 || shape.type != part.type) {
    const auto count = static_cast<uint32_t>(PartCount(shape.type).value_or(0));
    const auto indices = std::views::iota(uint32_t{0}, count);
    const auto after =
        std::ranges::partition_point(indices, [&](uint32_t i) { return layout.PartOffset(shape, i) <= offset; });
    if (after == indices.begin()) return std::nullopt;
    const uint32_t index = *(after - 1);
    slot.path.push_back(index);
    offset -= layout.PartOffset(shape, index);
    shape = Layout::Part(shape, index);
  }
  slot.type = shape.type;
  return slot;
}

}  // namespace

PromotionNotes::PromotionNotes(PassContext& context, const Function& function, std::span<const PromotedPart> parts)
    : context_(context), function_(function) {
  if (!HasDebugValues(context.module()) || !CanFollowDebugValues(context.module())) return;
  DebugInfo& info = *context.module().debug_info;
  for (const PromotedPart& part : parts) {
    std::optional<DebugSlot> slot = SlotOf(context.layout(), part);
    slots_.push_back(slot ? static_cast<uint32_t>(info.slots.size()) : kNoNode);
    if (!slot) continue;
    info.promoted[part.variable].push_back(slots_.back());
    info.slots.push_back(std::move(*slot));
  }
}

void PromotionNotes::Assign(const Inst* from, uint32_t part, Inst* value) {
  if (is_wanted() && slots_[part] != kNoNode) assignments_.push_back({from, slots_[part], value});
}

void PromotionNotes::Apply() {
  if (!assignments_.empty())
    NoteAssignments(context_.module(), context_.flows().Of(function_), std::move(assignments_));
  assignments_.clear();
}

}  // namespace spvlegal
