// Kernels under a host that reads only the embedded reflection.
#include <random>

#include "cli/clspv/clspv_test.h"
#include "spirv/unified1/NonSemanticClspvReflection.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using Words = std::vector<uint32_t>;

const std::string kWorkItems = R"(
  __attribute__((noinline)) void describe(global uint* out) {
    out += 24 * get_global_linear_id();
    for (uint i = 0; i < 3; ++i) {
      vstore8((uint8)(get_global_id(i), get_group_id(i), get_local_id(i), get_local_size(i), get_global_size(i),
                      get_num_groups(i), get_enqueued_local_size(i), get_global_offset(i)), i, out);
    }
  }
  kernel void k(global uint* out) { describe(out); }
  __attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed(global uint* out, int unused) { describe(out); })";

// With room for one item more, which must stay as it is.
Words DescribeItems(const ClvkRange& range) {
  Words expected;
  const Axes& global = range.global;
  for (uint32_t item = 0; item < global[0] * global[1] * global[2]; ++item) {
    const Axes id = {item % global[0], item / global[0] % global[1], item / global[0] / global[1]};
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t local = range.local[i];
      const uint32_t group = id[i] / local;
      expected.insert(expected.end(),
                      {id[i] + range.offset[i], group, id[i] % local, std::min(local, global[i] - (group * local)),
                       global[i], (global[i] + local - 1) / local, local, range.offset[i]});
    }
  }
  expected.resize(expected.size() + 24);
  return expected;
}

TEST_F(Clspv, WorkItemsSeeTheWholeOfASplitLaunch) {
  const ClvkHost host = Build(kWorkItems, {"-cl-std=CL3.0"});
  std::mt19937 random(15);  // NOLINT(bugprone-random-generator-seed): the test is to be the same each time.
  for (size_t long_axis = 0; long_axis < 3; ++long_axis) {
    ClvkRange range = {.most_groups = 3};
    for (size_t i = 0; i < 3; ++i) {
      range.local[i] = 2 + (random() % 3);
      range.global[i] = i == long_axis ? (4 * range.local[i]) + 1 : range.local[i] + (random() % 3);
      range.offset[i] = random() % 100000;
    }
    const Words expected = DescribeItems(range);
    EXPECT_EQ(Results<uint32_t>(host, expected.size(), range), expected) << long_axis;
  }
}

TEST_F(Clspv, ARequiredSizeHasASmallerLastGroup) {
  const ClvkRange range = {.global = {6, 3, 1}, .local = {4, 2, 1}};
  const Words expected = DescribeItems(range);
  std::vector arguments = {Data(Words(expected.size())), Data<int>({0})};
  Build(kWorkItems, {"-cl-std=CL3.0", "--spvlegal-entry=fixed"}).Launch("fixed", range, arguments);
  EXPECT_EQ(arguments[0].resource.As<uint32_t>(), expected);
}

TEST_F(Clspv, ValuesFollowTheRangeOrMoveToABuffer) {
  const std::string source = R"(
    typedef struct { char c[3]; } Three;
    typedef struct { int v[N]; } Many;
    kernel void k(global int* out, char a, char b, Three t, Many m, local int* shared) {
      shared[1] = a + 10 * b + 100 * t.c[2] + 1000 * m.v[N - 1];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0) - 7] = shared[get_work_dim()];
    })";
  const Flags physical = {"-arch=spir64", "-physical-storage-buffers"};
  for (Flags flags : {Flags(), physical, Flags{"-spv-version=1.0"}}) {
    for (const int count : {2, 28}) {
      flags.push_back("-DN=" + std::to_string(count));
      std::vector arguments = {Data<int>({0}),        Data<char>({1}),       Data<char>({2}),
                               Data<char>({0, 0, 3}), Data(Words(count, 4)), Data(Words(2))};
      Build(source, flags).Launch("k", {.offset = {7, 0, 0}, .dimensions = 1}, arguments);
      EXPECT_THAT(arguments[0].resource.As<int>(), ElementsAre(4321)) << ::testing::PrintToString(flags);
      flags.pop_back();
    }
  }
}

