#ifndef SPVLEGAL_CORE_BINARY_ANNOTATIONS_H_
#define SPVLEGAL_CORE_BINARY_ANNOTATIONS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "core/binary/word_stream.h"

namespace spvlegal {

// Finds the names and decorations of each id of a binary, without decoding them.
class Annotations {
 public:
  // Decoration groups may expand to `limit` entries.
  Annotations(const WordStream& stream, uint64_t limit);

  // Notes a name or a decoration; returns false for anything else.
  bool Note(const RawInst& inst);
  bool Any(uint32_t id) const { return last_[id] != 0; }
  // The decoration of that kind on the id itself; its offset is 0 if there is none.
  RawInst Find(uint32_t id, spv::Decoration kind) const;
  // From a size mark.
  std::optional<uint32_t> StatedSize(uint32_t id) const;

  // Visits each annotation, last first, with the member that an OpGroupMemberDecorate put it on.
  template <typename Visit>
  void ForEach(uint32_t id, Visit visit) const {
    for (uint32_t each = last_[id]; each != 0; each = entries_[each].previous) {
      visit(stream_.At(entries_[each].offset), entries_[each].member);
    }
  }

 private:
  struct Entry {
    uint32_t offset;
    uint32_t member;
    uint32_t previous;
  };

  void Add(uint32_t id, uint32_t offset, uint32_t member);
  void ApplyGroup(const RawInst& inst);

  const WordStream& stream_;
  uint64_t limit_;
  WordStream::SparseTable<uint32_t> last_;
  std::vector<Entry> entries_ = {{}};
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_ANNOTATIONS_H_
