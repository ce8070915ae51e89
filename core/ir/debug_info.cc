#include "core/ir/debug_info.h"

#include <algorithm>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

constexpr uint32_t kMaxCompositeDepth = 8;

LocationId WithValues(Module& module, LocationId id, ValueMaps::Id values) {
  Location location = module.location(id);
  if (location.values == values) return id;
  location.values = values;
  return module.AddLocation(location);
}

bool IsInFunction(const Inst* value) {
  const Function* function = value->function();
  return function &&
         (value->op() != spv::OpFunctionParameter || std::ranges::count(function->parameters(), value) != 0);
}

Inst* CopyOfValue(Module& module, Inst* value, const std::function<Inst*(Inst*)>& copy_of, uint32_t depth) {
  if (IsInFunction(value)) return copy_of(value);
  // A variable that was promoted lives on as the name of its slots.
  if (IsConstant(value) || value->op() == spv::OpVariable) return value;
  if (value->op() != spv::OpCompositeConstruct || depth == kMaxCompositeDepth || !CanFollowDebugValues(module)) {
    return nullptr;
  }
  // The parts of a dead composite may be alive.
  module.debug_info->steps += 8 + value->size();
  Inst* copy = module.debug_info->loose.NewInst(value->op(), value->type(), value->operands());
  for (Operand& part : copy->operands()) {
    Inst* copied = part.is_id() ? CopyOfValue(module, part.id(), copy_of, depth + 1) : nullptr;
    part = copied ? Operand(copied) : Operand(Lit(0));
  }
  return copy;
}

}  // namespace

bool CanFollowDebugValues(const Module& module) {
  return module.debug_info->steps + module.debug_info->maps.steps() < DebugValueBudget(module);
}

void DebugValueAdder::Add(Inst* inst, ValueMaps::Id entries) {
  if (inst->location() == 0 || entries == 0) return;
  if (inst->location() != old_location_ || entries != entries_) {
    const ValueMaps::Id old = module_.location(inst->location()).values;
    const bool is_same = entries == entries_ && old == module_.location(old_location_).values;
    const ValueMaps::Id values =
        is_same ? module_.location(new_location_).values : module_.debug_info->maps.Overlay(old, entries);
    entries_ = entries;
    old_location_ = inst->location();
    new_location_ = WithValues(module_, old_location_, values);
  }
  inst->set_location(new_location_);
}

LocationId WithoutScope(Module& module, LocationId id) {
  if (!module.debug_info) return id;
  const Location& old = module.location(id);
  return old.file ? module.AddLocation({old.file, old.line, old.column, old.end_line, old.end_column}) : 0;
}

void CopyDebugValues(Module& module, std::span<Inst* const> copies, const std::function<Inst*(Inst*)>& copy_of,
                     LocationId before) {
  if (!HasDebugValues(module)) return;
  ValueMaps& maps = module.debug_info->maps;
  const std::function<Inst*(Inst*)> translate = [&](Inst* value) { return CopyOfValue(module, value, copy_of, 0); };
  const ValueMaps::Id known = module.location(before).values;
  std::unordered_map<ValueMaps::Id, ValueMaps::Id> done;
  LocationId old_location = before;
  LocationId new_location = before;
  ValueMaps::Id old_values = 0;
  ValueMaps::Id new_values = known;
  for (Inst* copy : copies) {
    if (copy->location() == before) continue;
    if (copy->location() != old_location) {
      old_location = copy->location();
      if (const ValueMaps::Id values = module.location(old_location).values; values != old_values) {
        old_values = values;
        new_values =
            CanFollowDebugValues(module) ? maps.Overlay(known, maps.Translate(values, known, translate, done)) : 0;
      }
      new_location = WithValues(module, old_location, new_values);
    }
    copy->set_location(new_location);
  }
}

}  // namespace spvlegal