TEST_F(Clspv, BuffersKeepTheirLastBytes) {
  const ClvkHost host = Build(R"(
    typedef struct __attribute__((packed)) { uchar c; uint i; } Five;
    kernel void k(global uchar* mixed, global Five* packed, global ushort* shorts) {
      uint i = get_global_id(0);
      if (i == 0) *(global uint*)mixed += 0x01010101;
      mixed[4 + i] += 1;
      packed[i].i += packed[i].c << 24;
      shorts[i] *= 2;
    })");
  std::vector arguments = {Data<uint8_t>({1, 2, 3, 4, 5, 6, 7}),
                           Data<uint8_t>({1, 0, 0, 0, 10, 2, 0, 0, 0, 20, 3, 0, 0, 0, 30}),
                           Data<uint16_t>({1, 2, 300})};
  host.Launch("k", {.global = {3, 1, 1}, .local = {3, 1, 1}}, arguments);
  EXPECT_THAT(arguments[0].resource.bytes, ElementsAre(2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(arguments[1].resource.bytes, ElementsAre(1, 0, 0, 0, 11, 2, 0, 0, 0, 22, 3, 0, 0, 0, 33));
  EXPECT_THAT(arguments[2].resource.As<uint16_t>(), ElementsAre(2, 4, 600));
  EXPECT_THAT(host.capabilities(), Not(Contains(spv::CapabilityStorageBuffer8BitAccess)));
  EXPECT_THAT(host.capabilities(), Not(Contains(spv::CapabilityStorageBuffer16BitAccess)));
}

TEST_F(Clspv, BytesAreWordsWhereTheDeviceHasNoOthers) {
  const std::string source = "kernel void k(global uchar* out) { out[get_global_id(0)] = get_global_id(0) + 1; }";
  EXPECT_EQ(Compile(source).errors, "");
  const ProcessResult result = Compile(source, {"-int8=0", "-no-8bit-storage=ssbo", "-no-16bit-storage=ssbo"});
  EXPECT_THAT(result.errors, ::testing::HasSubstr("must be a multiple of 4"));
  const ClvkHost host = Load(result);
  EXPECT_THAT(Results<uint8_t>(host, 4, {.global = {3, 1, 1}}), ElementsAre(1, 2, 3, 0));
  EXPECT_THAT(host.capabilities(), ElementsAre(spv::CapabilityShader, spv::CapabilityRoundingModeRTE));
}

// Its element i is 3 * i.
std::string Table(size_t length) {
  std::string text = "constant uint table[] = {";
  for (size_t i = 0; i < length; ++i) text += std::to_string(3 * i) + ",";
  return text + "};\n";
}

const std::string kLookUp = "kernel void k(global uint* out) { out[0] = table[out[0] + 70]; }\n";

TEST_F(Clspv, LargeTablesAreInABuffer) {
  const ClvkHost host = Build(Table(100) + kLookUp);
  EXPECT_THAT(host.Notes(NonSemanticClspvReflectionConstantDataStorageBuffer), SizeIs(1));
  EXPECT_THAT(Results<uint32_t>(host, 1), ElementsAre(210));
}

TEST_F(Clspv, ATableStaysPrivatePastTheLengthOfAString) {
  EXPECT_THAT(Build(Table(32766) + kLookUp).Notes(NonSemanticClspvReflectionConstantDataStorageBuffer), SizeIs(1));
  EXPECT_THAT(Build(Table(32767) + kLookUp).Notes(NonSemanticClspvReflectionConstantDataStorageBuffer), IsEmpty());
}

TEST_F(Clspv, KernelsWithAndWithoutBuffersShareTablesAndPrintf) {
  const ClvkHost host = Build(Table(100) + kLookUp + R"(
    kernel void bare(void) { printf("%u\n", table[get_global_id(0)]); }
    kernel void two(global uint* a, global uint* b) { printf("%u %u\n", table[*a], *b); })");
  EXPECT_THAT(host.Notes(NonSemanticClspvReflectionConstantDataStorageBuffer), SizeIs(1));
  EXPECT_THAT(Results<uint32_t>(host, 1), ElementsAre(210));
  std::vector<ClvkArgument> arguments;
  EXPECT_EQ(host.Launch("bare", {.offset = {9, 0, 0}}, arguments), "27\n");
  arguments = {Data<int>({5}), Data<int>({6})};
  EXPECT_EQ(host.Launch("two", {}, arguments), "15 6\n");
}

TEST_F(Clspv, PrintsWhatCPrints) {
  const ClvkHost host = Build(R"(
    kernel void k(int i, long l, float f, double d) {
      printf("plain\n");
      printf("100%%\n");
      printf("[%+-6d|%#x|%hhd|%c|%ld]\n", i, i, i + 200, i + 23, l);
      printf("%.2f%% %.17g %10.3s|%s\n", f, d, "abcdef", i > 0 ? "50%" : "none");
      printf("%10v2hlf %v3hhu\n", (float2)(f, 2), (uchar3)(i, 2, 3));
    })");
  std::vector arguments = {Data<int>({42}), Data<int64_t>({-5000000000}), Data<float>({1.5F}), Data<double>({0.1})};
  EXPECT_EQ(host.Launch("k", {}, arguments),
            "plain\n100%\n[+42   |0x2a|-14|A|-5000000000]\n1.50% 0.10000000000000001        abc|50%\n"
            "  1.500000,  2.000000 42,2,3\n");
}

TEST_F(Clspv, PrintfSaysWhenItsBufferIsFull) {
  const std::string source = R"(
    kernel void k(global int* out) {
      for (int i = 0; i < 4; ++i) out[i] = printf(i % 2 ? "%d,%d;" : "%d.%d;", i, i);
    })";
  for (const std::string size : {"28", "32", "36"}) {
    std::vector arguments = {Data(Words(4, 7))};
    EXPECT_EQ(Build(source, {"-printf-buffer-size=" + size}).Launch("k", {}, arguments), "0.0;1,1;") << size;
    EXPECT_THAT(arguments[0].resource.As<int>(), ElementsAre(0, 0, -1, -1)) << size;
  }
}

// Of 2 x 2 x 2 texels, whose first channel counts them.
ClvkArgument Volume(uint32_t channel_order, uint32_t channel_type) {
  std::vector<float> texels(32);
  for (size_t i = 0; i < 8; ++i) texels[4 * i] = static_cast<float>(i);
  return {{.kind = ResourceKind::kSampledImage,
           .bytes = ToBytes(texels),
           .width = 2,
           .form = ImageForm::kVolume,
           .slices = 2},
          channel_order,
          channel_type};
}

TEST_F(Clspv, EachImageTellsItsChannels) {
  const std::string source = R"(
    typedef struct { int v[N]; } Many;
    __attribute__((noinline)) int2 ask(read_only image3d_t image) {
      return (int2)(get_image_channel_order(image), get_image_channel_data_type(image));
    }
    kernel void k(global int2* out, read_only image3d_t a, read_only image3d_t b, Many m) {
      out[0] = ask(a);
      out[1] = ask(b) + m.v[N - 1];
    }
    kernel void other(char c, read_only image3d_t a, global int2* out) { *out = ask(a) + c; })";
  for (const int count : {1, 28}) {
    const ClvkHost host = Build(source, {"-D", "N=" + std::to_string(count)});
    std::vector arguments = {Data(Words(4)), Volume(0x10B5, 0x10DE), Volume(0x10B0, 0x10D2), Data(Words(count, 1))};
    host.Launch("k", {}, arguments);
    EXPECT_THAT(arguments[0].resource.As<int>(), ElementsAre(0x10B5, 0x10DE, 0x10B1, 0x10D3));
    arguments = {Data<char>({1}), Volume(0x10B2, 0x10D7), Data(Words(2))};
    host.Launch("other", {}, arguments);
    EXPECT_THAT(arguments[2].resource.As<int>(), ElementsAre(0x10B3, 0x10D8));
  }
}

