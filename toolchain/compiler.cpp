#include "toolchain/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <list>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/machine.hpp"

namespace paraiso::toolchain {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words chosen_compiler(const BackendInfo& backend) {
  for (const std::string& name : backend.needs_gpu ? Words{"PARAISO_NVCC"} : Words{"PARAISO_CXX", "CXX"}) {
    const std::string chosen = base::environment(name.c_str());
    std::error_code ignored;
    if (fs::is_regular_file(chosen, ignored)) return {chosen};  // a path may hold spaces
    if (Words words = words_of(chosen); !words.empty()) return words;
  }
  if (!backend.needs_gpu) return {"g++"};
  // NVIDIA's installers put it here, and not on the path.
  const std::string usual = "/usr/local/cuda/bin/nvcc";
  std::error_code ignored;
  return {fs::exists(usual, ignored) && base::Process(Words{"nvcc", "--version"}).wait()->status != 0
              ? usual
              : "nvcc"};
}

// Left to itself, g++ keeps row pointers in vector registers, which takes the ports that kernels need.
#ifdef __x86_64__
constexpr std::string_view kTarget = "-march=native";
constexpr std::string_view kGccTuning =
    "-mtune=generic -mtune-ctrl=^inter_unit_moves_from_vec,^inter_unit_moves_to_vec";
#else
constexpr std::string_view kTarget = "-mcpu=native";
constexpr std::string_view kGccTuning;
#endif

Words chosen_flags(const std::string& version, const Words& extra) {
  const bool is_gcc = version.find("Free Software Foundation") != std::string::npos;
  Words flags = words_of(fmt::format("{} {} -std=c++20 -O2 -fopenmp -fPIC -fvisibility=hidden -pipe -w {} {}",
                                     kTarget, is_gcc ? kGccTuning : "", PARAISO_SOLVER_FLAGS,
                                     base::environment("PARAISO_CXXFLAGS")));
  flags.insert(flags.end(), extra.begin(), extra.end());
  // Last, so that nothing undoes them: the same bits from every plan depend on it.
  flags.insert(flags.end(), {"-fno-fast-math", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"});
  return flags;
}

/// The newest that the toolkit knows, up to the GPU's own. The driver of a newer GPU compiles the PTX for
/// itself.
int architecture_for(const Gpu& gpu, Words nvcc) {
  nvcc.emplace_back("--list-gpu-arch");
  int newest = 0;
  for (const std::string& word : words_of(base::Process(nvcc).wait()->output)) {
    const int known = word.starts_with("compute_") ? std::atoi(word.c_str() + word.find('_') + 1) : 0;
    if (known <= gpu.architecture) newest = std::max(newest, known);
  }
  return newest > 0 ? newest : gpu.architecture;
}

Words flags_for_nvcc(int architecture, const Words& extra) {
  Words flags = words_of(fmt::format(
      "-arch=sm_{} -std=c++20 -O2 -Werror=cross-execution-space-call -diag-suppress=111,128,177,550 "
      "-Xcompiler=-w,-fPIC,-fvisibility=hidden,-ffp-contract=off {}",
      architecture, base::environment("PARAISO_NVCCFLAGS")));
  flags.insert(flags.end(), extra.begin(), extra.end());
  flags.insert(flags.end(), {"--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false"});
  return flags;
}

/// The kernels of a long source are compiled side by side.
Words nvcc_flags_for(const std::string& source) {
  constexpr std::size_t kLongSource = 1'000'000;
  if (source.size() < kLongSource) return {};
  return {fmt::format("--split-compile={}", this_machine().cores)};
}

/// Writes the runtime's files, and returns a source that includes those to be compiled.
std::string unpack_runtime(const fs::path& folder, const BackendInfo& backend) {
  std::string whole = backend.has_gpu_plans ? "#define PARAISO_WITHOUT_CPU\n#define PARAISO_WITH_GPU\n" : "";
  const std::array<std::string_view, 4> parts = {"plan", "exec", backend.runtime_folders[0],
                                                 backend.runtime_folders[1]};
  for (const SourceFile& file : runtime_files()) {
    if (!file.path.starts_with("runtime/api/")) base::publish(folder / file.path, file.text);
    if (file.path.ends_with(".cpp") &&
        std::ranges::count(parts, fs::path(file.path).parent_path().filename().string()) > 0)
      whole += fmt::format("#include \"{}\"\n", file.path);
  }
  return whole;
}

/// g++ starts the line with the name that it was called by.
bool is_same_release(std::string_view version, std::string_view other) {
  const auto release = [](std::string_view line) {
    return line.substr(std::min(line.find(' '), line.size()));
  };
  return release(version) == release(other);
}

}  // namespace

Compiler::Compiler(const Target& target, const Words& extra_flags)
    : backend_(&target.info()), program_(chosen_compiler(*backend_)) {
  const bool is_nvcc = backend_->needs_gpu;
  Words query = program_;
  query.emplace_back("--version");
  const auto answer = base::Process(query).wait();
  if (!answer || answer->status != 0) {
    throw EnvironmentError(
        fmt::format("cannot run the {} compiler '{}'. {}", is_nvcc ? "CUDA" : "C++", fmt::join(program_, " "),
                    is_nvcc ? "Install the CUDA toolkit, or name its nvcc in PARAISO_NVCC"
                            : "Install g++, name another in PARAISO_CXX, or use --backend reference"));
  }
  version_ = answer->output;
  flags_ = is_nvcc ? flags_for_nvcc(architecture_for(target.gpu, program_), extra_flags)
                   : chosen_flags(version_, extra_flags);
  identity_ = fmt::format("{}\n{}\n{}\n{}", fmt::join(command({}), " "), version_, this_machine().processor,
                          this_machine().features);
}

std::string Compiler::version() const {
  const std::size_t release = version_.find("Cuda compilation tools");
  const std::string rest = version_.substr(release == std::string::npos ? 0 : release);
  return rest.substr(0, rest.find('\n'));
}

bool Compiler::succeeds(base::Process& process, base::Deadline deadline, std::string* output) const {
  const auto ending = process.wait(deadline);
  if (ending && ending->status != 0) {
    throw EnvironmentError(fmt::format("the {} compiler failed. {}. It said:\n{}",
                                       backend_->needs_gpu ? "CUDA" : "C++", backend_->requirements,
                                       ending->output.substr(0, kLongestComplaint)));
  }
  if (ending && output != nullptr) *output = ending->output;
  return ending.has_value();
}

bool Compiler::suits_prebuilt_runtime() const {
  const bool has_own_flags = program_.size() > 1 || !base::environment("PARAISO_CXXFLAGS").empty();
  return !backend_->has_gpu_plans && !has_own_flags && !prebuilt_runtime().bytes.empty() &&
         is_same_release(version(), prebuilt_runtime().compiler);
}

std::string Compiler::ingredients() const {
  std::string all = identity_ + std::string(backend_->name);
  for (const SourceFile& file : runtime_files()) all += file.text;
  return all;
}

Words Compiler::command(const Words& arguments) const {
  Words words = program_;
  words.insert(words.end(), flags_.begin(), flags_.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

/// Objects in a scratch folder, from the cache or from as many compilers at once as there are cores.
class Compiler::Batch {
 public:
  explicit Batch(const Compiler& compiler)
      : compiler_(compiler), runtime_source_(unpack_runtime(folder(), compiler.backend())) {}

  [[nodiscard]] const fs::path& folder() const { return scratch_.path(); }

  /// These two give the path that the object will have.
  fs::path add_unit(const std::string& source, bool is_kept) {
    // The emulator checks each access in the sanitizer's place.
    const Words flags = compiler_.backend().is_emulated()
                            ? Words{"-O1", "-fno-sanitize=address", "-fsanitize=thread"}
                            : Words{};
    if (compiler_.backend().needs_gpu) return add(source, ".cu", nvcc_flags_for(source), is_kept);
    return add(source, ".cpp", flags, is_kept);
  }

  fs::path add_runtime() {
    if (compiler_.suits_prebuilt_runtime()) {
      base::publish(folder() / "runtime.o", prebuilt_runtime().bytes);
      return folder() / "runtime.o";
    }
    // It plans and dispatches, which is quick however it is compiled, and a first run waits for it.
    const bool is_quick =
        !compiler_.backend().has_gpu_plans && std::ranges::count(compiler_.flags_, "-O0") == 0;
    return add(runtime_source_, ".cpp", is_quick ? Words{"-O1"} : Words{}, true);
  }

  /// False if the deadline comes first.
  bool compile(base::Deadline deadline) {
    constexpr double kPollSeconds = 0.005;
    constexpr double kBytesPerCompiler = 1e9;
    const auto most = std::clamp(static_cast<int>(this_machine().memory_bytes / kBytesPerCompiler), 1,
                                 this_machine().cores);
    std::ranges::stable_sort(jobs_, std::greater(), &Job::length);
    std::list<std::pair<const Job*, base::Process>> running;
    for (auto next = jobs_.begin(); next != jobs_.end() || !running.empty();) {
      for (; next != jobs_.end() && std::ssize(running) < most; ++next)
        running.emplace_back(&*next, next->command);
      if (base::has_passed(deadline)) return false;
      running.remove_if([&](auto& each) {
        if (!compiler_.succeeds(each.second, base::Clock::now() + base::seconds(kPollSeconds))) return false;
        if (each.first->is_kept)
          store_code(each.first->object.filename(), base::contents(each.first->object));
        return true;
      });
    }
    return true;
  }

 private:
  struct Job {
    fs::path object;
    Words command;
    std::size_t length = 0;
    bool is_kept = false;
  };

  fs::path add(const std::string& source, const std::string& extension, const Words& flags, bool is_kept) {
    fs::path object = folder() / (base::digest(ingredients_ + source) + ".o");
    const fs::path file = fs::path(object).replace_extension(extension);
    if (exists(object) || exists(file)) return object;
    // A copy, since the entry may be removed while others compile.
    std::error_code ignored;
    if (const auto kept = find_code(object.filename()); kept && fs::copy_file(*kept, object, ignored))
      return object;
    base::publish(file, source);
    Words words = compiler_.command({"-I", folder(), "-c", file, "-o", object});
    if (compiler_.backend().is_emulated()) words.insert(words.end(), {"-I", folder() / "runtime/emulator"});
    words.insert(words.end(), flags.begin(), flags.end());
    jobs_.push_back({object, words, source == runtime_source_ ? SIZE_MAX : source.size(), is_kept});
    return object;
  }

  const Compiler& compiler_;
  const std::string ingredients_ = base::digest(compiler_.ingredients());
  base::ScratchFolder scratch_{cache_folder(CacheSection::Code)};
  std::string runtime_source_;
  std::vector<Job> jobs_;
};

std::string Compiler::library_name(const backends::Units& units) const {
  return base::digest(fmt::format("{}{}", ingredients(), fmt::join(units, "\f"))) + ".so";
}

std::optional<fs::path> Compiler::build_before(base::Deadline deadline, const backends::Units& units) const {
  const std::string name = library_name(units);
  if (auto library = find_code(name)) return library;
  Batch batch(*this);
  const fs::path library = batch.folder() / "solver.so";
  Words linking = command({"-shared", "-o", library});
  for (const std::string& unit : units) linking.push_back(batch.add_unit(unit, &unit != &units.back()));
  linking.push_back(batch.add_runtime());
  if (backend_->is_emulated()) linking.emplace_back("-lboost_context");
  if (!batch.compile(deadline)) return std::nullopt;
  base::Process linker(linking);
  if (!succeeds(linker, deadline)) return std::nullopt;
  return store_code(name, base::contents(library));
}

fs::path Compiler::build(const backends::Units& units) const {
  return build_before(base::kNoDeadline, units).value_or("");
}

fs::path Compiler::build_alone(const std::string& source) const {
  const std::string name = base::digest(identity_ + source) + ".so";
  if (auto library = find_code(name)) return *library;
  const base::ScratchFolder scratch(cache_folder(CacheSection::Code));
  base::publish(scratch.path() / "alone.cpp", source);
  base::Process linker(command({"-shared", scratch.path() / "alone.cpp", "-o", scratch.path() / name}));
  std::ignore = succeeds(linker, base::kNoDeadline);
  return store_code(name, base::contents(scratch.path() / name));
}

void Compiler::prepare(base::Deadline deadline, const std::vector<backends::Units>& solvers) const {
  try {
    Batch batch(*this);
    for (const backends::Units& units : solvers) {
      if (find_code(library_name(units))) continue;
      for (const std::string& unit : units) batch.add_unit(unit, true);
    }
    batch.compile(deadline);
  } catch (const EnvironmentError&) {
    return;
  }
}

std::string Compiler::kernel_report(const std::string& source) const {
  const std::string name = base::digest(ingredients() + source) + ".txt";
  if (const auto entry = find_code(name)) return base::contents(*entry);
  const base::ScratchFolder scratch(cache_folder(CacheSection::Code));
  const fs::path& folder = scratch.path();
  std::ignore = unpack_runtime(folder, *backend_);
  base::publish(folder / "solver.cu", source);
  Words words = nvcc_flags_for(source);
  words.insert(words.end(),
               {"-I", folder, "-cubin", "-Xptxas=-v", folder / "solver.cu", "-o", folder / "solver.cubin"});
  base::Process assembler(command(words));
  std::string report;
  if (!succeeds(assembler, base::kNoDeadline, &report)) return "";
  store_code(name, report);
  return report;
}

}  // namespace paraiso::toolchain
