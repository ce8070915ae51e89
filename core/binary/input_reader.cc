#include "core/binary/input_reader.h"

#include <algorithm>

#include "core/binary/ignored_hints.h"
#include "core/binary/markers.h"
#include "core/binary/rust_constants.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/workgroup_size.h"

namespace spvlegal {
namespace {

constexpr uint32_t kZigGenerator = 41;

// A WorkgroupSize constant overrides the size of every entry point, so it must not outlive its own input. It becomes a
// plain constant, and an execution mode of the entry points from `first_entry` on.
void ConfineWorkgroupSize(Module& module, size_t first_entry) {
  Inst* size = FindWorkgroupSize(module);
  if (!size || !IsVector(size->type()) || Lanes(size->type()) != 3) return;
  ExecutionMode mode = {spv::ExecutionModeLocalSizeId, {}};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    Inst* length = nullptr;
    if (size->op() == spv::OpSpecConstantOp) {
      length = module.Intern(size->op(), size->type()->arg(0), {Lit(spv::OpCompositeExtract), size, Lit(axis)});
    } else if (ListsParts(size) && (IsReplicated(size) || axis < size->size())) {
      length = ListedPart(size, axis);
    }
    // The verifier has yet to run, and refuses these.
    if (!length || !IsInt(length->type())) return;
    mode.operands.emplace_back(length);
  }
  std::erase(module.pinned, size);
  size->set_attributes(nullptr);
  if (std::ranges::all_of(mode.operands, [](Operand axis) { return ConstantBits(axis.id()).has_value(); })) {
    mode.mode = spv::ExecutionModeLocalSize;
    for (Operand& axis : mode.operands) axis = Lit(ConstantBits(axis.id()).value_or(1));
  }
  for (EntryPoint& entry : std::span(module.entry_points).subspan(first_entry)) {
    if (!HasWorkgroups(entry.model)) continue;
    std::erase_if(entry.modes, [](const ExecutionMode& each) {
      return each.mode == spv::ExecutionModeLocalSize || each.mode == spv::ExecutionModeLocalSizeId;
    });
    entry.modes.push_back(mode);
  }
}

// Whether a variable matters even if no code uses it: it takes a binding, a location or its share of shared memory.
bool IsOfTheInterface(const RawInst& variable) {
  switch (variable[0]) {
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassFunction:
    case spv::StorageClassPrivate: return false;
    case spv::StorageClassUniformConstant: return variable.op != spv::OpVariable || variable.operands.size() < 2;
    default: return true;
  }
}

}  // namespace

template <typename Visit>
void InputReader::ForEachGlobal(Visit visit) const {
  const uint32_t* function_end = stream_.function_ends().data();
  for (uint32_t offset = kHeaderWords; offset < stream_.size();) {
    const RawInst inst = stream_.At(offset);
    offset = inst.op == spv::OpFunction ? *function_end++ : inst.end;
    visit(inst);
  }
}

InputReader::InputReader(std::span<const uint32_t> words, Module& module)
    : stream_(words),
      module_(module),
      annotations_(stream_, module.instruction_limit += limits::kGrowthFactor * stream_.size()),
      debug_(stream_, module),
      ids_(stream_, annotations_, module),
      functions_(stream_, annotations_, ids_, debug_, module) {
  ForEachGlobal([this](const RawInst& inst) { Survey(inst); });
}

void InputReader::Survey(const RawInst& inst) {
  if (inst.op == spv::OpName || inst.op == spv::OpMemberName) {
    annotations_.Note(inst);
    return;
  }
  if (annotations_.Note(inst)) return SurveyAnnotation(inst);
  if (IsIgnoredHint(inst)) return;
  ids_.NoteGlobal(inst);
  switch (inst.op) {
    case spv::OpCapability: return module_.Declare(static_cast<spv::Capability>(ids_.Decode(inst)[0].literal()));
    case spv::OpExtension: return module_.DeclareExtension(inst.Text(0));
    case spv::OpMemoryModel: memory_model_ = inst; return;
    case spv::OpEntryPoint: return entry_points_.push_back(inst);
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: return modes_.push_back(inst);
    case spv::OpLine: line_ = inst.offset; return;
    case spv::OpNoLine: line_ = 0; return;
    case spv::OpTypeForwardPointer: return SurveyAnnotation(inst);
    case spv::OpFunction:
    case spv::OpVariable:
    case spv::OpUntypedVariableKHR: return SurveySymbol(inst);
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return functions_.NoteArray(inst);
    case spv::OpTypePointer: has_generic_pointers_ |= inst[0] == spv::StorageClassGeneric; return;
    case spv::OpSource: is_zig_ |= inst[0] == spv::SourceLanguageZig; break;
    case spv::OpGraphARM:
    case spv::OpGraphConstantARM:
    case spv::OpGraphEntryPointARM:
      throw FatalError(Code::kUnsupported, "data graphs (SPV_ARM_graph) cannot be rewritten");
    default: break;
  }
  if (IsInternedOp(inst)) {
    if (inst.grammar->has_type && annotations_.Any(inst.result)) pinned_.push_back(inst.result);
  } else if (!debug_.Consume(inst)) {
    if (inst.op != spv::OpExtInst) WordStream::Refuse(inst, "it stands outside a function");
    notes_.push_back(inst);
  }
}

