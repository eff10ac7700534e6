// Reorders a row loop, so that work which only one side of a guard needs comes under a test of it.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "vvm/schedule/steps.hpp"

namespace paraiso::vvm {
namespace {

// The least work, in additions, that is worth a test. A test that is not hinted may be mispredicted.
constexpr int kLeastRareWork = 4;
constexpr int kLeastCostlyWork = 32;
constexpr int kDeepestBranch = 3;
constexpr std::size_t kMostTests = 64;
/// Branches that follow each other repeat the work that they share, until the body has grown so many times.
constexpr std::size_t kMostGrowth = 3;

struct Test {
  int instruction = -1;
  NodeId uniform = -1;
  bool wanted = true;
  bool is_rare = false;

  auto operator<=>(const Test&) const = default;

  /// Rare tests share one branch, since it is hardly ever taken. Any other has its own.
  [[nodiscard]] Test kind() const { return is_rare ? Test{.is_rare = true} : *this; }
};

/// A unit is an instruction, or a whole `while`, which is known by its first.
struct Need {
  int unit = 0;
  int slot = 0;
  std::optional<Test> test;
};

using Tests = std::set<Test>;
using Read = std::pair<int, int>;  ///< An instruction, and the slot of an operand.

/// The work for some values: what is always done, and the branches directly within that.
struct Region {
  int depth = 0;
  std::map<int, Tests> units;  ///< With the tests that lead to each. One with none is always done.
  std::map<std::pair<int, Test>, std::vector<Read>> branches;  ///< By level and kind.
  std::map<Read, std::pair<int, Test>> branch_of;

  [[nodiscard]] bool is_always_done(int unit) const { return units.contains(unit) && units.at(unit).empty(); }
};

class Brancher {
 public:
  Brancher(const Graph& graph, const Rarity& rarity, const Body& flat)
      : graph_(graph), rarity_(rarity), flat_(flat), unit_of_(flat.size()), placed_(flat.size(), -1) {
    for (int position = static_cast<int>(flat.size()) - 1; position >= 0;) {
      const bool closes = flat[position].role == Role::Close;
      const int first = closes ? operand_at(operand_at(position, 0), 0) : position;
      for (; position >= first; --position) unit_of_[position] = first;
    }
  }

  void rewrite(RowLoop& row_loop) {
    std::vector<int> wanted;
    for (const Output& output : row_loop.outputs) wanted.push_back(output.value.instruction);
    const Region region = analyse(wanted, 0);
    if (region.branches.empty()) return;
    place(region);
    for (Output& output : row_loop.outputs) output.value = placed(output.value);
    row_loop.body = std::move(body_);
  }

 private:
  [[nodiscard]] int operand_at(int position, int slot) const {
    return flat_[position].operands[slot].instruction;
  }
  [[nodiscard]] bool is_load(int unit) const { return flat_[unit].from.storage != Storage::None; }
  [[nodiscard]] int end_of(int unit) const {
    return static_cast<int>(std::ranges::upper_bound(unit_of_, unit) - unit_of_.begin());
  }

  [[nodiscard]] std::optional<Test> test_of(const Read& read) const {
    const auto guard = rarity_.guard_of(flat_[read.first].node, read.second);
    if (!guard || flat_[read.first].role != Role::Plain) return std::nullopt;
    const Operand& condition = flat_[read.first].operands[guard->slot];
    return Test{condition.instruction, condition.uniform, guard->wanted, guard->is_rare};
  }

  /// Those that have no place yet.
  [[nodiscard]] std::vector<Need> needs_of(int unit) const {
    std::vector<Need> needs;
    for (int position = unit, end = end_of(unit); position < end; ++position) {
      for (int slot = 0; slot < kMaxOperands; ++slot) {
        const int operand = operand_at(position, slot);
        if (operand >= 0 && operand < unit && placed_[operand] < 0)
          needs.push_back({unit_of_[operand], slot, test_of({position, slot})});
      }
    }
    return needs;
  }

  [[nodiscard]] std::set<int> cone_of(std::vector<int> open) const {
    std::set<int> cone;
    while (!open.empty()) {
      const int position = open.back();
      open.pop_back();
      if (position < 0 || placed_[position] >= 0 || !cone.insert(unit_of_[position]).second) continue;
      for (const Need& need : needs_of(unit_of_[position])) open.push_back(need.unit);
    }
    return cone;
  }

