#ifndef SPVLEGAL_CORE_PASS_DIAGNOSTIC_SINK_H_
#define SPVLEGAL_CORE_PASS_DIAGNOSTIC_SINK_H_

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/module.h"

namespace spvlegal {

// Collects diagnostics, giving each its span, source line and call chain while the module is still there.
class DiagnosticSink {
 public:
  explicit DiagnosticSink(const Module& module) : module_(module) {}

  // The same message at the same place counts once.
  void Add(Code code, const Inst* where, std::string message, LocationId location);
  void ForgetCalls() { calls_.reset(); }
  bool failed() const { return failed_; }
  std::vector<Diagnostic> Take() { return std::move(diagnostics_); }

 private:
  LocationId FindOwnCode(const Inst* where, LocationId start);
  void AddFrames(Diagnostic& diagnostic, const Inst* where);
  std::optional<SourceSpan> SpanOf(LocationId id);
  const std::vector<std::string_view>& LinesOf(const Inst* file);

  const Module& module_;
  std::optional<CallGraph> calls_;
  std::unordered_map<const Inst*, std::vector<std::string_view>> lines_;
  std::unordered_set<std::string> seen_;
  std::vector<Diagnostic> diagnostics_;
  size_t error_count_ = 0;
  size_t remark_count_ = 0;
  size_t chain_bytes_ = 0;
  bool failed_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_PASS_DIAGNOSTIC_SINK_H_
