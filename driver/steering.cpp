#include "driver/steering.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::driver {
namespace {

std::string whole_name(const std::string& entry) { return entry.substr(0, entry.find_first_of("[.")); }

/// `wind[0]` gives `/wind/0`.
Json::json_pointer pointer_to(std::string entry) {
  std::erase_if(entry, [](char mark) { return mark == ']' || mark == ' '; });
  std::ranges::replace_if(
      entry, [](char mark) { return mark == '[' || mark == ',' || mark == '.'; }, '/');
  return Json::json_pointer("/" + entry);
}

/// All that must stay as it is, beside what a restart compares.
Json frame_of(const Setup& setup) {
  const vvm::Program& program = setup.program();
  const vvm::Problem& problem = setup.problem();
  Json all = {{"the end of the run", {problem.steps.value_or(-1), problem.until.value_or(-1)}}};
  for (int axis = 0; axis < program.axes; ++axis)
    all["the grid"].push_back(coordinates(program, problem, axis, true, 0, problem.cells[axis] + 1));
  for (const vvm::PointSet& set : program.sets) {
    if (set.parameter >= 0) all["the number of points"].push_back(problem.parameters[set.parameter].bits);
  }
  for (const vvm::Parameter& parameter : program.parameters)
    all["the length of a list"].push_back(parameter.name);
  return all;
}

}  // namespace

Json steerable_parameters(const Setup& setup) {
  const vvm::Program& program = setup.program();
  std::set<std::string> read;
  for (const std::string& entry : runner::read_by_steps(setup.as_written().program))
    read.insert(whole_name(entry));
  Json all = Json::object();
  for (std::size_t each = 0; each < program.parameters.size(); ++each) {
    const auto& [name, type] = program.parameters[each];
    const bool is_private = name.starts_with('_') || name.find("._") != std::string::npos;
    if (read.contains(whole_name(name)) && !is_private)
      all[pointer_to(name)] = scalar_json(setup.problem().parameters[each], type);
  }
  return all;
}

std::unique_ptr<Setup> steered(const Setup& setup, const runner::Origin& origin, const std::string& name,
                               const std::string& value) {
  auto changed = std::make_unique<Setup>(setup.with_parameter(name, value));
  const std::string refusal = setup.comm().decide([&]() -> std::string {
    const Json before = frame_of(setup);
    const Json after = frame_of(*changed);
    for (const auto& item : before.items()) {
      if (after.value(item.key(), Json()) != item.value()) return "that would change " + item.key();
    }
    runner::Origin next = origin_of(*changed);
    next.files = origin.files;
    const runner::Changes changes = changes_since(origin.provenance, fingerprint_of(origin), next);
    if (!changes.problem.empty())
      return fmt::format("that is another problem: {}", fmt::join(changes.problem, "; "));
    return changes.all().empty() ? "it has that value already" : "";
  });
  if (!refusal.empty()) throw InputError(refusal);
  return changed;
}

}  // namespace paraiso::driver
