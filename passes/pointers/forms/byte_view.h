// Where the host binds a buffer at its exact size, the word around its last bytes may be out of range. So a scalar
// that does not fill whole words is moved byte by byte, through a second view of the buffer.
#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_BYTE_VIEW_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_BYTE_VIEW_H_

#include "core/pass/pass_context.h"
#include "passes/pointers/forms/storage.h"

namespace spvlegal {

bool NeedsByteView(PassContext& context, const Root& root, Inst* scalar_type, const Offset& offset);
Inst* LoadByBytes(Builder& builder, Storage& storage, const Access& access, const Offset& offset, Inst* scalar_type);
void StoreByBytes(Builder& builder, Storage& storage, const Access& access, const Offset& offset, Inst* scalar);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_BYTE_VIEW_H_