TEST_F(Clspv, AVolumeTakesAnySampler) {
  const ClvkHost host = Build(R"(
    kernel void k(global float* out, read_only image3d_t volume, sampler_t how, float4 at) {
      *out = read_imagef(volume, how, at).x;
    })");
  const auto sample = [&](SamplerState sampler, const std::vector<float>& at) {
    std::vector arguments = {Data<float>({-1}), Volume(0, 0),
                             ClvkArgument{{.kind = ResourceKind::kSampler, .sampler = sampler}}, Data(at)};
    host.Launch("k", {}, arguments);
    return arguments[0].resource.As<float>()[0];
  };
  EXPECT_EQ(sample({.unnormalized = true}, {0.75F, 0.75F, 1.25F, 0}), 4);
  EXPECT_EQ(sample({}, {0.75F, 0.75F, 0.25F, 0}), 3);
  EXPECT_EQ(sample({.linear = true, .unnormalized = true}, {1, 0.5F, 1.5F, 0}), 4.5F);
}

TEST_F(Clspv, ATableGivesWayWhenTheSetsRunOut) {
  const ClvkHost host = Build(Table(100) + R"(
    constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void k(read_only image3d_t volume) {
      printf("%u", table[(int)read_imagef(volume, nearest, (int4)(1, 0, 1, 0)).x]);
    })");
  std::vector arguments = {Volume(0, 0)};
  EXPECT_EQ(host.Launch("k", {}, arguments), "15");
}

