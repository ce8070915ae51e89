#include "core/ir/value_maps.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "core/ir/module.h"

namespace spvlegal {
namespace {

struct Version {
  ValueMaps::Id id = 0;
  std::map<uint32_t, Inst*> entries;
};

constexpr uint32_t kKeys = 70;

uint32_t Spread(uint32_t key) { return key * key * key; }

// Each value is new, so that equal entries were set by the same call.
TEST(ValueMaps, AgreeWithCopiesOfAnOrderedMap) {
  Module module;
  ValueMaps maps;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp, bugprone-random-generator-seed): repeatable.
  std::vector<Version> versions(1);
  for (uint32_t step = 0; step < 600; ++step) {
    Version next = versions[random() % versions.size()];
    const Version other = versions[random() % versions.size()];
    if (step % 3 == 0) {
      next.id = maps.Overlay(next.id, other.id);
      for (const auto& [key, value] : other.entries) next.entries[key] = value;
    } else {
      const uint32_t key = Spread(random() % kKeys);
      next.id = maps.With(next.id, key, next.entries[key] = module.U32(step));
    }
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < kKeys; ++i) {
      const auto value_in = [&](const Version& in) {
        return in.entries.contains(Spread(i)) ? in.entries.at(Spread(i)) : nullptr;
      };
      const ValueMaps::Entry* entry = maps.Find(next.id, Spread(i));
      ASSERT_EQ(entry ? entry->value : nullptr, value_in(next));
      if (value_in(next) != value_in(other)) expected.push_back(Spread(i));
    }
    std::vector<uint32_t> keys;
    maps.Differences(next.id, other.id, keys);
    ASSERT_EQ(keys, expected);
    versions.push_back(std::move(next));
  }
}

TEST(ValueMaps, ShareWhatATranslationLeavesAlone) {
  Module module;
  ValueMaps maps;
  ValueMaps::Id map = 0;
  for (uint32_t key = 0; key < 1000; ++key) map = maps.With(map, key, module.U32(key));
  std::unordered_map<ValueMaps::Id, ValueMaps::Id> done;
  const ValueMaps::Id other =
      maps.Translate(map, 0, [&](Inst* value) { return value == module.U32(700) ? nullptr : value; }, done);
  std::vector<uint32_t> keys;
  EXPECT_LE(maps.Differences(map, other, keys), 11);
  EXPECT_EQ(keys, std::vector<uint32_t>{700});
  EXPECT_EQ(maps.Find(other, 700)->value, nullptr);

  done.clear();
  const ValueMaps::Id changed = maps.With(map, 3, module.U32(7));
  const uint64_t steps = maps.steps();
  const ValueMaps::Id cleared = maps.Translate(changed, map, [](Inst*) { return nullptr; }, done);
  EXPECT_LE(maps.steps() - steps, 11);
  EXPECT_EQ(maps.Find(cleared, 3)->value, nullptr);
  EXPECT_EQ(maps.Find(cleared, 4)->value, module.U32(4));
}

}  // namespace
}  // namespace spvlegal
