// Checks what every back end takes for granted of a schedule.
#include <fmt/format.h>

#include <numeric>

#include "base/errors.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::vvm {
namespace {

class ScheduleVerifier {
 public:
  /// `made` says which arrays hold something when the routine starts.
  ScheduleVerifier(const Schedule& schedule, const Routine& routine, std::vector<char> made)
      : schedule_(schedule), routine_(routine), graph_(routine.block.graph), made_(std::move(made)) {}

  /// The arrays in `kept` must hold something at the end.
  void check_routine(const std::vector<ArrayId>& kept) {
    for (const Task& task : routine_.tasks) std::visit([&](const auto& each) { check(each); }, task);
    const std::vector<ArrayId>& renaming = routine_.renaming;
    std::vector<ArrayId> all(renaming.size());
    std::iota(all.begin(), all.end(), 0);
    require(all.size() <= made_.size() && std::ranges::is_permutation(renaming, all),
            "its renaming loses an array");
    for (const ArrayId array : all)
      require(schedule_.arrays[array] == schedule_.arrays[renaming[array]], "its renaming mixes types");
    for (const ArrayId array : kept) require(made_[renaming.at(array)] != 0, "it leaves a field in no array");
  }

 private:
  void require(bool condition, std::string_view fault) const {
    if (!condition)
      throw InternalError(fmt::format("the schedule of '{}' is unsound: {}", routine_.name, fault));
  }

  void check_read(ArrayId array) const {
    require(array >= 0 && array < std::ssize(made_) && made_[array] != 0,
            "it reads an array before making it");
  }

  void check_body(const Body& body) const {
    for (int position = 0; position < std::ssize(body); ++position) {
      const Instruction& instruction = body[position];
      for (const Operand& operand : instruction.operands) {
        require(operand.instruction < position, "an instruction comes before its operand");
        require(operand.instruction >= 0 || operand.uniform < 0 || graph_[operand.uniform].uniform ||
                    !graph_[operand.uniform].is_storable(),
                "a grid value is taken for a uniform one");
      }
      if (instruction.from.storage == Storage::Array) check_read(instruction.from.index);
      if (instruction.source != kNoArray) check_read(instruction.source);
    }
  }

  void check_window(const Kernel& kernel, const RowLoop& reader, const Instruction& load) const {
    require(load.from.index < &reader - kernel.row_loops.data(), "a row loop reads a later one's window");
    const RowLoop& maker = kernel.row_loops[load.from.index];
    const Offset back = -load.offset;
    require(load.from.row < std::ssize(maker.kept), "a row loop reads a value that is not kept");
    const Window& window = kernel.windows.at(maker.kept[load.from.row].window);
    require(back[2] >= 0 && back[2] <= window.planes_back && back[1] <= window.rows_back &&
                (back[2] > 0 || back[1] >= 0),
            "a window does not hold a row that is read");
  }

  void check_pieces(const VectorLoop& loop) const {
    std::vector<bool> is_filled(loop.slots);
    std::set<ArrayId> written;
    std::size_t outputs = 0;
    for (const RowLoop& piece : loop.bodies()) {
      check_body(piece.body);
      for (const Instruction& load : piece.body) {
        require(load.from.storage != Storage::Carried || is_filled.at(load.from.index),
                "a piece reads what no earlier one has made");
        require(load.from.storage != Storage::Array || !written.contains(load.from.index),
                "a piece reads an array that an earlier one has overwritten");
      }
      for (const Output& output : piece.outputs) {
        if (output.to.storage == Storage::Carried) is_filled.at(output.to.index) = true;
        if (output.to.storage == Storage::Array) written.insert(output.to.index);
        outputs += output.to.storage == Storage::Carried ? 0 : 1;
      }
    }
    require(outputs == loop.whole.outputs.size(), "the pieces of a loop lose a result");
  }

  void check(const Kernel& kernel) {
    for (const VectorLoop& loop : kernel.vector_loops) check_pieces(loop);
    for (const RowLoop& row_loop : kernel.row_loops) {
      check_body(row_loop.body);
      const Box covered = {row_loop.box.low, row_loop.box.high + kernel.extra};
      for (const Instruction& load : row_loop.body) {
        if (load.from.storage == Storage::Window) check_window(kernel, row_loop, load);
        if (load.from.storage != Storage::Array) continue;
        require(schedule_.margin.contains(covered.shifted(load.offset)), "a kernel reads beyond the margin");
        require(!kernel.info->writes.contains(load.from.index) ||
                    (load.offset == Offset{} && &row_loop == &kernel.row_loops.back()),
                "a kernel overwrites an array that it reads at an offset");
      }
    }
    for (const ArrayId array : kernel.info->writes) made_.at(array) = 1;
    for (const Fill& fill : kernel.row_fills) check(fill);
  }

  void check(const Fill& fill) const {
    check_read(fill.array);
    require(schedule_.margin.contains(fill.box), "a fill writes beyond the margin");
    for (const Body& body : fill.rule_bodies) check_body(body);
  }

  void check(const Copy& copy) {
    check_read(copy.from);
    require(schedule_.arrays[copy.from] == schedule_.arrays.at(copy.to), "a copy mixes types");
    made_[copy.to] = 1;
  }

  void check(const Evaluate& evaluate) const { check_body(evaluate.body); }

  void check(const Tabulate& tabulate) const { check_body(tabulate.body); }

  void check(const PointWork& work) const {
    check_body(work.body);
    check_body(work.taps);
  }

  void check(const Collect& collect) const {
    for (const ArrayId array : collect.arrays) check_read(array);
  }

  void check(const Lines& lines) {
    check_body(lines.body);
    if (lines.slid == kNoArray) return;
    check_read(lines.slid);
    require(lines.slid != lines.results[0], "a slide overwrites what it reads");
    made_.at(lines.results[0]) = 1;
  }

  void check(const Descent& descent) {
    for (const ArrayId array : descent.arguments) {
      if (array != kNoArray) check_read(array);
    }
    for (const ArrayId array : descent.results) made_.at(array) = 1;
  }

  void check(const Repeat& repeat) const {
    const Routine& body = repeat.body[0];
    std::vector<ArrayId> carried(repeat.arrays.begin(), repeat.arrays.begin() + std::ssize(body.components));
    std::erase(carried, kNoArray);
    std::vector<char> inside(made_.size());
    for (const ArrayId array : carried) {
      check_read(array);
      inside[array] = 1;
    }
    ScheduleVerifier(schedule_, body, inside).check_routine(carried);
  }

  const Schedule& schedule_;
  const Routine& routine_;
  const Graph& graph_;
  std::vector<char> made_;
};

}  // namespace

void verify(const Program& program, const Schedule& schedule) {
  std::vector<char> made(schedule.arrays.size());
  std::vector<ArrayId> fields;
  for (ArrayId array = 0; array < std::ssize(program.components); ++array) {
    if (program.components[array].has_array()) made[fields.emplace_back(array)] = 1;
  }
  for (const Routine& routine : schedule.routines) {
    ScheduleVerifier(schedule, routine, made).check_routine(fields);
    for (const Routine& whole : routine.in_full)
      ScheduleVerifier(schedule, whole, made).check_routine(fields);
  }
  for (const Routine& level : schedule.levels) {
    const runtime::LevelInfo& info =
        schedule.description->levels[static_cast<int>(&level - schedule.levels.data())];
    std::ranges::fill(made, 0);
    for (const ArrayId array : info.arguments) made[array] = 1;
    ScheduleVerifier(schedule, level, made).check_routine({info.results.begin(), info.results.end()});
  }
}

}  // namespace paraiso::vvm
