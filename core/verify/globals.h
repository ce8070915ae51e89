// The rules for what stands outside code. Each function throws Violation.
#ifndef SPVLEGAL_CORE_VERIFY_GLOBALS_H_
#define SPVLEGAL_CORE_VERIFY_GLOBALS_H_

#include "core/ir/module.h"
#include "core/verify/type_checker.h"

namespace spvlegal::verify {

void CheckType(const Inst* type);
// These rely on well-formed types.
void CheckConstant(const Inst* constant, TypeChecker& types);
void CheckVariable(const Inst* variable, TypeChecker& types, bool takes_any_value = false);
void CheckDecorations(const Inst* inst);
void CheckEntryPoint(const EntryPoint& entry);

}  // namespace spvlegal::verify

#endif  // SPVLEGAL_CORE_VERIFY_GLOBALS_H_
