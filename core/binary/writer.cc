#include "core/binary/writer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "core/binary/debug_writer.h"
#include "core/binary/output.h"
#include "core/diagnostics/diagnostic.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/target.h"

namespace spvlegal {
namespace {

constexpr uint32_t kMaxOpenPointers = 8;
constexpr std::string_view kNonSemanticInfo = "SPV_KHR_non_semantic_info";

bool HasIds(std::span<const Operand> operands) { return std::ranges::any_of(operands, &Operand::is_id); }

spv::Op OpcodeFor(const Decoration& decoration) {
  const bool on_member = decoration.member != kNoMember;
  if (HasIds(decoration.operands)) return on_member ? spv::OpMemberDecorateIdEXT : spv::OpDecorateId;
  const grammar::Entry* entry = grammar::FindEnumerant(grammar::Kind::kDecoration, decoration.kind);
  if (entry->operands().size() == 1 && entry->operands()[0].kind == grammar::Kind::kLiteralString) {
    return on_member ? spv::OpMemberDecorateString : spv::OpDecorateString;
  }
  return on_member ? spv::OpMemberDecorate : spv::OpDecorate;
}

// Each cycle of types has such a pointer.
bool PrecedesPointee(const Inst* type) { return IsPointer(type) && type->index() < Pointee(type)->index(); }

// The counter buffer that has to stand before a variable. None if it could lead back to that variable.
Inst* CounterOf(const Inst* variable) {
  const Decoration* decoration = variable->FindDecoration(spv::DecorationCounterBuffer);
  if (!decoration || !HasIds(decoration->operands)) return nullptr;
  Inst* counter = decoration->operands[0].id();
  const bool is_plain = counter->op() == spv::OpVariable && StorageOf(counter) != spv::StorageClassFunction &&
                        counter->size() == 1 && !counter->Has(spv::DecorationCounterBuffer);
  return is_plain && !counter->parent() ? counter : nullptr;
}

bool IsDescriptorHeap(const Inst* inst) {
  return inst->op() == spv::OpVariable && StorageOf(inst) == spv::StorageClassUniformConstant &&
         Is(Pointee(inst->type()), spv::OpTypeUntypedPointerKHR);
}

enum class Detail : uint8_t { kNone, kLines, kDebugInfo };

class Writer {
 public:
  Writer(Module& module, Detail detail)
      : module_(module), strip_debug_(detail == Detail::kNone), ids_(module.inst_count()) {
    if (detail != Detail::kDebugInfo || !module.debug_info) return;
    debug_.emplace(module, Output{globals_, code_, ids_, [this](Inst* inst) { return IdOf(inst); },
                                  [this] { return DefineId(); }});
  }

  std::vector<uint32_t> Write() {
    code_.words().reserve(size_t{module_.inst_count()} * 4);
    WriteEntryPoints();
    if (!strip_debug_ && !debug_) WriteSources();
    for (Inst* variable : module_.variables) IdOf(variable);
    const std::vector<Inst*> late_notes = WritePinned();
    // SPIR-V wants declarations before definitions.
    for (const bool has_body : {false, true}) {
      for (Function* function : module_.functions) {
        if ((function->entry() != nullptr) == has_body) WriteFunction(function);
      }
    }
    if (debug_) {
      debug_->Finish();
      WriteSources();
    }
    for (Inst* note : late_notes) WriteInst(code_, note);
    WriteAnnotations();
    if (defined_count_ + 1 != next_id_) InternalError("the module uses a value that is not in it");
    if (next_id_ > limits::kIdBound) {
      throw FatalError(Code::kLimit, "the output is past the id bound limit of " + std::to_string(limits::kIdBound));
    }
    return Join();
  }

  InstMap<uint32_t> TakeIds() { return std::move(ids_); }

