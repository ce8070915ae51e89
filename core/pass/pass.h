#ifndef SPVLEGAL_CORE_PASS_PASS_H_
#define SPVLEGAL_CORE_PASS_PASS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>

#include "core/pass/pass_context.h"
#include "core/verify/verifier.h"

namespace spvlegal {

// A pass, and its contract with the others. docs/architecture.md has a worked example.

// A list that a constant can hold by value.
template <typename T, size_t kCapacity>
class ShortList {
 public:
  constexpr ShortList() = default;
  constexpr ShortList(std::initializer_list<T> items) : size_(items.size()) {
    if (size_ > kCapacity) throw std::length_error("a pass lists too many steps or properties");
    std::ranges::copy(items, items_.begin());
  }

  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return items_.data() + size_; }

 private:
  std::array<T, kCapacity> items_{};
  size_t size_ = 0;
};

// Something that is true of a module between two passes.
struct Property {
  std::string_view name;
  // Finds a place where it is not true. Changes nothing. It may count on the properties that are needed to establish
  // it.
  std::optional<Fault> (*check)(PassContext&) = nullptr;

  constexpr bool operator==(const Property& other) const { return name == other.name; }
};

using Properties = ShortList<Property, 12>;

// Returns whether it may have changed the module.
using StepFunction = bool (*)(PassContext&);

struct Step {
  constexpr Step() = default;
  constexpr Step(StepFunction function) : run(function) {}  // NOLINT(google-explicit-constructor): listed by name.

  StepFunction run = nullptr;
  bool runs_after_errors = false;
};

// A step that also runs after an error, to report more in the same run. An error that leaves the module unfit even for
// these must be followed by a plain step.
constexpr Step EvenAfterErrors(StepFunction function) {
  Step step = function;
  step.runs_after_errors = true;
  return step;
}

struct Pass {
  std::string_view name;
  std::string_view summary;
  ShortList<Step, 12> steps;
  Properties needs;
  Properties establishes;
  // It keeps all others.
  Properties breaks;
};

constexpr bool Lists(const Properties& properties, const Property& property) {
  return std::ranges::find(properties, property) != properties.end();
}

// Whether the passes, run in order, leave the property true of any module.
constexpr bool Holds(const Property& property, std::span<const Pass> after) {
  bool holds = false;
  for (const Pass& pass : after) holds = Lists(pass.establishes, property) || (holds && !Lists(pass.breaks, property));
  return holds;
}

// `pass` needs a property that `provider` establishes too late, or that is broken between the two.
struct WrongOrder {
  const Pass* pass;
  Property property;
  const Pass* provider;  // Null if no pass establishes it.
};

enum class Coverage : uint8_t {
  kWhole,    // The passes have to take any module.
  kPartial,  // What none of them establishes is left to the module to have.
};

constexpr std::optional<WrongOrder> FindWrongOrder(std::span<const Pass> passes, Coverage coverage) {
  for (size_t i = 0; i < passes.size(); ++i) {
    for (const Property& need : passes[i].needs) {
      if (Holds(need, passes.first(i))) continue;
      const auto provider =
          std::ranges::find_if(passes, [&](const Pass& each) { return Lists(each.establishes, need); });
      if (provider != passes.end()) return WrongOrder{&passes[i], need, &*provider};
      if (coverage == Coverage::kWhole) return WrongOrder{&passes[i], need, nullptr};
    }
  }
  return std::nullopt;
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_PASS_PASS_H_
