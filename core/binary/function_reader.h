#ifndef SPVLEGAL_CORE_BINARY_FUNCTION_READER_H_
#define SPVLEGAL_CORE_BINARY_FUNCTION_READER_H_

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/binary/debug_reader.h"
#include "core/binary/id_table.h"

namespace spvlegal {

// Reads the parameters and the blocks of functions.
class FunctionReader {
 public:
  FunctionReader(const WordStream& stream, const Annotations& annotations, IdTable& ids, DebugReader& debug,
                 Module& module)
      : stream_(stream), annotations_(annotations), ids_(ids), debug_(debug), module_(module) {}

  // Notes an array type, whose stride holds for pointers to its elements too.
  void NoteArray(const RawInst& array) { arrays_.push_back(array.offset); }
  // `start` is the OpFunction.
  void Read(const RawInst& start);
  // Also gives the node the current location.
  Inst* Define(const RawInst& inst);

 private:
  void ReadInstruction(const RawInst& inst);
  void ReadCode(const RawInst& inst);
  void StateStride(const RawInst& inst, Inst* step);
  std::optional<uint32_t> StrideOf(uint32_t element);

  const WordStream& stream_;
  const Annotations& annotations_;
  IdTable& ids_;
  DebugReader& debug_;
  Module& module_;
  std::vector<uint32_t> arrays_;                    // By offset; those that are not in `strides_` yet.
  std::unordered_map<uint32_t, uint32_t> strides_;  // By the id of the element.
  Function* function_ = nullptr;
  Block* block_ = nullptr;
  std::vector<Inst*> parameters_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_FUNCTION_READER_H_
