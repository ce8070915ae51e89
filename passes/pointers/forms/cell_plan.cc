#include "passes/pointers/forms/cell_plan.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "core/diagnostics/diagnostic.h"

namespace spvlegal {
namespace {

constexpr int64_t kWord = 4;
// More cells than this make an array rather than a struct.
constexpr size_t kMaxCells = 256;

int64_t RoundDown(int64_t value, int64_t step) { return value - FloorMod(value, step); }

// A scalar or a vector that some access moves. A null type stands for words.
struct Piece {
  int64_t position;
  int64_t size;
  Inst* type;
  bool is_picky;  // Wants a cell of exactly its type.

  int64_t end() const { return position + size; }
};

class Planner {
 public:
  Planner(PassContext& context, TypeRules& rules, const Root& root)
      : context_(context), module_(context.module()), layout_(context.layout()), rules_(rules), root_(root) {}

  CellPlan Plan(std::span<const Access> accesses) {
    for (const Access& access : accesses) {
      if (access.kind == AccessKind::kLength) return Words();
      plan_.period = std::gcd(plan_.period, CongruenceOf(access).period);
    }
    std::set<std::tuple<int64_t, uint32_t, uint32_t, bool, bool>> seen;
    for (const Access& access : accesses) {
      const int64_t first = Congruence::Of(CongruenceOf(access).first, plan_.period).first;
      const bool is_picky = access.kind == AccessKind::kAtomic || access.kind == AccessKind::kOther;
      const Shape& shape = access.shape;
      budget_ = limits::kValueParts;
      if (access.kind == AccessKind::kAtomic && IsInt(shape.type) && BitWidth(shape.type) < 32) {
        // Vulkan has no such atomics, so it takes its word.
        pieces_.push_back(AsWords({first, static_cast<int64_t>(layout_.Size(shape)), nullptr, false}));
      } else if (seen.emplace(first, shape.type->index(), shape.matrix_stride, shape.row_major, is_picky).second) {
        AddPieces(shape, first, is_picky);
      }
    }
    return MakeCells() && Simplify() ? std::move(plan_) : Words();
  }

  // Workgroup memory has no second view, so the cell of a 64-bit atomic serves whatever else uses those bytes.
  void AddLongCells(CellPlan& plan, std::span<const Access> accesses) {
    if (StorageOf(root_.variable) != spv::StorageClassWorkgroup) return;
    for (const Access& access : accesses) {
      if (access.kind != AccessKind::kAtomic || layout_.Size(access.shape) != 8) continue;
      const Congruence known = CongruenceOf(access);
      const int64_t start = Congruence::Of(known.first, plan.period).first;
      const Cell* cell = plan.Find(start);
      if (!known.IsMultipleOf(8) || (cell && layout_.Size(ScalarOf(cell->type)) == 8)) continue;
      Inst* long_type = module_.IntType(64);
      const auto overlaps = [&](const Cell& each) {
        return each.position < start + 8 && start < each.position + each.size;
      };
      const auto straddles = [&](const Cell& each) {
        return overlaps(each) && (each.position < start || each.position + each.size > start + 8);
      };
      if (plan.period % 8 != 0 || std::ranges::any_of(plan.cells, straddles)) {
        plan = {8, {{0, 8, long_type}}, 0, long_type};
        return;
      }
      std::erase_if(plan.cells, overlaps);
      plan.cells.insert(std::ranges::upper_bound(plan.cells, start, {}, &Cell::position), {start, 8, long_type});
      plan.long_type = long_type;
    }
  }

 private:
  bool IsUniform() const {
    return StorageOf(root_.variable) == spv::StorageClassUniform && !IsStorageBuffer(root_.variable);
  }

  CellPlan Words() const {
    // The elements of a uniform array are 16 bytes apart.
    const uint32_t lanes = IsUniform() ? 4 : 1;
    return {lanes * kWord, {{0, lanes * kWord, module_.VectorType(module_.U32Type(), lanes)}}};
  }

