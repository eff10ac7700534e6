#include "runner/output/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/draft.hpp"
#include "data/hdf5/hdf5.hpp"
#include "runner/checks.hpp"
#include "runner/output/fingerprint.hpp"
#include "runner/output/shared_files.hpp"
#include "vvm/graph/digest.hpp"
#include "vvm/interpreter/interpreter.hpp"

namespace paraiso::runner {
namespace {

namespace fs = std::filesystem;
using data::Hdf5;

std::vector<SharedArray> arrays_of(const vvm::Program& program, const vvm::Problem& problem) {
  std::vector<SharedArray> arrays;
  for (int component = 0; const vvm::Component& declared : program.components) {
    if (!declared.derived && !declared.counter)
      arrays.push_back({"/fields/" + declared.name, {component}, {{}, entries(program, problem, declared)}});
    ++component;
  }
  return arrays;
}

std::vector<SharedArray> arrays_of(const Solver& solver) {
  return arrays_of(solver.program(), solver.problem());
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

/// A counter that the checkpoint lacks starts from 0.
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

std::int64_t checksum_of(std::string_view text) { return static_cast<std::int64_t>(vvm::digest_of(text)); }

/// It does not depend on the order in which a recipe lists its fields.
std::uint64_t checksum_of(const Solver& solver) {
  std::uint64_t sum = 0;
  for (const SharedArray& array : arrays_of(solver))
    sum += checksum_of_component(solver, array.components[0], checksum_of(array.name));
  return solver.comm().sum(sum);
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
  Json header = header_of(file, path);
  if (const auto lines = differences(header.at("identity"), identity_of(solver.program(), solver.problem()));
      !lines.empty())
    throw InputError(fmt::format("cannot restart from {}:\n  {}", path.string(), fmt::join(lines, "\n  ")));
  read_fields(file, solver);
  set_counts(solver, header.value("counters", Json::object()));
  return header;
}

/// Returns what is wrong with it, on all ranks, or else nothing.
std::string try_to_read(const fs::path& path, Solver& solver, Json& header) {
  Communicator& comm = solver.comm();
  std::string fault;
  solver.gather_points();
  try {
    header = read_own_part(path, solver);
  } catch (const EnvironmentError& error) {
    fault = error.what();
  }
  const std::vector<std::string> faults = comm.gather(fault);
  fault = comm.decide([&] { return std::ranges::max(faults); });
  if (fault.empty() && checksum_of(solver) != header.at("checksum"))
    return path.string() + ": its fields do not match their checksum";
  return fault;
}

/// Of `checkpoint-STEP.h5`, with any number of digits.
std::optional<std::int64_t> step_in(std::string_view name) {
  constexpr std::string_view kStart = "checkpoint-";
  std::int64_t step = -1;
  if (!name.starts_with(kStart)) return std::nullopt;
  const char* end = std::from_chars(name.begin() + kStart.size(), name.end(), step).ptr;
  return step >= 0 && std::string_view(end, name.end()) == ".h5" ? std::optional(step) : std::nullopt;
}

/// A copy under a shorter name serves only where there is no other, and no other run.
std::vector<std::string> candidates_in(const Folder& folder, const Json& run_id) {
  std::vector<std::string> names = checkpoints_in(folder);
  if (!names.empty()) return names;
  const auto is_foreign = [&](const std::string& name) {
    try {
      const Hdf5 file(folder.path() / name, Hdf5::Mode::Read);
      const Json header = Json::parse(file.bytes("/header"), nullptr, false);
      return !run_id.is_null() && item_of(item_of(header, "outputs"), "run_id") != run_id;
    } catch (const EnvironmentError&) {
      return false;
    }
  };
  std::ranges::copy_if(folder.names(), std::back_inserter(names),
                       [&](const std::string& name) { return step_in(name) && !is_foreign(name); });
  std::ranges::sort(names, std::greater(), step_in);
  return names;
}

}  // namespace

Json identity_of(const vvm::Program& program, const vvm::Problem& problem) {
  Json identity = {{"the grid", vvm::to_text(problem.cells, program.axes)}};
  for (int axis = 0; axis < program.axes; ++axis)
    identity[fmt::format("the domain along {}", vvm::kAxisNames[axis])] =
        fmt::format("[{}, {}]", problem.low[axis], problem.high[axis]);
  for (int axis = 0; axis < program.axes; ++axis) {
    if (!program.geometry.stretched[axis]) continue;
    const auto face = [&](int quarters) {
      const std::int64_t entry = problem.cells[axis] * quarters / 4;
      return coordinates(program, problem, axis, true, entry, entry + 1)[0];
    };
    identity[fmt::format("the spacing along {}", vvm::kAxisNames[axis])] =
        fmt::format("one with its quarters at {:.6g}, {:.6g} and {:.6g}", face(1), face(2), face(3));
  }
  for (const SharedArray& array : arrays_of(program, problem)) {
    const vvm::Component& declared = program.components[array.components[0]];
    std::string text = fmt::format("{}{}", declared.uniform ? "uniform " : "", type_name(declared.type));
    for (int axis = 0; axis < program.axes; ++axis) {
      if (declared.staggered[axis] != 0 && declared.has_axis(axis))
        text += fmt::format(", at {}{} faces", declared.extra[axis] != 0 ? "" : "periodic ",
                            vvm::kAxisNames[axis]);
    }
    if (declared.is_profile()) text += ", along " + vvm::axis_names(axes_of(program, declared));
    if (declared.set != vvm::kNoSet) text += fmt::format(", for {} points", array.shown.size());
    identity[fmt::format("the field '{}'", declared.name)] = text;
  }
  return identity;
}

Json header_of(const Hdf5& file, const fs::path& path) {
  const std::optional<std::int64_t> version = file.attribute("version");
  if (version && (version < 1 || version > kCheckpointVersion))
    throw InputError(fmt::format("{} has version {}, but this Paraiso reads only versions up to {}",
                                 path.string(), *version, kCheckpointVersion));
  const std::string text = file.bytes("/header");
  if (!version || checksum_of(text) != file.attribute("header_checksum") || !Json::accept(text))
    throw EnvironmentError(path.string() + ": its header does not match its checksum");
  return Json::parse(text);
}

std::string checkpoint_name(std::int64_t step) { return fmt::format("checkpoint-{:08}.h5", step); }

std::vector<std::string> checkpoints_in(const Folder& folder) {
  std::vector<std::string> names = folder.names();
  std::erase_if(names,
                [](const std::string& name) { return name != checkpoint_name(step_in(name).value_or(0)); });
  std::ranges::sort(names, std::greater(), step_in);
  return names;
}

void write_checkpoint(const WriterContext& context, Json header, const std::function<void()>& before,
                      const std::function<void()>& after) {
  const Solver& solver = context.solver;
  Communicator& comm = solver.comm();
  const Moment now = solver.now();
  solver.gather_points();
  const std::vector<SharedArray> arrays = arrays_of(solver);
  header.update({{"identity", identity_of(solver.program(), solver.problem())},
                 {"step", now.step_count},
                 {"time", now.time},
                 {"last_time_step", now.last_time_step},
                 {"checksum", checksum_of(solver)},
                 {"counters", counts_of(solver)}});
  const std::string name = checkpoint_name(now.step_count);
  const fs::path place = context.folder != nullptr ? context.folder->path() / name : "";
  const auto draft = context.folder != nullptr ? std::make_shared<base::Draft>(place) : nullptr;
  const Json starts = Json::parse(comm.decide([&] {
    const std::string text = one_line(header);
    Hdf5 file(draft->path(), Hdf5::Mode::Create);
    file.set_attribute("version", kCheckpointVersion);
    file.set_attribute("header_checksum", checksum_of(text));
    file.add_bytes("/header", text);
    Json places = Json::array();
    for (const SharedArray& array : arrays)
      places.push_back(file.add_array(array.name, solver.program().components[array.components[0]].type,
                                      array.shape(solver.program().axes)));
    file.close();
    return places.dump();
  }));
  const auto file = std::make_shared<SharedFile>(comm, draft ? draft->path() : "", place);
  for (std::size_t each = 0; each < arrays.size(); ++each)
    write_shared(solver, context.spool, file, arrays[each], starts[each]);
  context.spool.add_after_all([folder = context.folder, draft, file, name, before, after] {
    file->opened().sync();
    file->opened().close();
    draft->close();
    before();
    folder->publish(draft->path(), name);
    base::OpenFile(folder->path(), base::OpenFile::Mode::Read).sync();
    after();
  });
}

std::optional<Checkpoint> read_checkpoint(Solver& solver, const Folder* folder, const Json& run_id) {
  Communicator& comm = solver.comm();
  const fs::path place = comm.decide([&] { return folder->path().string(); });
  const std::vector<std::string> names =
      Json::parse(comm.decide([&] { return Json(candidates_in(*folder, run_id)).dump(); }));
  Checkpoint found;
  for (const std::string& name : names) {
    const std::string fault = try_to_read(found.path = place / name, solver, found.header);
    if (fault.empty()) {
      solver.set_clock({found.header.at("time"), found.header.at("step"), found.header.at("last_time_step")});
      return found;
    }
    found.damaged.push_back(name);
    found.faults += "\n  " + fault;
  }
  if (names.empty()) return std::nullopt;
  throw InputError(
      fmt::format("no checkpoint is good:{}\nto start again, leave out --restart", found.faults));
}

}  // namespace paraiso::runner
