#include "toolchain/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ctime>
#include <map>
#include <utility>
#include <vector>

#include "base/draft.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace paraiso::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 3> kSectionNames = {"code", "plans", "machines"};
constexpr double kDefaultCacheLimit = 1e9;
/// A run that has just found or built an entry has yet to load it.
constexpr std::time_t kSecondsInUse = 120;
/// No compiler takes this long, so an older scratch folder was left by a run that was killed.
constexpr std::time_t kSecondsOfScratch = std::time_t{24} * 3600;

/// Empty if there is none.
fs::path chosen_root() {
  if (const std::string chosen = base::environment("PARAISO_CACHE"); !chosen.empty())
    return fs::absolute(chosen);
  const std::string home = base::environment("HOME");
  return home.empty() ? fs::path() : fs::absolute(home) / ".cache" / "paraiso";
}

/// Whether the folder can be written in, once it is made.
bool is_writable(fs::path folder) {
  while (folder.has_relative_path() && access(folder.c_str(), F_OK) != 0) folder = folder.parent_path();
  return access((folder / ".").c_str(), W_OK | X_OK) == 0 && !folder.empty();
}

bool is_usable(const fs::path& root) {
  return !root.empty() &&
         std::ranges::all_of(kSectionNames, [&](std::string_view name) { return is_writable(root / name); });
}

/// Code is loaded from it, so nobody else may have made it or be able to write in it.
fs::path private_root() {
  const std::string temporary = base::environment("TMPDIR");
  fs::path root =
      fs::absolute(temporary.empty() ? "/tmp" : temporary) / fmt::format("paraiso-cache-{}", geteuid());
  mkdir(root.c_str(), S_IRWXU);
  struct stat facts {};
  if (lstat(root.c_str(), &facts) != 0 || !S_ISDIR(facts.st_mode) || facts.st_uid != geteuid() ||
      (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw EnvironmentError(
        fmt::format("the cache cannot be written, and {} is no private folder; name another in PARAISO_CACHE",
                    root.string()));
  }
  return root;
}

bool has_stored = false;

struct Entry {
  fs::path path;
  std::int64_t bytes = 0;
  std::time_t age = 0;  ///< Since it was last used.
};

/// A section's entries, the least recently used first. It also removes stray drafts and scratch folders.
std::vector<Entry> entries_of(CacheSection section) {
  std::vector<Entry> entries;
  std::error_code ignored;
  for (const fs::directory_entry& each : fs::directory_iterator(cache_folder(section), ignored)) {
    struct stat facts {};
    if (lstat(each.path().c_str(), &facts) != 0) continue;
    const std::time_t now = std::time(nullptr);
    if (S_ISREG(facts.st_mode) && base::is_digest(each.path().stem().string())) {
      entries.push_back({each.path(), facts.st_size, now - std::max(facts.st_atime, facts.st_mtime)});
    } else if ((base::ScratchFolder::may_have_made(each.path()) || base::is_draft(each.path().filename())) &&
               now - facts.st_mtime > kSecondsOfScratch) {
      fs::remove_all(each.path(), ignored);
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::age);
  return entries;
}

/// Code goes first: it comes back in seconds, and a plan only by tuning again.
void make_room(double wanted) {
  std::vector<Entry> entries = entries_of(CacheSection::Code);
  const std::vector<Entry> plans = entries_of(CacheSection::Plans);
  const auto bytes = [](const std::vector<Entry>& some) {
    double sum = 0;
    for (const Entry& entry : some) sum += static_cast<double>(entry.bytes);
    return sum;
  };
  const auto shrink = [&](const std::vector<Entry>& some, double room) {
    double excess = bytes(some) - room;
    std::error_code ignored;
    for (const Entry& entry : some) {
      if (excess <= 0 || entry.age < kSecondsInUse) break;
      fs::remove(entry.path, ignored);
      excess -= static_cast<double>(entry.bytes);
    }
  };
  shrink(entries, cache_limit() - wanted - bytes(plans));
  shrink(plans, cache_limit());
}

std::string seal(const std::string& name, std::string_view bytes) {
  return base::digest(name + base::digest(bytes));
}

}  // namespace

fs::path cache_root() {
  fs::path chosen = chosen_root();
  return is_usable(chosen) ? chosen : private_root();
}

fs::path cache_folder(CacheSection section) {
  return cache_root() / kSectionNames[static_cast<int>(section)];
}

fs::path cached_file(CacheSection section, const std::string& name) {
  const fs::path own = cache_folder(section) / name;
  const bool looks_further = access(own.c_str(), F_OK) != 0 && !chosen_root().empty();
  return looks_further ? chosen_root() / kSectionNames[static_cast<int>(section)] / name : own;
}

void store(CacheSection section, const std::string& name, std::string_view bytes) {
  has_stored = true;
  make_room(static_cast<double>(bytes.size()));
  base::publish(cache_folder(section) / name, bytes);
}

std::optional<std::string> take_cache_warning() {
  static bool is_taken = false;
  if (!has_stored || cache_root() == chosen_root() || std::exchange(is_taken, true)) return std::nullopt;
  return fmt::format(
      "{}, so the cache is in {}; PARAISO_CACHE names a lasting place",
      chosen_root().empty() ? "there is no HOME" : chosen_root().string() + " cannot be written",
      cache_root().string());
}

fs::path store_code(const std::string& name, const std::string& bytes) {
  store(CacheSection::Code, name, bytes + seal(name, bytes));
  return cache_folder(CacheSection::Code) / name;
}

std::optional<fs::path> find_code(const std::string& name) {
  fs::path file = cached_file(CacheSection::Code, name);
  // Many disks do not note a reading by themselves.
  const std::array<timespec, 2> used_now = {{{0, UTIME_NOW}, {0, UTIME_OMIT}}};
  utimensat(AT_FDCWD, file.c_str(), used_now.data(), 0);
  const std::string bytes = base::contents(file);
  const std::size_t length = bytes.size() - std::min(bytes.size(), base::kDigestLength);
  if (!bytes.ends_with(seal(name, std::string_view(bytes).substr(0, length)))) return std::nullopt;
  return file;
}

double cache_limit() {
  const std::string text = base::environment("PARAISO_CACHE_LIMIT");
  if (text.empty()) return kDefaultCacheLimit;
  const std::map<std::string, double> units = {{"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}};
  double number = -1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const auto unit = units.find(*rest == ' ' ? rest + 1 : rest);
  if (unit != units.end() && number >= 0) return number * unit->second;
  throw InputError(fmt::format("PARAISO_CACHE_LIMIT takes a size such as 500MB or 2GB, not '{}'", text));
}

SectionSize size_of(CacheSection section) {
  SectionSize size;
  for (const Entry& entry : entries_of(section)) size = {size.files + 1, size.bytes + entry.bytes};
  return size;
}

void clear(CacheSection section) {
  for (const Entry& entry : entries_of(section)) {
    std::error_code error;
    fs::remove(entry.path, error);
    if (error)
      throw EnvironmentError(fmt::format("cannot remove {}: {}", entry.path.string(), error.message()));
  }
}

}  // namespace paraiso::toolchain
