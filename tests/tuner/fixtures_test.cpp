// Trials that a released version wrote still open, whole.
#include <gtest/gtest.h>

#include "base/files.hpp"
#include "tuner/store/trials_file.hpp"

namespace paraiso::tuner {
namespace {

TEST(Fixtures, TrialsOfVersion1KeepEveryPlanAndSample) {
  const Json stored = Json::parse(base::contents(PARAISO_SOURCE_DIR "/tests/fixtures/version-1/trials.json"));
  const std::vector<Trial> trials = trials_from(stored);
  ASSERT_GT(trials.size(), 1);
  ASSERT_EQ(trials.size(), stored["trials"].size());
  for (std::size_t place = 0; const Json& each : stored["trials"]) {
    const Trial& trial = trials[place++];
    EXPECT_EQ(trial.verdict, Verdict::Correct);
    EXPECT_EQ(trial.speeds, each["samples"].get<std::vector<double>>());
    for (const auto& knob : each["plan"].items()) EXPECT_EQ(to_json(trial.plan, 2)[knob.key()], knob.value());
  }
}

}  // namespace
}  // namespace paraiso::tuner