TEST_F(Clspv, ArgumentsHaveTheirSourceTypes) {
  const ClvkHost host = Build(R"(
    typedef struct { int a; } Thing;
    kernel void k(global const uint* restrict in, constant float3* table, local volatile ushort* tile, Thing thing,
                  write_only image2d_t picture) {})");
  std::vector<std::string> found;
  for (const ClvkHost::Note& note : host.Notes(NonSemanticClspvReflectionArgumentInfo)) {
    found.push_back(host.String(note.at(1)) + " " + host.String(note[0]) + " " + std::to_string(note.at(2) - 0x119B) +
                    std::to_string(note.at(3) - 0x11A0) + std::to_string(note.at(4)));
  }
  EXPECT_THAT(found, ElementsAre("uint* in 033", "float3* table 231", "ushort* tile 134", "Thing thing 330",
                                 "image2d_t picture 010"));
}

TEST_F(Clspv, LocalMemoryIsThatOfTheLargestKernel) {
  const ClvkHost host = Build(R"(
    kernel void a(global int* v) { local int t[50]; t[v[0]] = 1; v[1] = t[v[2]]; }
    kernel void b(global int* v, local int* more) {
      local int t[40];
      local float u[20];
      t[v[0]] = u[v[1]] = more[v[2]];
      v[3] = t[v[4]] + u[v[5]];
    })");
  uint32_t sum = 0;
  for (const ClvkHost::Note& note : host.Notes(NonSemanticClspvReflectionWorkgroupVariableSize)) sum += note[1];
  EXPECT_EQ(sum, 240U);
}

TEST_F(Clspv, ASourceNeedsNoKernel) {
  for (const std::string source : {"", "int triple(int x) { return 3 * x; }"}) {
    EXPECT_THAT(Build(source).Notes(NonSemanticClspvReflectionKernel), IsEmpty());
  }
}

TEST_F(Clspv, RefusesWhatClvkCannotRun) {
  ExpectFailure(Compile("kernel void k(global long* v) { atom_add(v, 1L); }\n", {"-Dcl_khr_int64_base_atomics"}), 1,
                "Int64Atomics, which clvk does not take");
  ExpectFailure(Compile("global int count; kernel void k(global int* v) { *v = ++count; }", {"-cl-std=CL2.0"}), 1,
                "`count` needs a buffer that clspv's hosts do not bind");
  ExpectFailure(Compile(R"(kernel void a(void) { printf("a"); }
                           kernel void b(write_only image1d_t image) { write_imagef(image, 0, 0.f); })"),
                1, "clvk cannot bind printf's buffer");
}

}  // namespace
}  // namespace spvlegal::test
