#ifndef SPVLEGAL_PASSES_POINTERS_BLOCKS_LAYOUT_VARIANTS_H_
#define SPVLEGAL_PASSES_POINTERS_BLOCKS_LAYOUT_VARIANTS_H_

#include <vector>

#include "core/analysis/layout.h"

namespace spvlegal {

// A type used both in buffers and outside them needs two copies. Names survive in both.
class LayoutVariants {
 public:
  LayoutVariants(Module& module, Layout& layout) : module_(module), layout_(layout) {}

  // Without layout, and without what only an interface block may have.
  Inst* Plain(Inst* type) {
    Inst* known = plain_.Get(type);
    return known ? known : MakePlain(type);
  }
  Inst* PlainConstant(Inst* constant);
  // With every offset and stride spelled out, and no Block.
  Inst* LaidOut(const Shape& shape);
  // The laid-out struct as a Block. Any other type becomes the one member of a new one.
  Inst* AsBlock(Inst* type);
  // For stage interfaces: keeps the struct's own decorations, but for its layout.
  Inst* Interface(Inst* type, bool keeps_offsets);

 private:
  Inst* MakePlain(Inst* type);
  Inst* LaidOutStruct(Inst* type, bool is_block);
  Inst* ArrayLike(const Inst* array, Inst* element, uint32_t stride);

  Module& module_;
  Layout& layout_;
  InstMap<Inst*> plain_;
  InstMap<Inst*> laid_out_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_BLOCKS_LAYOUT_VARIANTS_H_
