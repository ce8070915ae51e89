#ifndef SPVLEGAL_CORE_BINARY_ID_TABLE_H_
#define SPVLEGAL_CORE_BINARY_ID_TABLE_H_

#include <cstdint>
#include <vector>

#include "core/binary/annotations.h"
#include "core/binary/word_stream.h"
#include "core/grammar/operand_walker.h"
#include "core/ir/module.h"

namespace spvlegal {

// Makes the node for each id of a binary when it is first asked for, so the order of definitions does not matter, and
// what nothing asks for costs nothing.
class IdTable {
 public:
  IdTable(const WordStream& stream, const Annotations& annotations, Module& module);

  // Notes what stands outside the functions. Call it before any Get.
  void NoteGlobal(const RawInst& inst);
  // From now on, structs that look the same are told apart.
  void NumberStructs() { numbers_structs_ = true; }

  // Types and constants are complete. Other nodes have their attributes, but need Define for the rest.
  Inst* Get(uint32_t id, const RawInst& user) { return Has(id) ? slots_[id].node : Make(id, user); }
  bool Has(uint32_t id) const { return id < stream_.id_bound() && slots_[id].node; }
  // Whether it is a function or a variable of the module.
  bool IsSymbol(const RawInst& inst) const;
  // The next symbol that was asked for, each once; its offset is 0 if there is none.
  RawInst TakeRequest();
  Inst* Define(const RawInst& inst);
  // The instruction's operands from `first` on, valid until the next call.
  Operands Decode(const RawInst& inst, uint32_t first = 0);
  // By id; null for one that was never asked for.
  std::vector<Inst*> Nodes() const;

 private:
  struct Slot {
    Inst* node;
    uint16_t nesting;
    bool in_progress;
    bool is_forward_pointer;
    bool is_symbol;
  };

  Inst* Make(uint32_t id, const RawInst& user);
  void MakeOperationsBefore(const RawInst& inst);
  void CloseForwardPointers();
  Inst* MakeInterned(const RawInst& inst);
  Inst* MakeFunction(const RawInst& inst);
  Inst* TypeOf(const RawInst& inst);
  const Attributes* AttributesOf(const RawInst& inst, LocationId& location);
  bool ReadMarker(std::string_view text, std::string& zombie, LocationId& location);
  void DecodeInto(const RawInst& inst, uint32_t first, std::vector<Operand>& operands);

  const WordStream& stream_;
  const Annotations& annotations_;
  Module& module_;
  WordStream::SparseTable<Slot> slots_;
  std::vector<uint32_t> requests_;
  size_t requests_taken_ = 0;
  std::vector<uint32_t> open_pointers_;
  std::vector<uint32_t> operations_;  // The offset of each OpSpecConstantOp.
  size_t operations_made_ = 0;
  grammar::OperandWalker walker_;
  std::vector<Operand> decoded_;
  uint32_t depth_ = 0;
  bool numbers_structs_ = false;
};

inline bool IsVariable(spv::Op op) { return op == spv::OpVariable || op == spv::OpUntypedVariableKHR; }

// Whether the node for this opcode is interned, wherever the instruction stands.
inline bool IsInternedOp(const RawInst& inst) {
  return inst.grammar->has_result && (inst.grammar->op_class == grammar::OpClass::kType ||
                                      inst.grammar->op_class == grammar::OpClass::kConstant || inst.op == spv::OpUndef);
}

// The IR has no untyped pointers (SPV_KHR_untyped_pointers): each becomes a pointer to a stand-in, and is cast where
// it is used.
//
// Only those that lead into a descriptor heap have no typed form. They stay, as opaque values. An access goes through
// a kOpHeapCast, and the heap is an OpVariable that points to its untyped pointer type. The writer undoes both.

// What an OpTypeUntypedPointerKHR is read as.
Inst* UntypedPointerType(Module& module, Operands operands, const Attributes* attributes);
// What an OpSpecConstantOp is read as if it is an untyped access chain. Else null.
Inst* TypeConstantChain(Module& module, Inst* type, Operands operands);
// Rewrites the variables and the code. Throws FatalError.
void TypePointers(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_ID_TABLE_H_
