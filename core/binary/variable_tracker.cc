#include "core/binary/variable_tracker.h"

#include <algorithm>
#include <utility>

#include "core/analysis/assignments.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// The variables of frames that are further out wait until the code returns.
constexpr uint32_t kMaxFrames = 8;
// The cases of a switch differ from it in all that earlier cases declared. The block before has to do for them.
constexpr uint64_t kMaxStepsFromDominator = 64;
// Output costs more than a step of comparing, since it is validated.
constexpr uint64_t kStepsPerStatement = 16;

}  // namespace

LocationId ScopedLocation(const Module& module, LocationId id) {
  for (uint32_t depth = 0; depth < limits::kNesting && id != 0; ++depth) {
    if (module.location(id).scope != 0) return id;
    id = module.location(id).call_site;
  }
  return 0;
}

void VariableTracker::StartFunction(const Function& function) {
  function_ = &function;
  flow_.reset();
  if (HasDebugValues(module_) && BranchesStayInside(function)) flow_.emplace(function);
  at_end_.assign(flow_ ? flow_->cfg().blocks.size() : 0, 0);
  values_ = 0;
  shown_.clear();
  viewers_.clear();
  postponed_.clear();
  for (const Inst* parameter : function.parameters()) Pass(parameter);
}

void VariableTracker::StartBlock(const Block& block) {
  block_ = flow_ && block.number() != kNoNode ? &block : nullptr;
  if (!block_) return;
  inherited_ = at_end_[block.number()] = block.number() == 0 ? 0 : at_end_[flow_->dominators().parent(block.number())];
}

std::span<const VariableTracker::Statement> VariableTracker::Advance(LocationId location) {
  statements_.clear();
  if (!block_) return {};
  location_ = ScopedLocation(module_, location);
  const ValueMaps::Id values = steps_ < budget_ ? module_.location(location).values : 0;
  changed_.clear();
  steps_ += info_.maps.Differences(values_, values, changed_);
  if (inherited_ && *inherited_ != values_) {
    const size_t count = changed_.size();
    const uint64_t steps = info_.maps.Differences(*inherited_, values, changed_, kMaxStepsFromDominator);
    if (steps == kMaxStepsFromDominator) changed_.resize(count);
  }
  inherited_.reset();
  values_ = at_end_[block_->number()] = values;
  if (const auto waiting = postponed_.find(info_.descriptions[module_.location(location_).scope].function);
      waiting != postponed_.end()) {
    changed_.insert(changed_.end(), waiting->second.begin(), waiting->second.end());
    postponed_.erase(waiting);
  }
  std::ranges::sort(changed_);
  changed_.erase(std::ranges::unique(changed_).begin(), changed_.end());
  // Two slots may be of one variable, so what has ended goes first.
  for (const bool is_present : {false, true}) {
    for (const uint32_t slot : changed_) {
      const bool is_of_source = info_.slots[slot].variable != 0;
      if (is_of_source && (info_.maps.Find(values_, slot) != nullptr) == is_present) ShowSourceSlot(slot);
    }
  }
  for (const uint32_t slot : changed_) ShowPromotedSlot(slot);
  steps_ += kStepsPerStatement * statements_.size();
  return statements_;
}

Inst* VariableTracker::ValueOf(uint32_t slot) const {
  const ValueMaps::Entry* entry = info_.maps.Find(values_, slot);
  return entry && entry->value ? entry->value->Current() : nullptr;
}

bool VariableTracker::IsAvailable(const Inst* value) const {
  if (value->function() != function_ || !is_passed_.Get(value)) return false;
  const Block* block = value->block();
  return !block || (block->number() != kNoNode && flow_->dominators().Dominates(block->number(), block_->number()));
}

std::optional<LocationId> VariableTracker::FrameOf(uint32_t slot) {
  const DescriptionId function = info_.descriptions[info_.slots[slot].variable].function;
  LocationId frame = location_;
  for (uint32_t depth = 0; frame != 0 && depth < kMaxFrames; ++depth) {
    const Location& place = module_.location(frame);
    if (function == 0 || info_.descriptions[place.scope].function == function) return frame;
    frame = ScopedLocation(module_, place.call_site);
  }
  postponed_[function].push_back(slot);
  return std::nullopt;
}

void VariableTracker::ShowSourceSlot(uint32_t slot) {
  const std::optional<LocationId> frame = FrameOf(slot);
  if (!frame) return;
  const DebugSlot& part = info_.slots[slot];
  pieces_.clear();
  if (part.end_overlapping != 0) {
    CollectOverlapping(part);
    return Restate(part.variable, *frame, {}, false);
  }
  Collect(slot, ValueOf(slot), part.type, part.path);
  Restate(part.variable, *frame, part.path, !info_.maps.Find(values_, slot));
}

// Plays the assignments back in their order. A whole of which a part is unknown cannot be stated.
void VariableTracker::CollectOverlapping(const DebugSlot& any) {
  std::vector<std::pair<uint32_t, uint32_t>> by_time;
  for (uint32_t slot = any.first_overlapping; slot < any.end_overlapping && ++steps_ < budget_; ++slot) {
    if (const ValueMaps::Entry* entry = info_.maps.Find(values_, slot)) by_time.emplace_back(entry->time, slot);
  }
  std::ranges::sort(by_time);
  for (const auto& [time, slot] : by_time) {
    steps_ += pieces_.size();
    if (steps_ >= budget_) return pieces_.clear();
    const DebugSlot& part = info_.slots[slot];
    std::erase_if(pieces_, [&](const Piece& piece) { return IsWithin(piece.path, part.path); });
    const size_t count = pieces_.size();
    Collect(slot, ValueOf(slot), part.type, part.path);
    if (pieces_.size() != count && pieces_.back().path == part.path) continue;
    std::erase_if(pieces_, [&](const Piece& piece) { return IsWithin(part.path, piece.path); });
  }
}

