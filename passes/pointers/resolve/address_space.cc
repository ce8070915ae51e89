#include "passes/pointers/resolve/address_space.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"
#include "passes/pointers/analysis/entry_roots.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

// With 8 bytes: the room below an object of up to 2 GiB, and below a buffer that leaves as much.
constexpr uint32_t kRoomBelowObject = 0x80000000;
constexpr uint32_t kRoomBelowBuffer = 0x10000000;

// With 4 bytes: the gap between roots, half of which belongs to each, and the room of a root without a fixed size.
constexpr uint32_t kGap = 2 * AddressSpace::kAlignment;
constexpr uint64_t kOpenBytes = 0x1000000;
constexpr uint64_t kFirstAddress = 0x100000;

}  // namespace

AddressSpace::AddressSpace(PassContext& context, PointsTo& points_to, Builder& builder, Accesses& accesses)
    : context_(context),
      module_(context.module()),
      points_to_(points_to),
      cursor_(builder),
      b_(module_),
      accesses_(accesses) {
  // clvk binds no null buffer.
  if (!module_.semantics.host_binds_variables && !context.options().clspv_reflection) {
    for (const Inst* variable : module_.variables) {
      is_argument_[variable] = IsStorageBuffer(variable) && IsRuntimeArray(Pointee(variable->type()));
    }
  }
  if (module_.pointer_bytes == 4) AssignRanges();
}

bool AddressSpace::IsSizedByHost(RootId root) {
  const Root& each = points_to_.roots[root];
  return IsStorageBuffer(each.variable) && !each.is_buffer_array && has_runtime_array_(each.type);
}

void AddressSpace::AssignRanges() {
  Roots& roots = points_to_.roots;
  ranks_.resize(roots.size());
  start_variables_.resize(roots.size());
  std::vector<RootId> buffers;
  uint64_t next = kFirstAddress;
  TypeContains has_open_length(IsOpenArray);
  for (RootId id = 1; id < roots.size(); ++id) {
    if (!roots[id].escapes) continue;
    if (IsSizedByHost(id)) {
      buffers.push_back(id);
      continue;
    }
    ranks_[id] = next;
    next += RoundUp(context_.layout().Extent(roots[id].type), kGap) + kGap +
            (has_open_length(roots[id].type) ? kOpenBytes : 0);
  }
  if (next > UINT32_MAX) {
    throw FatalError(Code::kLimit,
                     "the variables whose addresses are stored are past the limit of a 32-bit address space");
  }
  first_buffer_ = static_cast<uint32_t>(next);
  for (const RootId id : buffers) ranks_[id] = next++;
  if (buffers.size() < 2) return;
  for (const Instance* entry : points_to_.entry_instances) {
    std::ranges::set_intersection(buffers, NamedRoots(points_to_, InstanceTree(entry)),
                                  std::back_inserter(entry_buffers_.emplace_back()));
  }
  // One that comes first wherever it is used starts at a constant.
  for (const std::vector<RootId>& own : entry_buffers_) {
    for (size_t i = 1; i < own.size(); ++i) {
      if (!start_variables_[own[i]])
        start_variables_[own[i]] = module_.NewVariable(spv::StorageClassPrivate, module_.U32Type());
    }
  }
}

// Leaves the builder after the values that the function has so far.
AddressSpace::Values& AddressSpace::ValuesOf(RootId root) {
  Function* function = cursor_.block()->function();
  Inst*& end = prologue_ends_[function];
  if (!end) end = b_.AtStart(function->entry()).Emit(spv::OpNop, nullptr);
  b_.Before(end);
  return values_[(uint64_t{function->index()} << 32) | root];
}

Inst* AddressSpace::QueryBytes(RootId root) {
  Inst* query = b_.Emit(spv::OpArrayLength, module_.U32Type(), {points_to_.roots[root].variable, Lit(0)});
  if (accesses_.size() <= root) accesses_.resize(points_to_.roots.size());
  accesses_[root].push_back({.inst = query, .kind = AccessKind::kBytes});
  return query;
}

Inst* AddressSpace::IsNull(RootId root) {
  if (!is_argument_.Get(points_to_.roots[root].variable)) return module_.Bool(false);
  Values& values = ValuesOf(root);
  if (!values.bytes) values.bytes = QueryBytes(root);
  if (!values.is_null) values.is_null = b_.Compare(spv::OpIEqual, values.bytes, module_.U32(0));
  return values.is_null;
}

Inst* AddressSpace::StartOf(RootId root) {
  if (module_.pointer_bytes == 4) {
    if (root >= ranks_.size()) return module_.U32(0);
    if (!start_variables_[root])
      return module_.U32(static_cast<uint32_t>(std::min<uint64_t>(ranks_[root], first_buffer_)));
    uses_start_variables_ = true;
    Values& values = ValuesOf(root);
    return values.start ? values.start : values.start = b_.Load(start_variables_[root]);
  }
  if (!IsSizedByHost(root))
    return module_.U32(IsStorageBuffer(points_to_.roots[root].variable) ? kRoomBelowBuffer : kRoomBelowObject);
  Values& values = ValuesOf(root);
  if (!values.bytes) values.bytes = QueryBytes(root);
  if (values.start) return values.start;
  Inst* spare = b_.Binary(spv::OpBitwiseAnd, b_.Unary(spv::OpNot, values.bytes), ~(kAlignment - 1));
  return values.start = b_.Glsl(GLSLstd450UMin, spare->type(), {spare, module_.U32(kRoomBelowBuffer)});
}

void AddressSpace::Finish() {
  for (const Function* function : module_.functions) {
    if (Inst* end = prologue_ends_.Get(function)) end->Erase();
  }
  for (size_t i = 0; uses_start_variables_ && i < entry_buffers_.size(); ++i) {
    EntryPoint& entry = module_.entry_points[i];
    b_.AtStart(entry.function->entry());
    Inst* next = module_.U32(first_buffer_);
    for (const RootId root : entry_buffers_[i]) {
      if (start_variables_[root]) b_.Store(start_variables_[root], next);
      if (entry_buffers_[i].size() > 1)
        entry.size_rules.push_back(SizeRuleFor(SizeRule::Kind::kInAddressSpace, points_to_.roots[root].variable));
      if (root == entry_buffers_[i].back()) break;
      Inst* room = b_.Binary(spv::OpIAdd, QueryBytes(root), kGap + kAlignment - 1);
      next = b_.Binary(spv::OpIAdd, next, b_.Binary(spv::OpBitwiseAnd, room, ~(kAlignment - 1)));
    }
  }
}

}  // namespace spvlegal
