// rust-gpu declares an enum as its tag alone, and keeps the payload after it. A variable that ends in an enum is then
// larger than its type, and only the types that the program views it at tell by how much.
#ifndef SPVLEGAL_PASSES_POINTERS_PAYLOADS_H_
#define SPVLEGAL_PASSES_POINTERS_PAYLOADS_H_

#include <cstdint>

#include "core/analysis/layout.h"
#include "passes/pointers/representation.h"
#include "passes/pointers/roots.h"

namespace spvlegal {

// What may be meant for another root makes a variable grow no further than this.
inline constexpr int64_t kLikelyPayloadBytes = 65536;

// Whether the type ends in a struct of one scalar.
bool MayEndInTag(const Inst* type);

// Takes note of an access chain into an object of type `viewed` at `pointer`, in each root that it may stick out of.
void NotePayloads(Layout& layout, Roots& roots, const Pointer& pointer, Inst* viewed);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_PAYLOADS_H_
