#ifndef SPVLEGAL_PASSES_LAYOUT_CARRIERS_H_
#define SPVLEGAL_PASSES_LAYOUT_CARRIERS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "passes/layout/hidden_data.h"

namespace spvlegal {

// A value moves only its parts. So a type with hidden data travels as its carrier, which has the same parts in the same
// order and then one for each run of hidden bytes. A bool that hides a byte is that byte, and an element with data
// after it is a struct that starts with it. Memory keeps the declared type.
class Carriers {
 public:
  Carriers(Module& module, Layout& layout, const ViewGraph& graph, std::span<const Bounds> bounds,
           std::span<const HiddenData> data);

  // Whether some type that is moved has a carrier.
  bool any() const { return any_; }
  // The type itself if it hides nothing. Takes null.
  Inst* Of(Inst* type) const { return type && carriers_.Get(type) ? carriers_.Get(type) : type; }
  // The end of the data of a type that has a carrier.
  uint64_t Extent(const Inst* type) const { return extents_.Get(type); }

 private:
  struct Filler {
    int64_t start;
    Inst* type;
  };

  Inst* CarryArray(NodeId id);
  Inst* CarryStruct(NodeId id);
  void Fill(const HiddenData& data, int64_t start, int64_t end, std::vector<Filler>& fillers);
  void AddWords(int64_t start, int64_t end, std::vector<Filler>& fillers);
  Inst* NewStruct(const Inst* like, std::vector<Operand> members, std::vector<Decoration> decorations,
                  std::span<const Filler> fillers);

  Module& module_;
  Layout& layout_;
  const ViewGraph& graph_;
  std::span<const Bounds> bounds_;
  std::span<const HiddenData> data_;
  InstMap<Inst*> carriers_;
  InstMap<uint64_t> extents_;
  bool any_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_CARRIERS_H_