 private:
  std::vector<uint32_t> Join() {
    Section all;
    all.words().reserve(code_.words().size() + globals_.words().size() + names_.words().size() +
                        decorations_.words().size() + strings_.words().size() + entry_points_.words().size() + 256);
    all.Word(spv::MagicNumber).Word(module_.version).Word(0).Word(next_id_).Word(0);
    for (const spv::Capability capability : module_.capabilities) all.Begin(spv::OpCapability).Word(capability).End();
    for (const std::string& extension : module_.extensions) all.Begin(spv::OpExtension).Text(extension).End();
    if (debug_ && debug_->has_written() && module_.version < SpirvVersion(6) &&
        std::ranges::count(module_.extensions, kNonSemanticInfo) == 0) {
      all.Begin(spv::OpExtension).Text(kNonSemanticInfo).End();
    }
    imports_.Begin(spv::OpMemoryModel).Word(module_.addressing).Word(module_.memory_model).End();
    for (Section* section :
         {&imports_, &entry_points_, &modes_, &strings_, &sources_, &names_, &decorations_, &globals_, &code_}) {
      all.words().insert(all.words().end(), section->words().begin(), section->words().end());
    }
    return std::move(all.words());
  }

  uint32_t IdOf(Inst* inst) {
    if (const uint32_t id = ids_.Get(inst)) return id;
    if (inst->op() == kOpHeapCast) return IdOf(SourceOf(inst));
    if (inst->parent() || inst->op() == spv::OpFunction || !IsGlobal(inst)) return ids_[inst] = next_id_++;
    WriteGlobal(inst);
    return ids_.Get(inst);
  }

  static bool IsGlobal(const Inst* inst) {
    return IsType(inst) || IsConstant(inst) || inst->op() == spv::OpString || inst->op() == spv::OpExtInstImport ||
           (inst->op() == spv::OpVariable && StorageOf(inst) != spv::StorageClassFunction);
  }

  // Operands first. Chains of specialization constants can be long, hence the explicit stack.
  void WriteGlobal(Inst* root) {
    if (IsType(root)) {
      WriteType(root);
      while (!forward_pointers_.empty()) {
        Inst* pointer = forward_pointers_.back();
        forward_pointers_.pop_back();
        WriteType(Pointee(pointer));
        WriteInst(globals_, pointer);
      }
      return;
    }
    std::vector<Inst*> stack = {root};
    while (!stack.empty()) {
      Inst* inst = stack.back();
      const size_t height = stack.size();
      for (const Operand& operand : inst->operands()) {
        const bool is_pending = operand.is_id() && ids_.Get(operand.id()) == 0 && IsGlobal(operand.id());
        if (is_pending && !IsType(operand.id())) stack.push_back(operand.id());
      }
      if (Inst* counter = CounterOf(inst); counter && ids_.Get(counter) == 0) stack.push_back(counter);
      if (stack.size() > module_.instruction_limit) {
        throw FatalError(Code::kUnsupported,
                         "an initializer that leads back to its variable cannot be written before the pass `layout`");
      }
      if (stack.size() != height) continue;
      stack.pop_back();
      if (ids_.Get(inst) == 0) WriteLeaf(inst);
    }
  }

  void WriteLeaf(Inst* inst) {
    if (IsDescriptorHeap(inst)) {
      const uint32_t type = IdOf(Pointee(inst->type()));
      return globals_.Begin(spv::OpUntypedVariableKHR).Word(type).Word(DefineId(inst)).Word(StorageOf(inst)).End();
    }
    if (inst->op() != spv::OpString && inst->op() != spv::OpExtInstImport) return WriteInst(globals_, inst);
    Section& section = inst->op() == spv::OpString ? strings_ : imports_;
    section.Begin(inst->op()).Word(ids_[inst] = next_id_++).Text(inst->name()).End();
    ++defined_count_;
  }

  void WriteType(Inst* type) {
    if (ids_.Get(type) != 0) return;
    // Vulkan has forward pointers to structs only, so others follow their pointees unless that seems to have no end.
    const bool is_early = PrecedesPointee(type);
    if (is_early && (IsStruct(Pointee(type)) || open_pointers_ == kMaxOpenPointers)) {
      globals_.Begin(spv::OpTypeForwardPointer).Word(ids_[type] = next_id_++).Word(StorageOf(type)).End();
      forward_pointers_.push_back(type);
      return;
    }
    if (is_early) ++open_pointers_;
    for (const Operand& operand : type->operands()) {
      if (operand.is_id() && IsType(operand.id())) WriteType(operand.id());
    }
    if (is_early) --open_pointers_;
    // A cycle may have led back here.
    if (ids_.Get(type) != 0) return;
    // The length of an array may be the first to need a type.
    std::vector<Inst*> postponed;
    postponed.swap(forward_pointers_);
    // A stride or an offset that is given as an id has to stand before its type.
    for (const Decoration& decoration : type->decorations()) {
      for (const Operand& operand : decoration.operands) WordOf(operand);
    }
    WriteInst(globals_, type);
    postponed.swap(forward_pointers_);
  }

