#include "base/open_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/errors.hpp"

namespace paraiso::base {
namespace {

/// A folder that came from elsewhere must not lead a write out of itself.
constexpr int kWriting = O_RDWR | O_NOFOLLOW;
constexpr std::array kFlags = {O_RDONLY, kWriting, kWriting | O_CREAT,
                               kWriting | O_CREAT | O_TRUNC};  // by Mode

}  // namespace

OpenFile::OpenFile(std::filesystem::path path, Mode mode)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), kFlags[static_cast<int>(mode)] | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

OpenFile::~OpenFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OpenFile::check(bool succeeded) const {
  if (!succeeded)
    throw EnvironmentError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

std::int64_t OpenFile::size() const { return lseek(descriptor_, 0, SEEK_END); }

std::string OpenFile::read(std::int64_t place, std::int64_t count) const {
  std::string bytes(count, 0);
  for (std::int64_t done = 0, part = 0; done < count; done += part) {
    part = pread(descriptor_, bytes.data() + done, count - done, place + done);
    if (part <= 0)
      throw EnvironmentError(fmt::format("cannot read {}: {}", path_.string(),
                                         part == 0 ? "it is cut short" : std::strerror(errno)));
  }
  return bytes;
}

void OpenFile::write(std::int64_t place, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t part = pwrite(descriptor_, bytes.data(), bytes.size(), place);
    check(part > 0);
    bytes.remove_prefix(part);
    place += part;
  }
}

void OpenFile::resize(std::int64_t size) const { check(ftruncate(descriptor_, size) == 0); }

void OpenFile::sync() const { check(fsync(descriptor_) == 0 || errno == EINVAL); }

void OpenFile::close() { check(::close(std::exchange(descriptor_, -1)) == 0); }

bool OpenFile::is_at(const std::filesystem::path& path) const {
  struct stat own {};
  struct stat there {};
  return fstat(descriptor_, &own) == 0 && lstat(path.c_str(), &there) == 0 && own.st_ino == there.st_ino;
}

void OpenFile::refuse_change() const {
  throw EnvironmentError(fmt::format(
      "cannot go on writing {}: another program has changed or removed it; work on a copy while a run lasts",
      path_.string()));
}

void OpenFile::touch() const { futimens(descriptor_, nullptr); }

bool OpenFile::try_to_lock() const {
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace paraiso::base
