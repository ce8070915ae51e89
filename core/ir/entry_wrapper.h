#ifndef SPVLEGAL_CORE_IR_ENTRY_WRAPPER_H_
#define SPVLEGAL_CORE_IR_ENTRY_WRAPPER_H_

#include <utility>

#include "core/ir/builder.h"
#include "core/ir/module.h"

namespace spvlegal {

// Gives the entry point a function of its own, which calls the old one. That takes no parameters.
inline void WrapEntryPoint(Module& module, EntryPoint& entry) {
  Function* wrapper = module.NewFunction(module.VoidType(), {}, entry.name);
  Builder b(module);
  b.StartFunction(wrapper).Call(std::exchange(entry.function, wrapper), {});
  b.Emit(spv::OpReturn, nullptr);
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_ENTRY_WRAPPER_H_
