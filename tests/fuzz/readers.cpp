#include "fuzz/readers.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>

#include "data/npy.hpp"
#include "data/text/table.hpp"
#include "dsl/recipe.hpp"
#include "tuner/store/plan_files.hpp"
#include "vvm/rewrites/rewrites.hpp"

namespace paraiso::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSurroundings = R"(grid: {cells: [4, 3]}
boundary: {x: periodic, y: reflect}
parameters: {a: 2, n: {type: int, value: 3}}
tables: {T: {values: [[1, 2], [3, 4]]}}
fields: {u: real, k: int, b: bool, c: complex, v: vector, S: symmetric, B: {type: vector, at: face}}
step: |
  )";

constexpr std::string_view kCurvedSurroundings = R"(use: [polar, central_differences, multigrid]
grid: {cells: [4, 6], domain: [[1, 2], [0, 2*pi]], spacing: [log, uniform]}
boundary: {x: 'robin(1, 1, 0)', y: periodic}
extern: {f: {arguments: 2}}
counters: {total: int}
points: {P: {count: 3, fields: {m: real}}, Q: {positions: [[1.5, 1]], interpolation: sinc}}
fields: {u: real, v: vector, w: {type: real, axes: [x]}, e: {type: real, equals: 2 * u}}
step: |
  )";

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

struct RecipeFile {
  const fs::path path = fs::temp_directory_path() / ("paraiso-fuzz-" + std::to_string(getpid()) + ".yaml");
  ~RecipeFile() { unlink(path.c_str()); }
};

void read_recipe(std::string_view bytes) {
  const RecipeFile file;
  std::ofstream(file.path, std::ios::binary) << bytes;
  // The passes verify the graph.
  std::ignore = vvm::simplify(dsl::load_recipe(file.path, PARAISO_SOURCE_DIR "/recipes/lib").program);
}

template <const std::string_view& kHead>
void read_expression(std::string_view bytes) {
  std::string text(kHead);
  for (const char letter : bytes) text.append(1, letter).append(letter == '\n' ? "  " : "");
  read_recipe(text);
}

void read_plan(std::string_view bytes) {
  const vvm::Plan plan = vvm::with_knobs({}, tuner::parse_plan(bytes, "plan.yaml"));
  // The reader mends what is not text, and no group has such a name.
  const auto is_odd = [](char letter) { return letter < ' ' || letter > '~'; };
  if (std::ranges::any_of(plan.places,
                          [&](const auto& place) { return std::ranges::any_of(place.first, is_odd); }))
    return;
  const vvm::Plan again =
      vvm::with_knobs({}, tuner::parse_plan(tuner::print_plan(plan, vvm::kMaxAxes), "again"));
  require(knobs_of(again, vvm::kMaxAxes) == knobs_of(plan, vvm::kMaxAxes), "a plan reads as it was printed");
}

template <auto kParse>
void read_numbers(std::string_view bytes) {
  const data::Array whole = kParse(bytes, "file", {});
  double count = whole.is_complex ? 2 : 1;
  for (const std::int64_t extent : whole.shape) count = extent == 0 ? 0 : count * static_cast<double>(extent);
  require(count == static_cast<double>(whole.values.size()), "the values fill the shape");
  const data::Array part = kParse(bytes, "file", {.begin = {1}, .end = {3}});
  require(part.shape == whole.shape && part.values.size() <= whole.values.size(), "a part is of the whole");
}

void read_points(std::string_view bytes) {
  for (int axes = 1; axes <= vvm::kMaxAxes; ++axes) {
    try {
      const data::Array points = data::parse_points(bytes, "file", axes);
      require(points.shape[0] * points.shape[1] == std::ssize(points.values), "the points fill the shape");
    } catch (const InputError&) {
      if (axes == vvm::kMaxAxes) throw;
    }
  }
}

}  // namespace

void feed(std::string_view reader, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> kReaders = {
      {"recipe", read_recipe},
      {"expression", read_expression<kSurroundings>},
      {"curved", read_expression<kCurvedSurroundings>},
      {"plan", read_plan},
      {"points", read_points},
      {"npy", read_numbers<data::parse_npy>},
      {"csv", read_numbers<data::parse_table>}};
  try {
    kReaders.at(reader)(bytes);
  } catch (const InputError& refusal) {
    require(*refusal.what() != '\0', "a refusal has a message");
  }
}

}  // namespace paraiso::fuzz
