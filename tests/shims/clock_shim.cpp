// Preloaded into a run, it puts the clock ahead by a minute for each byte of the file `minutes`.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

int clock_gettime(clockid_t clock_id, timespec* tp) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock_id, tp));
  if (struct stat status{}; stat("minutes", &status) == 0) tp->tv_sec += 60 * status.st_size;
  return result;
}
