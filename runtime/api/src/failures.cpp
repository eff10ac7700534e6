#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "runtime/exec/failure_texts.hpp"
#include "state.hpp"

namespace paraiso::library {
namespace {

/// Plain bytes, so that ranks can pass it on, and so that a lack of memory can be told.
struct alignas(64) Report {
  mysolver_status status = MYSOLVER_OK;
  std::array<char, 2000> message{};
};

thread_local Report last_failure;

Report attempt(const std::function<void()>& work) noexcept {
  Report report;
  const auto note = [&](mysolver_status status, const char* message) {
    report.status = status;
    std::snprintf(report.message.data(), report.message.size(), "%s", message);
  };
  try {
    work();
  } catch (const Failure& failure) {
    note(failure.status, failure.message.c_str());
  } catch (const std::invalid_argument& fault) {
    note(MYSOLVER_BAD_ARGUMENT, fault.what());
  } catch (const std::exception&) {
    note(MYSOLVER_NO_MEMORY, "out of memory");
  }
  return report;
}

void keep_worse(void* into, const void* from) {
  Report& own = *static_cast<Report*>(into);
  const Report& other = *static_cast<const Report*>(from);
  if (other.status > own.status || (other.status == own.status && other.message > own.message)) own = other;
}

std::string text_of(const mysolver_solver& solver, const paraiso_failure& failure) {
  const Site& site = solver.recipe->sites.at(failure.site);
  std::string text = site.location +
                     (site.is_loop       ? ": a 'while' took more than run.max_passes"
                      : site.shows_value ? ": " + runtime::with_values(site.text, {failure.value})
                                         : ": assertion failed: " + site.text) +
                     ", after " + std::to_string(failure.step_count) + " steps";
  if (failure.has_cell != 0 && !site.set.empty())
    return text + ", " + runtime::point_text(failure.cell[0], site.set);
  for (int axis = 0; failure.has_cell != 0 && axis < solver.recipe->axes; ++axis)
    text += (axis == 0 ? ", at cell (" : ", ") + std::to_string(failure.cell[axis]);
  return failure.has_cell != 0 ? text + ")" : text;
}

}  // namespace

mysolver_status guarded(const std::function<void()>& work) noexcept {
  const Report report = attempt(work);
  if (report.status != MYSOLVER_OK) last_failure = report;
  return report.status;
}

void together(const mysolver_solver& solver, const std::function<void()>& work) {
  Report report = attempt(work);
  if (solver.network) solver.network->combine(solver.network->context, &report, sizeof report, keep_worse);
  if (report.status != MYSOLVER_OK) throw Failure{report.status, report.message.data()};
}

void check(const mysolver_solver& solver, paraiso_status status) {
  switch (status) {
    case PARAISO_OK: return;
    case PARAISO_FAILED:
      throw Failure{MYSOLVER_RUN_FAILED, text_of(solver, paraiso_get_failure(solver.core.get()))};
    case PARAISO_BAD_TIME_STEP: throw Failure{MYSOLVER_RUN_FAILED, paraiso_message()};
    case PARAISO_NO_MEMORY: throw Failure{MYSOLVER_NO_MEMORY, paraiso_message()};
    case PARAISO_NO_DEVICE: throw Failure{MYSOLVER_NO_DEVICE, paraiso_message()};
    case PARAISO_BAD_ARGUMENT: refuse(paraiso_message());
  }
}

Index whole_number(double value, const std::string& what, double least, double most) {
  if (std::floor(value) == value && value >= least && value <= most) return static_cast<Index>(value);
  refuse("'" + what + "' takes only whole numbers in its range, and not " + std::to_string(value));
}

paraiso_scalar scalar_for(const Parameter& parameter, double value) {
  return parameter.is_int ? paraiso_scalar{.integer = whole_number(value, parameter.name)}
                          : paraiso_scalar{.real = value};
}

}  // namespace paraiso::library

const char* mysolver_message() { return paraiso::library::last_failure.message.data(); }
