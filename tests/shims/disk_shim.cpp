// Preloaded into a run, to make its writes go wrong. It counts those to files in the working folder.
//   SHIM_KILL_AT  the write of this number is half done when the process gets a signal
//   SHIM_SIGNAL   that signal; by default SIGKILL
//   SHIM_FULL_AT  from this write on, the disk has no more room
//   SHIM_HOLD     while this file exists, writes in the background wait
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "working_folder.hpp"

namespace {

long setting(const char* name, long otherwise = -1) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atol(text);
}

}  // namespace

ssize_t pwrite(int fd, const void* buf, size_t n, off_t offset) {
  static std::atomic<long> writes = 0;
  if (is_in_working_folder(fd)) {
    const long number = ++writes;
    if (number == setting("SHIM_KILL_AT")) {
      syscall(SYS_pwrite64, fd, buf, n / 2, offset);
      std::raise(static_cast<int>(setting("SHIM_SIGNAL", SIGKILL)));
    }
    const bool needs_room = lseek(fd, offset, SEEK_HOLE) < offset + static_cast<off_t>(n);
    if (setting("SHIM_FULL_AT") > 0 && number >= setting("SHIM_FULL_AT") && needs_room) {
      errno = ENOSPC;
      return -1;
    }
    const char* hold = gettid() == getpid() ? nullptr : std::getenv("SHIM_HOLD");
    while (hold != nullptr && access(hold, F_OK) == 0) usleep(1000);
  }
  return syscall(SYS_pwrite64, fd, buf, n, offset);
}

ssize_t pwrite64(int fd, const void* buf, size_t n, off64_t offset) { return pwrite(fd, buf, n, offset); }
