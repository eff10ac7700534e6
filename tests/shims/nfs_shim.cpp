// Preloaded into a run, it makes each process an NFS client on a node of its own, at its worst.
//
// A client writes back whole pages of its own copy of a file, which it does not refresh while the file is
// open. Its locks hold on its node alone.
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "working_folder.hpp"

namespace {

constexpr off_t kPage = 4096;

struct Copies {
  std::mutex mutex;
  std::map<ino_t, std::string> by_inode;
};

/// Files are still closed after static objects have gone.
Copies& copies() {
  static auto* const all = new Copies;
  return *all;
}

}  // namespace

ssize_t pwrite(int fd, const void* buf, size_t n, off_t offset) {
  struct stat status {};
  if (!is_in_working_folder(fd) || fstat(fd, &status) != 0) return syscall(SYS_pwrite64, fd, buf, n, offset);
  const std::lock_guard lock(copies().mutex);
  const auto [entry, is_new] = copies().by_inode.try_emplace(status.st_ino, status.st_size, 0);
  std::string& copy = entry->second;
  if (is_new && pread(fd, copy.data(), copy.size(), 0) < 0) return -1;
  const off_t end = offset + static_cast<off_t>(n);
  copy.resize(std::max(status.st_size, end));
  copy.replace(offset, n, static_cast<const char*>(buf), n);
  const off_t first = offset / kPage * kPage;
  const off_t last = std::min((end + kPage - 1) / kPage * kPage, std::ssize(copy));
  return syscall(SYS_pwrite64, fd, &copy[first], last - first, first) < 0 ? -1 : static_cast<ssize_t>(n);
}

ssize_t pwrite64(int fd, const void* buf, size_t n, off64_t offset) { return pwrite(fd, buf, n, offset); }

int close(int fd) {
  if (struct stat status{}; fstat(fd, &status) == 0) {
    const std::lock_guard lock(copies().mutex);
    copies().by_inode.erase(status.st_ino);
  }
  return static_cast<int>(syscall(SYS_close, fd));
}

int flock(int fd, int operation) noexcept {
  return is_in_working_folder(fd) ? 0 : static_cast<int>(syscall(SYS_flock, fd, operation));
}
