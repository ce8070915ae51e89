#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCAL_WRITES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCAL_WRITES_H_

#include <cstdint>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// What is written to each local variable, Private variable and pointer parameter. A snapshot.
class LocalWrites {
 public:
  explicit LocalWrites(const Module& module);

  // Whether the stores that name it, and an initializer, are all that can change it.
  bool AreAllKnown(const Inst* base) const { return !bases_.Get(base).escapes; }
  bool IsStored(const Inst* base) const { return bases_.Get(base).last != 0; }

  // Stops at the first store for which `test` is false.
  template <typename Test>
  bool AllStores(const Inst* base, const Test& test) const {
    for (uint32_t link = bases_.Get(base).last; link != 0; link = links_[link].previous) {
      if (!test(links_[link].store)) return false;
    }
    return true;
  }

  // The one constant that a Private variable ever holds, or null.
  Inst* OnlyValue(const Inst* variable) const;

 private:
  struct Base {
    uint32_t last = 0;
    bool escapes = false;
    bool is_set_first = false;  // An entry point stores to it, unconditionally, before any load.
  };
  struct Link {
    const Inst* store;
    uint32_t previous;
  };

  void FindFirstStores(const Module& module);
  void Visit(const Inst* inst, std::vector<const Inst*>& calls);

  InstMap<Base> bases_;
  std::vector<Link> links_ = {{}};
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCAL_WRITES_H_
