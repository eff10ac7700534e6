#include "tuner/store/trials_file.hpp"

#include "base/errors.hpp"
#include "toolchain/machine.hpp"

namespace paraiso::tuner {
namespace {

constexpr std::array<std::string_view, 4> kVerdicts = {"correct", "wrong", "failed", "out of time"};

}  // namespace

Json to_json(const vvm::Plan& plan, int axes) {
  Json json = knobs_of(plan, axes);
  json.update({{"pad", plan.pad},
               {"stages", plan.stages},
               {"time_block", plan.time_block},
               {"stream", plan.stream},
               {"prefetch", plan.prefetch}});
  json["cut"] = plan.cutting.cut;
  if (plan.on_gpu()) {
    json["resident"] = plan.resident;
  } else {
    json.update({{"chain", plan.cutting.chain},
                 {"strip", plan.cutting.strip},
                 {"jam", plan.jam},
                 {"shuffle", plan.shuffle},
                 {"skew", plan.skew},
                 {"in_place", plan.in_place},
                 {"width", plan.width},
                 {"lookahead", plan.lookahead}});
  }
  for (const auto& [knob, value] : plan.loop_knobs) json[knob] = value;
  if (json.contains("halo")) json.update({{"halo", plan.halo}, {"overlap", plan.overlap}});
  return json;
}

vvm::Plan plan_from(const Json& json) {
  vvm::Knobs knobs;
  for (const auto& knob : json.items())
    knobs[knob.key()] = knob.value().is_string() ? knob.value().get<std::string>() : knob.value().dump();
  return vvm::with_knobs({}, knobs);
}

Json to_json(const Trial& trial, int axes) {
  Json json = {{"plan", to_json(trial.plan, axes)},
               {"cell_updates_per_second", trial.speed()},
               {"spread", trial.spread()},
               {"samples", trial.speeds},
               {"finalist", trial.finalist},
               {"tied", trial.tied},
               {"verdict", kVerdicts[static_cast<int>(trial.verdict)]}};
  if (trial.seconds) json["seconds"] = *trial.seconds;
  if (!trial.fault.empty()) json["fault"] = trial.fault;
  return json;
}

Json cells_json(const vvm::Program& program, const vvm::Problem& problem) {
  return std::vector(problem.cells.begin(), problem.cells.begin() + program.axes);
}

Json trials_heading(const Workload& workload, const std::string& compiler) {
  Json heading = {{"version", kTrialsVersion},
                  {"recipe", workload.program.name},
                  {"description", workload.program.description},
                  {"cells", cells_json(workload.program, workload.problem)},
                  {"precision", workload.program.real == vvm::Type::Float32 ? "single" : "double"},
                  {"backend", workload.target.name()},
                  {"threads", workload.threads},
                  {"ranks", workload.cluster.ranks},
                  {"processor", toolchain::this_machine().processor},
                  {"compiler", compiler}};
  if (workload.target.info().needs_gpu) heading["gpu"] = workload.target.gpu.name;
  if (workload.cluster.ranks > 1)
    heading.update(
        {{"latency", workload.cluster.link.latency}, {"bandwidth", workload.cluster.link.bandwidth}});
  return heading;
}

Json to_json(const Tuning& tuning, const Workload& workload, const toolchain::Compiler& compiler) {
  const int axes = workload.program.axes;
  Json json = trials_heading(workload, compiler.version());
  json["best"] = to_json(tuning.best(), axes);
  json["default"] = to_json(tuning.untuned(), axes);
  for (const Trial& trial : tuning.ranking) json["trials"].push_back(to_json(trial, axes));
  return json;
}

std::vector<Trial> trials_from(const Json& tuning) {
  if (tuning.at("version") != kTrialsVersion) throw InputError("these trials are of another version");
  std::vector<Trial> trials;
  for (const Json& each : tuning.at("trials")) {
    const auto* verdict =
        std::find(kVerdicts.begin(), kVerdicts.end() - 1, each.at("verdict").get<std::string>());
    trials.push_back({plan_from(each.at("plan")), static_cast<Verdict>(verdict - kVerdicts.begin()),
                      each.value("fault", ""), each.at("samples").get<std::vector<double>>()});
  }
  return trials;
}

}  // namespace paraiso::tuner
