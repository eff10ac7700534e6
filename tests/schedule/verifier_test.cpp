// Faults planted in a sound schedule.
#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "support/recipes.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::testing {
namespace {

void expect_unsound(const std::string& fault,
                    const std::function<void(vvm::Schedule&, vvm::Kernel&)>& plant) {
  const vvm::Program program = load_simplified(shipped_file("blast")).program;
  vvm::Schedule schedule = make_schedule(program, {});
  std::vector<vvm::Task>& tasks = schedule.routines[static_cast<int>(vvm::BlockId::Step)].tasks;
  plant(schedule, std::get<vvm::Kernel>(*std::ranges::find_if(tasks, [](const vvm::Task& task) {
          return std::holds_alternative<vvm::Kernel>(task);
        })));
  EXPECT_THAT([&] { verify(program, schedule); },
              ::testing::ThrowsMessage<InternalError>(::testing::HasSubstr(fault)));
}

TEST(ScheduleVerifier, CatchesPlantedFaults) {
  expect_unsound("beyond the margin", [](vvm::Schedule& schedule, vvm::Kernel&) { schedule.margin = {}; });
  expect_unsound("loses an array", [](vvm::Schedule& schedule, vvm::Kernel&) {
    schedule.routines[0].renaming[0] = schedule.routines[0].renaming[1];
  });
  expect_unsound("before making it", [](vvm::Schedule&, vvm::Kernel& kernel) {
    for (vvm::Instruction& load : kernel.row_loops[0].body) load.from.index = kernel.info->writes[0];
  });
  expect_unsound("does not hold a row", [](vvm::Schedule&, vvm::Kernel& kernel) {
    std::ranges::fill(kernel.windows, vvm::Window{});
  });
  expect_unsound("before its operand",
                 [](vvm::Schedule&, vvm::Kernel& kernel) { std::ranges::reverse(kernel.row_loops[0].body); });
}

}  // namespace
}  // namespace paraiso::testing
