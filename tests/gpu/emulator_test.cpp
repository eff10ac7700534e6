// The emulator catches faults that are planted in a real solver, and in small programs.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <csignal>

#include "backends/emit.hpp"
#include "random/random_trials.hpp"
#include "support/recipes.hpp"
#include "toolchain/compiler.hpp"
#include "vvm/schedule/tables.hpp"

namespace paraiso::testing {
namespace {

using ::testing::HasSubstr;

/// A fault sticks to the library, so each use gets its own copy.
std::filesystem::path fresh_library(const std::string& source) {
  static const base::ScratchFolder kCopies;
  static int count = 0;
  use_scratch_cache();
  std::filesystem::path copy = kCopies.path() / (std::to_string(++count) + ".so");
  std::filesystem::copy_file(toolchain::Compiler(kEmulator).build(source), copy,
                             std::filesystem::copy_options::overwrite_existing);
  return copy;
}

class Emulator : public ::testing::TestWithParam<bool> {
 protected:
  Emulator() {
    choose_thread_order(GetParam());
    setenv("PARAISO_EMULATOR_GPUS", "2", 1);
  }

  /// What it says of a step whose code has `fault` in place of the `occurrence`th `text`.
  [[nodiscard]] std::string complaint(const std::string& text, int occurrence,
                                      const std::string& fault) const {
    std::string source = emit();
    std::size_t place = source.find("namespace step_routine");
    while (occurrence-- > 0) place = source.find(text, place + 1);
    try {
      const auto solver = runner::load_solver(fresh_library(source.replace(place, text.size(), fault)),
                                              recipe_.program, recipe_.problem, plan_, 1);
      solver->step(1, HUGE_VAL);
      return "";
    } catch (const EnvironmentError& error) {
      return error.what();
    }
  }

  [[nodiscard]] std::string commit(const char* hazard) const {
    return planted<const char*(const char*)>("commit")(hazard);
  }

  [[nodiscard]] int gpu_after_a_step() const {
    return planted<int(paraiso_settings)>("gpu_after_a_step")(settings_of(plan_, recipe_.problem, 1));
  }

 private:
  template <class Function>
  [[nodiscard]] Function* planted(const char* name) const {
    const std::string source = emit() + base::contents(PARAISO_SOURCE_DIR "/tests/gpu/planted/hazards.cu");
    return reinterpret_cast<Function*>(dlsym(dlopen(fresh_library(source).c_str(), RTLD_NOW), name));
  }

  [[nodiscard]] std::string emit() const { return backends::emit_cuda(recipe_.program, plan_); }

  dsl::Recipe recipe_ = recipe_from(
      "grid: {cells: [70, 9]}\nfields: {u: real}\nboundary: {all: periodic}\nstep: |\n  u = u@(x-1) + "
      "u@(x+1)\n");
  vvm::Plan plan_{.tile = {0, 9, 0}, .block = {64, 1, 1}};
};

TEST_P(Emulator, PassesWhatIsRight) {
  EXPECT_EQ(complaint("__syncthreads();", 1, "__syncthreads();"), "");
  EXPECT_EQ(commit("none"), "");
}

TEST_P(Emulator, CatchesEachMissingBarrier) {
  for (const int barrier : {1, 2})
    EXPECT_THAT(complaint("__syncthreads();", barrier, ""), HasSubstr("a race in shared memory"));
}

TEST_P(Emulator, CatchesABarrierThatSomeThreadsMiss) {
  for (const char* hazard : {"early exit", "two barriers"})
    EXPECT_THAT(commit(hazard), HasSubstr("a barrier"));
}

TEST_P(Emulator, RefusesAStreamOfAnotherGpu) {
  EXPECT_THAT(commit("other device"), HasSubstr("not the current"));
}

TEST_P(Emulator, SeesALibraryLeaveTheCallersGpuCurrent) { EXPECT_EQ(gpu_after_a_step(), 0); }

TEST_P(Emulator, CatchesOverruns) {
  EXPECT_THAT(complaint("ports.origins[1]", 1, "ports.origins[1] + 4096"),
              HasSubstr("outside every allocation"));
  EXPECT_THAT(commit("overrun"), HasSubstr("outside every allocation"));
}

TEST_P(Emulator, CatchesAMissingStreamWait) {
  EXPECT_THAT(commit("missing wait"), HasSubstr("another stream"));
}

TEST_P(Emulator, CatchesASumThatIsNotAtomic) {
  EXPECT_THAT(commit("plain sum"), HasSubstr("a race in device memory"));
}

TEST_P(Emulator, RefusesIllegalLaunches) {
  for (const char* hazard : {"many threads", "many blocks", "much shared memory"})
    EXPECT_THAT(commit(hazard), HasSubstr("refused a launch"));
}

TEST_P(Emulator, KeepsTheHostOutOfDeviceMemory) {
  EXPECT_EXIT(std::ignore = commit("host access"), ::testing::KilledBySignal(SIGSEGV), "");
}

INSTANTIATE_TEST_SUITE_P(Reversed, Emulator, ::testing::Bool(), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace paraiso::testing