  void WriteInst(Section& section, Inst* inst) {
    // Globals that the instruction needs are written before it starts.
    const uint32_t type = inst->type() ? IdOf(inst->type()) : 0;
    if (&section == &globals_) {
      for (const Operand& operand : inst->operands()) WordOf(operand);
    }
    const grammar::Entry* entry = grammar::FindOp(inst->op());
    if (!entry) return WriteInternal(inst);
    section.Begin(inst->op());
    if (entry->has_type) section.Word(type);
    if (entry->has_result) section.Word(DefineId(inst));
    for (const Operand& operand : inst->operands()) section.Word(WordOf(operand));
    section.End();
  }

  // Only a dump between passes still has one.
  void WriteInternal(Inst* inst) {
    const uint32_t type = IdOf(module_.VoidType());
    const uint32_t set = IdOf(module_.InstructionSet("NonSemantic.spvlegal." + std::string(OpcodeName(inst->op()))));
    code_.Begin(spv::OpExtInst).Word(type).Word(DefineId()).Word(set).Word(0);
    for (const Operand& operand : inst->operands()) code_.Word(WordOf(operand));
    code_.End();
  }

  uint32_t WordOf(const Operand& operand) { return operand.is_id() ? IdOf(operand.id()) : operand.literal(); }

  uint32_t DefineId() {
    ++defined_count_;
    return next_id_++;
  }

  uint32_t DefineId(Inst* inst) {
    ++defined_count_;
    if (inst->attributes()) annotated_.push_back(inst);
    uint32_t& id = ids_[inst];
    return id != 0 ? id : id = next_id_++;
  }

  void WriteAnnotations() {
    // A decoration's operand can add a global, and with it more to do.
    for (size_t done = 0; done < annotated_.size();) {
      Inst* inst = annotated_[done++];
      const uint32_t id = IdOf(inst);
      if (!strip_debug_ && !inst->name().empty()) names_.Begin(spv::OpName).Word(id).Text(inst->name()).End();
      for (const Decoration& decoration : inst->decorations()) {
        const bool is_name = decoration.kind == kMemberName;
        if ((is_name && strip_debug_) || IsInternal(decoration.kind)) continue;
        Section& section = is_name ? names_ : decorations_;
        section.Begin(is_name ? spv::OpMemberName : OpcodeFor(decoration)).Word(id);
        if (decoration.member != kNoMember) section.Word(decoration.member);
        if (!is_name) section.Word(decoration.kind);
        for (const Operand& operand : decoration.operands) section.Word(WordOf(operand));
        section.End();
      }
    }
  }

  void WriteEntryPoints() {
    InstMap<bool> has_modes;
    for (const EntryPoint& entry : module_.entry_points) {
      const uint32_t function = IdOf(entry.function);
      entry_points_.Begin(spv::OpEntryPoint).Word(entry.model).Word(function).Text(entry.name);
      for (Inst* variable : entry.interface) entry_points_.Word(IdOf(variable->Current()));
      entry_points_.End();
      if (std::exchange(has_modes[entry.function], true)) continue;
      for (const ExecutionMode& mode : entry.modes) {
        modes_.Begin(HasIds(mode.operands) ? spv::OpExecutionModeId : spv::OpExecutionMode);
        modes_.Word(function).Word(mode.mode);
        for (const Operand& operand : mode.operands) modes_.Word(WordOf(operand));
        modes_.End();
      }
    }
  }

