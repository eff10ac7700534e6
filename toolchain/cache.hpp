// The folder of compiled solvers, remembered plans and calibrations, which several runs may share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace paraiso::toolchain {

enum class CacheSection : std::uint8_t { Code, Plans, Machines };

/// Where entries are written: `$PARAISO_CACHE`, or `~/.cache/paraiso`, or if that is read-only, a private
/// folder among the temporary files. It need not exist yet.
[[nodiscard]] std::filesystem::path cache_root();
[[nodiscard]] std::filesystem::path cache_folder(CacheSection section);

/// Where to read an entry, which may be in a read-only cache or not exist.
[[nodiscard]] std::filesystem::path cached_file(CacheSection section, const std::string& name);

/// Writes an entry, whose name is a digest with an extension, and makes room for it.
void store(CacheSection section, const std::string& name, std::string_view bytes);

// An entry of code ends with a digest of the rest, which linkers and loaders ignore. A damaged one is absent.
std::filesystem::path store_code(const std::string& name, const std::string& bytes);
[[nodiscard]] std::optional<std::filesystem::path> find_code(const std::string& name);

/// `$PARAISO_CACHE_LIMIT`, in bytes. Throws InputError if it is no size.
[[nodiscard]] double cache_limit();

struct SectionSize {
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

[[nodiscard]] SectionSize size_of(CacheSection section);
/// Removes Paraiso's own entries, and nothing else that lies there.
void clear(CacheSection section);

/// That entries go to a temporary folder, once one has. It is given only once.
[[nodiscard]] std::optional<std::string> take_cache_warning();

}  // namespace paraiso::toolchain
