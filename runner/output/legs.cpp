#include "runner/output/legs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "runner/run.hpp"
#include "vvm/graph/digest.hpp"

namespace paraiso::runner {
namespace {

std::string digest_text(const Json& json) { return fmt::format("{:016x}", vvm::digest_of(one_line(json))); }

void require_later_end(const Solver& solver, const std::string& name) {
  const Moment moment = solver.now();
  const vvm::Problem& problem = solver.problem();
  if (problem.steps && *problem.steps < moment.step_count)
    throw InputError(
        fmt::format("{} is at step {}, but the run is to end at step {}; --steps counts from the very start",
                    name, moment.step_count, *problem.steps));
  if (problem.until && *problem.until <= moment.time - moment.last_time_step && moment.step_count > 0)
    throw InputError(
        fmt::format("{} is at t = {}, but the run is to end at t = {}", name, moment.time, *problem.until));
}

/// When things are written, how they look, and when it all ends.
Json timetable_of(const Expansion& expansion, const Json& fingerprint) {
  const vvm::Recording& recording = expansion.recording;
  Json all = {expansion.problem.steps.value_or(-1), expansion.problem.until.value_or(-1),
              fingerprint.at("while"), expansion.program.name};
  for (const vvm::Cadence& cadence :
       {recording.log, recording.probes ? recording.probes->cadence : vvm::Cadence()})
    all.push_back({cadence.steps, cadence.interval});
  for (const vvm::Recording::Output& output : recording.outputs) {
    all.push_back({key_of(output), output.cadence.steps, output.cadence.interval, output.colormap,
                   output.range.value_or(std::array{0.0, 0.0})});
    if (!output.cadence.times.empty() || output.is_log || output.is_annotated)
      all.push_back({output.cadence.times, output.is_log, output.is_annotated});
  }
  return all;
}

Json leg_of(const Json& provenance, const Json& earlier) {
  Json leg = Json::object();
  for (const char* key : {"paraiso", "commit", "command", "parameters", "seed"})
    leg[key] = item_of(provenance, key);
  // Texts are long, so a leg has them only if they are not the last leg's.
  for (const char* key : {"recipe_text", "modules"}) {
    Json last;
    for (const Json& each : earlier) last = item_of(each, key).is_null() ? last : each[key];
    if (item_of(provenance, key) != last) leg[key] = item_of(provenance, key);
  }
  return leg;
}

}  // namespace

Changes admit(Solver& solver, const Origin& origin, const Checkpoint& checkpoint, Licence licence) {
  const Json& header = checkpoint.header;
  Changes changes = Json::parse(solver.comm().decide([&] {
    return one_line(changes_since(header.at("provenance"), item_of(header, "fingerprint"), origin));
  }));
  std::vector<std::string> lines = changes.problem;
  std::ranges::copy(changes.parameters, std::back_inserter(lines));
  const auto refuse = [&](std::string_view advice) {
    throw InputError(
        fmt::format("cannot restart from {}, which is of another problem:\n  {}\nto start the new problem, "
                    "leave out --restart; {}",
                    checkpoint.path.string(), fmt::join(lines, "\n  "), advice));
  };
  if (!lines.empty() && !has_steps_left(solver))
    refuse("to change it in mid-run, add --accept-changes and a later end");
  if (licence < (!changes.problem.empty() ? Licence::Any
                 : lines.empty()          ? Licence::None
                                          : Licence::Parameters))
    refuse("to change it in mid-run, add --accept-changes");
  require_later_end(solver, checkpoint.path);
  return changes;
}

Json new_leg(const Origin& origin, const Json& fingerprint, const Moment& start, const Json& earlier) {
  Json leg = leg_of(origin.provenance, earlier);
  const std::string problem =
      digest_text({fingerprint.at("problem"), fingerprint.at("columns"), fingerprint.at("files")});
  leg.update({{"start", {{"step", start.step_count}, {"time", start.time}}},
              {"problem", problem},
              {"results", digest_text({problem, leg["paraiso"], leg["parameters"],
                                       timetable_of(origin.expansion, fingerprint)})}});
  return leg;
}

Json legs_in(const Json& header) {
  if (header.contains("legs")) return header["legs"];
  Json leg = leg_of(header.at("provenance"), {});
  leg["start"] = {{"step", 0}, {"time", 0.0}};
  return Json::array({leg});
}

// Each leg begins by moving aside whatever comes after its start and is not its own.
bool replays(const Json& earlier, const Json& leg) {
  for (const Json& each : std::views::reverse(earlier)) {
    if (item_of(each, "results") != leg.at("results")) return false;
    if (item_of(item_of(each, "start"), "step") <= leg.at("start").at("step")) return true;
  }
  return false;
}

bool is_finished(const Json& earlier, const Json& leg) {
  if (!replays(earlier, leg)) return false;
  const Json end = item_of(earlier.back(), "end");
  return item_of(end, "state") == "finished" && item_of(end, "step") == leg.at("start").at("step");
}

}  // namespace paraiso::runner
