// A stand-alone solver library, as the text of its files. Those that never vary are in runtime/api.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "toolchain/target.hpp"
#include "vvm/graph/recording.hpp"
#include "vvm/plan.hpp"

namespace paraiso::toolchain {

struct Package {
  /// A field's `from` file, in the shape of the field.
  struct Start {
    int field = 0;
    std::vector<std::int64_t> shape;
    std::vector<double> values;  ///< None if there are too many to carry.
  };

  struct ForGpu {
    Target target;
    vvm::Plan plan;
    std::string plan_origin;
  };

  std::string name;  ///< One that `library_name` leaves as it is.
  const vvm::Program& program;
  const vvm::Problem& problem;
  const vvm::Recording& recording;
  vvm::Plan plan;
  std::string plan_origin;  ///< In words, for the README.
  int threads = 1;          ///< That the plan was chosen for.
  bool wants_mpi = false;
  std::vector<Start> starts;
  std::optional<ForGpu> gpu;
};

/// The nearest name that C, C++, Fortran, Python and CMake can all take.
[[nodiscard]] std::string library_name(std::string_view wanted);

/// By path.
[[nodiscard]] std::map<std::string, std::string> files_of(const Package& package);

/// The bytes of its library::Catalogue.
[[nodiscard]] std::string catalogue_of(const Package& package);
/// A source that holds those.
[[nodiscard]] std::string emit_catalogue(const Package& package);
/// What is particular to the recipe.
[[nodiscard]] std::string emit_readme(const Package& package);

}  // namespace paraiso::toolchain
