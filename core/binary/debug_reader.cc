#include "core/binary/debug_reader.h"

#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"

namespace spvlegal {
namespace {

enum RustGpuInstruction : uint8_t { kSetLocation, kClearLocation, kPushFrame, kPopFrame, kAbort };

constexpr uint32_t kFirst = kFirstArgument;

// The id of the name of a DebugSource. LLVM's translator may put the name itself where the source belongs.
uint32_t FileOf(const RawInst& source) { return source.op == spv::OpString ? source.result : source[kFirst]; }

}  // namespace

bool DebugReader::Consume(const RawInst& inst) {
  switch (inst.op) {
    case spv::OpLine: SetSpan(StringOf(inst[0]), inst[1], inst[2] + 1 - first_column_); return true;
    case spv::OpNoLine: SetSpan(nullptr, 0, 0); return true;
    case spv::OpSource:
    case spv::OpSourceContinued: ReadSource(inst); return true;
    case spv::OpString:
      // The LLVM translator's notes on a kernel's parameters, which nothing refers to.
      if (const std::string_view text = inst.Text(0); text.starts_with("kernel_arg_type")) module_.String(text);
      return true;
    case spv::OpNop:
    case spv::OpSourceExtension:
    case spv::OpModuleProcessed: return true;
    case spv::OpExtInstImport: NoteSet(inst); return true;
    case spv::OpExtInst:
    case spv::OpExtInstWithForwardRefsKHR: break;
    default: return false;
  }
  const Set set = SetOf(inst);
  if (set == Set::kOther || (set == Set::kRustGpu && inst[1] >= kAbort)) return false;
  if (set == Set::kRustGpu) {
    ReadRustGpu(inst);
  } else {
    ReadDebugInfo(inst);
  }
  if (set == Set::kShaderDebugInfo) ReadShaderDebugInfo(inst);
  return true;
}

bool DebugReader::IsAbort(const RawInst& inst) const { return SetOf(inst) == Set::kRustGpu && inst[1] == kAbort; }

void DebugReader::StartFunction(Function* function) {
  function_ = function;
  notes_.resize(placed_notes_);
}

void DebugReader::AddVariables(IdTable& ids) {
  ReadVariables(stream_, descriptions_, std::span(notes_).first(placed_notes_), ids, module_);
}

void DebugReader::EndBlock() {
  current_ = {};
  current_id_ = 0;
}

LocationId DebugReader::location() {
  if (!current_id_) current_id_ = current_ == Location() ? 0 : module_.AddLocation(current_);
  return *current_id_;
}

DebugReader::Set DebugReader::SetOf(const RawInst& inst) const {
  if (sets_.empty() || (inst.op != spv::OpExtInst && inst.op != spv::OpExtInstWithForwardRefsKHR)) return Set::kOther;
  const auto found = sets_.find(inst[0]);
  return found == sets_.end() ? Set::kOther : found->second;
}

void DebugReader::NoteSet(const RawInst& import) {
  const std::string_view name = import.Text(0);
  if (name.starts_with("Rust.rustc_codegen_spirv")) {
    sets_[import.result] = Set::kRustGpu;
    NoteRustGpu();
  } else if (name.starts_with("NonSemantic.Shader.DebugInfo.1")) {
    // Versions from 101 on add to 100. LLVM's translator has a version 200 of its own.
    sets_[import.result] = Set::kShaderDebugInfo;
  } else if (name.starts_with("NonSemantic.Shader.DebugInfo") || name == "NonSemantic.AuxData") {
    sets_[import.result] = Set::kDebugInfoWithIds;
  } else if (name.starts_with("OpenCL.DebugInfo") || name == "DebugInfo" || name == "SPIRV.debug") {
    sets_[import.result] = Set::kDebugInfoWithLiterals;
  }
}

void DebugReader::ReadSource(const RawInst& inst) {
  if (inst.op == spv::OpSource) {
    sources_.push_back({{inst[0], inst[1], StringOf(inst[2])}, {inst.Text(3)}});
  } else if (!sources_.empty()) {
    sources_.back().pieces.push_back(inst.Text(0));
  }
}

void DebugReader::AddSources(const InstMap<bool>* is_wanted) {
  for (const auto& [source, pieces] : sources_) {
    if (is_wanted && source.file && !is_wanted->Get(source.file)) continue;
    module_.sources.push_back(source);
    for (const std::string_view piece : pieces) module_.sources.back().text += piece;
  }
}

void DebugReader::ReadRustGpu(const RawInst& inst) {
  switch (inst[1]) {
    case kSetLocation:
      SetSpan(StringOf(inst[kFirst]), NumberOf(inst[kFirst + 1]), NumberOf(inst[kFirst + 3]) + 1,
              NumberOf(inst[kFirst + 2]), NumberOf(inst[kFirst + 4]) + 1);
      break;
    case kPushFrame:
      SetFrame({StringOf(inst[kFirst]), location()});
      SetSpan(nullptr, 0, 0);
      break;
    case kPopFrame:
      current_id_ = current_.call_site;
      current_ = module_.location(current_.call_site);
      break;
    default: SetSpan(nullptr, 0, 0); break;
  }
}

// The three sets agree on the numbers and operand positions that are read here.
void DebugReader::ReadDebugInfo(const RawInst& inst) {
  switch (inst[1]) {
    case NonSemanticShaderDebugInfo100DebugSource:
      if (const RawInst text = stream_.Definition(inst[kFirst + 1]); text.op == spv::OpString) {
        sources_.push_back({{0, 0, StringOf(inst[kFirst])}, {text.Text(0)}});
      }
      break;
    case NonSemanticShaderDebugInfo100DebugSourceContinued:
      if (!sources_.empty()) sources_.back().pieces.push_back(stream_.Definition(inst[kFirst]).Text(0));
      break;
    case NonSemanticShaderDebugInfo100DebugLine:
      // The end column is inclusive in some producers and absent in most, so only the start is kept.
      SetSpan(StringOf(FileOf(stream_.Definition(inst[kFirst]))), NumberOf(inst[kFirst + 1]),
              NumberOf(inst[kFirst + 3]));
      break;
    case NonSemanticShaderDebugInfo100DebugNoLine: SetSpan(nullptr, 0, 0); break;
    case NonSemanticShaderDebugInfo100DebugScope: {
      InlinedFrame frame;
      if (inst[kFirst + 1] != 0) frame = {ScopeOf(inst[kFirst]).function, CallSite(inst[kFirst + 1])};
      frame.scope = descriptions_.FindScope(inst[kFirst]);
      SetFrame(frame);
      break;
    }
    case NonSemanticShaderDebugInfo100DebugNoScope: SetFrame({}); break;
    default: break;
  }
}

void DebugReader::ReadShaderDebugInfo(const RawInst& inst) {
  switch (inst[1]) {
    case NonSemanticShaderDebugInfo100DebugDeclare:
    case NonSemanticShaderDebugInfo100DebugValue: return notes_.push_back({inst.offset, nullptr});
    case NonSemanticShaderDebugInfo100DebugFunctionDefinition:
      if (function_) {
        Location location = module_.location(function_->location());
        location.scope = descriptions_.Find(inst[kFirst], NonSemanticShaderDebugInfo100DebugFunction);
        if (location.scope != 0) function_->set_location(module_.AddLocation(location));
      }
      return;
    default: return descriptions_.Read(inst);
  }
}

void DebugReader::SetSpan(Inst* file, uint32_t line, uint32_t column, uint32_t end_line, uint32_t end_column) {
  if (!file || line == 0) {
    current_ = {nullptr, 0, 0, 0, 0, current_.inlined_function, current_.call_site, current_.scope};
  } else {
    current_ = {file,          line, column, end_line, end_column, current_.inlined_function, current_.call_site,
                current_.scope};
  }
  current_id_.reset();
}

void DebugReader::SetFrame(const InlinedFrame& frame) {
  current_.inlined_function = frame.function;
  current_.call_site = frame.call_site;
  current_.scope = frame.scope;
  current_id_.reset();
}

DebugReader::Scope DebugReader::ScopeOf(uint32_t id) {
  const auto [entry, is_new] = scopes_.try_emplace(id);
  RawInst scope = stream_.Definition(id);
  for (uint32_t depth = 0; is_new && depth < limits::kNesting && SetOf(scope) != Set::kOther; ++depth) {
    if (scope[1] == NonSemanticShaderDebugInfo100DebugFunction) {
      entry->second = {StringOf(FileOf(stream_.Definition(scope[kFirst + 2]))), StringOf(scope[kFirst])};
      break;
    }
    const bool is_block = scope[1] == NonSemanticShaderDebugInfo100DebugLexicalBlock;
    scope = stream_.Definition(scope[kFirst + (is_block ? 3 : 2)]);
  }
  return entry->second;
}

LocationId DebugReader::CallSite(uint32_t inlined_at) {
  // From the innermost call outward, as far as is not known yet. The early entry stops a cycle.
  std::vector<RawInst> chain;
  RawInst site = stream_.Definition(inlined_at);
  for (; SetOf(site) != Set::kOther && call_sites_.emplace(site.result, 0).second;
       site = stream_.Definition(site[kFirst + 2])) {
    chain.push_back(site);
  }
  LocationId outer = SetOf(site) != Set::kOther ? call_sites_[site.result] : 0;
  for (auto each = chain.rbegin(); each != chain.rend(); ++each) {
    const RawInst& call = *each;
    const Scope scope = ScopeOf(call[kFirst + 1]);
    const uint32_t line = SetOf(call) == Set::kDebugInfoWithLiterals ? call[kFirst] : NumberOf(call[kFirst]);
    outer = module_.AddLocation({scope.file, line, 0, 0, 0, outer != 0 ? scope.function : nullptr, outer,
                                 descriptions_.FindScope(call[kFirst + 1])});
    call_sites_[call.result] = outer;
  }
  return outer;
}

Inst* DebugReader::StringOf(uint32_t id) {
  const auto [entry, is_new] = strings_.try_emplace(id);
  if (is_new) {
    const RawInst string = stream_.Definition(id);
    if (string.op == spv::OpString) entry->second = module_.String(string.Text(0));
  }
  return entry->second;
}

uint32_t DebugReader::NumberOf(uint32_t id) const {
  const RawInst constant = stream_.Definition(id);
  return constant.op == spv::OpConstant ? constant[0] : 0;
}

}  // namespace spvlegal
