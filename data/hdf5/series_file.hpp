// An HDF5 file that grows by frames, and in which nothing that a reader can see is ever changed.
//
// The HDF5 library rewrites a file's structure in place, so a reader or a kill can catch it half done. Here a
// commit writes a new structure behind the data, and then points the superblock at it. Whoever has the file
// open goes on seeing it as it was.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "base/open_file.hpp"
#include "data/hdf5/records.hpp"

namespace paraiso::data {

/// `allocate` may be called on any thread, and all else on one at a time.
class SeriesFile {
 public:
  using Address = hdf5::Address;

  /// It gains a first subscript, for the frame.
  struct Array {
    std::string path;
    vvm::Type type = vvm::Type::Float64;
    hdf5::Shape shape;
    std::string alias;  ///< A second path, if any. While there is only one frame, it lacks that subscript.
    /// If positive, the alias has one subscript in place of the frame's and so many more, as a mesh's data
    /// do.
    int merged = 0;
    std::string starts;  ///< With that, the path of where each frame starts in the alias.
    /// For each subscript, the path of its coordinates. All but the frame's are constants.
    std::vector<std::string> scales;
  };

  /// It is the same in all frames, and is written once.
  struct Constant {
    using Sink = std::function<void(std::string_view bytes)>;
    std::string path;
    vvm::Type type = vvm::Type::Float64;
    hdf5::Shape shape;
    std::function<void(const Sink&)> write;  ///< In order, in any number of parts.
  };

  /// One for each frame, of 8 bytes.
  struct Numbers {
    vvm::Type type = vvm::Type::Float64;
    std::vector<vvm::Scalar> values;
  };

  struct Description {
    std::map<std::string, Numbers> numbers;            ///< By path.
    std::map<std::string, hdf5::Messages> attributes;  ///< By the path of their object.
    std::map<std::string, std::string> texts;          ///< Attributes of the root. The first commit's stay.
    std::string times;                                 ///< The numbers that are the scale of the frames.
  };

  /// `owner` tells this series from others of its shape.
  SeriesFile(std::vector<Array> arrays, const std::string& owner, std::vector<Constant> constants = {});

  /// Begins in an empty file.
  void create(std::shared_ptr<base::OpenFile> file);
  /// Goes on in a file, if its structure is just as the last commit of this series left it.
  [[nodiscard]] bool reopen(std::shared_ptr<base::OpenFile> file);

  /// Room for a frame, in which each array has its place. Any process may fill it.
  [[nodiscard]] Address allocate_frame() { return allocate(offsets_.back()); }
  [[nodiscard]] Address offset_of(std::size_t array) const { return offsets_[array]; }
  /// Once it is filled. It is seen from the next commit on.
  void add_frame(Address frame) { frames_.values.push_back({frame}); }
  [[nodiscard]] std::int64_t frames() const { return std::ssize(frames_.values); }

  /// There must be a frame. Throws EnvironmentError if another program has changed the file.
  void commit(const Description& description);
  /// Gives back the room that was kept ahead.
  void trim();

 private:
  /// A copy of a series of numbers in the file, with space to grow.
  struct Room {
    Address start = 0;
    std::int64_t capacity = 0;
    std::int64_t filled = 0;
  };
  using Levels = std::vector<std::vector<Address>>;  ///< An array's chunks, and then the nodes above them.

  Address allocate(std::int64_t bytes);
  Address append(std::string_view bytes);
  Address write_numbers(const Numbers& numbers, Room& room);
  Address write_index(std::size_t array, bool is_merged);
  [[nodiscard]] hdf5::Messages write_merged(std::size_t array);
  [[nodiscard]] hdf5::Messages write_starts(std::size_t array);
  [[nodiscard]] std::int64_t seal_of(std::string_view headers) const;

  std::vector<Array> arrays_;
  std::vector<Constant> constants_;  ///< They follow the superblock.
  std::string identity_;
  std::vector<Address> offsets_ = {0};
  std::shared_ptr<base::OpenFile> file_;
  std::string superblock_;  ///< As the last commit left it.
  Numbers frames_;          ///< Their addresses.
  Room frames_room_;
  std::map<std::string, Room> rooms_;
  std::vector<Levels> indices_;
  std::vector<Levels> merged_indices_;
  hdf5::Messages texts_;

  std::mutex allocating_;
  Address end_ = 0;
  Address size_ = 0;
};

}  // namespace paraiso::data
