// From a caller's settings to a solver: parameters, the grid, and the tuned plan fitted to it.
#include <omp.h>

#include <cmath>
#include <cstdlib>
#include <map>
#include <thread>
#include <utility>

#include "runtime/plan/allowance.hpp"
#include "runtime/plan/splits.hpp"
#include "state.hpp"

namespace paraiso::library {
namespace {

/// Lower tiles would spend too much on the rows that they share.
constexpr Extents kSmallestTile = {256, 4, 4};

#ifdef PARAISO_WITH_GPU
constexpr bool kHasCuda = true;
#else
constexpr bool kHasCuda = false;
#endif

const paraiso_settings& tuned_settings(const mysolver_solver& solver, bool on_gpu) {
  return on_gpu ? solver.recipe->tuned_for_gpu : solver.recipe->tuned;
}

void create_core(mysolver_solver& solver) {
  paraiso_solver* core = nullptr;
  check(solver, paraiso_create(&solver.settings, &core));
  solver.core.reset(core);
  for (int number = 0; const Table& table : solver.recipe->tables)
    check(solver, paraiso_set_table(core, number++, table.shape.data(), table.values.data()));
}

void send_parameters(const mysolver_solver& solver) {
  for (int number = 0; const paraiso_scalar value : solver.parameters)
    check(solver, paraiso_set_parameter(solver.core.get(), number++, value));
}

/// By number.
std::map<std::size_t, paraiso_scalar> read_assignments(const mysolver_settings& given,
                                                       mysolver_solver& solver) {
  paraiso_settings& settings = solver.settings;
  std::map<std::size_t, paraiso_scalar> pinned;
  for (int each = 0; each < given.parameter_count; ++each) {
    const auto [name, value] = (&required(given.parameters))[each];
    if (&required(name) == std::string("run.seed")) {
      settings.seed = whole_number(value, name, 0);
    } else if (name == std::string("run.max_passes")) {
      settings.max_passes = whole_number(value, name, 1);
    } else {
      const Parameter& parameter = named(solver.recipe->parameters, name, "parameter");
      pinned[&parameter - solver.recipe->parameters.data()] = scalar_for(parameter, value);
    }
  }
  return pinned;
}

/// Runs the recipe's own expressions on a grid of one cell, until no parameter changes.
void work_out_defaults(mysolver_solver& solver, const std::map<std::size_t, paraiso_scalar>& pinned) {
  solver.course = solver.recipe->course;
  solver.parameters.clear();
  for (const Parameter& parameter : solver.recipe->parameters)
    solver.parameters.push_back({.integer = parameter.bits});
  for (const auto& [number, value] : pinned) solver.parameters[number] = value;
  if (solver.recipe->defaults_block < 0) return;
  mysolver_solver tiny{.recipe = solver.recipe,
                       .settings = {.cells = {1, 1, 1},
                                    .high = {1, 1, 1},
                                    .threads = 1,
                                    .stages = 1,
                                    .time_block = 1,
                                    .max_passes = solver.settings.max_passes},
                       .parameters = solver.parameters};
  create_core(tiny);
  const std::size_t count = tiny.parameters.size();
  std::vector<paraiso_scalar> results(count + 3 * (solver.recipe->axes + 1));
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    send_parameters(tiny);
    check(tiny, paraiso_run_block(tiny.core.get(), solver.recipe->defaults_block, results.data(),
                                  static_cast<int>(results.size())));
    for (std::size_t number = 0; number < count; ++number) {
      if (!pinned.contains(number))
        has_changed |=
            std::exchange(tiny.parameters[number], results[number]).integer != results[number].integer;
    }
  }
  solver.parameters = tiny.parameters;
  for (int axis = 0; axis < solver.recipe->axes; ++axis) {
    solver.settings.cells[axis] = results[count + 3 * axis].integer;
    solver.settings.low[axis] = results[count + 3 * axis + 1].real;
    solver.settings.high[axis] = results[count + 3 * axis + 2].real;
  }
  solver.course.start = results.end()[-3].real;
  solver.course.until = results.end()[-2].real;
  solver.course.steps = results.back().integer;
}

void read_grid(const mysolver_settings& given, mysolver_solver& solver) {
  paraiso_settings& settings = solver.settings;
  for (int axis = 0; axis < 3; ++axis) {
    const bool has_domain = given.domain[axis][0] != 0 || given.domain[axis][1] != 0;
    if (axis >= solver.recipe->axes && (given.cells[axis] > 1 || has_domain))
      refuse("this library was generated for " + std::to_string(solver.recipe->axes) + " axes");
    if (given.cells[axis] != 0) settings.cells[axis] = given.cells[axis];
    if (has_domain) settings.low[axis] = given.domain[axis][0];
    if (has_domain) settings.high[axis] = given.domain[axis][1];
    if (settings.cells[axis] < 1) refuse("a count of cells is not positive");
    if (!(settings.low[axis] < settings.high[axis] &&
          std::isfinite(settings.high[axis] - settings.low[axis])))
      refuse("the domain must be finite, with low < high");
  }
}

int usual_threads(int ranks_on_node) {
  const int cores = runtime::allowed_cores(static_cast<int>(std::thread::hardware_concurrency()));
  const int share = std::max(cores / ranks_on_node, 1);
  return std::getenv("OMP_NUM_THREADS") != nullptr ? omp_get_max_threads()
                                                   : std::min(omp_get_max_threads(), share);
}

/// The tuned one first, on the grid that it was tuned for.
std::vector<Extents> splits_for(const mysolver_solver& solver) {
  const paraiso_settings& settings = solver.settings;
  std::vector<Extents> splits =
      runtime::splits_of(std::to_array(settings.cells), solver.recipe->axes, solver.ranks);
  const paraiso_settings& tuned = tuned_settings(solver, settings.on_gpu != 0);
  if (std::ranges::equal(tuned.cells, settings.cells))
    std::stable_partition(splits.begin(), splits.end(),
                          [&](const Extents& split) { return std::ranges::equal(split, tuned.split); });
  return splits;
}

/// On another grid, tiles keep the size that suited the cache, and are cut until each thread has one.
void fit_tiles(mysolver_solver& solver) {
  paraiso_settings& settings = solver.settings;
  const paraiso_settings& tuned = solver.recipe->tuned;
  std::copy_n(tuned.tile, 3, settings.tile);
  if (std::equal(tuned.cells, tuned.cells + 3, settings.cells) &&
      std::equal(tuned.split, tuned.split + 3, settings.split) && settings.threads == tuned.threads)
    return;
  const auto divide_up = [](Index a, Index b) { return (a - 1) / b + 1; };
  const int last = solver.recipe->axes - 1;
  Extents part{};
  Extents pieces{};
  for (int axis = 0; axis < 3; ++axis) {
    part[axis] = divide_up(settings.cells[axis], settings.split[axis]);
    const Index tuned_part = std::max(divide_up(tuned.cells[axis], tuned.split[axis]), kSmallestTile[axis]);
    pieces[axis] = divide_up(part[axis], tuned.tile[axis] != 0       ? tuned.tile[axis]
                                         : axis == 0 || axis == last ? part[axis]
                                                                     : tuned_part);
  }
  for (int axis = last; axis >= 0; --axis) {
    const auto is_uneven = [&] {
      const double tiles =
          static_cast<double>(pieces[0]) * static_cast<double>(pieces[1]) * static_cast<double>(pieces[2]);
      return tiles < 8.0 * settings.threads && std::fmod(tiles, settings.threads) != 0;
    };
    while (is_uneven() && part[axis] / (pieces[axis] + 1) >= kSmallestTile[axis]) ++pieces[axis];
    const Index multiple = axis == 0 ? 16 : 1;
    settings.tile[axis] =
        pieces[axis] == 1 ? 0 : divide_up(divide_up(part[axis], pieces[axis]), multiple) * multiple;
  }
}

void create_on_best_split(mysolver_solver& solver, const mysolver_settings& given) {
  if (solver.ranks > 1 && !solver.recipe->why_single_rank.empty()) refuse(solver.recipe->why_single_rank);
  std::vector<Extents> splits = splits_for(solver);
  std::erase_if(splits, [&](const Extents& split) {
    return !std::equal(split.begin(), split.end(), given.split,
                       [](Index count, Index wanted) { return wanted == 0 || count == wanted; });
  });
  std::string faults;
  for (const Extents& split : splits) {
    std::copy(split.begin(), split.end(), solver.settings.split);
    if (solver.settings.on_gpu == 0) fit_tiles(solver);
    try {
      return together(solver, [&] { create_core(solver); });
    } catch (const Failure& failure) {
      if (failure.status != MYSOLVER_BAD_ARGUMENT || solver.ranks == 1) throw;
      if (faults.find(failure.message) == std::string::npos) faults += "; " + failure.message;
    }
  }
  refuse("no split over " + std::to_string(solver.ranks) + " ranks fits the grid and the settings" + faults);
}

void create_on_backend(mysolver_solver& solver, const mysolver_settings& given, bool on_gpu) {
  together(solver, [&] {
    if (on_gpu && !kHasCuda)
      throw Failure{
          MYSOLVER_NO_DEVICE,
          "this build lacks CUDA; generate the library with --backend cuda, and leave MYSOLVER_CUDA on"};
    solver.column_major = given.column_major != 0;
    solver.settings = tuned_settings(solver, on_gpu);
    solver.settings.network = solver.network.get();
    solver.settings.keeps_callers_gpu = 1;
    solver.settings.threads = given.threads != 0 ? given.threads : usual_threads(solver.ranks_on_node);
    if (given.threads < 0 || given.threads > 4096) refuse("the count of threads is out of range");
    work_out_defaults(solver, read_assignments(given, solver));
    read_grid(given, solver);
  });
  create_on_best_split(solver, given);
}

}  // namespace

