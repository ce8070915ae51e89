#ifndef SPVLEGAL_CORE_IR_ARENA_H_
#define SPVLEGAL_CORE_IR_ARENA_H_

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

namespace spvlegal {

// Bump storage for objects that need no destructor. All of it is freed at once.
class Arena {
 public:
  template <typename T>
  T* New() {
    return new (Allocate<T>(1)) T();
  }

  template <typename T>
  std::span<T> Copy(std::span<const T> items) {
    T* copy = Allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

 private:
  template <typename T>
  T* Allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    const size_t bytes = (sizeof(T[1]) * count + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > free_.size()) AddChunk(bytes);
    void* memory = free_.data();
    free_ = free_.subspan(bytes);
    return static_cast<T*>(memory);
  }

  void AddChunk(size_t bytes) {
    const size_t size = bytes > kChunkBytes ? bytes : kChunkBytes;
    chunks_.push_back(std::make_unique_for_overwrite<std::byte[]>(size));
    free_ = {chunks_.back().get(), size};
  }

  static constexpr size_t kAlignment = 8;
  static constexpr size_t kChunkBytes = size_t{120} << 10;

  std::vector<std::unique_ptr<std::byte[]>> chunks_;
  std::span<std::byte> free_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_ARENA_H_
