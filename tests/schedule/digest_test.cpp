// A digest changes with what a step computes, and with nothing else.
#include "vvm/graph/digest.hpp"

#include <gtest/gtest.h>

#include "support/recipes.hpp"

namespace paraiso::testing {
namespace {

vvm::Digest digest_of_step(const std::string& statements) {
  const vvm::Program program =
      recipe_from("grid: {cells: [8]}\nfields: {u: real, v: real}\nboundary: {all: periodic}\nstep: \"" +
                  statements + "\"\n")
          .program;
  const vvm::Block& step = program.block(vvm::BlockId::Step);
  const vvm::Digests digests(program, step.graph, [](const vvm::Node& leaf) { return leaf.payload; });
  return digests[step.writes.at(0).value];
}

TEST(Digests, IgnoreNamesAndOrder) {
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {R"(a = sin(u)\nb = v@(x+1)\nu = a * b)", R"(w = v@(x+1)\nu = w * sin(u))"},
           {R"(a = u\nb = v\nwhile a < b:\n  a += 1\n  b /= 2\nu = a)",
            R"(w = u\nc = v\nwhile w < c:\n  c /= 2\n  w += 1\nu = w)"},
           {R"(a = u\nb = v\nwhile grid_max(a) < 9:\n  a += b * v@(x+1)\n  b *= 2\nu = a)",
            R"(w = u\nc = v\nwhile grid_max(w) < 9:\n  w += c * v@(x+1)\n  c *= 2\nu = w)"}})
    EXPECT_EQ(digest_of_step(one), digest_of_step(other)) << one;
}

TEST(Digests, TellComputationsApart) {
  std::set<vvm::Digest> seen;
  for (const char* step : {"u = u - v", "u = v - u", "u = u - v@(x+1)", "u = u - v@(x-1)", "u = u@(x+1) - v",
                           R"(a = u\nb = v\nwhile a < b:\n  a += 1\n  b /= 2\nu = a)",
                           R"(a = u\nb = v\nwhile a < b:\n  a += 1\n  b /= 2\nu = b)",
                           R"(a = u\nb = v\nwhile a < b:\n  a += 1\n  b /= 4\nu = a)",
                           R"(a = v\nb = u\nwhile a < b:\n  a += 1\n  b /= 2\nu = a)",
                           R"(a = u\nb = v\nwhile grid_max(a) < 9:\n  a += b\n  b *= 2\nu = a)",
                           R"(a = u\nb = v\nwhile grid_max(a) < 9:\n  a += b\n  b *= 3\nu = a)"})
    EXPECT_TRUE(seen.insert(digest_of_step(step)).second) << step;
}

}  // namespace
}  // namespace paraiso::testing
