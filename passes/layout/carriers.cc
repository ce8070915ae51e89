#include "passes/layout/carriers.h"

#include <algorithm>

#include "core/analysis/type_predicate.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// More words than this in a row are one array, and more runs than this in one gap are joined.
constexpr int64_t kLooseWords = 16;
constexpr size_t kRunsOfGap = 32;

// Touches that overlap each other.
struct Run {
  int64_t start;
  int64_t end;
  Inst* type;  // Null unless all are one value.
};

// A slot that ever holds a pointer has to stay one, so that its root stays known.
Inst* CommonType(Inst* a, Inst* b) {
  if (a == b || !a || !b) return a == b ? a : nullptr;
  if (IsReference(a) || IsReference(b)) return IsReference(a) ? a : b;
  return nullptr;
}

}  // namespace

Carriers::Carriers(Module& module, Layout& layout, const ViewGraph& graph, std::span<const Bounds> bounds,
                   std::span<const HiddenData> data)
    : module_(module), layout_(layout), graph_(graph), bounds_(bounds), data_(data) {
  std::vector<bool> is_moved(graph.nodes.size());
  for (auto id = static_cast<NodeId>(graph.nodes.size()); id-- > 1;) {
    is_moved[id] = is_moved[id] || graph.nodes[id].move;
    for (const PlacementId each : graph.nodes[id].guests) {
      if (is_moved[id] && graph.placements[each].kind != Placement::kOverlay)
        is_moved[graph.placements[each].guest] = true;
    }
  }
  // A value that is never in memory may still hold one that is.
  for (NodeId id = 1; id < graph.nodes.size(); ++id) {
    Inst* type = graph.nodes[id].type;
    if (!type || TypeContains(IsRuntimeArray)(type)) continue;
    const auto is_carried = [&](Operand part) { return Of(part.id()) != part.id(); };
    if (!is_moved[id] && std::ranges::none_of(type->operands(), is_carried)) continue;
    carriers_[type] = IsArray(type) ? CarryArray(id) : CarryStruct(id);
    any_ |= carriers_.Get(type) != nullptr;
  }
}

Inst* Carriers::CarryArray(NodeId id) {
  Inst* type = graph_.nodes[id].type;
  Inst* element = Of(ElementType(type));
  const uint64_t stride = layout_.Stride({type});
  if (data_[id].fills_gaps && !IsAggregate(element) && !IsMatrix(element)) {
    if (IsBool(element)) element = module_.IntType(8);
    std::vector<Filler> fillers;
    AddWords(static_cast<int64_t>(layout_.Size(element)), static_cast<int64_t>(stride), fillers);
    if (!fillers.empty()) {
      element = NewStruct(nullptr, {element}, {module_.NewDecoration(spv::DecorationOffset, {Lit(0)}, 0)}, fillers);
    }
  }
  if (element == ElementType(type)) return nullptr;
  extents_[type] = layout_.Size(type);
  return module_.ArrayType(element, type->arg(1), static_cast<uint32_t>(stride));
}

Inst* Carriers::CarryStruct(NodeId id) {
  const Node& node = graph_.nodes[id];
  const HiddenData& data = data_[id];
  std::vector<Operand> members;
  std::vector<Decoration> decorations;
  for (const Decoration& each : node.type->decorations()) {
    if (each.member != kNoMember && each.kind != spv::DecorationOffset) decorations.push_back(each);
  }
  for (uint32_t i = 0; i < node.type->size(); ++i) {
    members.emplace_back(Of(node.type->arg(i)));
    decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(layout_.PartOffset({node.type}, i))}, i));
  }
  std::vector<Filler> fillers;
  int64_t end = 0;
  for (const auto& [offset, index] : node.members) {
    Fill(data, end, offset, fillers);
    const Shape part = Layout::Part({node.type}, index);
    const auto hides_byte = [&](const Touch& touch) {
      return !touch.is_indexed && !IsBool(touch.type) && touch.start <= offset && offset < touch.end();
    };
    if (IsBool(part.type) && std::ranges::any_of(data.touches, hides_byte)) members[index] = module_.IntType(8);
    auto size = static_cast<int64_t>(layout_.Size(part));
    if (const NodeId inner = graph_.ids.Get(part.type)) {
      size = Of(part.type) != part.type ? static_cast<int64_t>(Extent(part.type)) : bounds_[inner].declared;
    }
    end = std::max(end, offset + size);
  }
  Fill(data, end, data.moved_end, fillers);
  if (fillers.empty() && std::ranges::equal(members, node.type->operands(), {}, &Operand::key, &Operand::key))
    return nullptr;
  extents_[node.type] = static_cast<uint64_t>(std::max(end, data.moved_end));
  return NewStruct(node.type, std::move(members), std::move(decorations), fillers);
}