  /// Whether the condition is false wherever all the tests fail.
  [[nodiscard]] bool is_ruled_out(int condition, const Tests& tests) const {
    std::set<std::pair<int, bool>> known;
    for (const Test& test : tests) known.emplace(test.instruction, !test.wanted);
    const auto op_at = [&](int position) {
      return is_load(position) ? Op::Field : graph_[flat_[position].node].op;
    };
    for (int position = known.rbegin()->first; position >= 0; --position) {
      const Op op = op_at(position);
      if ((op == Op::Or || op == Op::Rarely) && known.contains({position, false}))
        known.insert({{operand_at(position, 0), false}, {operand_at(position, op == Op::Or ? 1 : 0), false}});
    }
    for (int position = 0; position <= condition; ++position) {
      const Op op = op_at(position);
      const auto is = [&](int slot, bool value) {
        return operand_at(position, slot) >= 0 && known.contains({operand_at(position, slot), value});
      };
      if ((op == Op::Not && is(0, true)) || (op == Op::Rarely && is(0, false)) ||
          (op == Op::And && (is(0, false) || is(1, false))) || (op == Op::Or && is(0, false) && is(1, false)))
        known.emplace(position, false);
    }
    return condition >= 0 && known.contains({condition, false});
  }

  [[nodiscard]] bool may_skip(int unit, const Tests& tests) const {
    const auto is_alike = [&](const Test& test) { return test.kind() == tests.begin()->kind(); };
    if (tests.empty() || tests.size() > kMostTests || !std::ranges::all_of(tests, is_alike)) return false;
    if (flat_[unit].role != Role::Start) return true;
    return (tests.begin()->is_rare && rarity_.runs_anyway(flat_[end_of(unit) - 1].node)) ||
           is_ruled_out(operand_at(unit, 0), tests);
  }

  [[nodiscard]] std::map<int, Tests> trace_tests(const std::vector<int>& wanted, const Tests& refused) const {
    const std::set<int> cone = cone_of(wanted);
    std::map<int, Tests> units;
    std::set<int> always(wanted.begin(), wanted.end());
    for (auto unit = cone.rbegin(); unit != cone.rend(); ++unit) {
      Tests& own = units[*unit];
      if (always.contains(*unit) || !may_skip(*unit, own)) own.clear();
      for (const Need& need : needs_of(*unit)) {
        if (!own.empty()) {
          units[need.unit].insert(own.begin(), own.end());
        } else if (need.test && !refused.contains(need.test->kind())) {
          units[need.unit].insert(*need.test);
        } else {
          always.insert(need.unit);
        }
      }
    }
    return units;
  }

  /// The kinds of test that would skip too little.
  [[nodiscard]] Tests find_idle(const std::map<int, Tests>& units) const {
    std::map<Test, int> savings;
    for (const auto& [unit, tests] : units) {
      for (int position = unit, end = end_of(unit); position < end && !tests.empty(); ++position)
        savings[tests.begin()->kind()] += is_load(position) ? 1 : info(graph_[flat_[position].node].op).cost;
    }
    Tests idle;
    for (const auto& [kind, saving] : savings) {
      if (saving < (kind.is_rare ? kLeastRareWork : kLeastCostlyWork)) idle.insert(kind);
    }
    return idle;
  }

  /// A branch's level is above those of all that it depends on, so branches of one level can be one.
  void find_branches(Region& region) const {
    std::map<int, int> levels;
    for (const auto& [unit, tests] : region.units) {
      const std::vector<Need> needs = needs_of(unit);
      int level = 0;
      for (const Need& need : needs) {
        const bool enters = tests.empty() && !region.is_always_done(need.unit);
        level = std::max(level, levels.at(need.unit) + (enters ? 1 : 0));
        if (enters && levels.contains(need.test->instruction))
          level = std::max(level, levels.at(need.test->instruction) + 1);
      }
      levels[unit] = level;
      for (const Need& need : needs) {
        if (!tests.empty() || region.is_always_done(need.unit)) continue;
        region.branch_of[{unit, need.slot}] = {level, need.test->kind()};
        region.branches[{level, need.test->kind()}].emplace_back(unit, need.slot);
      }
    }
  }

  [[nodiscard]] Region analyse(const std::vector<int>& wanted, int depth) const {
    Region region{depth};
    if (depth >= kDeepestBranch) {
      for (const int unit : cone_of(wanted)) region.units[unit];
      return region;
    }
    for (Tests refused;;) {
      region.units = trace_tests(wanted, refused);
      const Tests idle = find_idle(region.units);
      if (idle.empty()) break;
      refused.insert(idle.begin(), idle.end());
    }
    find_branches(region);
    return region;
  }

  Operand append(Instruction instruction) {
    instruction.is_rare = is_rare_;
    body_.push_back(instruction);
    return {static_cast<int>(body_.size()) - 1};
  }

