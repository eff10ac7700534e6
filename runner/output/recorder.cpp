#include "runner/output/recorder.hpp"

#include <fmt/format.h>

#include <random>
#include <set>

#include "backends/toolchain/files.hpp"
#include "data/draft.hpp"
#include "runner/output/checkpoint.hpp"
#include "vvm/schedule/schedule.hpp"

namespace paraiso::runner {
namespace {

using vvm::BlockId;

constexpr const char* kRunFile = "run.json";
/// A sum of time steps that should reach a multiple of the interval may fall short of it by rounding.
constexpr double kEarly = 1 - 1e-9;

std::int64_t next_multiple(std::int64_t step, std::int64_t steps) {
  return steps == 0 || step > INT64_MAX - steps ? INT64_MAX : (step / steps + 1) * steps;
}

Moment next_after(const Moment& moment, const vvm::Cadence& cadence) {
  double time = HUGE_VAL;
  if (cadence.interval > 0) {
    const double interval = cadence.interval * kEarly;
    const double count = std::floor(moment.time / interval);
    time = (count + ((count + 1) * interval > moment.time ? 1 : 2)) * interval;
    if (count * interval > moment.time) time = count * interval;
    if (!(time > moment.time && std::isfinite(time))) time = std::nextafter(moment.time, HUGE_VAL);
  }
  return {time, next_multiple(moment.step_count, cadence.steps)};
}

/// Seldom enough to cost little, and to cut no usual time block short. It depends on no plan, so nor does the
/// log.
vvm::Cadence usual_log(const vvm::Program& program) {
  const vvm::Schedule schedule = make_schedule(program, {});
  if (objection(program, schedule, {.stages = INT32_MAX, .time_block = 2})) return {10};
  return {schedule.routine(BlockId::Step).ensemble ? 192 : 48};
}

Json item_of(const Json& map, const std::string& key) {
  return map.is_object() ? map.value(key, Json()) : Json();
}

}  // namespace

Recorder::Recorder(Solver& solver, const vvm::Recording& recording, const Json& provenance,
                   const std::filesystem::path& folder, bool restarts, const Notify& notify)
    : recording_(recording), provenance_(Json::parse(one_line(provenance))), desk_{solver, provenance_} {
  if (!solver.team().leads()) return;
  desk_.folder = &folder_.emplace(folder, notify);
  folder_->lock(restarts);
}

/// Checkpoints go first, so that none outlives the results that it vouches for.
void Recorder::clear_folder(bool keeps_checkpoints) {
  std::vector<std::string> names = keeps_checkpoints ? std::vector<std::string>{} : checkpoints_in(*folder_);
  names.emplace_back(kRunFile);
  std::ranges::copy(FrameIndex::files_in(*folder_), std::back_inserter(names));
  names.insert(names.end(), {std::string(FrameIndex::kName), "diagnostics.csv", "probes.csv"});
  for (const std::string& name : names) folder_->vacate(name);
}

void Recorder::add_duties(const Json& marks) {
  const auto add = [&](const std::string& key, const vvm::Cadence& cadence, std::optional<BlockId> block,
                       const auto& make) {
    const Json mark = item_of(marks, key);
    duties_.push_back({key, cadence, block, make(item_of(mark, "writer")),
                       mark.is_null() ? -1 : mark.at("last_step").get<std::int64_t>()});
  };
  const vvm::Program& program = desk_.solver.program();
  stop_requests_.emplace();
  describe_run(Json::object());
  if (folder_ && !recording_.outputs.empty())
    desk_.index = &index_.emplace(*folder_, desk_.solver, item_of(marks, "index"));
  for (const vvm::Recording::Output& output : recording_.outputs) {
    const auto make = output.format == vvm::Recording::Format::VtkHdf ? vtkhdf_writer : frames_writer;
    add(fmt::format("{}.{}", output.name, vvm::Recording::kFormats[static_cast<int>(output.format)]),
        output.cadence, BlockId::Output, [&](const Json& mark) { return make(desk_, output, mark); });
  }
  if (const auto& probes = recording_.probes)
    add("probes", probes->cadence, BlockId::Probes,
        [&](const Json& mark) { return probes_writer(desk_, *probes, mark); });
  if (!program.diagnostics.empty()) {
    add("diagnostics", recording_.log.is_periodic() ? recording_.log : usual_log(program), std::nullopt,
        [&](const Json& mark) { return diagnostics_writer(desk_, mark); });
  }
}

bool Recorder::resume() {
  Json marks = read_checkpoint(desk_);
  if (marks.is_null()) {
    if (folder_)
      folder_->notify(fmt::format("there is no checkpoint in {}, so the run starts from the beginning",
                                  folder().string()));
    return false;
  }
  run_id_ = marks.at("run_id");
  const auto is_own = [&] {
    return item_of(Json::parse(backends::contents(folder() / kRunFile), nullptr, false), "run_id") == run_id_;
  };
  if (desk_.solver.team().decide([&] { return is_own() ? "" : "foreign"; }) == "foreign") {
    // The checkpoint has come without its results, so only the numbers of frames go on.
    if (folder_) clear_folder(true);
    for (const auto& mark : marks.items()) {
      if (!mark.key().ends_with(".npy") && !mark.key().ends_with(".png") && !mark.key().ends_with(".csv"))
        mark.value() = nullptr;
    }
  }
  add_duties(marks);
  checkpoint_step_ = desk_.solver.now().step_count;
  if (folder_) checkpoint_name_ = checkpoints_in(*folder_).at(0);
  return true;
}

void Recorder::begin() {
  std::random_device dice;
  run_id_ = fmt::format("{:08x}{:08x}", dice(), dice());
  if (folder_) clear_folder(false);
  add_duties({});
  write_if([](const Duty& duty) { return duty.cadence.is_periodic(); });
}

Moment Recorder::next_pause() const {
  const Moment now = desk_.solver.now();
  Moment pause = next_after(now, {recording_.checkpoints ? recording_.checkpoints->steps : 0});
  for (const Duty& duty : duties_) {
    const Moment next = next_after(now, duty.cadence);
    pause = {std::min(pause.time, next.time), std::min(pause.step_count, next.step_count)};
  }
  return pause;
}

/// The diagnostics come last, and are also logged with each frame.
void Recorder::write_if(const std::function<bool(const Duty&)>& is_due) {
  Solver& solver = desk_.solver;
  std::set<BlockId> done;
  for (Duty& duty : duties_) {
    if (duty.last_step == solver.now().step_count ||
        !(is_due(duty) || (!duty.block && done.contains(BlockId::Output))))
      continue;
    for (const BlockId block :
         duty.block ? std::vector{BlockId::Settle, *duty.block} : std::vector<BlockId>{}) {
      if (done.insert(block).second && !solver.program().block(block).writes.empty()) solver.run_block(block);
    }
    duty.writer->write();
    duty.last_step = solver.now().step_count;
  }
}

bool Recorder::write_due(const Moment& before) {
  const Moment now = desk_.solver.now();
  write_if([&](const Duty& duty) {
    const Moment next = next_after(before, duty.cadence);
    return now.time >= next.time || now.step_count >= next.step_count;
  });
  return !duties_.empty() && !duties_.back().block && duties_.back().last_step == now.step_count;
}

bool Recorder::is_checkpoint_due() const {
  if (!recording_.checkpoints) return false;
  const auto [steps, minutes] = *recording_.checkpoints;
  if (steps > 0 && desk_.solver.now().step_count % steps == 0) return true;
  return minutes > 0 &&
         desk_.solver.team().greatest(backends::seconds_since(checkpoint_time_)) >= 60 * minutes;
}

std::filesystem::path Recorder::write_checkpoint() {
  if (checkpoint_step_ != desk_.solver.now().step_count) {
    Json marks = {{"run_id", run_id_}};
    if (index_) marks["index"] = index_->mark();
    for (const Duty& duty : duties_)
      marks[duty.key] = {{"last_step", duty.last_step}, {"writer", duty.writer->mark()}};
    checkpoint_name_ = runner::write_checkpoint(desk_, marks);
    checkpoint_step_ = desk_.solver.now().step_count;
  }
  checkpoint_time_ = backends::Clock::now();
  return folder() / checkpoint_name_;
}

/// In this order, a run that is extended later writes just what an unbroken one would have.
void Recorder::finish() {
  if (recording_.checkpoints) write_checkpoint();
  write_if([](const Duty&) { return true; });
}

void Recorder::describe_run(const Json& more) {
  if (!folder_) return;
  Json all = provenance_;
  all.update(more);
  all["run_id"] = run_id_;
  if (recording_.probes) all["probes"] = recording_.probes->points;
  data::Draft draft(folder() / kRunFile);
  draft.append(all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  if (recording_.checkpoints) data::OpenFile(draft.path(), data::OpenFile::Mode::Read).sync();
  draft.publish();
}

}  // namespace paraiso::runner