  void WriteSources() {
    for (const Source& source : module_.sources) {
      if (debug_ && debug_->TakeSource(source)) continue;
      const bool is_known = grammar::FindEnumerant(grammar::Kind::kSourceLanguage, source.language) != nullptr;
      sources_.Begin(spv::OpSource).Word(is_known ? source.language : 0).Word(source.version);
      const std::string_view text = source.file ? source.text : std::string_view();
      if (source.file) sources_.Word(IdOf(source.file));
      if (!text.empty()) sources_.Text(text.substr(0, kMaxTextBytes));
      sources_.End();
      for (size_t at = kMaxTextBytes; at < text.size(); at += kMaxTextBytes) {
        sources_.Begin(spv::OpSourceContinued).Text(text.substr(at, kMaxTextBytes)).End();
      }
    }
  }

  // Returns the notes that have to follow the functions they are about.
  std::vector<Inst*> WritePinned() {
    std::vector<Inst*> late_notes;
    InstMap<bool> is_late;
    for (Inst* global : module_.pinned) {
      if (global->op() != spv::OpExtInst) {
        IdOf(global);
      } else if (std::ranges::any_of(global->operands(), [&](const Operand& operand) {
                   return operand.is_id() && (operand.id()->op() == spv::OpFunction || is_late.Get(operand.id()));
                 })) {
        is_late[global] = true;
        late_notes.push_back(global);
      } else {
        WriteInst(globals_, global);
      }
    }
    return late_notes;
  }

  void WriteFunction(Function* function) {
    signature_.assign(1, function->type());
    for (const Inst* parameter : function->parameters()) signature_.emplace_back(parameter->type());
    const uint32_t signature = IdOf(module_.Intern(spv::OpTypeFunction, nullptr, signature_));
    code_.Begin(spv::OpFunction).Word(IdOf(function->type())).Word(DefineId(function));
    code_.Word(function->literal(0)).Word(signature).End();
    for (Inst* parameter : function->parameters()) WriteInst(code_, parameter);
    if (debug_) debug_->StartFunction(function);
    for (Block* block : function->blocks()) WriteBlock(block);
    code_.Begin(spv::OpFunctionEnd).End();
  }

  void WriteBlock(Block* block) {
    WriteInst(code_, block);
    if (debug_) debug_->StartBlock(block);
    LocationId current = 0;
    // Nothing may stand between a merge instruction and its branch.
    const Inst* after_merge = block->merge() ? block->terminator() : nullptr;
    for (Inst* inst = block->first(); inst; inst = inst->next()) {
      if (inst->op() == kOpHeapCast) continue;
      if (inst != after_merge && !strip_debug_) {
        const LocationId location = debug_ && debug_->Describe(inst) ? 0 : inst->location();
        if (location != current) WriteLine(module_.location(current), module_.location(location));
        current = location;
      }
      WriteInst(code_, inst);
    }
  }

  void WriteLine(const Location& from, const Location& to) {
    if (from.file == to.file && from.line == to.line && from.column == to.column) return;
    if (!to.file) return code_.Begin(spv::OpNoLine).End();
    code_.Begin(spv::OpLine).Word(IdOf(to.file)).Word(to.line).Word(to.column).End();
  }

  Module& module_;
  bool strip_debug_;
  InstMap<uint32_t> ids_;
  uint32_t next_id_ = 1;
  uint32_t defined_count_ = 0;
  uint32_t open_pointers_ = 0;  // Those that precede their pointees, and wait for them to be written.
  std::vector<Inst*> annotated_;
  std::vector<Inst*> forward_pointers_;
  std::vector<Operand> signature_;
  Section imports_, entry_points_, modes_, strings_, sources_, names_, decorations_, globals_, code_;
  std::optional<DebugWriter> debug_;
};

WrittenModule WriteWith(Module& module, Detail detail) {
  Writer writer(module, detail);
  std::vector<uint32_t> words = writer.Write();
  return {std::move(words), writer.TakeIds()};
}

}  // namespace

std::vector<uint32_t> WriteModule(Module& module, bool strip_debug) {
  return WriteModuleWithIds(module, strip_debug).words;
}

WrittenModule WriteModuleWithIds(Module& module, bool strip_debug) {
  if (strip_debug) return WriteWith(module, Detail::kNone);
  try {
    return WriteWith(module, Detail::kDebugInfo);
  } catch (const FatalError& error) {
    // Each of its instructions takes an id, and it must not be what a module fails on.
    if (!module.debug_info || error.code() != Code::kLimit) throw;
  }
  return WriteWith(module, Detail::kLines);
}

}  // namespace spvlegal
