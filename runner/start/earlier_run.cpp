#include "runner/start/earlier_run.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "runner/checks.hpp"
#include "runner/output/checkpoint.hpp"
#include "runner/output/file_order.hpp"
#include "runner/output/fingerprint.hpp"
#include "runner/start/regridding.hpp"
#include "vvm/graph/digest.hpp"

namespace paraiso::runner {
namespace {

namespace fs = std::filesystem;
using data::Hdf5;

/// Of a field that is regridded at once.
constexpr std::int64_t kEntriesInSlab = std::int64_t{1} << 21;

std::vector<std::string> checkpoints_at(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return {path};
  if (!fs::is_directory(path, ignored))
    throw InputError(fmt::format("--start-from: there is no file or folder '{}'", path.string()));
  std::vector<std::string> files = checkpoints_in(Folder(path, {}));
  if (files.empty())
    throw InputError(
        fmt::format("--start-from: {} has no checkpoint; a run ends with one if it is given --restart, or "
                    "has the key 'checkpoint'",
                    path.string()));
  for (std::string& file : files) file = path / file;
  return files;
}

std::vector<vvm::Scalar> read_box(const Hdf5& file, const std::string& name, bool as_reals, const Region& box,
                                  int axes) {
  return file.read(name, as_reals, {box.begin.rend() - axes, box.begin.rend()},
                   SharedArray{.shown = box}.shape(axes));
}

/// This rank's share.
std::uint64_t checksum_in(const Hdf5& file, const Communicator& comm) {
  std::uint64_t sum = 0;
  for (std::int64_t turn = 0; const std::string& name : file.members("/fields")) {
    const Hdf5::Shape shape = file.shape(name);
    if (shape.empty() || shape.size() > vvm::kMaxAxes) throw data::Unreadable(name + " has the wrong shape");
    Region whole{{}, {1, 1, 1}};
    std::ranges::reverse_copy(shape, whole.end.begin());
    const bool is_real = file.has_type(name, vvm::Type::Float64) || file.has_type(name, vvm::Type::Float32);
    const vvm::Digest salt = vvm::digest_of(name);
    for (const Region& portion : whole.portions()) {
      if (turn++ % comm.size() != comm.rank()) continue;
      for (std::int64_t position = whole.position(portion.begin);
           const vvm::Scalar value : read_box(file, name, is_real, portion, static_cast<int>(shape.size())))
        sum += checksum_of_entry(value, is_real, position++, salt);
    }
  }
  return sum;
}

Checkpoint newest_good(const fs::path& path, Communicator& comm) {
  Checkpoint found;
  for (const std::string file :
       Json::parse(comm.decide([&] { return one_line(Json(checkpoints_at(path))); }))) {
    std::string fault;
    std::uint64_t sum = 0;
    try {
      const Hdf5 opened(found.path = file, Hdf5::Mode::Read);
      found.header = header_of(opened, file);
      sum = checksum_in(opened, comm);
    } catch (const EnvironmentError& error) {
      fault = error.what();
    }
    const std::vector<std::string> faults = comm.gather(fault);
    fault = comm.decide([&] { return std::ranges::max(faults); });
    if (fault.empty() && comm.sum(sum) == found.header.at("checksum")) return found;
    found.faults += "\n  " + (fault.empty() ? file + ": its fields do not match their checksum" : fault);
  }
  throw InputError("--start-from finds no good checkpoint:" + found.faults);
}

[[noreturn]] void refuse_start(const Checkpoint& checkpoint, const std::vector<std::string>& reasons) {
  throw InputError(
      fmt::format("cannot start from {}:\n  {}", checkpoint.path.string(), fmt::join(reasons, "\n  ")));
}

vvm::Extents cells_of(const Checkpoint& checkpoint, const Solver& solver) {
  const std::vector<std::int64_t> given = checkpoint.header.at("provenance").at("cells");
  const auto fits = [](std::int64_t a, std::int64_t b) { return a > 0 && (a % b == 0 || b % a == 0); };
  if (!std::ranges::equal(given, std::span(solver.problem().cells).first(solver.program().axes), fits)) {
    refuse_start(
        checkpoint,
        {fmt::format("it has {} cells, and {} is not finer or coarser by a whole factor along each axis",
                     fmt::join(given, "x"), vvm::to_text(solver.problem().cells, solver.program().axes))});
  }
  vvm::Extents cells = {1, 1, 1};
  std::ranges::copy(given, cells.begin());
  return cells;
}

/// Those that the checkpoint has too. It may be in another precision.
std::vector<int> shared_components(const Checkpoint& checkpoint, const Solver& solver, const Notify& notify) {
  vvm::Problem old = solver.problem();
  old.cells = cells_of(checkpoint, solver);
  const auto in_any_precision = [](const Json& identity) {
    return Json::parse(boost::replace_all_copy(one_line(identity), "f32", "f64"));
  };
  Json then = in_any_precision(checkpoint.header.at("identity"));
  Json now = in_any_precision(identity_of(solver.program(), old));
  std::vector<int> shared;
  for (int component = 0; const vvm::Component& declared : solver.program().components) {
    const std::string key =
        boost::replace_all_copy(fmt::format("the field '{}'", declared.name), "f32", "f64");
    if (!declared.derived && !declared.counter && then.contains(key)) shared.push_back(component);
    if (!then.contains(key)) now.erase(key);
    ++component;
  }
  std::vector<std::string> unused;
  for (const auto& item : then.items()) {
    if (item.key().starts_with("the field") && !now.contains(item.key())) unused.push_back(item.key());
  }
  for (const std::string& key : unused) then.erase(key);
  if (const auto lines = differences(then, now); !lines.empty()) refuse_start(checkpoint, lines);
  if (shared.empty()) refuse_start(checkpoint, {"it has none of this recipe's fields"});
  if (!unused.empty())
    notify(fmt::format("warning: this recipe lacks {}, which the checkpoint has", fmt::join(unused, ", ")));
  return shared;
}

void transfer(const Checkpoint& checkpoint, const std::vector<int>& components, bool has_slopes,
              Solver& solver) {
  const vvm::Program& program = solver.program();
  const Hdf5 file(checkpoint.path, Hdf5::Mode::Read);
  const auto read = [&](int component, const Region& box) {
    Brick brick{box};
    std::ranges::transform(
        read_box(file, "/fields/" + program.components[component].name, true, box, program.axes),
        brick.values.begin(), &vvm::Scalar::real);
    return brick;
  };
  const Regridding regridding(program, solver.problem(), cells_of(checkpoint, solver), read, has_slopes);
  solver.gather_points();
  for (const int component : components) {
    const vvm::Component& declared = program.components[component];
    const Region own = solver.own(component);
    if (declared.uniform) {
      solver.set(component, own,
                 read_box(file, "/fields/" + declared.name, is_real(declared.type), own, program.axes));
      continue;
    }
    const int last = program.axes - 1;
    const std::int64_t thickness = kEntriesInSlab * (own.end[last] - own.begin[last]) / own.size() + 1;
    for (Region slab = own; slab.begin[last] < own.end[last]; slab.begin[last] += thickness) {
      slab.end[last] = std::min(slab.begin[last] + thickness, own.end[last]);
      std::vector<vvm::Scalar> values;
      for (const double value : regridding.values(component, slab).values)
        values.push_back(convert(vvm::Scalar::of_real(value), vvm::Type::Float64, declared.type));
      solver.set(component, slab, values);
    }
  }
  if (program.block(vvm::BlockId::Refresh).graph.size() > 0) solver.run_block(vvm::BlockId::Refresh);
}

bool passes_checks(Solver& solver) {
  try {
    require_sound(solver);
    return true;
  } catch (const RunError&) {
    return false;
  }
}

}  // namespace

Json start_from(const fs::path& path, Solver& solver, const std::vector<StartingValues>& starting_values,
                const Notify& notify) {
  const Checkpoint checkpoint = newest_good(path, solver.comm());
  if (!checkpoint.faults.empty()) notify("warning: passing over what is damaged:" + checkpoint.faults);
  const std::vector<int> components = shared_components(checkpoint, solver, notify);
  const double time = checkpoint.header.at("time");
  if (const auto until = solver.problem().until; until && *until < time)
    refuse_start(checkpoint,
                 {fmt::format("it is at t = {}, but the run is to end at t = {}; give a later --until", time,
                              *until)});
  notify(fmt::format("starting from {}, at t = {:.6g}", checkpoint.path.string(), time));
  initialize(solver, starting_values, time);
  transfer(checkpoint, components, true, solver);
  // Slopes in each field apart may leave a pressure negative, where even values cannot.
  if (!passes_checks(solver)) {
    notify("with slopes the state fails the recipe's 'check', so each cell is shared out evenly");
    transfer(checkpoint, components, false, solver);
  }
  return {{"checkpoint", checkpoint.path.string()},
          {"step", checkpoint.header.at("step")},
          {"time", time},
          {"checksum", checkpoint.header.at("checksum")}};
}

}  // namespace paraiso::runner
