#ifndef SPVLEGAL_CORE_BINARY_ID_TABLE_H_
#define SPVLEGAL_CORE_BINARY_ID_TABLE_H_

#include <cstdint>
#include <vector>

#include "core/binary/debug_reader.h"
#include "core/binary/word_stream.h"
#include "core/grammar/operand_walker.h"
#include "core/ir/module.h"

namespace spvlegal {

// Makes the node for each id of a binary when it is first asked for, so the order of definitions does not matter.
class IdTable {
 public:
  IdTable(const WordStream& stream, Module& module, DebugReader& debug);

  // Notes a name, a decoration or a forward pointer; returns false for anything else. Call it before any Get.
  bool Annotate(const RawInst& inst);
  // Types and constants are complete. Other nodes have their attributes, but need Define for the rest.
  Inst* Get(uint32_t id, const RawInst& user) {
    return id < stream_.id_bound() && slots_[id].node ? slots_[id].node : Make(id, user);
  }
  Inst* Define(const RawInst& inst);
  // The instruction's operands from `first` on, valid until the next call.
  Operands Decode(const RawInst& inst, uint32_t first = 0);
  // By id; null for one that was never asked for.
  std::vector<Inst*> Nodes() const;

 private:
  struct Slot {
    Inst* node;
    uint32_t last_annotation;
    uint16_t nesting;
    bool in_progress;
    bool is_forward_pointer;
  };
  struct Annotation {
    uint32_t offset;
    uint32_t member;  // Given by OpGroupMemberDecorate.
    uint32_t previous;
  };

  void AddAnnotation(uint32_t id, uint32_t offset, uint32_t member);
  void ApplyGroup(const RawInst& inst);
  Inst* Make(uint32_t id, const RawInst& user);
  Inst* MakeInterned(const RawInst& inst);
  Inst* MakeFunction(const RawInst& inst);
  Inst* TypeOf(const RawInst& inst);
  const Attributes* AttributesOf(const RawInst& inst, LocationId& location);
  bool ReadMarker(std::string_view text, std::string& zombie, LocationId& location);
  void DecodeInto(const RawInst& inst, uint32_t first, std::vector<Operand>& operands);

  const WordStream& stream_;
  Module& module_;
  DebugReader& debug_;
  WordStream::SparseTable<Slot> slots_;
  std::vector<Annotation> annotations_ = {{}};
  grammar::OperandWalker walker_;
  std::vector<Operand> decoded_;
  uint32_t depth_ = 0;
};

// Whether the node for this opcode is interned, wherever the instruction stands.
inline bool IsInternedOp(const RawInst& inst) {
  return inst.grammar->has_result && (inst.grammar->op_class == grammar::OpClass::kType ||
                                      inst.grammar->op_class == grammar::OpClass::kConstant || inst.op == spv::OpUndef);
}

// The IR has no untyped pointers (SPV_KHR_untyped_pointers): each becomes a pointer to a stand-in, and is cast where
// it is used.
//
// Only those that lead into a descriptor heap have no typed form. They stay, as opaque values. An access goes through
// an OpBufferPointerEXT that keeps the storage class and gives a typed pointer, and the heap is an OpVariable that
// points to its untyped pointer type. The last pass undoes both.

// What an OpTypeUntypedPointerKHR is read as.
Inst* UntypedPointerType(Module& module, Operands operands, const Attributes* attributes);
// What an OpSpecConstantOp is read as if it is an untyped access chain. Else null.
Inst* TypeConstantChain(Module& module, Inst* type, Operands operands);
// Rewrites the variables and the code. Throws FatalError.
void TypePointers(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_ID_TABLE_H_
