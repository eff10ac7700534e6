// Stands in for NVIDIA's driver, as far as describing a GPU. SHIM_MAJOR is its compute capability, or 0 for
// no GPU. With SHIM_EXCLUSIVE, one process at a time may use it.
#include <cstdio>
#include <cstdlib>
#include <map>

namespace {

int major_version() {
  const char* text = std::getenv("SHIM_MAJOR");
  return text == nullptr ? 0 : std::atoi(text);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the driver's
extern "C" {

int cuInit(unsigned /*flags*/) { return major_version() > 0 ? 0 : 100; }

int cuGetErrorName(int /*error*/, const char** name) {
  *name = "CUDA_ERROR_NO_DEVICE";
  return 0;
}

int cuDeviceGet(int* device, int number) { return *device = number; }

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  *bytes = std::size_t{1} << 34;
  return 0;
}

int cuDeviceGetName(char* name, int length, int /*device*/) {
  return std::snprintf(name, length, "Paper GPU") > 0 ? 0 : 1;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const std::map<int, int> values = {{13, 1'500'000}, {16, 100},
                                     {36, 1'500'000}, {37, 4096},
                                     {39, 2048},      {75, major_version()},
                                     {76, 0},         {20, std::getenv("SHIM_EXCLUSIVE") == nullptr ? 0 : 3},
                                     {81, 160 << 10}};
  *value = values.at(attribute);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
