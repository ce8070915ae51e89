// A type for a root, made from its accesses alone.
//
// All offsets are the same modulo the period, the greatest common divisor of their strides, so the root is an array
// of periods and each access has a fixed place in one. Accesses that agree share a cell of their own type: an array
// of floats or of structs comes out as one. Where they overlap, or use a type that the memory cannot hold, the cells
// are words. At worst the whole root is an array of words.
#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_CELL_PLAN_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_CELL_PLAN_H_

#include <cstdint>
#include <span>
#include <vector>

#include "passes/pointers/access.h"
#include "passes/pointers/analysis/roots.h"
#include "passes/pointers/resources.h"

namespace spvlegal {

struct Cell {
  int64_t position;
  int64_t size;
  Inst* type;
};

struct CellPlan {
  int64_t period = 0;       // 0: all offsets are constant, and there is no array.
  std::vector<Cell> cells;  // In order, and disjoint.

  // The end of each access at a constant offset or within bounds past a struct.
  int64_t reach = 0;
  // Set if some words are halves of cells of this type, which 64-bit atomics need.
  Inst* long_type = nullptr;

  // Whether the array's element is the one cell rather than a struct.
  bool is_bare() const { return period != 0 && cells.size() == 1 && cells[0].position == 0; }
  // The cell that holds that byte of the period, or null.
  const Cell* Find(int64_t position) const;
};

// The alignment that an access promises beyond what its offset shows; 0 if that adds nothing.
int64_t PromisedAlignment(PassContext& context, const Access& access);

CellPlan PlanCells(PassContext& context, TypeRules& rules, const Root& root, std::span<const Access> accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_CELL_PLAN_H_
