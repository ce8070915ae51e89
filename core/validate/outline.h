#ifndef SPVLEGAL_CORE_VALIDATE_OUTLINE_H_
#define SPVLEGAL_CORE_VALIDATE_OUTLINE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/graph.h"
#include "core/binary/word_stream.h"
#include "core/grammar/operand_walker.h"

namespace spvlegal {

// What the rules of control flow ask about an encoded function. Blocks are numbered in the order of the binary.
struct Outline {
  struct Block {
    uint32_t start = 0;  // The offset of its label.
    uint32_t tail = 0;   // That of its merge instruction, or else of its terminator.
    spv::Op exit = spv::OpNop;
    uint32_t merge = kNoNode;
    uint32_t continue_target = kNoNode;
  };
  // A value that is used outside its block. A phi uses it in the block that it comes from.
  struct Use {
    uint32_t definition;  // kNoNode if that is in another function.
    uint32_t place;
    uint32_t user;
  };

  std::vector<Block> blocks;
  Graph branches;  // In the order of the operands, with repeats.
  std::vector<Use> uses;
};

class OutlineReader {
 public:
  explicit OutlineReader(const WordStream& stream);

  // Of the code from the end of one function to the end of the next. Nothing if that makes no graph.
  std::optional<Outline> Read(uint32_t start, uint32_t end);
  // The block that a label starts in the latest outline, or kNoNode.
  uint32_t BlockOf(uint32_t label) const;
  // The largest id that the module mentions, defined or not. Nothing if an instruction does not parse.
  std::optional<uint32_t> LargestId();

 private:
  bool FindIds(const RawInst& inst);
  bool IsOwn(const RawInst& definition) const { return start_ <= definition.offset && definition.offset < end_; }
  bool ReadBlock(uint32_t number, uint32_t end, Outline& outline);
  bool ReadUses(const RawInst& inst, uint32_t block, Outline& outline) const;

  const WordStream& stream_;
  grammar::OperandWalker walker_;
  std::vector<uint32_t> blocks_;  // By id: the block that defines it, within its function.
  std::vector<uint32_t> ids_;     // The operands that FindIds found last.
  std::vector<Edge> branches_;
  uint32_t start_ = 0;
  uint32_t end_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_VALIDATE_OUTLINE_H_
