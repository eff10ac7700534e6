#include "base/files.hpp"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/draft.hpp"

namespace paraiso::base {

namespace fs = std::filesystem;

constexpr std::string_view kScratchPrefix = ".paraiso-";

std::string digest(std::string_view text) {
  const boost::uuids::name_generator_sha1 hash(boost::uuids::ns::oid());
  return to_string(hash(text.data(), text.size()));
}

bool is_digest(std::string_view name) {
  return name.size() == kDigestLength && name.find_first_not_of("0123456789abcdef-") == name.npos;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw EnvironmentError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
}

void publish(const fs::path& file, std::string_view text) {
  make_folder(fs::absolute(file).parent_path());
  Draft draft(file);
  draft.append(text);
  draft.publish();
}

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::map<std::string, fs::path> files_under(const fs::path& folder, std::string_view extension) {
  std::map<std::string, fs::path> files;
  std::error_code ignored;
  for (const fs::path& path : fs::recursive_directory_iterator(folder, ignored)) {
    if (path.extension() == extension) files[path.stem()] = path;
  }
  return files;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  make_folder(parent);
  std::string name = (parent / kScratchPrefix).string() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw EnvironmentError(fmt::format("cannot write in {}: {}", parent.string(), std::strerror(errno)));
  }
  path_ = name;
}

bool ScratchFolder::may_have_made(const fs::path& folder) {
  return folder.filename().string().starts_with(kScratchPrefix);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace paraiso::base
