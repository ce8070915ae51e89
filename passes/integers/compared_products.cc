#include "passes/integers/compared_products.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsUnsignedOrder(spv::Op op) {
  return op == spv::OpUGreaterThan || op == spv::OpUGreaterThanEqual || op == spv::OpULessThan ||
         op == spv::OpULessThanEqual;
}

bool IsWidenedWord(const Inst* value) {
  return value->op() == spv::OpUConvert && BitWidth(SourceOf(value)->type()) == 32;
}

bool IsProductOfWords(const Inst* value) {
  return value->op() == spv::OpIMul && IsInt(value->type()) && BitWidth(value->type()) == 64 &&
         IsWidenedWord(BinaryOp(value).left()) && IsWidenedWord(BinaryOp(value).right());
}

void Widen(Builder& b, Inst* product) {
  Module& module = b.module();
  Inst* word = module.U32Type();
  b.Before(product);
  Inst* left = b.Bitcast(word, SourceOf(BinaryOp(product).left()));
  Inst* right = b.Bitcast(word, SourceOf(BinaryOp(product).right()));
  Inst* halves = b.Emit(spv::OpUMulExtended, module.StructType({word, word}), {left, right});
  Inst* words = b.Construct(module.VectorType(word, 2), {b.Extract(halves, 0), b.Extract(halves, 1)});
  b.Replace(product, b.Bitcast(product->type(), words));
}

}  // namespace

bool WidenComparedProducts(PassContext& context) {
  Builder b(context.module());
  bool changed = false;
  context.module().ForEachInst([&](const Inst* inst) {
    if (!IsUnsignedOrder(inst->op())) return;
    for (const Operand& operand : inst->operands()) {
      if (!IsProductOfWords(operand.id())) continue;
      Widen(b, operand.id());
      changed = true;
    }
  });
  return changed;
}

}  // namespace spvlegal
