#include "core/binary/debug_writer.h"

#include <array>

#include "core/ir/query.h"
#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"

namespace spvlegal {

void DebugWriter::StartFunction(Function* function) {
  const DescriptionId described =
      module_.debug_info->descriptions[module_.location(function->location()).scope].function;
  undefined_ = described != 0 ? function : nullptr;
  inlined_at_.clear();
  descriptions_.StartFunction(function->entry() ? described : 0);
  variables_.StartFunction(*function);
}

void DebugWriter::StartBlock(const Block* block) {
  location_ = 0;
  scope_ = {};
  line_ = {};
  variables_.StartBlock(*block);
}

bool DebugWriter::Describe(const Inst* inst) {
  const LocationId scoped = ScopedLocation(module_, inst->location());
  // Nothing may stand before these.
  if (inst->op() == spv::OpPhi || inst->op() == spv::OpVariable) {
    variables_.Pass(inst);
    return scoped != 0;
  }
  if (undefined_) WriteDefinition();
  if (inst->location() != location_) {
    const Location& place = module_.location(scoped);
    if (scoped != 0) {
      // A value belongs to the line that computed it. But a debugger steps on it, so it needs some line.
      if (std::get<0>(line_) == 0) WriteLine(place);
      for (const VariableTracker::Statement& each : variables_.Advance(inst->location())) WriteStatement(each);
    }
    // Code that a pass made up stays in the scope around it.
    if (scoped != 0 || module_.location(inst->location()).file) WriteScope(place.scope, place.call_site);
    WriteLine(place);
    location_ = inst->location();
  }
  variables_.Pass(inst);
  return scoped != 0;
}

void DebugWriter::WriteDefinition() {
  const DescriptionId function =
      module_.debug_info->descriptions[module_.location(undefined_->location()).scope].function;
  WriteScope(function, 0);
  descriptions_.Write(output_.code, NonSemanticShaderDebugInfo100DebugFunctionDefinition,
                      std::array{descriptions_.IdOf(function), output_.id_of(undefined_)});
  undefined_ = nullptr;
}

void DebugWriter::WriteScope(DescriptionId scope, LocationId call_site) {
  call_site = ScopedLocation(module_, call_site);
  if (std::exchange(scope_, {scope, call_site}) == std::pair(scope, call_site)) return;
  operands_.clear();
  if (scope != 0) operands_.push_back(descriptions_.IdOf(scope));
  if (call_site != 0) operands_.push_back(InlinedAt(call_site));
  descriptions_.Write(output_.code,
                      scope != 0 ? NonSemanticShaderDebugInfo100DebugScope : NonSemanticShaderDebugInfo100DebugNoScope,
                      operands_);
}

uint32_t DebugWriter::InlinedAt(LocationId call_site) {
  std::vector<LocationId> chain;
  LocationId outer = call_site;
  for (; outer != 0 && !inlined_at_.contains(outer);
       outer = ScopedLocation(module_, module_.location(outer).call_site)) {
    chain.push_back(outer);
  }
  for (; !chain.empty(); chain.pop_back()) {
    const Location& call = module_.location(chain.back());
    std::vector<uint32_t> operands = {descriptions_.Number(call.line), descriptions_.IdOf(call.scope)};
    if (outer != 0) operands.push_back(inlined_at_.at(outer));
    outer = chain.back();
    inlined_at_[outer] = descriptions_.Write(output_.globals, NonSemanticShaderDebugInfo100DebugInlinedAt, operands);
  }
  return inlined_at_.at(call_site);
}

void DebugWriter::WriteLine(const Location& location) {
  decltype(line_) wanted = {};
  if (location.file) {
    const DescriptionWriter::File& file = descriptions_.FileOf(location.file);
    const auto [line, column] = DescriptionWriter::Within(file, {location.line, location.column});
    if (line != 0) wanted = {file.id, line, column};
  }
  if (std::exchange(line_, wanted) == wanted) return;
  const auto [file, line, column] = wanted;
  if (file == 0) {
    descriptions_.Write(output_.code, NonSemanticShaderDebugInfo100DebugNoLine, {});
    return;
  }
  const uint32_t line_id = descriptions_.Number(line);
  const uint32_t column_id = descriptions_.Number(column);
  descriptions_.Write(output_.code, NonSemanticShaderDebugInfo100DebugLine,
                      std::array{file, line_id, line_id, column_id, column_id});
}

// It stands in the scope of its variable, since RenderDoc forgets what was said in a scope when that ends.
void DebugWriter::WriteStatement(const VariableTracker::Statement& statement) {
  const Description& variable = module_.debug_info->descriptions[statement.variable];
  const Location& frame = module_.location(statement.frame);
  WriteScope(variable.function != 0 ? variable.parent : frame.scope, frame.call_site);
  if (empty_expression_ == 0) {
    empty_expression_ = descriptions_.Write(output_.globals, NonSemanticShaderDebugInfo100DebugExpression, {});
  }
  operands_ = {descriptions_.IdOf(statement.variable), output_.id_of(statement.value), empty_expression_};
  for (const uint32_t index : statement.path) operands_.push_back(descriptions_.Number(index));
  descriptions_.Write(output_.code,
                      IsLogicalPointer(statement.value->type()) ? NonSemanticShaderDebugInfo100DebugDeclare
                                                                : NonSemanticShaderDebugInfo100DebugValue,
                      operands_);
}

void DebugWriter::Finish() {
  if (has_written()) descriptions_.WriteUnreferenced();
}

bool DebugWriter::TakeSource(const Source& source) {
  if (!has_written() || !source.file || source.language != spv::SourceLanguageUnknown) return false;
  const DebugInfo& info = *module_.debug_info;
  const auto found = info.source_numbers.find(source.file->name());
  if (found == info.source_numbers.end() || info.sources[found->second].text != source.text) return false;
  descriptions_.FileOf(source.file);
  return true;
}

}  // namespace spvlegal
