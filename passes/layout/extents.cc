#include "passes/layout/extents.h"

#include <algorithm>
#include <vector>

#include "core/analysis/layout_comparer.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/layout/carry_values.h"
#include "passes/layout/survey_views.h"
#include "passes/layout/unknown_sizes.h"

namespace spvlegal {
namespace {

// OpCopyLogical copies members. Between types that lie alike it is a copy of bytes, which the survey can follow.
bool CopyLogicalAsBytes(Module& module, Layout& layout) {
  if (!module.Mentions(spv::OpCopyLogical)) return false;
  LayoutComparer comparer(layout);
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpCopyLogical || comparer.Differences({inst->type()}, {SourceOf(inst)->type()}) != 0) return;
    Inst* value = b.Before(inst).Reinterpret(inst->type(), SourceOf(inst));
    b.Replace(inst, value);
  });
  return true;
}

}  // namespace

bool MoveWholeExtents(PassContext& context) {
  Module& module = context.module();
  Layout& layout = context.layout();
  if (!module.values_are_bytes || !module.Mentions(spv::OpTypeStruct)) return false;
  const bool changed = CopyLogicalAsBytes(module, layout);
  const ViewGraph graph = SurveyViews(module, layout);
  if (module.semantics.has_c_layout && std::ranges::none_of(graph.nodes, [](const Node& node) { return node.move; }))
    return changed;
  const std::vector<Bounds> bounds = FindBounds(context, graph);
  const std::vector<HiddenData> data = FindHiddenData(module, layout, graph, bounds);
  ReportUnknownSizes(context, graph, bounds, data);

  const Carriers carriers(module, layout, graph, bounds, data);
  for (NodeId id = 1; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (!node.is_variable || !IsStruct(node.type) || bounds[id].declared == Bounds::kNone) continue;
    // The host binds no more than is certain.
    const auto end = static_cast<uint64_t>(node.host_access != 0 ? data[id].sure_end : data[id].end);
    layout.Extend(node.type, std::max(end, node.host_access != 0 ? 0 : carriers.Extent(node.type)));
  }
  if (carriers.any()) CarryValues(context, carriers);
  return changed || carriers.any();
}

}  // namespace spvlegal
