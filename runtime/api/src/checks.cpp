// Says what is wrong with a solver's state, in the words that a run of the recipe would use.
#include "runtime/exec/failure_texts.hpp"
#include "state.hpp"

namespace paraiso::library {
namespace {

std::string moment_of(const mysolver_solver& solver) {
  const paraiso_clock clock = paraiso_get_clock(solver.core.get());
  return runtime::moment_text(clock.step_count, clock.time);
}

/// An empty `cell` lets the assertions act again.
void ask_for(mysolver_solver& solver, const Index* cell) {
  const paraiso_box only{{}, {1, 1, 1}};
  for (int axis = 0; axis < solver.recipe->axes; ++axis) {
    const paraiso_scalar index{.integer = cell != nullptr ? cell[axis] + 1 : 0};
    check(solver, paraiso_set_box(solver.core.get(), solver.recipe->asked_cell + axis, &only, &index));
  }
}

std::vector<double> shown_at(mysolver_solver& solver, const Site& site, const Index* cell) {
  if (site.shown.empty()) return {};
  std::vector<paraiso_scalar> results(solver.recipe->check_results);
  ask_for(solver, cell);
  const paraiso_status status = paraiso_run_block(solver.core.get(), solver.recipe->check_block,
                                                  results.data(), solver.recipe->check_results);
  ask_for(solver, nullptr);
  check(solver, status);
  std::vector<double> values;
  for (const int position : site.shown) values.push_back(results[position].real);
  return values;
}

}  // namespace

void refresh(mysolver_solver& solver) {
  if (!solver.is_fresh && solver.recipe->refresh_block >= 0)
    check(solver, paraiso_run_block(solver.core.get(), solver.recipe->refresh_block, nullptr, 0));
  solver.is_fresh = true;
}

void run_checks(mysolver_solver& solver) {
  std::vector<paraiso_scalar> results(solver.recipe->check_results);
  const paraiso_status status = paraiso_run_block(solver.core.get(), solver.recipe->check_block,
                                                  results.data(), solver.recipe->check_results);
  const paraiso_failure failure = paraiso_get_failure(solver.core.get());
  if (status != PARAISO_FAILED) return check(solver, status);
  const Site& site = solver.recipe->sites.at(failure.site);
  if (site.is_loop || site.shows_value) return check(solver, status);
  const paraiso_settings& grid = solver.settings;
  std::string text = site.location + ": " + moment_of(solver);
  if (failure.has_cell != 0) {
    std::vector<double> position;
    for (int axis = 0; axis < solver.recipe->axes && !solver.recipe->is_stretched; ++axis)
      position.push_back(math::coordinate(grid.low[axis], grid.high[axis], grid.cells[axis],
                                          failure.cell[axis], site.staggered[axis] != 0));
    text += ", " + (site.set.empty() ? runtime::place_text(solver.recipe->axes, failure.cell, position)
                                     : runtime::point_text(failure.cell[0], site.set));
  }
  throw Failure{MYSOLVER_RUN_FAILED,
                text + ": " + runtime::with_values(site.text, shown_at(solver, site, failure.cell))};
}

void blame_time_step(mysolver_solver& solver) {
  run_checks(solver);
  const std::vector<std::string>& locations = solver.recipe->time_steps;
  std::vector<paraiso_scalar> results(locations.size());
  check(solver, paraiso_run_block(solver.core.get(), solver.recipe->time_steps_block, results.data(),
                                  static_cast<int>(results.size())));
  std::vector<double> entries;
  for (const paraiso_scalar entry : results) entries.push_back(entry.real);
  const std::size_t deciding = runtime::deciding_entry(entries);
  throw Failure{MYSOLVER_RUN_FAILED, locations[deciding] + ": " + moment_of(solver) + ": " +
                                         runtime::time_step_text(entries[deciding])};
}

}  // namespace paraiso::library