  Congruence CongruenceOf(const Access& access) {
    const int64_t alignment = PromisedAlignment(context_, access);
    return alignment != 0 ? Congruence{0, alignment} : access.offset.congruence();
  }

  bool IsAligned(int64_t position, Inst* type) {
    return Congruence{position, plan_.period}.IsMultipleOf(layout_.Alignment(type));
  }

  void AddPieces(const Shape& shape, int64_t offset, bool is_picky) {
    if (budget_-- == 0) RefuseParts("a load or store that has to be taken apart");
    Inst* type = shape.type;
    const int64_t position = Congruence::Of(offset, plan_.period).first;
    const auto size = static_cast<int64_t>(layout_.Size(shape));
    const bool can_be_cell = !IsAggregate(type) && !IsMatrix(type) && Lanes(type) <= 4 && !shape.row_major &&
                             rules_.CanHold(root_.variable, ScalarOf(type)) && IsAligned(position, type);
    if (can_be_cell) return pieces_.push_back({position, size, type, is_picky});
    if (IsComposite(type)) {
      for (uint64_t i = 0; i < PartCount(type).value_or(0); ++i) {
        AddPieces(Layout::Part(shape, i), offset + static_cast<int64_t>(layout_.PartOffset(shape, i)), false);
      }
    } else if (IsInt(type) && BitWidth(type) == 64) {
      AddPieces({module_.VectorType(module_.U32Type(), 2)}, offset, false);
    } else if (size != 0) {
      pieces_.push_back(AsWords({position, size, nullptr, false}));
    }
  }

  static Piece AsWords(const Piece& piece) {
    const int64_t start = RoundDown(piece.position, kWord);
    return {start, RoundDown(piece.end() + kWord - 1, kWord) - start, nullptr, false};
  }

  // Whether `inner`, which starts inside `outer`, can be served by its cell.
  bool Absorb(Piece& outer, const Piece& inner) {
    if (!outer.type || !inner.type || inner.end() > outer.end()) return false;
    if (outer.type == inner.type) {
      outer.is_picky |= inner.is_picky;
      return true;
    }
    const Inst* kept = ScalarOf(outer.type);
    const Inst* other = ScalarOf(inner.type);
    if (kept != other && ((!IsInt(kept) && !IsFloat(kept)) || (!IsInt(other) && !IsFloat(other)))) return false;
    const bool lanes_match = kept == other || BitWidth(kept) == BitWidth(other);
    if (inner.size != outer.size) {
      if (lanes_match && IsFloat(kept) && IsInt(other)) {
        outer.type = module_.VectorType(ScalarOf(inner.type), Lanes(outer.type));
      }
      return lanes_match;
    }
    // Integers are safe from whatever a device does to floats.
    if (outer.is_picky == inner.is_picky ? IsFloat(kept) && IsInt(other) : inner.is_picky) {
      outer.type = inner.type;
      outer.is_picky = inner.is_picky;
    }
    return lanes_match || (outer.is_picky && !IsVector(outer.type));
  }

  // Returns false if only an array of words will do.
  bool MakeCells() {
    std::ranges::stable_sort(pieces_, {}, [](const Piece& piece) { return std::pair(piece.position, -piece.size); });
    std::vector<Piece> clusters;
    for (Piece piece : pieces_) {
      if (!clusters.empty() && piece.position < clusters.back().end() && Absorb(clusters.back(), piece)) continue;
      for (; !clusters.empty() && piece.position < clusters.back().end(); clusters.pop_back()) {
        const int64_t start = std::min(piece.position, clusters.back().position);
        piece = AsWords({start, std::max(piece.end(), clusters.back().end()) - start, nullptr, false});
      }
      clusters.push_back(piece);
    }
    for (const Piece& cluster : clusters) {
      if (plan_.period != 0 && (cluster.end() > plan_.period || (!cluster.type && plan_.period % kWord != 0)))
        return false;
      if (cluster.type) plan_.cells.push_back({cluster.position, cluster.size, cluster.type});
      for (int64_t word = cluster.position; !cluster.type && word < cluster.end(); word += kWord) {
        plan_.cells.push_back({word, kWord, module_.U32Type()});
      }
    }
    return !plan_.cells.empty();
  }

