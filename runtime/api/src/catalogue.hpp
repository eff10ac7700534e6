// What the library knows beyond its kernels: names, shapes, starting values and the tuned plan.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "../include/mysolver.h"
#include "runtime/interface.h"

namespace paraiso::library {

using Index = std::int64_t;
using Extents = std::array<Index, 3>;

struct Parameter {
  std::string name;
  bool is_int;
  Index bits;  ///< Of its value when the library was made.
};

/// A field, a value that the recipe's outputs show, or a diagnostic.
struct Quantity {
  std::string name;
  mysolver_type type;
  bool is_complex;
  std::vector<int> axes;  ///< Those of the grid that it has.
  std::vector<Index> shape;
  std::vector<int> slots;     ///< Components, or a diagnostic's results, last subscript fastest.
  int block;                  ///< That brings it up to date.
  bool is_of_points = false;  ///< If so, they count as its one axis.
  std::vector<int> faces;     ///< By slot: a bit for each axis along which it is staggered.
};

struct Table {
  std::string name;
  bool is_int;
  std::vector<Index> shape;
  std::vector<double> values;  ///< First subscript fastest.
};

struct StartingValues {
  std::string name;  ///< Of the field.
  Extents cells;     ///< Of the grid that it is for. Zero for a uniform field.
  std::vector<Index> shape;
  std::vector<double> values;  ///< Last subscript fastest. None if there were too many to carry.
};

/// An `assert` or a `while`.
struct Site {
  std::string location;
  std::string text;
  bool is_loop;
  std::array<int, 3> staggered;
  std::vector<int> shown;  ///< For each `{}` in the text, a result of the check block.
  bool shows_value;        ///< If so, the failure holds the value for its one `{}`.
  std::string set;         ///< If it fails at a point.
};

/// What the recipe's `probes` read, and when.
struct Probes {
  int block = -1;
  bool are_in_step = false;
  Index steps = 0;
  double interval = 0;
  double resample = 0;
  /// `probes.step`, `probes.time`, and then the values. Their slots count the columns of a row.
  std::vector<Quantity> traces;
};

/// When the recipe's own run starts and ends.
struct Course {
  double start = 0;
  double until = 0;
  Index steps = 0;
  int continue_block = -1;
  std::vector<double> landings;  ///< The times at which a step must end, rising.
};

struct Catalogue {
  int axes;
  bool is_stretched;
  bool shortens_last_step;
  std::string why_single_rank;
  int initial_block;
  int settle_block;
  int unsettle_block;
  /// From the present parameters it gives each parameter, and then each axis's cells and two ends, and the
  /// course's three numbers. It is negative if those are all as this catalogue has them.
  int defaults_block;
  int refresh_block;  ///< Negative if no field has `equals`, and there are no points to check.
  int check_block;
  int check_results;
  int asked_cell;  ///< The first of the components that choose where the check block's results are from.
  int time_step_block;
  int time_steps_block;    ///< It gives each `time_step` entry.
  paraiso_settings tuned;  ///< The plan, and the grid and threads that it was chosen for.
  paraiso_settings tuned_for_gpu;
  std::vector<Parameter> parameters;
  std::vector<Quantity> fields;
  std::vector<Quantity> diagnostics;
  std::vector<int> real_diagnostics;  ///< By result, whether it is.
  std::vector<Table> tables;
  std::vector<StartingValues> starting_values;
  std::vector<Site> sites;
  Probes probes;
  std::vector<int> counted;             ///< A component of each set of points that has fields.
  std::vector<std::string> time_steps;  ///< Where each entry is written.
  Course course;
  int output_block;
  /// For each axis, the components with the coordinates of its cells and of its faces. None if it is not
  /// stretched.
  std::array<std::vector<int>, 3> coordinates;
};

}  // namespace paraiso::library
