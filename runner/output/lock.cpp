// Keeps other runs out of a folder, on this machine or any other that shares the disk.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "runner/output/folder.hpp"

namespace paraiso::runner {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kBeat = 1s;
constexpr auto kLongestSilence = 6s;

/// Where a process's number means something: one boot of one machine, and one container in it.
std::string realm() {
  std::error_code ignored;
  std::string boot;
  std::istringstream(base::contents("/proc/sys/kernel/random/boot_id")) >> boot;
  return boot + fs::read_symlink("/proc/self/ns/pid", ignored).string();
}

bool holder_is_surely_dead(const fs::path& path) {
  std::string place;
  pid_t process = 0;
  std::istringstream(base::contents(path)) >> place >> process;
  return place == realm() && process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

/// It compares the file's times with each other, since the machines' clocks may differ.
bool shows_life(const fs::path& path) {
  const auto last_beat = [&] {
    std::ignore = base::contents(path);  // opening it makes NFS ask the server
    std::error_code ignored;
    return fs::last_write_time(path, ignored);
  };
  const auto first = last_beat();
  for (auto waited = 0ms; waited < kLongestSilence && !holder_is_surely_dead(path); waited += 50ms) {
    std::this_thread::sleep_for(50ms);
    if (last_beat() != first) return true;
  }
  return false;
}

/// False if its run is alive.
bool clear_if_stale(const fs::path& path) {
  std::optional<base::OpenFile> file;
  try {
    file.emplace(path, base::OpenFile::Mode::Change);
  } catch (const EnvironmentError&) {
    if (exists(fs::symlink_status(path))) throw;
    return true;
  }
  if (!file->try_to_lock() || (shows_life(path) && file->is_at(path))) return false;
  if (file->is_at(path)) fs::remove(path);
  return true;
}

}  // namespace

std::unique_ptr<FolderLock> FolderLock::take(const fs::path& folder) {
  const fs::path path = folder / ".paraiso.lock";
  while (true) {
    const int made = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (made < 0 && errno != EEXIST)
      throw EnvironmentError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
    if (made >= 0 && close(made) == 0) return std::make_unique<FolderLock>(path);
    if (!clear_if_stale(path)) return nullptr;
  }
}

FolderLock::FolderLock(const fs::path& path) : path_(path), file_(path, base::OpenFile::Mode::Change) {
  // Another run may hold the lock for a moment, to see whether the file is stale.
  const bool is_locked = file_.try_to_lock();
  file_.write(0, fmt::format("{} {}\n", realm(), getpid()));
  heart_ = std::jthread([this, is_locked = is_locked](const std::stop_token& stop) mutable {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    for (std::condition_variable_any sleep; !stop.stop_requested();) {
      file_.touch();
      is_locked = is_locked || file_.try_to_lock();
      sleep.wait_for(lock, stop, kBeat, [] { return false; });
    }
  });
}

FolderLock::~FolderLock() {
  if (file_.is_at(path_)) unlink(path_.c_str());
}

}  // namespace paraiso::runner
