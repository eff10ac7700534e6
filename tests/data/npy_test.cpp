// Expected bytes follow the description of the format in numpy.lib.format.
#include "data/npy.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "data/array.hpp"

namespace paraiso::data {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                bool fortran_order = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr,
                                         fortran_order ? "True" : "False", shape);
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

std::vector<double> values_of(const std::string& bytes) { return parse_npy(bytes, "a.npy").values; }

void expect_npy_refusal(const std::string& bytes, const std::string& message) {
  EXPECT_THAT([&] { return values_of(bytes); }, ThrowsMessage<InputError>(HasSubstr(message)));
}

TEST(NpyReader, ReadsEveryKindOfNumberInBothByteOrders) {
  EXPECT_THAT(values_of(npy("'|b1'", "(2,)", "\0\1"s)), ElementsAre(0, 1));
  EXPECT_THAT(values_of(npy("'|i1'", "()", "\xff")), ElementsAre(-1));
  EXPECT_THAT(values_of(npy("'<u2'", "()", "\x01\xff")), ElementsAre(0xff01));
  EXPECT_THAT(values_of(npy("'>i4'", "()", "\xff\xff\xff\xfe")), ElementsAre(-2));
  EXPECT_THAT(values_of(npy("'<f4'", "()", "\0\0\xc0\x3f"s)), ElementsAre(1.5));
  EXPECT_THAT(values_of(npy("'>f8'", "()", "\xc0\x04\0\0\0\0\0\0"s)), ElementsAre(-2.5));
  EXPECT_THAT(values_of(npy("'>f2'", "(4,)", "\x3e\0\x7b\xff\0\1\xfc\0"s)),
              ElementsAre(1.5, 65504, 0x1p-24, -INFINITY));
}

TEST(NpyReader, PutsTheLastSubscriptFastestInEveryVersion) {
  for (const char version : {1, 2, 3}) {
    const Array array = parse_npy(npy("'|u1'", "(2, 1, 3)", "\1\4\2\5\3\6", true, version), "a.npy");
    EXPECT_THAT(array.shape, ElementsAre(2, 1, 3));
    EXPECT_THAT(array.values, ElementsAre(1, 2, 3, 4, 5, 6));
  }
}

TEST(NpyReader, RefusesWhatIsNotRealNumbers) {
  expect_npy_refusal(npy("'<c3'", "(0,)", ""), "is not a number");
  expect_npy_refusal(npy("'<U3'", "(0,)", ""), "'<U3' is not a number");
  expect_npy_refusal(npy("'|O'", "(0,)", ""), "'|O' is not a number");
  expect_npy_refusal(npy("[('a', '<f8')]", "(0,)", ""), "records");
  expect_npy_refusal("PK\3\4", "zip archive");
  expect_npy_refusal("1,2,3\n", "not a NumPy file");
}

TEST(NpyReader, RefusesDamageBeforeAllocating) {
  expect_npy_refusal(npy("'<f8'", "(1000000, 1000000)", "12345678"), "needs 8000000000000 bytes");
  expect_npy_refusal(npy("'<f8'", "(4294967296, 4294967296)", ""), "more than any file holds");
  expect_npy_refusal(npy("'<f8'", "(-1,)", ""), "no valid 'shape'");
  expect_npy_refusal(npy("'|u1'", "(1,)", "12"), "too long");
  expect_npy_refusal(npy("'|u1'", "(1,)", "1", false, 4), "version 4");
  const std::string whole = npy("'<u2'", "(2,)", "1234");
  for (std::size_t size = 0; size < whole.size(); ++size)
    expect_npy_refusal(whole.substr(0, size), "a.npy: ");
}

class Files : public testing::Test {
 protected:
  Files() { std::filesystem::create_directories(folder_); }
  ~Files() override { std::filesystem::remove_all(folder_); }

  const std::filesystem::path folder_ = fmt::format("{}paraiso-data-{}", testing::TempDir(), getpid());
  const std::filesystem::path path_ = folder_ / "a.npy";
};

TEST(NpyHeader, IsAligned) {
  const std::string text =
      fmt::format("{:117}\n", "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 1), }");
  EXPECT_EQ(npy_header(vvm::Type::Int32, false, {2, 1}), "\x93NUMPY\1\0\x76\0"s + text);
}

TEST_F(Files, ExtensionPicksTheReader) {
  std::ofstream(folder_ / "a.CSV") << "1,2\n";
  EXPECT_THAT(read_array(folder_ / "a.CSV").values, ElementsAre(1, 2));
  for (const char* name : {"a.dat", "a.tsv", "a", "run.0042"}) {
    std::ofstream(folder_ / name) << "3\t4\n";
    EXPECT_THAT(read_array(folder_ / name).values, ElementsAre(3, 4));
  }
  std::ofstream(folder_ / "a.xlsx") << std::string("PK\3\4\0\0", 6);
  EXPECT_THAT([&] { return read_array(folder_ / "a.xlsx"); },
              ThrowsMessage<InputError>(HasSubstr(".npy, .png or .pgm")));
  EXPECT_THAT([&] { return read_array(path_); },
              ThrowsMessage<InputError>(HasSubstr("a.npy: cannot be read")));
}

}  // namespace
}  // namespace paraiso::data
