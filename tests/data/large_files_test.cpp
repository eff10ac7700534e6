#include <gmock/gmock.h>
#include <unistd.h>

#include "data/hdf5/hdf5.hpp"
#include "data/hdf5/series_file.hpp"

namespace paraiso::data {
namespace {

// Only the last entry is written, so the file takes no room on the disk.
TEST(LargeFiles, HoldArraysBeyondTwoGibibytes) {
  constexpr std::int64_t kSide = 1291;
  constexpr std::int64_t kLastByte = 8 * (kSide * kSide * kSide - 1);
  const std::string stem = testing::TempDir() + "large-" + std::to_string(getpid());
  const Hdf5::Shape cube = {kSide, kSide, kSide};
  Hdf5 file(stem + ".h5", Hdf5::Mode::Create);
  const std::int64_t start = file.add_array("/array", vvm::Type::Float64, cube);
  file.close();
  base::OpenFile(stem + ".h5", base::OpenFile::Mode::Change).write(start + kLastByte, hdf5::packed(2.5));

  SeriesFile series({{"/series", vvm::Type::Float64, cube}}, "");
  const auto grown = std::make_shared<base::OpenFile>(stem + ".vtkhdf", base::OpenFile::Mode::Replace);
  series.create(grown);
  for (const double mark : {3.5, 4.5}) {
    const std::int64_t frame = series.allocate_frame();
    grown->write(frame + kLastByte, hdf5::packed(mark));
    series.add_frame(frame);
    series.commit({});
  }

  const Hdf5 array(stem + ".h5", Hdf5::Mode::Read);
  const Hdf5 frames(stem + ".vtkhdf", Hdf5::Mode::Read);
  for (const char* extension : {".h5", ".vtkhdf"}) std::filesystem::remove(stem + extension);
  EXPECT_EQ(array.read("/array", true, {1290, 1290, 1290}, {1, 1, 1})[0].real(), 2.5);
  EXPECT_THAT(frames.read("/series", true, {0, 1290, 1290, 1290}, {2, 1, 1, 1}),
              testing::ElementsAre(vvm::Scalar::of_real(3.5), vvm::Scalar::of_real(4.5)));
}

}  // namespace
}  // namespace paraiso::data
