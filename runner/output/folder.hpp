// A folder of results, in which nothing is overwritten: what is in the way moves to a subfolder.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/draft.hpp"
#include "base/open_file.hpp"

namespace paraiso::runner {

/// A file that exists while its run does. The run holds a lock on it, and since some disks keep a lock on one
/// node, it also touches the file every second.
class FolderLock {
 public:
  /// Null if a run is at work there.
  [[nodiscard]] static std::unique_ptr<FolderLock> take(const std::filesystem::path& folder);

  explicit FolderLock(const std::filesystem::path& path);
  FolderLock(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::filesystem::path path_;
  base::OpenFile file_;
  std::jthread heart_;
};

/// Tells the user something that is no error.
using Notify = std::function<void(const std::string&)>;

/// Only the leader of a communicator has one. Any thread may move files in it.
class Folder {
 public:
  /// It never moves the `inputs`.
  Folder(std::filesystem::path path, Notify notify, std::vector<std::filesystem::path> inputs = {});

  /// Keeps other runs out, and clears what a killed one left half written. If one is at work there, it takes
  /// a new subfolder, unless it must have this one: then it waits a little, and throws InputError.
  void lock(bool must_be_this_one);
  /// Throws InputError if an input has the name of a result.
  void refuse_inputs(const std::function<bool(const std::string&)>& is_result, std::string_view option) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::vector<std::string> names() const;
  /// A link is no file, since it may lead out of the folder.
  [[nodiscard]] bool has_file(const std::string& name) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::string contents(const std::string& name) const;
  void notify(const std::string& news) const { notify_(news); }

  /// Moves any file of this name to `previous-N`. Returns its place, which is then free.
  std::filesystem::path vacate(const std::string& name);
  /// A free place for it there.
  [[nodiscard]] std::filesystem::path place_aside(const std::string& name);
  /// Where the last file went. Empty if none has moved.
  [[nodiscard]] const std::filesystem::path& previous() const { return previous_; }
  /// Gives the name to a file that has been written beside it, and moves its holder aside.
  void supersede(const std::filesystem::path& draft, const std::string& name);
  /// The same, but a holder that has the same bytes just stays.
  void publish(const std::filesystem::path& draft, const std::string& name);
  void publish_text(const std::string& name, std::string_view text);

 private:
  std::filesystem::path path_;
  Notify notify_;
  std::vector<std::filesystem::path> inputs_;
  std::unique_ptr<FolderLock> lock_;
  std::mutex moving_;
  std::filesystem::path previous_;
};

}  // namespace paraiso::runner
