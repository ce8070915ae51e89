#include "core/pass/fingerprint.h"

#include <bit>
#include <span>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

class Hasher {
 public:
  uint64_t value() const { return value_; }

  void Add(uint64_t word) { value_ = std::rotl((value_ ^ word) * 0x9E3779B97F4A7C15, 29) + 1; }
  void AddAddress(const void* address) { Add(reinterpret_cast<uintptr_t>(address)); }

  void AddOperands(std::span<const Operand> operands) {
    for (const Operand& operand : operands) Add(operand.key());
  }

  void AddHead(const Inst* inst) {
    Add(inst->index());
    Add(inst->op());
    Add(inst->location());
    AddAddress(inst->type());
    AddAddress(inst->attributes());
  }

  void AddInst(const Inst* inst) {
    AddHead(inst);
    AddOperands(inst->operands());
  }

 private:
  uint64_t value_ = 0;
};

uint64_t HashInterned(std::span<Inst* const> globals) {
  Hasher hash;
  for (const Inst* global : globals) {
    hash.AddHead(global);
    // A constant follows a variable or a function that was replaced.
    for (const Operand& operand : global->operands()) {
      if (!operand.is_id() || IsType(operand.id()) || IsConstant(operand.id())) hash.Add(operand.key());
    }
  }
  return hash.value();
}

void AddEntryPoint(const EntryPoint& entry, Hasher& hash) {
  hash.Add(entry.model);
  hash.Add(entry.function->index());
  hash.Add(entry.kernel_arguments.size());
  hash.Add(entry.size_rules.size());
  for (Inst* variable : entry.interface) hash.Add(variable->Current()->index());
  for (const ExecutionMode& mode : entry.modes) {
    hash.Add(mode.mode);
    hash.AddOperands(mode.operands);
  }
}

uint64_t HashCode(const Module& module) {
  Hasher hash;
  hash.Add(module.version);
  hash.Add(module.addressing);
  hash.Add(module.memory_model);
  hash.Add(module.pointer_bytes);
  hash.Add(module.extensions.size());
  for (const spv::Capability capability : module.capabilities) hash.Add(capability);
  for (const EntryPoint& entry : module.entry_points) AddEntryPoint(entry, hash);
  for (const Inst* variable : module.variables) hash.AddInst(variable);
  for (const Inst* global : module.pinned) hash.AddInst(global);
  for (const Function* function : module.functions) {
    hash.AddInst(function);
    for (const Inst* parameter : function->parameters()) hash.AddInst(parameter);
    for (const Block* block : function->blocks()) {
      hash.AddInst(block);
      for (const Inst* inst : block->insts()) hash.AddInst(inst);
    }
  }
  return hash.value();
}

}  // namespace

Fingerprint FingerprintOf(const Module& module, size_t interned_count) {
  return {HashInterned(module.interned().first(interned_count)), HashCode(module)};
}

}  // namespace spvlegal
