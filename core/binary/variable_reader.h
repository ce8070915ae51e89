#ifndef SPVLEGAL_CORE_BINARY_VARIABLE_READER_H_
#define SPVLEGAL_CORE_BINARY_VARIABLE_READER_H_

#include <cstdint>
#include <span>

#include "core/binary/description_reader.h"
#include "core/binary/id_table.h"

namespace spvlegal {

// A DebugDeclare or a DebugValue, and the code that follows it.
struct VariableNote {
  uint32_t offset;
  const Inst* before;
};

// Gives the source's variables their values, once all live code is read. It asks for no node that the code did not
// need. The notes of one function follow each other.
void ReadVariables(const WordStream& stream, const DescriptionReader& descriptions, std::span<const VariableNote> notes,
                   IdTable& ids, Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_VARIABLE_READER_H_
