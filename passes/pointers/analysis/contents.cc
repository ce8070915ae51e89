#include "passes/pointers/analysis/contents.h"

#include <algorithm>

namespace spvlegal {
namespace {

// Past this many fields, a root's memory is taken as one, so that a load costs a bounded time.
constexpr size_t kMaxFields = 64;

}  // namespace

bool Join(Lattice lattice, Fact& into, const Fact& other) {
  const Fact before = into;
  if (lattice.roots.IsOnlyDevice(other.roots)) {
    into.roots = lattice.roots.Union(into.roots, other.roots);
  } else if (other.roots != 0) {
    into.offset =
        into.roots == 0 || lattice.roots.IsOnlyDevice(into.roots) ? other.offset : into.offset.Join(other.offset);
    into.roots = lattice.roots.Union(into.roots, other.roots);
    into.path = lattice.paths.Join(into.path, other.path);
  }
  into.may_be_integer |= other.may_be_integer;
  into.non_uniform |= other.non_uniform;
  into.is_derived |= other.is_derived;
  into.may_be_from_host |= other.may_be_from_host;
  if (!into.foreign || (other.is_surely_foreign && !into.is_surely_foreign)) {
    into.foreign = other.foreign;
    into.is_surely_foreign = other.is_surely_foreign;
  }
  return into != before;
}

bool Contents::Store(Lattice lattice, const Congruence& offset, int64_t size, const Fact& value) {
  if (is_blurred_) return Join(lattice, fields_[0].value, value);
  const auto same =
      std::ranges::find_if(fields_, [&](const Field& field) { return field.offset == offset && field.size == size; });
  if (same != fields_.end()) return Join(lattice, same->value, value);
  fields_.push_back({offset, size, value});
  if (fields_.size() > kMaxFields) {
    Field all = {{0, 1}, 1, {}};
    for (const Field& field : fields_) Join(lattice, all.value, field.value);
    fields_ = {all};
    is_blurred_ = true;
  }
  return true;
}

void Contents::Load(Lattice lattice, const Congruence& offset, int64_t size, Fact& into) const {
  for (const Field& field : fields_) {
    const int64_t period = std::gcd(offset.period, field.offset.period);
    const int64_t distance = field.offset.first - offset.first;
    const bool overlaps = period == 0 ? distance < size && -distance < field.size
                                      : FloorMod(distance, period) < size || FloorMod(-distance, period) < field.size;
    if (overlaps) Join(lattice, into, field.value);
  }
}

}  // namespace spvlegal