void InputReader::SurveyAnnotation(const RawInst& inst) {
  if (seen_function_) WordStream::Refuse(inst, "it stands after a function");
  if ((inst.op != spv::OpDecorate && inst.op != spv::OpDecorateString) || inst[1] != spv::DecorationUserTypeGOOGLE)
    return;
  const std::string_view text = inst.Text(2);
  if (text.starts_with('Z') || text.starts_with('L')) debug_.NoteRustGpu();
  values_are_bytes_ |= ParseSizeMarker(text).has_value();
}

void InputReader::SurveySymbol(const RawInst& inst) {
  const RawInst linkage = annotations_.Find(inst.result, spv::DecorationLinkageAttributes);
  if (linkage.offset != 0 && linkage.operands.back() != spv::LinkageTypeImport) {
    exports_.push_back({linkage.Text(2), inst.result});
  }
  if (line_ != 0) lines_.push_back({inst.offset, line_});
  if (inst.op == spv::OpFunction) {
    seen_function_ = true;
    line_ = 0;
  } else if (IsOfTheInterface(inst)) {
    interface_.push_back(inst.result);
  }
}

void InputReader::RequestAll() {
  ForEachGlobal([this](const RawInst& inst) {
    if (IsInternedOp(inst) || ids_.IsSymbol(inst)) Request(inst.result);
  });
}

void InputReader::ReadInterface(std::span<const std::string> wanted) {
  const bool is_first_input = module_.version == 0;
  const size_t first_entry = module_.entry_points.size();
  ConfineWorkgroupSize(module_, 0);
  module_.version = std::max(module_.version, stream_.version());
  if (memory_model_.offset == 0) throw FatalError(Code::kMalformed, "the module has no OpMemoryModel");
  ReadMemoryModel(is_first_input);

  const bool is_rust = !module_.from_kernel && (has_generic_pointers_ || debug_.is_rust_gpu());
  is_zig_ |= stream_.generator() == kZigGenerator;
  values_are_bytes_ |= is_rust || is_zig_ || stream_.casts_pointers();
  module_.from_zig = is_zig_ && (is_first_input || module_.from_zig);
  module_.from_rust_gpu |= is_rust;
  module_.values_are_bytes |= values_are_bytes_ || module_.from_kernel;
  if (values_are_bytes_ && !module_.semantics.has_c_layout) ids_.NumberStructs();

  for (const uint32_t id : pinned_) {
    if (annotations_.Find(id, spv::DecorationSpecId).offset + annotations_.Find(id, spv::DecorationBuiltIn).offset ==
        0) {
      continue;
    }
    Inst* constant = ids_.Get(id, {});
    if (constant->Has(spv::DecorationSpecId) || constant->Has(spv::DecorationBuiltIn))
      module_.pinned.push_back(constant);
  }
  for (const uint32_t id : interface_) Request(id);
  for (const RawInst& inst : entry_points_) {
    if (wanted.empty() || std::ranges::count(wanted, inst.Text(2)) != 0) ids_.Get(inst[1], inst);
  }
  for (const RawInst& inst : entry_points_) ReadEntryPoint(inst, ids_.Has(inst[1]));
  for (const RawInst& inst : modes_) ReadExecutionMode(inst);
  if (!is_first_input) ConfineWorkgroupSize(module_, first_entry);
}

