#include "runtime/exec/point_tasks.hpp"

#include "runtime/math/arithmetic.hpp"
#include "runtime/math/exact_sum.hpp"
#include "runtime/plan/profiles.hpp"

namespace paraiso::runtime {
namespace {

/// Points move less than a cell in a stage, and the order only keeps their reads in the cache.
constexpr int kStagesBetweenSorts = 128;

struct GreatestPoint {
  double value = -HUGE_VAL;
  void merge(const GreatestPoint& other) { value = math::sticky_max(value, other.value); }
};

}  // namespace

PointTasks::PointTasks(const Decomposition& grid, Engine& engine)
    : grid_(grid), engine_(engine), sets_(grid, engine), placings_(description_.point_sets.size()) {}

void PointTasks::forget_places() {
  std::ranges::fill(placings_, Placing{});
  spreadings_.clear();
}

void PointTasks::run_work(const PointWorkInfo& info, const char* uniforms) {
  engine_.run_point_work(info.work, sets_.own_count(info.set), uniforms);
}

bool PointTasks::wait() {
  engine_.pull();
  return engine_.state().halted == 0;
}

void PointTasks::locate(const PointWorkInfo& info, const char* uniforms) {
  Placing& placing = placings_[info.set];
  if (placing.rests && info.rests) return;
  const bool sorts = info.rests || placing.until_sort-- == 0;
  if (!sorts && grid_.settings().network == nullptr) return;
  run_work(info, uniforms);
  if (!wait()) return forget_places();
  sets_.relocate(info.set, sorts);
  placing = {info.rests, sorts ? kStagesBetweenSorts : placing.until_sort};
  std::erase_if(spreadings_, [&](const auto& each) { return each.first->set == info.set; });
}

PointTasks::Spreading PointTasks::spread(const PointWorkInfo& info) {
  PointMemory& memory = sets_.memory();
  PointRoutes routes = PointRoutes::to_holders(grid_, sets_.cells(info.set), info.stencil.width / 2);
  std::vector<Column> columns;
  for (int axis = 0; axis < description_.axes; ++axis) {
    for (const int array : {1 + axis, 4 + axis})
      columns.push_back(memory.read(info.set * kArraysOfSet + array, sets_.own_count(info.set)));
  }
  routes.trade(columns);
  std::vector<Spot> spots(columns[0].size());
  for (std::size_t point = 0; point < spots.size(); ++point) {
    for (int axis = 0; axis < description_.axes; ++axis) {
      spots[point].cell[axis] = static_cast<int>(columns[2 * axis][point]);
      spots[point].offset[axis] = columns[2 * axis + 1][point];
    }
  }
  const Split& split = grid_.subdomain().split();
  DepositGrid held{description_.axes, description_.real_bytes, split.cells, split.periodic};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Interval& run : grid_.held()[axis])
      add(held.wanted[axis], run.widened(description_.margins, axis).within(grid_.whole_axis(axis)));
  }
  const SparseLists lists = spread_over_entries(held, info.stencil, spots);
  memory.set_rows(info.sparse, lists);
  for (const int density : info.densities) memory.reserve(density, std::ssize(lists.columns));
  return {std::move(routes), std::ssize(lists.columns)};
}

void PointTasks::deposit(const PointWorkInfo& info, const char* uniforms) {
  run_work(info, uniforms);
  if (!info.rests) spreadings_.erase(&info);
  if (!spreadings_.contains(&info)) {
    if (!wait()) return;
    spreadings_.emplace(&info, spread(info));
  }
  const Spreading& spreading = spreadings_.at(&info);
  if (!spreading.routes.is_idle()) {
    std::vector<Column> charges;
    for (const int array : info.operands)
      charges.push_back(sets_.memory().read(array, sets_.own_count(info.set)));
    spreading.routes.trade(charges);
    for (int each = 0; each < info.operands.size(); ++each)
      sets_.memory().write(info.operands[each], charges[each]);
  }
  engine_.run_point_work(info.gathering, spreading.entries, uniforms);
}

void PointTasks::reduce(const PointWorkInfo& info) {
  const auto operand = [&](int each) {
    return sets_.memory().read(info.operands[each], sets_.own_count(info.set));
  };
  const auto combine = [&](auto* totals, Index count) {
    if (const paraiso_network* network = grid_.settings().network) combine_totals(*network, totals, count);
  };
  Column results;
  if (info.kind == PointWorkInfo::Kind::Sum) {
    std::vector<math::ExactSum> sums(description_.profiles[info.profile].count);
    const Column bins = operand(0);
    for (auto bin = bins.begin(); const double weight : operand(1)) {
      const auto number = static_cast<Index>(*bin++);
      if (number >= 0 && number < std::ssize(sums)) sums[number].add(weight);
    }
    combine(sums.data(), std::ssize(sums));
    for (const math::ExactSum& sum : sums) results.push_back(sum.value());
  } else {
    const double sign = info.kind == PointWorkInfo::Kind::Least ? -1 : 1;
    GreatestPoint greatest;
    for (const double value : operand(0)) greatest.merge({sign * value});
    combine(&greatest, 1);
    results = {sign * greatest.value + 0.0};
  }
  engine_.upload(engine_.profile_origin(info.profile), results.data(),
                 std::ssize(results) * Index{sizeof(double)});
}

void PointTasks::run(const PointWorkInfo& info, const char* uniforms) {
  using enum PointWorkInfo::Kind;
  if (engine_.state().halted != 0) return;
  if (info.kind == Locate) return locate(info, uniforms);
  if (info.kind == Deposit) return deposit(info, uniforms);
  run_work(info, uniforms);
  if (info.kind != Sample && info.kind != Write && wait()) reduce(info);
}

}  // namespace paraiso::runtime