  /// Only a load can have no place yet.
  Operand placed(const Operand& operand) {
    if (operand.instruction < 0) return operand;
    if (placed_[operand.instruction] < 0) copy_unit(operand.instruction);
    return {placed_[operand.instruction]};
  }

  void copy_unit(int unit) {
    for (const Need& need : needs_of(unit)) {
      if (!variables_.contains({unit, need.slot})) placed({need.unit});
    }
    for (int position = unit, end = end_of(unit); position < end; ++position) {
      Instruction instruction = flat_[position];
      for (int slot = 0; slot < kMaxOperands; ++slot) {
        const auto variable = variables_.extract({position, slot});
        instruction.operands[slot] = variable ? variable.mapped() : placed(instruction.operands[slot]);
      }
      placed_[position] = append(instruction).instruction;
      history_.push_back(position);
    }
  }

  void place_unit(const Region& region, int unit) {
    for (int slot = 0; slot < kMaxOperands && placed_[unit] < 0; ++slot) {
      const auto branch = region.branch_of.find({unit, slot});
      const bool is_made = branch == region.branch_of.end() || variables_.contains({unit, slot}) ||
                           placed_[operand_at(unit, slot)] >= 0;
      if (!is_made) place_branch(region, region.branches.at(branch->second));
    }
    if (placed_[unit] < 0) copy_unit(unit);
  }

  /// Loads come where they are first read, and so again in a branch if that is earlier.
  void place(const Region& region) {
    for (const auto& [unit, tests] : region.units) {
      if (tests.empty() && !is_load(unit)) place_unit(region, unit);
    }
  }

  void place_branch(const Region& region, const std::vector<Read>& reads) {
    std::vector<int> values;
    std::map<Test, std::optional<Box>> tests;
    for (const auto& [reader, slot] : reads) {
      values.push_back(operand_at(reader, slot));
      widen(tests[*test_of({reader, slot})],
            rarity_.demand(flat_[reader].node).shifted(-flat_[reader].offset));
    }
    std::vector<int> inputs = values;
    for (const auto& [test, box] : tests) inputs.push_back(test.instruction);
    for (const int unit : cone_of(inputs)) {
      if (region.is_always_done(unit) && !is_load(unit)) place_unit(region, unit);
    }
    if (body_.size() > kMostGrowth * flat_.size()) return place(analyse(values, kDeepestBranch));

    std::vector<Instruction> heading;
    for (const auto& [test, box] : tests) {
      heading.push_back({.node = flat_[reads[0].first].node,
                         .operands = {placed({test.instruction, test.uniform})},
                         .role = test.wanted ? Role::WhereTrue : Role::WhereFalse,
                         .needed = *box});
    }
    std::map<int, Operand> variables;
    for (const Read& read : reads) {
      const auto [entry, added] = variables.try_emplace(operand_at(read.first, read.second));
      if (added) entry->second = append({.node = flat_[read.first].node, .role = Role::Blank});
      variables_[read] = entry->second;
    }
    for (const Instruction& test : heading) append(test);
    fill_branch(variables, tests.begin()->first.is_rare, region.depth + 1);
  }

  void fill_branch(const std::map<int, Operand>& variables, bool is_rare, int depth) {
    const bool was_rare = std::exchange(is_rare_, is_rare_ || is_rare);
    const std::size_t known = history_.size();
    const NodeId node = body_.back().node;
    append({.node = node, .role = Role::If});
    std::vector<int> values;
    for (const auto& [value, variable] : variables) values.push_back(value);
    place(analyse(values, depth));
    for (const auto& [value, variable] : variables)
      append({.node = node, .operands = {variable, placed({value})}, .role = Role::Assign});
    append({.node = node, .role = Role::EndIf});
    for (; history_.size() > known; history_.pop_back()) placed_[history_.back()] = -1;
    is_rare_ = was_rare;
  }

  const Graph& graph_;
  const Rarity& rarity_;
  const Body& flat_;
  std::vector<int> unit_of_;
  std::vector<int> placed_;   ///< Where each instruction is in the new body, while that place is in scope.
  std::vector<int> history_;  ///< The instructions that have a place, in order.
  std::map<Read, Operand> variables_;  ///< For readers that have no place yet: what a branch gave them.
  bool is_rare_ = false;
  Body body_;
};

}  // namespace

void skip_branches(const Graph& graph, const Rarity& rarity, RowLoop& row_loop) {
  const auto has_guard = [&](const Instruction& each) {
    return std::ranges::any_of(std::array{0, 1, 2},
                               [&](int slot) { return rarity.guard_of(each.node, slot).has_value(); });
  };
  if (std::ranges::any_of(row_loop.body, has_guard)) Brancher(graph, rarity, row_loop.body).rewrite(row_loop);
}

}  // namespace paraiso::vvm
