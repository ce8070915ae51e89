#include "core/pass/pass_context.h"

#include <utility>

#include "core/analysis/call_graph.h"
#include "core/analysis/control_flow.h"
#include "core/analysis/layout.h"
#include "core/analysis/uses.h"
#include "core/pass/diagnostic_sink.h"

namespace spvlegal {

PassContext::PassContext(Module& module, const PassOptions& options)
    : module_(module),
      options_(options),
      layout_(std::make_unique<Layout>(module)),
      sink_(std::make_unique<DiagnosticSink>(module)) {}

PassContext::~PassContext() = default;

const CallGraph& PassContext::call_graph() {
  if (!call_graph_) call_graph_ = std::make_unique<CallGraph>(module_);
  return *call_graph_;
}

const Uses& PassContext::uses() {
  if (!uses_) uses_ = std::make_unique<Uses>(module_);
  return *uses_;
}

ControlFlowCache& PassContext::flows() {
  if (!flows_) flows_ = std::make_unique<ControlFlowCache>();
  return *flows_;
}

void PassContext::InvalidateAnalyses() {
  flows_.reset();
  call_graph_.reset();
  uses_.reset();
  sink_->ForgetCalls();
}

void PassContext::Error(Code code, const Inst* where, std::string message, LocationId location) {
  sink_->Add(code, where, std::move(message), location);
}

void PassContext::Remark(const Inst* where, std::string_view message) {
  if (options_.explain) sink_->Add(Code::kCostlyForm, where, std::string(message), 0);
}

bool PassContext::failed() const { return sink_->failed(); }

std::vector<Diagnostic> PassContext::TakeDiagnostics() { return sink_->Take(); }

}  // namespace spvlegal
