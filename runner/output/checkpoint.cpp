#include "runner/output/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/draft.hpp"
#include "runner/inspection.hpp"
#include "runner/output/shared_arrays.hpp"

namespace paraiso::runner {
namespace {

namespace fs = std::filesystem;
using data::Hdf5;

constexpr std::size_t kKept = 2;

std::vector<SharedArray> arrays_of(const Solver& solver) {
  std::vector<SharedArray> arrays;
  for (int component = 0; const vvm::Component& declared : solver.program().components) {
    if (!declared.derived && !declared.counter)
      arrays.push_back({"/fields/" + declared.name, {component}, {{}, solver.entries(component)}});
    ++component;
  }
  return arrays;
}

constexpr Region kUniform = {{}, {1, 1, 1}};

/// By name, as their bits.
Json counts_of(const Solver& solver) {
  Json counts = Json::object();
  for (int component = 0; const vvm::Component& declared : solver.program().components) {
    if (declared.counter)
      counts[declared.name][type_name(declared.type)] = solver.get(component, kUniform)[0].bits;
    ++component;
  }
  return counts;
}

/// No step reads a counter, so one that the checkpoint lacks can start from 0.
void set_counts(Solver& solver, const Json& counts) {
  for (int component = 0; const vvm::Component& declared : solver.program().components) {
    if (declared.counter) {
      const Json by_type = counts.value(declared.name, Json::object());
      solver.set(component, kUniform,
                 std::vector{vvm::Scalar{by_type.value(type_name(declared.type), std::int64_t{0})}});
    }
    ++component;
  }
}

/// What a checkpoint and a recipe must agree on, each in the words of a refusal.
Json identity_of(const Solver& solver) {
  const vvm::Program& program = solver.program();
  const vvm::Problem& problem = solver.problem();
  Json identity = {{"the grid", vvm::to_text(problem.cells, program.axes)}};
  for (int axis = 0; axis < program.axes; ++axis)
    identity[fmt::format("the domain along {}", vvm::kAxisNames[axis])] =
        fmt::format("[{}, {}]", problem.low[axis], problem.high[axis]);
  for (const SharedArray& array : arrays_of(solver)) {
    const vvm::Component& declared = program.components[array.components[0]];
    std::string text = fmt::format("{}{}", declared.uniform ? "uniform " : "", type_name(declared.type));
    for (int axis = 0; axis < program.axes; ++axis) {
      if (declared.staggered[axis] != 0 && !declared.uniform)
        text += fmt::format(", at {}{} faces", declared.extra[axis] != 0 ? "" : "periodic ",
                            vvm::kAxisNames[axis]);
    }
    identity[fmt::format("the field '{}'", declared.name)] = text;
  }
  return identity;
}

std::string differences(const Json& then, const Json& now) {
  Json all = then;
  all.update(now);
  const auto text = [](const Json& side, const std::string& key) {
    return !side.contains(key)     ? "missing"
           : side[key].is_string() ? side[key].get<std::string>()
                                   : one_line(side[key]);
  };
  std::string lines;
  for (const auto& item : all.items()) {
    if (text(then, item.key()) != text(now, item.key()))
      lines += fmt::format("\n  {} is {} in the checkpoint, but {} now", item.key(), text(then, item.key()),
                           text(now, item.key()));
  }
  return lines;
}

Json settings_in(const Json& provenance) {
  Json settings = provenance.at("parameters");
  settings["run.seed"] = provenance.at("seed");
  return settings;
}

std::int64_t checksum_of(std::string_view text) {
  std::uint64_t sum = 0;
  for (const unsigned char byte : text) sum = scrambled(sum + byte + 1);
  return static_cast<std::int64_t>(sum);
}

/// It does not depend on the order in which a recipe lists its fields.
std::uint64_t checksum_of(const Solver& solver) {
  std::uint64_t sum = 0;
  for (const SharedArray& array : arrays_of(solver))
    sum += checksum_of_component(solver, array.components[0], checksum_of(array.name));
  return solver.team().sum(sum);
}

void read_fields(const Hdf5& file, Solver& solver) {
  const int axes = solver.program().axes;
  for (const SharedArray& array : arrays_of(solver)) {
    const int component = array.components[0];
    for (const Region& region : solver.own(component).portions()) {
      const Hdf5::Shape first(region.begin.rend() - axes, region.begin.rend());
      const Hdf5::Shape counts = SharedArray{.shown = region}.shape(axes);
      solver.set(component, region,
                 file.read(array.name, is_real(solver.program().components[component].type), first, counts));
    }
  }
}

/// Reads this rank's part, and returns the header. Throws EnvironmentError if the file is damaged.
Json read_own_part(const fs::path& path, Solver& solver) {
  const Hdf5 file(path, Hdf5::Mode::Read);
  if (const std::int64_t version = file.integer_attribute("/", "version"); version != kCheckpointVersion)
    throw InputError(fmt::format("{} has version {}, but this Paraiso reads only version {}", path.string(),
                                 version, kCheckpointVersion));
  const std::string text = file.bytes("/header");
  if (checksum_of(text) != file.integer_attribute("/", "header_checksum") || !Json::accept(text))
    throw EnvironmentError(path.string() + ": its header does not match its checksum");
  Json header = Json::parse(text);
  if (const std::string lines = differences(header.at("identity"), identity_of(solver)); !lines.empty())
    throw InputError(fmt::format("cannot restart from {}:{}", path.string(), lines));
  read_fields(file, solver);
  set_counts(solver, header.value("counters", Json::object()));
  return header;
}

/// Returns what is wrong with it, on all ranks, or else nothing.
std::string try_to_read(const fs::path& path, Solver& solver, Json& header) {
  backends::Team& team = solver.team();
  std::string fault;
  try {
    header = read_own_part(path, solver);
  } catch (const EnvironmentError& error) {
    fault = error.what();
  }
  const std::vector<std::string> faults = team.gather(fault);
  fault = team.decide([&] { return std::ranges::max(faults); });
  if (fault.empty() && checksum_of(solver) != header.at("checksum"))
    return path.string() + ": its fields do not match their checksum";
  return fault;
}

void go_on_from(const Desk& desk, const Json& header, const std::string& name) {
  const Moment moment{header.at("time"), header.at("step"), header.at("last_time_step")};
  const vvm::Problem& problem = desk.solver.problem();
  if (problem.steps && *problem.steps < moment.step_count)
    throw InputError(
        fmt::format("{} is at step {}, but the run is to end at step {}; --steps counts from the very start",
                    name, moment.step_count, *problem.steps));
  if (problem.until && *problem.until <= moment.time - moment.last_time_step && moment.step_count > 0)
    throw InputError(
        fmt::format("{} is at t = {}, but the run is to end at t = {}", name, moment.time, *problem.until));
  desk.solver.set_clock(moment);
  if (desk.folder == nullptr) return;
  desk.folder->notify(
      fmt::format("going on from {}, at step {} and t = {:.6g}", name, moment.step_count, moment.time));
  if (const std::string lines =
          differences(settings_in(header.at("provenance")), settings_in(desk.provenance));
      !lines.empty())
    desk.folder->notify("warning: the run goes on with other parameters:" + lines);
}

}  // namespace

std::vector<std::string> checkpoints_in(const Folder& folder) {
  std::vector<std::string> names = folder.names();
  std::erase_if(names, [](const std::string& name) {
    constexpr std::string_view kStart = "checkpoint-";
    return !name.starts_with(kStart) || !name.ends_with(".h5") ||
           name.find_first_not_of("0123456789", kStart.size()) != name.size() - 3;
  });
  std::ranges::sort(names, std::greater(),
                    [](const std::string& name) { return std::pair(name.size(), name); });
  return names;
}

std::string write_checkpoint(const Desk& desk, const Json& outputs) {
  const Solver& solver = desk.solver;
  const Moment now = solver.now();
  std::string name = fmt::format("checkpoint-{:08}.h5", now.step_count);
  const std::vector<SharedArray> arrays = arrays_of(solver);
  const std::string header = one_line({{"identity", identity_of(solver)},
                                       {"provenance", desk.provenance},
                                       {"step", now.step_count},
                                       {"time", now.time},
                                       {"last_time_step", now.last_time_step},
                                       {"checksum", checksum_of(solver)},
                                       {"counters", counts_of(solver)},
                                       {"outputs", outputs}});
  if (desk.folder == nullptr) {
    write_shared(solver, {}, arrays, {}, true);
    return name;
  }
  data::Draft draft(desk.folder->path() / name);
  Hdf5 file(draft.path(), Hdf5::Mode::CreateGuarded);
  file.set_attribute("/", "version", std::array{kCheckpointVersion});
  file.set_attribute("/", "header_checksum", std::array{checksum_of(header)});
  file.add_bytes("/header", header);
  std::vector<Hdf5::Room> rooms;
  for (const SharedArray& array : arrays)
    rooms.push_back(file.add_array(array.name, solver.program().components[array.components[0]].type,
                                   array.shape(solver.program().axes)));
  file.close();
  write_shared(solver, draft.path(), arrays, rooms, true);
  draft.publish();
  data::OpenFile(desk.folder->path(), data::OpenFile::Mode::Read).sync();

  const std::vector<std::string> all = checkpoints_in(*desk.folder);
  for (std::size_t old = kKept; old < all.size(); ++old) fs::remove(desk.folder->path() / all[old]);
  return name;
}

Json read_checkpoint(const Desk& desk) {
  backends::Team& team = desk.solver.team();
  const fs::path folder = team.decide([&] { return desk.folder->path().string(); });
  const std::vector<std::string> names =
      Json::parse(team.decide([&] { return Json(checkpoints_in(*desk.folder)).dump(); }));
  std::string faults;
  for (auto name = names.begin(); name != names.end(); ++name) {
    Json header;
    if (const std::string fault = try_to_read(folder / *name, desk.solver, header); !fault.empty()) {
      faults += "\n  " + fault;
      continue;
    }
    if (desk.folder != nullptr && !faults.empty())
      desk.folder->notify("warning: passing over what is damaged:" + faults);
    go_on_from(desk, header, folder / *name);
    for (auto damaged = names.begin(); desk.folder != nullptr && damaged != name; ++damaged)
      desk.folder->vacate(*damaged);
    return header.at("outputs");
  }
  if (names.empty()) return {};
  throw InputError(fmt::format("no checkpoint is good:{}\nto start again, leave out --restart", faults));
}

}  // namespace paraiso::runner
