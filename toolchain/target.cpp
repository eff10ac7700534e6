#include "toolchain/target.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "base/errors.hpp"
#include "base/process.hpp"

namespace paraiso::toolchain {
namespace {

constexpr std::array kBackends = {
    BackendInfo{.name = "openmp",
                .emit = backends::emit_openmp,
                .emit_units = backends::emit_openmp_units,
                .runtime_folders = {"tiles", "cpu"},
                .requirements = "A solver needs C++20 and OpenMP, as in g++ 12 or clang 14"},
    BackendInfo{
        .name = "cuda",
        .emit = backends::emit_cuda,
        .has_gpu_plans = true,
        .needs_gpu = true,
        .runtime_folders = {"gpu"},
        .requirements = "A solver needs CUDA 12.1 or later, and one that knows the GPU's architecture"},
    BackendInfo{
        .name = "cuda-emulated",
        .emit = backends::emit_cuda,
        .has_gpu_plans = true,
        .runtime_folders = {"gpu", "emulator"},
        .requirements = "The emulator needs C++20 and Boost.Context (on Debian, libboost-context-dev)"},
    BackendInfo{.name = "reference"}};

constexpr int kOldestArchitecture = 75;
constexpr std::string_view kGpuMark = "gpu: ";

/// The driver's own numbers for them.
enum class Attribute {
  Kilohertz = 13,
  Multiprocessors = 16,
  ComputeMode = 20,
  MemoryKilohertz = 36,
  BusBits = 37,
  Threads = 39,
  Major = 75,
  Minor = 76,
  SharedBytes = 81
};

/// Paraiso does not link CUDA, so it runs without. After a call has failed, the others do nothing.
class Driver {
 public:
  explicit Driver(void* library) : library_(library) {}

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) {
    if (!fault.empty()) return;
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
    if (function == nullptr) return void(fault = fmt::format("it lacks {}", name));
    const int error = function(arguments...);
    if (error == 0) return;
    const char* error_name = "an error";
    if (const auto tell = reinterpret_cast<int (*)(int, const char**)>(dlsym(library_, "cuGetErrorName"))) {
      if (const char* told = nullptr; tell(error, &told) == 0) error_name = told;
    }
    fault = fmt::format("{} gave {}, number {}", name, error_name, error);
  }

  std::string fault;

 private:
  void* library_;
};

/// Or else what went wrong.
std::string describe_first_gpu(void* library) {
  Driver driver(library);
  int gpu = 0;
  std::size_t bytes = 0;
  std::array<char, 100> name{};
  driver.call("cuInit", 0U);
  driver.call("cuDeviceGet", &gpu, 0);
  driver.call("cuDeviceTotalMem_v2", &bytes, gpu);
  driver.call("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), gpu);
  const auto get = [&](Attribute attribute) {
    int value = 0;
    driver.call("cuDeviceGetAttribute", &value, attribute, gpu);
    return value;
  };
  const std::string facts = fmt::format(
      "{}{} {} {} {} {} {} {} {:d} {}\n", kGpuMark, 10 * get(Attribute::Major) + get(Attribute::Minor),
      get(Attribute::Multiprocessors), 1e3 * get(Attribute::Kilohertz), bytes,
      2e3 * get(Attribute::MemoryKilohertz) * get(Attribute::BusBits) / 8, get(Attribute::Threads),
      get(Attribute::SharedBytes), get(Attribute::ComputeMode) != 0, name.data());
  return driver.fault.empty() ? facts : driver.fault;
}

/// A process that has started CUDA cannot fork trials that use it. A rank forks none.
std::string describe_first_gpu_safely(void* driver) {
  if (!base::may_fork()) return describe_first_gpu(driver);
  return base::Process([&] { return std::fputs(describe_first_gpu(driver).c_str(), stdout); }).wait()->output;
}

}  // namespace

const BackendInfo& info(Backend backend) { return kBackends[static_cast<int>(backend)]; }

Backend backend_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BackendInfo& row : kBackends) {
    if (row.name == name) return static_cast<Backend>(names.size());
    names.push_back(row.name);
  }
  throw InputError(fmt::format("unknown back end '{}'; the back ends are {}", name, fmt::join(names, ", ")));
}

Gpu known_gpu(std::string_view name) {
  // From NVIDIA's data sheets, at the boost clock.
  if (name == "h100") return {"H100 SXM", 90, 132, 1.98e9, 80e9, 3.35e12, 2048, 228 << 10};
  if (name == "a100") return {"A100 SXM 80 GB", 80, 108, 1.41e9, 80e9, 2.039e12, 2048, 164 << 10};
  if (name == "rtx4090") return {"GeForce RTX 4090", 89, 128, 2.52e9, 24e9, 1.008e12, 1536, 100 << 10};
  throw InputError(fmt::format("--gpu is one of {}, not '{}'", kKnownGpus, name));
}

Gpu this_gpu() {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  const std::string_view advice =
      "Without a GPU, --backend cuda-emulated checks the code, and 'tune --estimate --gpu h100' ranks plans";
  if (kDriver == nullptr)
    throw EnvironmentError(fmt::format("there is no NVIDIA driver on this machine. {}", advice));
  static const std::string kAnswer = describe_first_gpu_safely(kDriver);
  const std::size_t mark = kAnswer.find(kGpuMark);
  if (mark == std::string::npos)
    throw EnvironmentError(fmt::format("the NVIDIA driver finds no GPU: {}. {}", kAnswer, advice));
  Gpu gpu;
  std::istringstream facts(kAnswer.substr(mark + kGpuMark.size()));
  facts >> gpu.architecture >> gpu.multiprocessors >> gpu.hertz >> gpu.memory_bytes >> gpu.bandwidth >>
      gpu.threads >> gpu.shared_bytes >> gpu.is_exclusive >> std::ws;
  std::getline(facts, gpu.name);
  if (gpu.architecture >= kOldestArchitecture) return gpu;
  throw EnvironmentError(fmt::format("the {} has the architecture sm_{}, and solvers need sm_{} or later",
                                     gpu.name, gpu.architecture, kOldestArchitecture));
}

std::optional<Gpu> find_gpu() {
  try {
    return this_gpu();
  } catch (const EnvironmentError&) {
    return std::nullopt;
  }
}

}  // namespace paraiso::toolchain