void VariableTracker::ShowPromotedSlot(uint32_t slot) {
  const auto found = viewers_.find(slot);
  if (found == viewers_.end()) return;
  std::erase_if(found->second, [&](const Viewer& viewer) { return ValueOf(viewer.slot) != viewer.address; });
  // Collecting can add viewers.
  const std::vector<Viewer> viewers = found->second;
  for (const Viewer& viewer : viewers) {
    if (std::ranges::binary_search(changed_, viewer.slot)) continue;
    if (info_.slots[viewer.slot].end_overlapping != 0) {
      ShowSourceSlot(viewer.slot);
    } else if (const std::optional<LocationId> frame = FrameOf(viewer.slot)) {
      pieces_.clear();
      Collect(viewer.slot, ValueOf(slot), info_.slots[slot].type, viewer.path);
      Restate(info_.slots[viewer.slot].variable, *frame, viewer.path, false);
    }
  }
}

// Adds what is left of a value to `pieces_`.
void VariableTracker::Collect(uint32_t source_slot, Inst* value, const Inst* type, PartPath path) {
  if (++steps_ >= budget_ || !value || !value->type() || path.size() > limits::kNesting) return;
  if (IsLogicalPointer(value->type())) {
    if (!showable_.SameShape(type, Pointee(value->type()))) return;
    if (!IsAvailable(value)) return CollectPromoted(source_slot, value, path);
    if (value->op() == spv::OpVariable || value->op() == spv::OpFunctionParameter) {
      pieces_.push_back({std::move(path), value});
    }
    return;
  }
  if (!showable_.SameShape(type, value->type()) || value->op() == spv::OpUndef) return;
  const bool is_code = IsAvailable(value) && showable_.IsData(value->type());
  if (Inst* whole = is_code ? value : showable_.Constant(value)) return pieces_.push_back({std::move(path), whole});
  const bool lists_parts = value->op() == spv::OpCompositeConstruct || value->op() == spv::OpConstantComposite;
  if (!lists_parts || !IsComposite(type) || PartCount(type) != value->size()) return;
  for (uint32_t i = 0; i < value->size(); ++i) {
    if (!value->operands()[i].is_id()) continue;
    path.push_back(i);
    Collect(source_slot, value->arg(i), PartType(type, i), path);
    path.pop_back();
  }
}

void VariableTracker::CollectPromoted(uint32_t source_slot, const Inst* variable, const PartPath& path) {
  const auto found = info_.promoted.find(variable);
  if (found == info_.promoted.end()) return;
  for (const uint32_t slot : found->second) {
    if (steps_ >= budget_) return;
    Viewer viewer = {source_slot, ValueOf(source_slot), path};
    viewer.path.insert(viewer.path.end(), info_.slots[slot].path.begin(), info_.slots[slot].path.end());
    Collect(source_slot, ValueOf(slot), info_.slots[slot].type, viewer.path);
    std::vector<Viewer>& viewers = viewers_[slot];
    steps_ += viewers.size();
    std::erase_if(viewers, [&](const Viewer& each) { return each.slot == source_slot; });
    viewers.push_back(std::move(viewer));
  }
}

// Makes `pieces_` all that is shown of a part of a variable.
void VariableTracker::Restate(DescriptionId variable, LocationId frame, const PartPath& path, bool keeps_addresses) {
  std::map<PartPath, Shown>& shown = shown_[variable];
  const LocationId call_site = module_.location(frame).call_site;
  std::ranges::sort(pieces_, {}, &Piece::path);
  bool has_ended = false;
  for (auto old = shown.lower_bound(path); old != shown.end() && IsWithin(old->first, path); ++steps_) {
    Inst* type = old->second.value->type();
    const auto after = std::ranges::upper_bound(pieces_, old->first, {}, &Piece::path);
    const bool is_covered = after != pieces_.begin() && IsWithin(old->first, std::prev(after)->path);
    if ((is_covered && std::prev(after)->path == old->first) || (keeps_addresses && IsLogicalPointer(type))) {
      ++old;
      continue;
    }
    if (IsLogicalPointer(type)) type = Pointee(type);
    if (!is_covered && showable_.IsData(type))
      statements_.push_back({variable, frame, old->first, module_.Undef(type)});
    old = shown.erase(old);
    has_ended = true;
  }
  // What is said of a whole ends what was said of its parts, so these follow again.
  std::optional<PartPath> stated;
  for (Piece& piece : pieces_) {
    Shown& old = shown[piece.path];
    const bool holds = old.value == piece.value && old.call_site == call_site &&
                       (old.block == block_ || IsLogicalPointer(piece.value->type()));
    const bool is_part = stated && IsWithin(piece.path, *stated);
    if (holds && !has_ended && !is_part) continue;
    if (!is_part) stated = piece.path;
    old = {piece.value, call_site, block_};
    statements_.push_back({variable, frame, std::move(piece.path), piece.value});
  }
}

}  // namespace spvlegal