// The parts are those that the program itself uses where they agree, so that a local can still become values.
void Carriers::Fill(const HiddenData& data, int64_t start, int64_t end, std::vector<Filler>& fillers) {
  if (start >= end) return;
  std::vector<Run> runs;
  for (const Touch& touch : data.touches) {
    if (touch.is_indexed || touch.end() <= start || touch.start >= end) continue;
    const bool is_whole =
        touch.start >= start && touch.end() <= end && !IsAggregate(touch.type) && !IsMatrix(touch.type);
    runs.push_back({std::max(touch.start, start), std::min(touch.end(), end), is_whole ? touch.type : nullptr});
  }
  std::ranges::stable_sort(runs, {}, &Run::start);
  std::vector<Run> joined;
  for (const Run& run : runs) {
    if (joined.empty() || joined.back().end <= run.start) {
      joined.push_back(run);
      continue;
    }
    Run& last = joined.back();
    last.type = last.start == run.start && last.end == run.end ? CommonType(last.type, run.type) : nullptr;
    last.end = std::max(last.end, run.end);
  }
  if (joined.size() > kRunsOfGap) joined = {{joined.front().start, joined.back().end, nullptr}};
  for (const Run& run : joined) {
    if (data.fills_gaps) AddWords(start, run.start, fillers);
    // An index reaches these bytes at its own type.
    const bool keeps_type = run.type && (!data.fills_gaps || !IsBool(run.type));
    if (keeps_type) {
      fillers.push_back({run.start, run.type});
    } else {
      AddWords(run.start, run.end, fillers);
    }
    start = run.end;
  }
  if (data.fills_gaps) AddWords(start, end, fillers);
}

void Carriers::AddWords(int64_t start, int64_t end, std::vector<Filler>& fillers) {
  while (start < end) {
    int64_t size = 4;
    while (start % size != 0 || start + size > end) size /= 2;
    Inst* type = module_.IntType(static_cast<uint32_t>(size * 8));
    if (const int64_t words = (end - start) / 4; size == 4 && words > kLooseWords) {
      if (end > UINT32_MAX)
        throw FatalError(Code::kLimit, "a part of a value is past the limit of 4 GiB for an offset");
      type = module_.ArrayType(type, module_.Int(module_.U32Type(), static_cast<uint64_t>(words)), 4);
      size = words * 4;
    }
    fillers.push_back({start, type});
    start += size;
  }
}

Inst* Carriers::NewStruct(const Inst* like, std::vector<Operand> members, std::vector<Decoration> decorations,
                          std::span<const Filler> fillers) {
  for (const auto& [start, type] : fillers) {
    const auto index = static_cast<uint32_t>(members.size());
    decorations.push_back(module_.NewDecoration(spv::DecorationOffset, {Lit(start)}, index));
    members.emplace_back(type);
  }
  Attributes attributes = like && like->attributes() ? *like->attributes() : Attributes();
  attributes.decorations = decorations;
  attributes.size = 0;
  return module_.StructType(members, module_.NewAttributes(attributes));
}

}  // namespace spvlegal
