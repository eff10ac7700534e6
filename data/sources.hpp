// What `from` may name: a file, `FILE:PATH` within an HDF5 file, or `FOLDER:NAME` for a run's last frame.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace paraiso::data {

/// One of the first two forms, or nothing if there is no such file. Throws InputError if a run lacks the
/// name.
[[nodiscard]] std::optional<std::filesystem::path> find_source(const std::filesystem::path& given);

[[nodiscard]] std::filesystem::path file_of(const std::filesystem::path& source);
/// Empty for a whole file.
[[nodiscard]] std::string path_within(const std::filesystem::path& source);

}  // namespace paraiso::data
