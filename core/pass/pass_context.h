#ifndef SPVLEGAL_CORE_PASS_PASS_CONTEXT_H_
#define SPVLEGAL_CORE_PASS_PASS_CONTEXT_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/module.h"
#include "core/options.h"

namespace spvlegal {

class CallGraph;
class ControlFlowCache;
class DiagnosticSink;
class Layout;
class Uses;

// What a pass works with: the module, the options, cached analyses, and somewhere to report.
class PassContext {
 public:
  PassContext(Module& module, const PassOptions& options);
  PassContext(const PassContext&) = delete;
  PassContext& operator=(const PassContext&) = delete;
  ~PassContext();

  Module& module() const { return module_; }
  const PassOptions& options() const { return options_; }

  // Snapshots, made on first use. The pass manager drops them after a step that reports a change; a step that wants new
  // ones sooner drops them itself.
  const CallGraph& call_graph();
  const Uses& uses();
  ControlFlowCache& flows();
  void InvalidateAnalyses();
  // Always valid, since types never change.
  Layout& layout() const { return *layout_; }

  // Reports a fault of the input at `where` (code, a function, a variable, or null), with the call chain that leads
  // there. `location` overrides the instruction's own. The pass goes on, so that one run reports all it can.
  void Error(Code code, const Inst* where, std::string message, LocationId location = 0);
  // Notes for --explain why a costly form was needed. Does nothing without that flag.
  void Remark(const Inst* where, std::string_view message);
  bool failed() const;
  std::vector<Diagnostic> TakeDiagnostics();

 private:
  Module& module_;
  const PassOptions& options_;
  std::unique_ptr<CallGraph> call_graph_;
  std::unique_ptr<Uses> uses_;
  std::unique_ptr<ControlFlowCache> flows_;
  std::unique_ptr<Layout> layout_;
  std::unique_ptr<DiagnosticSink> sink_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_PASS_PASS_CONTEXT_H_
