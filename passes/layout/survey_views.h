#ifndef SPVLEGAL_PASSES_LAYOUT_SURVEY_VIEWS_H_
#define SPVLEGAL_PASSES_LAYOUT_SURVEY_VIEWS_H_

#include "passes/layout/view_graph.h"

namespace spvlegal {

// Needs: no dead code, and blocks in an order of dominance.
ViewGraph SurveyViews(const Module& module, Layout& layout);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_SURVEY_VIEWS_H_
