#include "core/binary/markers.h"

#include <gtest/gtest.h>

namespace spvlegal {
namespace {

std::string Location(std::string_view text) {
  const std::optional<LocationMarker> marker = ParseLocationMarker(text);
  if (!marker) return "none";
  std::string parts(marker->file);
  for (const uint32_t number : {marker->line, marker->column, marker->end_line, marker->end_column}) {
    parts += " " + std::to_string(number);
  }
  return parts;
}

TEST(Markers, ColumnsComeToCountFromOne) {
  EXPECT_EQ(Location("Lsrc/a.rs:6:10-7:23"), "src/a.rs 6 11 7 24");
  EXPECT_EQ(Location("Lsrc/a.rs:6:0"), "src/a.rs 6 1 0 0");
}

TEST(Markers, FileNamesMayHoldSeparators) {
  EXPECT_EQ(Location(R"(LC:\my-crate-1\a.rs:1:2-3:4)"), R"(C:\my-crate-1\a.rs 1 3 3 5)");
  EXPECT_EQ(Location("Lglam-0:1:2"), "glam-0 1 3 0 0");
}

TEST(Markers, OtherTextIsNoLocation) {
  for (const char* text : {"", "L", "La.rs", "La.rs:1", "La.rs:1:", "La.rs:1:99999999999", "texture2d:1:2"}) {
    EXPECT_EQ(Location(text), "none") << text;
  }
}

TEST(Markers, ZombiesHaveAReason) {
  EXPECT_EQ(ParseZombieMarker("Zcannot cast\nbetween"), "cannot cast\nbetween");
  EXPECT_EQ(ParseZombieMarker(R"(Z{"reason":"a \"b\"\nc\\","lo":3})"), "a \"b\"\nc\\");
  EXPECT_EQ(ParseZombieMarker(R"(Z{"reason":"cut)"), R"({"reason":"cut)");
  EXPECT_NE(ParseZombieMarker("Z").value_or(""), "");
  EXPECT_EQ(ParseZombieMarker("structuredbuffer"), std::nullopt);
}

}  // namespace
}  // namespace spvlegal