  // Cells of one type make a plain array of it.
  bool Simplify() {
    const Cell first = plan_.cells[0];
    const auto stride = static_cast<int64_t>(layout_.PaddedSize({first.type}));
    const bool is_uniform_type =
        std::ranges::all_of(plan_.cells, [&](const Cell& cell) { return cell.type == first.type; });
    // A buffer may end in the middle of a period, where an array of structs would end early.
    const bool wants_array = IsStorageBuffer(root_.variable) || plan_.cells.size() > kMaxCells ||
                             (plan_.period != 0 && (plan_.cells.size() == 1 || HasExplicitLayout(root_.variable)));
    if (is_uniform_type && wants_array && stride == layout_.Alignment(first.type)) {
      if (!IsUniform() || stride % 16 == 0) plan_ = {stride, {{0, first.size, first.type}}};
    }
    if (plan_.cells.size() > kMaxCells) return false;
    if (plan_.period == 0) return true;
    // An array that the host sizes must not grow past the declared end.
    const bool overhangs = HasExplicitLayout(root_.variable) && !IsStorageBuffer(root_.variable) &&
                           static_cast<int64_t>(layout_.Size(root_.type)) % plan_.period != 0;
    return !overhangs && (!IsUniform() || plan_.period % 16 == 0);
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  TypeRules& rules_;
  const Root& root_;
  CellPlan plan_;
  std::vector<Piece> pieces_;
  uint32_t budget_ = 0;
};

}  // namespace

const Cell* CellPlan::Find(int64_t position) const {
  const auto after = std::ranges::upper_bound(cells, position, {}, &Cell::position);
  return after != cells.begin() && position < after[-1].position + after[-1].size ? &after[-1] : nullptr;
}

int64_t PromisedAlignment(PassContext& context, const Access& access) {
  const Congruence known = access.offset.congruence();
  // Shader compilers state the alignment of a vector's type even where the layout packs it tighter.
  const bool trusts_all =
      context.module().semantics.has_c_memory && std::has_single_bit(static_cast<uint64_t>(known.period));
  const int64_t natural = std::min(context.layout().Alignment(access.shape), trusts_all ? 128U : 4U);
  auto promised = static_cast<int64_t>(context.layout().Alignment(access.shape));
  if (access.kind == AccessKind::kLoad || access.kind == AccessKind::kStore) {
    const uint32_t given = AlignedOperand(access.inst, access.kind == AccessKind::kStore ? 2 : 1);
    promised = std::min<int64_t>(natural, std::bit_floor(std::max(given, 1U)));
  }
  // A promise that the offset contradicts is not believed.
  const bool is_possible = known.first % std::gcd(known.period, promised) == 0;
  return known.period % promised != 0 && known.period < promised && is_possible ? promised : 0;
}

CellPlan PlanCells(PassContext& context, TypeRules& rules, const Root& root, std::span<const Access> accesses) {
  Planner planner(context, rules, root);
  CellPlan plan = planner.Plan(accesses);
  planner.AddLongCells(plan, accesses);
  const auto struct_end =
      static_cast<int64_t>(IsStruct(root.type) ? context.layout().PaddedSize({root.type}) : Layout::kHuge);
  for (const Access& access : accesses) {
    const std::optional<int64_t> reach = access.offset.Reach();
    if (!reach || !access.is_certain || (*reach != 0 && access.offset.constant() < struct_end)) continue;
    const auto size = static_cast<int64_t>(context.layout().Size(access.shape));
    plan.reach = std::max(plan.reach, access.offset.constant() + *reach + size);
  }
  return plan;
}

}  // namespace spvlegal