void set_up(mysolver_solver& solver, const mysolver_settings& given) {
  const std::string backend = given.backend != nullptr ? given.backend : kHasCuda ? "cuda" : "openmp";
  if (backend != "openmp" && backend != "cuda" && backend != "auto")
    refuse("the back end is openmp, cuda or auto, not '" + backend + "'");
  try {
    create_on_backend(solver, given, backend != "openmp");
  } catch (const Failure& failure) {
    if (backend != "auto" || (failure.status != MYSOLVER_NO_DEVICE && failure.status != MYSOLVER_NO_MEMORY))
      throw;
    solver.core.reset();
    create_on_backend(solver, given, false);
  }
  send_parameters(solver);
  for (const StartingValues& start : solver.recipe->starting_values) {
    const Quantity& field = *find(solver.recipe->fields, start.name.c_str());
    const bool fits = field.is_of_points
                          ? own_box(solver, field.slots[0]).end[0] == start.shape[0]
                          : start.cells[0] == 0 ||
                                std::equal(start.cells.begin(), start.cells.end(), solver.settings.cells);
    if (fits && !start.values.empty()) {
      together(solver, [&] { set_starting_values(solver, start); });
    } else if (given.defer_initial == 0) {
      refuse("the field '" + start.name +
             "' starts from a file, and the library has no copy of it for this grid; defer `initial`, and "
             "set the field first");
    }
  }
}

}  // namespace paraiso::library
