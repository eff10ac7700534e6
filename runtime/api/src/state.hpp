// A solver behind the C interface, and how failures get out of it.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "catalogue.hpp"
#include "runtime/plan/traces.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C interface's
struct mysolver_solver {
  std::shared_ptr<const paraiso::library::Catalogue> recipe;
  paraiso::library::Course course;
  std::shared_ptr<const paraiso_network> network;  ///< Null on one rank.
  int ranks = 1;
  int ranks_on_node = 1;
  bool column_major = false;
  bool is_checked = false;           ///< Whether the recipe's `check` has seen the starting state.
  bool is_fresh = false;             ///< Whether the fields with `equals` follow from all that has been set.
  std::int64_t batch = 1;            ///< The time blocks that take a moment.
  std::vector<std::int64_t> counts;  ///< Of each set's points, when `initial` last placed them.
  bool records_probes = false;
  std::vector<paraiso::runtime::TraceRow> traces;
  std::optional<paraiso::runtime::EvenTimes> even_times;
  paraiso_settings settings{};
  std::vector<paraiso_scalar> parameters;
  std::unique_ptr<paraiso_solver, void (*)(paraiso_solver*)> core{nullptr, paraiso_destroy};
};

namespace paraiso::library {

struct Failure {
  mysolver_status status;
  std::string message;
};

[[noreturn]] inline void refuse(const std::string& message) { throw Failure{MYSOLVER_BAD_ARGUMENT, message}; }

template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) refuse("a pointer is null");
  return *pointer;
}

/// Runs `work`, and turns what it throws into a status and the thread's message.
mysolver_status guarded(const std::function<void()>& work) noexcept;
/// Runs `work`, which does not talk to other ranks. If it fails on any, this throws on all.
void together(const mysolver_solver& solver, const std::function<void()>& work);
void check(const mysolver_solver& solver, paraiso_status status);

/// `prepare` gives the new solver its recipe, and its ranks if there are several.
mysolver_status create(const mysolver_settings* settings, mysolver_solver** result,
                       const std::function<void(mysolver_solver&)>& prepare);

[[nodiscard]] paraiso_box own_box(const mysolver_solver& solver, int component);
/// A field, or a part of one such as `mom[0]`.
[[nodiscard]] Quantity field_named(const mysolver_solver& solver, const char* name);
[[nodiscard]] mysolver_array array_of(const mysolver_solver& solver, const Quantity& quantity);
/// Throws unless the caller may set it.
void require_settable(const mysolver_solver& solver, const Quantity& field);

/// Takes steps, and reads the probes on the way if they are being recorded.
[[nodiscard]] paraiso_status step_and_read(mysolver_solver& solver, Index steps, double until);
/// Empties their record, and reads them for the present state.
void restart_probes(mysolver_solver& solver);
/// With a first subscript for the rows, and for a value a second for the points.
[[nodiscard]] mysolver_array array_of_trace(const mysolver_solver& solver, const Quantity& trace);
/// With the last subscript fastest.
[[nodiscard]] std::vector<double> values_of_trace(const mysolver_solver& solver, const Quantity& trace);

/// Works the fields with `equals` out again, if anything has been set.
void refresh(mysolver_solver& solver);

/// Throws at the first false assertion of the recipe's `check`.
void run_checks(mysolver_solver& solver);
/// After a bad time step: throws what is wrong with the state, or else with a `time_step` entry.
void blame_time_step(mysolver_solver& solver);

template <class Item>
const Item* find(const std::vector<Item>& items, const char* name) {
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Item& item) { return item.name == &required(name); });
  return found == items.end() ? nullptr : &*found;
}

template <class Item>
const Item& named(const std::vector<Item>& items, const char* name, const std::string& kind) {
  if (const Item* item = find(items, name)) return *item;
  std::string known;
  for (const Item& item : items) known += (known.empty() ? "; there are: " : ", ") + item.name;
  refuse("there is no " + kind + " '" + name + "'" + known);
}

[[nodiscard]] Index whole_number(double value, const std::string& what, double least = -0x1p63,
                                 double most = 0x1p63 - 1024);
[[nodiscard]] paraiso_scalar scalar_for(const Parameter& parameter, double value);

/// Sets this rank's part of a field from values for the whole grid.
void set_starting_values(mysolver_solver& solver, const StartingValues& start);
/// Takes the network and the counts of ranks as they are, and fills in the rest.
void set_up(mysolver_solver& solver, const mysolver_settings& given);

}  // namespace paraiso::library
