#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/errors.hpp"
#include "data/npy.hpp"
#include "fuzz/readers.hpp"

namespace paraiso::fuzz {
namespace {

TEST(KeptCases, AreReadOrRefused) {
  int count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(PARAISO_SOURCE_DIR "/tests/fuzz/cases")) {
    if (!entry.is_regular_file()) continue;
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    EXPECT_NO_THROW(feed(entry.path().parent_path().filename().string(), bytes.str())) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(KeptCases, AnEmptyArrayWithHugeExtentsIsRefused) {
  std::ostringstream bytes;
  bytes << std::ifstream(PARAISO_SOURCE_DIR "/tests/fuzz/cases/npy/empty_with_huge_extents").rdbuf();
  EXPECT_THROW(std::ignore = data::parse_npy(bytes.str(), "file"), InputError);
}

}  // namespace
}  // namespace paraiso::fuzz
