#include "core/binary/reader.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>
#include <tuple>

#include "core/binary/input_reader.h"

namespace spvlegal {
namespace {

class LiveReader {
 public:
  explicit LiveReader(Module& module) : module_(module) {}

  void Read(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted) {
    for (current_ = 0; current_ < inputs.size(); ++current_) {
      InputReader& reader = readers_.emplace_back(inputs[current_], module_);
      reader.ReadInterface(wanted);
      for (const auto& [name, id] : reader.exports()) exports_.push_back({Hash(name), name, current_, id});
    }
    std::ranges::sort(exports_, {}, [](const Export& each) { return std::tuple(each.hash, each.input, each.id); });
    ReadRequests();
    for (current_ = 0; current_ < readers_.size(); ++current_) readers_[current_].ReadNotes();
    ReadRequests();

    InstMap<bool> is_mentioned;
    for (const Location& location : module_.locations()) {
      if (location.file) is_mentioned[location.file] = true;
    }
    for (InputReader& reader : readers_) reader.Finish(&is_mentioned);
    current_ = 0;
    TypePointers(module_);
  }

  size_t current() const { return current_; }
  const std::deque<InputReader>& readers() const { return readers_; }

 private:
  struct Export {
    size_t hash;
    std::string_view name;
    size_t input;
    uint32_t id;
    bool is_requested = false;
  };

  static size_t Hash(std::string_view name) { return std::hash<std::string_view>()(name); }

  void ReadRequests() {
    std::vector<size_t> work(readers_.size());
    std::iota(work.rbegin(), work.rend(), 0);
    std::vector<std::string_view> names;
    while (!work.empty()) {
      current_ = work.back();
      work.pop_back();
      names.clear();
      readers_[current_].ReadRequests(names);
      for (const std::string_view name : names) RequestDefinitions(name, work);
    }
  }

  // All of them, so that the linker sees a conflict.
  void RequestDefinitions(std::string_view name, std::vector<size_t>& work) {
    for (Export& each : std::ranges::equal_range(exports_, Hash(name), {}, &Export::hash)) {
      if (each.name != name) continue;
      if (std::exchange(each.is_requested, true)) return;
      work.push_back(current_ = each.input);
      readers_[current_].Request(each.id);
    }
  }

  Module& module_;
  std::deque<InputReader> readers_;
  std::vector<Export> exports_;
  size_t current_ = 0;
};

}  // namespace

void ReadModule(std::span<const uint32_t> words, Module& module) {
  InputReader reader(words, module);
  std::vector<std::string_view> names;
  reader.ReadInterface({});
  reader.RequestAll();
  reader.ReadNotes();
  reader.ReadRequests(names);
  reader.Finish(nullptr);
  TypePointers(module);
}

void ReadLiveCode(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted, Module& module) {
  LiveReader reader(module);
  try {
    reader.Read(inputs, wanted);
  } catch (const FatalError& error) {
    throw InputError(error, reader.current());
  }
}

std::vector<std::vector<Inst*>> ReadLiveCodeWithIds(std::span<const std::vector<uint32_t>> inputs,
                                                    std::span<const std::string> wanted, Module& module) {
  LiveReader reader(module);
  reader.Read(inputs, wanted);
  std::vector<std::vector<Inst*>> nodes;
  for (const InputReader& each : reader.readers()) nodes.push_back(each.Nodes());
  return nodes;
}

}  // namespace spvlegal
