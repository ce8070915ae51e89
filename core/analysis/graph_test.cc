#include "core/analysis/graph.h"

#include <gtest/gtest.h>

#include <random>

#include "core/analysis/cfg.h"
#include "testing/assembly.h"

namespace spvlegal {
namespace {

std::vector<bool> ReachedWithout(const Graph& graph, uint32_t removed) {
  std::vector<bool> reached(graph.size());
  for (std::vector<uint32_t> work = {0}; !work.empty();) {
    const uint32_t node = work.back();
    work.pop_back();
    if (node == removed || reached[node]) continue;
    reached[node] = true;
    work.insert(work.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

TEST(DominatorTree, AgreesWithTheDefinitionOnRandomGraphs) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const uint32_t size = 1 + random() % 24;
    std::vector<Edge> edges(random() % (3UL * size));
    for (Edge& edge : edges) edge = {random() % size, random() % size};
    const Graph graph(size, edges);
    const DominatorTree tree(graph, graph.Reversed());
    const std::vector<bool> reachable = ReachedWithout(graph, kNoNode);
    for (uint32_t a = 0; a < size; ++a) {
      const std::vector<bool> avoids = ReachedWithout(graph, a);
      for (uint32_t b = 0; b < size; ++b) {
        ASSERT_EQ(tree.Dominates(a, b), reachable[b] && !avoids[b]) << "seed " << seed << ": " << a << ", " << b;
      }
    }
  }
}

TEST(DominatorTree, TakesAMillionNodeChain) {
  constexpr uint32_t kSize = 1000000;
  std::vector<Edge> edges = {{kSize - 1, 1}};
  for (uint32_t node = 1; node < kSize; ++node) edges.emplace_back(node - 1, node);
  const Graph graph(kSize, edges);
  EXPECT_EQ(DominatorTree(graph, graph.Reversed()).parent(kSize - 1), kSize - 2);
}

TEST(Cfg, NumbersReachableBlocksAndListsEachEdgeOnce) {
  const auto module = test::ModuleOf(test::Shader(R"(
    OpSwitch %u32_0 %second 1 %second 2 %last
    %dead = OpLabel
    OpBranch %last
    %second = OpLabel
    OpBranch %last
    %last = OpLabel)"));
  const Function& function = *module->functions[0];
  const Cfg cfg(function);
  ASSERT_EQ(cfg.blocks.size(), 3);
  EXPECT_EQ(function.entry()->next_block()->number(), kNoNode);
  EXPECT_EQ(cfg.blocks[2]->terminator()->op(), spv::OpReturn);
  EXPECT_EQ(cfg.successors[0].size(), 2);
  EXPECT_EQ(cfg.predecessors[2].size(), 2);
}

}  // namespace
}  // namespace spvlegal
