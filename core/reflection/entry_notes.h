#ifndef SPVLEGAL_CORE_REFLECTION_ENTRY_NOTES_H_
#define SPVLEGAL_CORE_REFLECTION_ENTRY_NOTES_H_

#include "core/reflection/reflection.h"

namespace spvlegal::reflection {

// Completes an entry point whose descriptors are listed.
void AddNotes(const EntryNotes& notes, Entry& entry);

}  // namespace spvlegal::reflection

#endif  // SPVLEGAL_CORE_REFLECTION_ENTRY_NOTES_H_
