#include "runner/output/recorder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>
#include <set>

#include "runner/output/writers/scales.hpp"
#include "vvm/schedule/work.hpp"

namespace paraiso::runner {
namespace {

using vvm::BlockId;

constexpr const char* kRunFile = "run.json";
constexpr std::size_t kCheckpointsKept = 2;
constexpr double kUsualMinutes = 60;
constexpr double kSecondsBetweenCollections = 1;
/// The usual log costs at most one part in so many of the steps, by their counts of operations.
constexpr int kStepsPerLogCost = 25;

std::int64_t next_multiple(std::int64_t step, std::int64_t steps) {
  return steps == 0 || step > INT64_MAX - steps ? INT64_MAX : (step / steps + 1) * steps;
}

Moment next_after(const Moment& moment, const vvm::Cadence& cadence) {
  const auto listed = std::ranges::upper_bound(cadence.times, moment.time);
  return {cadence.interval > 0            ? runtime::next_multiple_after(moment.time, cadence.interval)
          : listed != cadence.times.end() ? *listed
                                          : HUGE_VAL,
          next_multiple(moment.step_count, cadence.steps)};
}

bool has_come(const Moment& before, const Moment& now, const vvm::Cadence& cadence) {
  const Moment next = next_after(before, cadence);
  return now.time >= next.time || now.step_count >= next.step_count;
}

/// Seldom enough to cost little and cut no usual time block short. No plan changes it, or the log.
vvm::Cadence usual_log(const vvm::Program& program) {
  const vvm::Schedule schedule = make_schedule(program, {});
  const auto cost = [&](BlockId block) {
    const vvm::Work work = work_of(schedule.routine(block));
    return work.operations + work.loads + work.stores + vvm::kTranscendentalCost * work.transcendentals;
  };
  const bool has_blocks = !why_illegal(program, schedule, {.stages = INT32_MAX, .time_block = 2});
  std::int64_t steps = !has_blocks ? 10 : schedule.routine(BlockId::Step).ensemble ? 192 : 48;
  while (cost(BlockId::Step) > 0 &&
         steps * cost(BlockId::Step) < kStepsPerLogCost * cost(BlockId::Diagnostics))
    steps *= 2;
  return {steps};
}

std::string file_text(const Json& record) {
  return record.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Null unless the folder has one of Paraiso's.
Json stored_record(const Folder& folder) {
  const Json record = Json::parse(folder.contents(kRunFile), nullptr, false);
  return item_of(record, "run_id").is_string() ? record : Json();
}

/// For a checkpoint that has come without its results, so that only the numbers of frames go on.
void forget_files(Json& marks) {
  for (const auto& mark : marks.items()) {
    if (!mark.key().ends_with(".npy") && !mark.key().ends_with(".png") && !mark.key().ends_with(".csv") &&
        !mark.key().ends_with(".vtp"))
      mark.value() = nullptr;
  }
}

}  // namespace

Recorder::Recorder(Solver& solver, const Origin& origin, const Options& options)
    : origin_(origin),
      options_(options),
      fingerprint_(fingerprint_of(origin)),
      record_(Json::parse(one_line(origin.provenance))),
      spool_(solver.comm(), options.memory, [this] { return commit(); }),
      context_{solver, spool_, record_} {
  if (!solver.comm().leads()) return;
  context_.folder = &folder_.emplace(options.folder, options.notify, options.inputs);
  folder_->lock(options.restarts);
  folder_->refuse_inputs([&](const std::string& name) { return is_result(name); }, "--out");
}

bool Recorder::is_result(const std::string& name) const {
  const auto makes_it = [&](const vvm::Recording::Output& output) {
    return name == FrameIndex::kName ||
           (output.format == vvm::Recording::Format::VtkHdf ? name == series_name(output)
                                                            : frame_number(output, name).has_value());
  };
  return name == kRunFile ||
         (recording_.probes && name == (recording_.probes->is_npy ? kProbesArray : kProbesLog)) ||
         (name == kDiagnosticsLog && !context_.solver.program().diagnostics.empty()) ||
         std::ranges::any_of(recording_.outputs, makes_it);
}

/// Checkpoints go first, so that none outlives the results that it vouches for.
void Recorder::clear_folder(bool keeps_checkpoints) {
  std::vector<std::string> names = keeps_checkpoints ? std::vector<std::string>{} : checkpoints_in(*folder_);
  names.emplace_back(kRunFile);
  const FrameIndex index(*folder_);
  for (const FrameIndex::Entry& entry : index.entries()) names.push_back(entry.file);
  if (index.exists()) names.emplace_back(FrameIndex::kName);
  for (const char* log : {kDiagnosticsLog, kProbesLog}) {
    if (saved_text(*folder_, log).starts_with("step,time")) names.emplace_back(log);
  }
  if (is_array_of_traces(folder_->contents(kProbesArray))) names.emplace_back(kProbesArray);
  for (const std::string& name : names) folder_->vacate(name);
}

void Recorder::add_duties(const Json& marks) {
  const auto add = [&](const std::string& key, const vvm::Cadence& cadence, std::optional<BlockId> block,
                       const auto& make) {
    const Json mark = item_of(marks, key);
    duties_.push_back(
        {key, cadence, block, make(mark), mark.is_null() ? -1 : mark.at("last_step").get<std::int64_t>()});
  };
  const vvm::Program& program = context_.solver.program();
  stop_requests_.emplace();
  if (folder_) {
    context_.index = &index_.emplace(*folder_);
    index_->withdraw([&](const FrameIndex::Entry& entry) { return entry.step > context_.last_kept_step; });
  }
  for (const vvm::Recording::Output& output : recording_.outputs) {
    const auto make = output.format == vvm::Recording::Format::VtkHdf ? vtkhdf_writer : frames_writer;
    add(key_of(output), output.cadence, BlockId::Output,
        [&](const Json& mark) { return make(context_, output, mark); });
  }
  if (const auto& probes = recording_.probes)
    add("probes", probes->cadence, BlockId::Probes,
        [&](const Json& mark) { return probes_writer(context_, *probes, mark); });
  if (!program.diagnostics.empty()) {
    add("diagnostics", recording_.log.is_periodic() ? recording_.log : usual_log(program), std::nullopt,
        [&](const Json& mark) { return diagnostics_writer(context_, mark); });
  }
  if (index_ && (index_->exists() || !recording_.outputs.empty()))
    index_->open(program, context_.solver.problem());
}

void Recorder::announce(const Checkpoint& checkpoint, const Changes& changes) {
  if (!checkpoint.damaged.empty())
    folder_->notify("warning: passing over what is damaged:" + checkpoint.faults);
  for (const std::string& name : checkpoint.damaged) folder_->vacate(name);
  const Moment now = context_.solver.now();
  folder_->notify(fmt::format("going on from {}, at step {} and t = {:.6g}", checkpoint.path.string(),
                              now.step_count, now.time));
  if (const std::vector<std::string> lines = changes.all(); !lines.empty())
    folder_->notify(fmt::format("warning: the run goes on with {}, and that checkpoint is kept:\n  {}",
                                !changes.problem.empty()     ? "another problem"
                                : changes.parameters.empty() ? "a change"
                                                             : "other parameters",
                                fmt::join(lines, "\n  ")));
}

bool Recorder::resume() {
  Solver& solver = context_.solver;
  const Json stored = Json::parse(solver.comm().decide([&] { return one_line(stored_record(*folder_)); }));
  const std::optional<Checkpoint> checkpoint =
      read_checkpoint(solver, context_.folder, item_of(stored, "run_id"));
  if (!checkpoint) {
    if (folder_)
      folder_->notify(fmt::format("there is no checkpoint in {}, so the run starts from the beginning",
                                  folder().string()));
    return false;
  }
  const Changes changes = admit(solver, origin_, *checkpoint, options_.licence);
  Json marks = checkpoint->header.at("outputs");
  record_["run_id"] = marks.at("run_id");
  const bool is_own = item_of(stored, "run_id") == record_["run_id"];
  Json& legs = record_["legs"] =
      is_own && item_of(stored, "legs").is_array() ? stored["legs"] : legs_in(checkpoint->header);
  Json leg = new_leg(origin_, fingerprint_, solver.now(), legs);
  checkpoint_step_ = solver.now().step_count;
  if (is_own && is_finished(legs, leg)) {
    if (folder_)
      folder_->notify(fmt::format("the run in {} has finished, so nothing is done", folder().string()));
    return true;
  }

  if (folder_) announce(*checkpoint, changes);
  context_.last_kept_step = is_own && replays(legs, leg) ? INT64_MAX : checkpoint_step_;
  replaceable_ = checkpoint->header.value("replaceable", replaceable_);
  if (!changes.all().empty()) std::erase(replaceable_, checkpoint_step_);
  leg.update({{"checkpoint", checkpoint->path.filename()}, {"changes", changes.all()}});
  legs.push_back(std::move(leg));
  if (!is_own) forget_files(marks);
  if (!is_own && folder_) clear_folder(true);
  for (const std::string& key : changes.redefined) marks.erase(key);
  add_duties(marks);
  // What has moved aside takes its record along, and a record that the user has saved again is the user's.
  if (is_own && folder_ && (!folder_->previous().empty() || folder_->contents(kRunFile) != file_text(stored)))
    std::filesystem::copy_file(folder() / kRunFile, folder_->place_aside(kRunFile));
  has_leg_ = true;
  describe_run(Json::object());
  return true;
}

Json Recorder::same_run(const Json& source) const {
  return Json::parse(context_.solver.comm().decide([&] {
    Json stored = stored_record(*folder_);
    const Json legs = item_of(stored, "legs");
    const auto is_alike = [&](const char* key) { return item_of(stored, key) == record_.at(key); };
    const bool is_same = legs.is_array() && !legs.empty() && item_of(legs[0], "started_from") == source &&
                         std::ranges::all_of(std::array{"cells", "domain", "seed"}, is_alike) &&
                         replays(legs, new_leg(origin_, fingerprint_, {}, {}));
    const Json state = is_same ? item_of(item_of(legs.back(), "end"), "state") : Json();
    if (is_same && state != "finished") stored.erase("diagnostics");
    return one_line(is_same && (state == "finished" || !checkpoints_in(*folder_).empty()) ? stored : Json());
  }));
}

void Recorder::begin(const Json& source) {
  record_["run_id"] = context_.solver.comm().decide([] {
    std::random_device dice;
    return fmt::format("{:08x}{:08x}", dice(), dice());
  });
  record_["legs"] = Json::array({new_leg(origin_, fingerprint_, context_.solver.now(), {})});
  if (!source.is_null()) record_["legs"][0]["started_from"] = source;
  if (folder_) clear_folder(false);
  has_leg_ = true;
  describe_run(Json::object());
  add_duties({});
}

void Recorder::write_start() {
  if (checkpoint_step_ < 0)
    write_if([&](const Duty& duty) {
      return duty.cadence.is_periodic() ||
             std::ranges::binary_search(duty.cadence.times, context_.solver.now().time);
    });
  // Resampling goes on from the row of the checkpoint's step.
  if (checkpoint_step_ >= 0 && recording_.probes) context_.solver.run_block(BlockId::Probes);
}

Moment Recorder::next_reading() const {
  return next_after(context_.solver.now(), recording_.probes && !context_.solver.program().probes_in_step
                                               ? recording_.probes->cadence
                                               : vvm::Cadence());
}

void Recorder::read_probes(const Moment& before) {
  Solver& solver = context_.solver;
  if (solver.program().probes_in_step) {
    solver.run_block(BlockId::Probes);  // The steps have read all but what the last one left.
    if (solver.comm().size() == 1) collect();
  } else if (recording_.probes && has_come(before, solver.now(), recording_.probes->cadence)) {
    write_if(&Duty::probes);
  }
}

double Recorder::next_landing() const { return next_after(context_.solver.now(), landings_).time; }

Moment Recorder::next_pause() const {
  const Moment now = context_.solver.now();
  Moment pause = next_after(now, {recording_.checkpoints ? recording_.checkpoints->steps : 0});
  for (const Duty& duty : duties_) {
    if (duty.probes()) continue;
    const Moment next = next_after(now, duty.cadence);
    pause = {std::min(pause.time, next.time), std::min(pause.step_count, next.step_count)};
  }
  return pause;
}

/// The diagnostics come last, and are also logged with each frame.
void Recorder::write_if(const std::function<bool(const Duty&)>& is_due) {
  Solver& solver = context_.solver;
  std::set<BlockId> done;
  for (Duty& duty : duties_) {
    if (duty.last_step == solver.now().step_count ||
        !(is_due(duty) || (!duty.block && done.contains(BlockId::Output))))
      continue;
    if (duty.block && done.insert(*duty.block).second && !solver.program().block(*duty.block).writes.empty())
      solver.run_block(*duty.block);
    const auto write = [&] { duty.writer->write(); };
    duty.block == BlockId::Output ? solver.while_settled(write) : write();
    duty.last_step = solver.now().step_count;
  }
}

bool Recorder::write_due(const Moment& before) {
  const Moment now = context_.solver.now();
  write_if([&](const Duty& duty) { return !duty.probes() && has_come(before, now, duty.cadence); });
  spool_.poll();
  return !duties_.empty() && !duties_.back().block && duties_.back().last_step == now.step_count;
}

/// A frame is listed only once it can be read.
bool Recorder::commit() {
  if (!folder_) return false;
  bool was_costly = false;
  for (const Duty& duty : duties_) was_costly = duty.writer->commit() || was_costly;
  index_->commit();
  return was_costly;
}

bool Recorder::is_collection_due() const {
  return recording_.probes && base::seconds_since(collection_time_) >= kSecondsBetweenCollections;
}

void Recorder::collect() {
  collection_time_ = base::Clock::now();
  for (const Duty& duty : duties_) duty.writer->collect();
}

bool Recorder::is_checkpoint_due() const {
  const auto [steps, minutes] = recording_.checkpoints.value_or(vvm::Recording::Checkpoints());
  return (steps > 0 && context_.solver.now().step_count % steps == 0) ||
         base::seconds_since(checkpoint_time_) >= 60 * (minutes > 0 ? minutes : kUsualMinutes);
}

void Recorder::write_checkpoint() {
  checkpoint_time_ = base::Clock::now();
  if (std::exchange(checkpoint_step_, context_.solver.now().step_count) == context_.solver.now().step_count)
    return;
  collect();
  Json marks = {{"run_id", record_["run_id"]}};
  for (const Duty& duty : duties_)
    marks[duty.key] = {{"last_step", duty.last_step}, {"writer", duty.writer->mark()}};
  replaceable_.push_back(checkpoint_step_);
  const std::string replaced = replaceable_.size() > kCheckpointsKept ? checkpoint_name(replaceable_[0]) : "";
  if (!replaced.empty()) replaceable_.erase(replaceable_.begin());
  const auto make_results_last = [this] {
    commit();
    for (const Duty& duty : duties_) duty.writer->sync();
    index_->sync();
    if (folder_->has_file(kRunFile)) base::OpenFile(folder() / kRunFile, base::OpenFile::Mode::Read).sync();
  };
  runner::write_checkpoint(context_,
                           {{"provenance", origin_.provenance},
                            {"fingerprint", fingerprint_},
                            {"legs", record_["legs"]},
                            {"outputs", marks},
                            {"replaceable", replaceable_}},
                           make_results_last, [this, replaced] {
                             if (folder_->has_file(replaced)) std::filesystem::remove(folder() / replaced);
                           });
}

void Recorder::finish() {
  if (!has_leg_) return;
  write_if([](const Duty& duty) { return duty.cadence.times.empty(); });
  if (const double time = context_.solver.now().time; folder_ && next_landing() < HUGE_VAL)
    folder_->notify(
        fmt::format("warning: the run ended at t = {:.6g}, before the frame at {}", time, next_landing()));
  if (recording_.checkpoints || options_.restarts || checkpoint_step_ >= 0) write_checkpoint();
  end_leg("finished");
}

std::string Recorder::stop() {
  write_checkpoint();
  end_leg("stopped");
  return context_.solver.comm().broadcast(
      fmt::format("stopped after step {}, and wrote {}; {}--restart goes on from it", checkpoint_step_,
                  (folder() / checkpoint_name(checkpoint_step_)).string(),
                  folder() == options_.folder ? "" : fmt::format("--out {} ", folder().string())));
}

void Recorder::hand_over() {
  write_checkpoint();
  end_leg("changed");
}

void Recorder::end_leg(std::string_view state) {
  collect();
  spool_.finish();
  if (!has_leg_) return;
  const Moment now = context_.solver.now();
  record_["legs"].back()["end"] = {{"step", now.step_count}, {"time", now.time}, {"state", state}};
  describe_run(Json::object());
}

void Recorder::describe_run(const Json& more) {
  if (!folder_ || !has_leg_) return;
  Json all = record_;
  all.update(more);
  all.update(describe_npy_frames(context_.solver, recording_));
  if (recording_.probes && !recording_.probes->points.empty()) all["probes"] = recording_.probes->points;
  base::Draft draft(folder() / kRunFile);
  draft.append(file_text(all));
  if (checkpoint_step_ >= 0) base::OpenFile(draft.path(), base::OpenFile::Mode::Read).sync();
  draft.publish();
}

}  // namespace paraiso::runner
