// The C++ interface of mysolver. It needs C++17. mysolver.h has the details of each call.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "mysolver.h"

namespace mysolver {

struct Error : std::runtime_error {
  explicit Error(mysolver_status what) : std::runtime_error(mysolver_message()), status(what) {}

  mysolver_status status;
};

/// Whatever is zero or absent is left to the recipe.
struct Settings {
  std::array<std::int64_t, 3> cells{};
  std::map<std::string, double> parameters{};
  std::array<std::array<double, 2>, 3> domain{};
  int threads = 0;
  bool defer_initial = false;
  std::array<std::int64_t, 3> split{};
  std::string backend{};
};

/// Arrays are indexed [x, y, z, component...], with the last subscript fastest.
class Solver {
 public:
  explicit Solver(const Settings& settings = {}) { create(settings, mysolver_create); }
#ifdef MYSOLVER_MPI
  explicit Solver(MPI_Comm ranks, const Settings& settings = {}) {
    create(settings, [&](auto* plain, auto** made) { return mysolver_create_on(ranks, plain, made); });
  }
#endif

  void initialize() { check(mysolver_initialize(get())); }
  void step(std::int64_t steps = 1) { check(mysolver_step(get(), steps)); }
  void advance_to(double end) { check(mysolver_advance_to(get(), end)); }
  void step_at_most(double longest) { check(mysolver_step_at_most(get(), longest)); }
  [[nodiscard]] double next_time_step() {
    double length = 0;
    check(mysolver_next_time_step(get(), &length));
    return length;
  }

  [[nodiscard]] std::string backend() const { return mysolver_backend(get()); }
  [[nodiscard]] double time() const { return mysolver_time(get()); }
  [[nodiscard]] std::int64_t step_count() const { return mysolver_step_count(get()); }
  void set_clock(double now, std::int64_t steps) { check(mysolver_set_clock(get(), now, steps)); }

  [[nodiscard]] mysolver_array describe(const std::string& name) const {
    mysolver_array array{};
    check(mysolver_describe(get(), name.c_str(), &array));
    return array;
  }
  [[nodiscard]] std::vector<double> field(const std::string& name) {
    return fetch(mysolver_field, name, describe(name).count);
  }
  void set_field(const std::string& name, const std::vector<double>& values) {
    check(mysolver_set_field(get(), name.c_str(), values.data(), static_cast<std::int64_t>(values.size())));
  }

  [[nodiscard]] double diagnostic(const std::string& name) { return fetch(mysolver_diagnostic, name, 1)[0]; }
  [[nodiscard]] std::vector<double> diagnostic_list(const std::string& name) {
    return fetch(mysolver_diagnostic, name, describe(name).count);
  }

  [[nodiscard]] double parameter(const std::string& name) const {
    double value = 0;
    check(mysolver_parameter(get(), name.c_str(), &value));
    return value;
  }
  void set_parameter(const std::string& name, double value) {
    check(mysolver_set_parameter(get(), name.c_str(), value));
  }
  void set_table(const std::string& name, const double* values, const std::vector<std::int64_t>& shape) {
    check(mysolver_set_table(get(), name.c_str(), values, shape.data(), static_cast<int>(shape.size())));
  }
  void record_probes() { check(mysolver_record_probes(get())); }

  /// For the C interface.
  [[nodiscard]] mysolver_solver* get() const { return solver_.get(); }

 private:
  static void check(mysolver_status status) {
    if (status != MYSOLVER_OK) throw Error(status);
  }

  template <class Create>
  void create(const Settings& settings, const Create& make) {
    std::vector<mysolver_assignment> parameters;
    for (const auto& each : settings.parameters) parameters.push_back({each.first.c_str(), each.second});
    mysolver_settings plain{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      plain.cells[axis] = settings.cells[axis];
      plain.split[axis] = settings.split[axis];
      std::copy_n(settings.domain[axis].begin(), 2, plain.domain[axis]);
    }
    plain.parameters = parameters.data();
    plain.parameter_count = static_cast<int>(parameters.size());
    plain.threads = settings.threads;
    plain.defer_initial = settings.defer_initial ? 1 : 0;
    plain.backend = settings.backend.empty() ? nullptr : settings.backend.c_str();
    mysolver_solver* made = nullptr;
    check(make(&plain, &made));
    solver_.reset(made);
  }

  std::vector<double> fetch(decltype(&mysolver_field) read, const std::string& name, std::int64_t count) {
    std::vector<double> values(static_cast<std::size_t>(count));
    check(read(get(), name.c_str(), values.data(), count));
    return values;
  }

  std::unique_ptr<mysolver_solver, decltype(&mysolver_destroy)> solver_{nullptr, mysolver_destroy};
};

}  // namespace mysolver
