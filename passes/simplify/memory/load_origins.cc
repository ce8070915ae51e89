#include "passes/simplify/memory/load_origins.h"

#include <optional>
#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/simplify/memory/known_memory.h"

namespace spvlegal {
namespace {

constexpr int kDeepest = 32;

// The origin of the composite in which `part` stands at `index`.
LoadOrigin Enclosing(LoadOrigin part, std::optional<uint64_t> index) {
  if (part.path.empty() || part.path.back() != index) return {};
  part.path.pop_back();
  return part;
}

}  // namespace

LoadOrigin LoadOrigins::OfStores(std::span<Inst* const> stores) {
  LoadOrigin whole;
  for (const Inst* store : stores) {
    LoadOrigin said = Of(StoreOp(store).value(), 0);
    const std::span<const Operand> path = IndicesOf(AccessedPointer(store));
    for (size_t i = path.size(); i-- > 0;) said = Enclosing(std::move(said), ConstantBits(path[i].id()));
    if (!said.load || store->block() != stores.back()->block() || (whole.load && said != whole)) return {};
    whole = std::move(said);
  }
  return whole;
}

const LoadOrigin& LoadOrigins::Of(const Inst* value, int depth) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  return known_.emplace(value, depth < kDeepest ? Trace(value, depth + 1) : LoadOrigin()).first->second;
}

LoadOrigin LoadOrigins::Trace(const Inst* value, int depth) {
  switch (value->op()) {
    case spv::OpLoad: return {value};
    case spv::OpCopyLogical: return Of(SourceOf(value), depth);
    case spv::OpCompositeExtract: {
      LoadOrigin origin = Of(ExtractOp(value).composite(), depth);
      for (const Operand& index : ExtractOp(value).indices()) origin.path.push_back(index.literal());
      return origin;
    }
    case spv::OpCompositeConstruct: {
      LoadOrigin whole;
      for (uint32_t i = 0; IsAggregate(value->type()) && i < value->size(); ++i) {
        LoadOrigin said = Enclosing(Of(value->arg(i), depth), i);
        if (!said.load || (i != 0 && said != whole)) return {};
        whole = std::move(said);
      }
      return whole;
    }
    default: return {};
  }
}

}  // namespace spvlegal