void InputReader::ReadMemoryModel(bool is_first_input) {
  ids_.Decode(memory_model_);
  const auto addressing = static_cast<spv::AddressingModel>(memory_model_[0]);
  const auto model = static_cast<spv::MemoryModel>(memory_model_[1]);
  const bool is_kernel = addressing == spv::AddressingModelPhysical32 || addressing == spv::AddressingModelPhysical64 ||
                         model == spv::MemoryModelOpenCL;
  const bool is_wide =
      addressing == spv::AddressingModelPhysical64 || addressing == spv::AddressingModelPhysicalStorageBuffer64;
  if (!is_first_input && (is_kernel != module_.from_kernel || (is_kernel && addressing != module_.addressing))) {
    throw FatalError(Code::kLinkConflict, "the inputs have different addressing models");
  }
  module_.from_kernel = is_kernel;
  if (is_kernel) module_.semantics = kKernelSemantics;
  module_.has_vulkan_model_code |=
      model == spv::MemoryModelVulkan || module_.Declares(spv::CapabilityVulkanMemoryModel);
  if (is_wide) module_.pointer_bytes = 8;
  if (is_first_input || is_wide) module_.addressing = addressing;
  if (is_first_input) {
    module_.memory_model = model;
  } else if ((model == spv::MemoryModelVulkan) != (module_.memory_model == spv::MemoryModelVulkan)) {
    // The older model promises more.
    module_.memory_model = spv::MemoryModelGLSL450;
  }
}

void InputReader::ReadEntryPoint(const RawInst& inst, bool needs_code) {
  const Operands operands = ids_.Decode(inst, 2);
  if (stream_.Definition(inst[1]).op != spv::OpFunction) WordStream::Refuse(inst, "it names no function");
  Function* function = needs_code ? AsFunction(ids_.Get(inst[1], inst)) : module_.NewFunction(module_.VoidType());
  EntryPoint entry = {static_cast<spv::ExecutionModel>(inst[0]), function, std::string(inst.Text(2))};
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_id() && IsVariable(operands[i].id()->op()) && ids_.IsSymbol(stream_.Definition(inst[i + 2]))) {
      entry.interface.push_back(operands[i].id());
    }
  }
  entries_of_function_.emplace(inst[1], module_.entry_points.size());
  module_.entry_points.push_back(std::move(entry));
}

void InputReader::ReadExecutionMode(const RawInst& inst) {
  const Operands operands = ids_.Decode(inst, 2);
  const auto [first, last] = entries_of_function_.equal_range(inst[0]);
  for (auto each = first; each != last; ++each) {
    module_.entry_points[each->second].modes.push_back(
        {static_cast<spv::ExecutionMode>(inst[1]), {operands.begin(), operands.end()}});
  }
}

void InputReader::ReadRequests(std::vector<std::string_view>& names) {
  for (RawInst inst = ids_.TakeRequest(); inst.offset != 0; inst = ids_.TakeRequest()) {
    ReadSymbol(inst);
    const RawInst linkage = annotations_.Find(inst.result, spv::DecorationLinkageAttributes);
    if (linkage.offset != 0) names.push_back(linkage.Text(2));
  }
}

void InputReader::ReadSymbol(const RawInst& inst) {
  debug_.EndBlock();
  const auto line = std::ranges::lower_bound(lines_, inst.offset, {}, &Line::symbol_offset);
  if (line != lines_.end() && line->symbol_offset == inst.offset) debug_.Consume(stream_.At(line->offset));
  symbols_.emplace_back(inst.offset, ids_.Get(inst.result, inst));
  if (inst.op == spv::OpFunction) return functions_.Read(inst);
  Inst* variable = functions_.Define(inst);
  // clang leaves some constant tables in the private address space, which its translators call Function.
  if (inst[0] == spv::StorageClassFunction) variable->set_operand(0, Lit(spv::StorageClassPrivate));
  if (module_.from_rust_gpu) FitVariable(module_, variable);
}

void InputReader::ReadNotes() {
  const auto is_unread = [&](uint32_t id) {
    const RawInst subject = stream_.Definition(id);
    return !ids_.Has(id) && (ids_.IsSymbol(subject) || subject.op == spv::OpExtInst);
  };
  for (const RawInst& note : notes_) {
    const std::span<const uint32_t> subjects = note.operands.subspan(std::min<size_t>(2, note.operands.size()));
    if (ids_.Has(note.result) || std::ranges::none_of(subjects, is_unread)) module_.pinned.push_back(ids_.Define(note));
  }
}

void InputReader::Finish(const InstMap<bool>* is_mentioned) {
  std::ranges::sort(symbols_, {}, &std::pair<uint32_t, Inst*>::first);
  for (const auto& [offset, symbol] : symbols_) {
    if (symbol->op() == spv::OpFunction) {
      module_.functions.push_back(AsFunction(symbol));
    } else {
      module_.variables.push_back(symbol);
    }
  }
  debug_.AddVariables(ids_);
  debug_.AddSources(entry_points_.empty() || debug_.is_rust_gpu() ? is_mentioned : nullptr);
}

}  // namespace spvlegal
