#include "passes/link/converter.h"

#include <span>
#include <vector>

#include "core/ir/query.h"

namespace spvlegal {

Inst* Converter::Convert(Builder& b, Inst* type, Inst* value) {
  // Members alone would leave behind the data that a union or an enum holds past them.
  const Module& module = b.module();
  if (module.values_are_bytes && !module.semantics.has_c_layout && has_struct_(type) && !is_specializable_(type) &&
      !IsRuntimeArray(type) && comparer_.Differences({type}, {value->type()}) == 0) {
    return b.Reinterpret(type, value);
  }
  if (value->type() == type || IsRuntimeArray(type) || !is_specializable_(type)) return b.Reshape(type, value);
  if (IsArray(type)) return b.Call(RoutineFor(b.module(), type, value->type()), {value});
  std::vector<Operand> members;
  members.reserve(type->size());
  for (uint32_t i = 0; i < type->size(); ++i) members.emplace_back(Convert(b, type->arg(i), b.Extract(value, i)));
  return b.Construct(type, members);
}

Function* Converter::RoutineFor(Module& module, Inst* to, Inst* from) {
  if (const auto known = routines_.find(PairKey(to, from)); known != routines_.end()) return known->second;
  Function* routine = module.NewFunction(to, std::span<Inst* const>(&from, 1));
  Builder b(module);
  b.StartFunction(routine);
  const auto convert = [&](Inst* element) { return Convert(b, ElementType(to), element); };
  b.Emit(spv::OpReturnValue, nullptr, {b.MapElements(to, routine->parameters()[0], convert)});
  return routines_[PairKey(to, from)] = routine;
}

}  // namespace spvlegal
