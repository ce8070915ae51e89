#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_FOLLOWED_CODE_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_FOLLOWED_CODE_H_

#include <cstdint>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/direct_pointers.h"

namespace spvlegal {

// The part of a function that the analysis of pointers evaluates.
struct Body {
  std::vector<Inst*> code;
  uint32_t number_count = 1;
  uint32_t size = 0;
  uint32_t instance_count = 0;
  uint32_t return_count = 0;
  bool has_phis = false;
  // Neither it nor its callees see an indirect pointer. Only known after FindRootless().
  bool is_rootless = false;
};

// Finds and numbers the code that makes or uses an indirect pointer. If some address is turned into data, that takes in
// all data too.
class FollowedCode {
 public:
  FollowedCode(const Module& module, const DirectPointers& direct, InstMap<uint32_t>& numbers);

  Body& BodyOf(const Function* function) { return bodies_[positions_.Get(function)]; }
  void FindRootless(const CallGraph& calls);
  bool follows_data() const { return follows_data_; }
  // Of all code, followed or not.
  uint64_t size() const { return size_; }

 private:
  bool IsIndirect(const Inst* value) const;
  bool IsFollowed(const Inst* inst, bool with_data) const;
  void Number(const Module& module, InstMap<uint32_t>& numbers);

  const DirectPointers& direct_;
  InstMap<uint32_t> positions_;
  std::vector<Body> bodies_;
  uint64_t size_ = 0;
  bool follows_data_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_FOLLOWED_CODE_H_
