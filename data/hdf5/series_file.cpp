#include "data/hdf5/series_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/crc.hpp>
#include <cstring>

#include "data/hdf5/hdf5.hpp"

namespace paraiso::data {
namespace {

using hdf5::Address;
using hdf5::kChildren;

/// HDF5 takes no chunk of 4 GiB.
constexpr std::int64_t kLargestChunk = std::int64_t{1} << 30;
/// A reader takes the file's size just before it reads the superblock, so the size must run ahead.
constexpr std::int64_t kAhead = std::int64_t{4} << 20;

/// It lies just before a commit's headers, of which the root's is the first.
struct Seal {
  std::int64_t header_bytes = 0;
  std::int64_t checksum = 0;
  std::int64_t frame_count = 0;
  Address frames = 0;
};
constexpr std::int64_t kSealBytes = sizeof(Seal);

/// A frame is cut along its first subscript.
struct Chunks {
  explicit Chunks(const SeriesFile::Array& array) {
    const std::int64_t whole = entries_in(array.shape) * stored_bytes(array.type);
    rows = (array.shape[0] - 1) / ((whole - 1) / kLargestChunk + 1) + 1;
    in_frame = (array.shape[0] - 1) / rows + 1;
    bytes = whole / array.shape[0] * rows;
    merged_shape.assign(array.shape.begin() + array.merged, array.shape.end());
    merged_shape.insert(merged_shape.begin(), bytes / stored_bytes(array.type) / entries_in(merged_shape));
  }

  [[nodiscard]] std::array<std::int64_t, 2> corner(std::int64_t chunk) const {
    return {chunk / in_frame, chunk % in_frame * rows};
  }

  std::int64_t rows;
  std::int64_t in_frame;
  std::int64_t bytes;
  hdf5::Shape merged_shape;  ///< Of one.
};

std::int64_t room_for(std::int64_t bytes) { return (bytes + 7) / 8 * 8; }

std::int64_t bytes_of(const SeriesFile::Constant& constant) {
  return entries_in(constant.shape) * stored_bytes(constant.type);
}

hdf5::Shape after_frames(std::int64_t frames, hdf5::Shape shape) {
  shape.insert(shape.begin(), frames);
  return shape;
}

Address address_at(const std::string& bytes, Address slot) {
  Address address = 0;
  std::memcpy(&address, &bytes[slot], sizeof address);
  return address;
}

/// The headers of all groups and datasets. The root has the empty path.
class Tree {
 public:
  void add(const std::string& path, hdf5::Messages messages) { object(path).own = std::move(messages); }

  /// Marks the arrays' scales, and gives them in the order that the heap must have.
  std::vector<std::string> attach_scales(const std::vector<SeriesFile::Array>& arrays, Address heap) {
    std::vector<std::string> scales;
    for (const SeriesFile::Array& array : arrays) {
      std::vector<std::size_t> positions;
      for (const std::string& scale : array.scales) {
        positions.push_back(std::ranges::find(scales, scale) - scales.begin());
        if (positions.back() == scales.size())
          describe(scales.emplace_back(scale), hdf5::scale_attributes(scale.substr(scale.rfind('/') + 1)));
      }
      if (!positions.empty()) describe(array.path, {hdf5::dimension_list(heap, positions)});
    }
    return scales;
  }

  /// After `bytes_at`.
  [[nodiscard]] std::string heap_of(const std::vector<std::string>& scales) const {
    std::vector<Address> headers;
    for (const std::string& scale : scales) headers.push_back(objects_.at(scale).address);
    return hdf5::heap_of_scales(headers);
  }

  void describe(const std::string& path, const hdf5::Messages& attributes) {
    std::ranges::copy(attributes, std::back_inserter(object(path).attributes));
  }

  /// Their sizes do not depend on addresses, so one pass finds the addresses for the next.
  [[nodiscard]] std::string bytes_at(Address start) {
    std::string bytes;
    for (int pass = 0; pass < 2; ++pass) {
      bytes.clear();
      for (auto& [path, each] : objects_) {
        each.address = start + std::ssize(bytes);
        bytes += header_of(each);
      }
    }
    return bytes;
  }

 private:
  struct Object {
    hdf5::Messages own;  ///< Of a dataset.
    std::map<std::string, std::string> members;
    hdf5::Messages attributes;
    Address address = 0;
  };

  Object& object(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    if (!objects_.contains(path)) object(path.substr(0, slash)).members[path.substr(slash + 1)] = path;
    return objects_[path];
  }

  [[nodiscard]] std::string header_of(const Object& each) const {
    std::map<std::string, Address> members;
    for (const auto& [name, target] : each.members) members[name] = objects_.at(target).address;
    hdf5::Messages messages = each.own.empty() ? hdf5::group(members) : each.own;
    std::ranges::copy(each.attributes, std::back_inserter(messages));
    return hdf5::object_header(messages);
  }

  std::map<std::string, Object> objects_ = {{"", {}}};
};

}  // namespace

SeriesFile::SeriesFile(std::vector<Array> arrays, const std::string& owner, std::vector<Constant> constants)
    : arrays_(std::move(arrays)),
      constants_(std::move(constants)),
      identity_(owner),
      indices_(arrays_.size(), Levels(1)),
      merged_indices_(indices_) {
  for (const Constant& constant : constants_)
    identity_ += fmt::format("\n{} {}", constant.path, fmt::join(constant.shape, " "));
  for (const Array& array : arrays_) {
    const Chunks chunks(array);
    offsets_.push_back(offsets_.back() + chunks.in_frame * chunks.bytes);
    identity_ += fmt::format("\n{} {} {}", array.path, type_name(array.type), fmt::join(array.shape, " "));
  }
}

void SeriesFile::create(std::shared_ptr<base::OpenFile> file) {
  file_ = std::move(file);
  frames_.values.clear();
  size_ = end_ = 0;
  append(superblock_ = hdf5::superblock());
  for (const Constant& constant : constants_) {
    Address next = allocate(bytes_of(constant));
    constant.write(
        [&](std::string_view bytes) { file_->write(std::exchange(next, next + std::ssize(bytes)), bytes); });
  }
}

bool SeriesFile::reopen(std::shared_ptr<base::OpenFile> file) {
  file_ = std::move(file);
  size_ = file_->size();
  const auto holds = [&](Address start, std::int64_t count, std::int64_t bytes) {
    return start >= 0 && count >= 0 && start <= size_ && count <= (size_ - start) / bytes;
  };
  const std::string blank = hdf5::superblock();
  if (!holds(0, std::ssize(blank), 1)) return false;
  superblock_ = file_->read(0, std::ssize(blank));
  end_ = address_at(superblock_, hdf5::kEndSlot);
  const Address root = address_at(superblock_, hdf5::kRootSlot);
  if (!superblock_.starts_with(blank.substr(0, hdf5::kEndSlot)) || root < kSealBytes || root > end_ ||
      end_ > size_)
    return false;
  Seal seal;
  std::memcpy(&seal, file_->read(root - kSealBytes, kSealBytes).data(), kSealBytes);
  if (!holds(root, seal.header_bytes, 1) || !holds(seal.frames, seal.frame_count, sizeof(Address)))
    return false;
  const std::string addresses = file_->read(seal.frames, seal.frame_count * std::int64_t{sizeof(Address)});
  for (Address slot = 0; slot < std::ssize(addresses); slot += sizeof(Address))
    add_frame(address_at(addresses, slot));
  return seal.checksum == seal_of(file_->read(root, seal.header_bytes));
}

std::int64_t SeriesFile::seal_of(std::string_view headers) const {
  boost::crc_32_type sum;
  for (const std::string_view part : {std::string_view(identity_), headers})
    sum.process_bytes(part.data(), part.size());
  return sum.checksum() + (frames() << 32);
}

Address SeriesFile::allocate(std::int64_t bytes) {
  const std::lock_guard lock(allocating_);
  const Address start = end_;
  end_ += room_for(bytes);
  if (end_ + kAhead / 2 > size_) file_->resize(size_ = end_ + kAhead);
  return start;
}

Address SeriesFile::append(std::string_view bytes) {
  const Address start = allocate(std::ssize(bytes));
  file_->write(start, bytes);
  return start;
}

Address SeriesFile::write_numbers(const Numbers& numbers, Room& room) {
  constexpr std::int64_t kBytes = sizeof(vvm::Scalar);
  const auto count = std::ssize(numbers.values);
  if (count > room.capacity) room = {allocate(2 * count * kBytes), 2 * count};
  const std::string_view all(reinterpret_cast<const char*>(numbers.values.data()), count * kBytes);
  file_->write(room.start + room.filled * kBytes, all.substr(room.filled * kBytes));
  room.filled = count;
  return room.start;
}

/// A B-tree, of which only the nodes above the new chunks are written anew.
Address SeriesFile::write_index(std::size_t array, bool is_merged) {
  const Chunks chunks(arrays_[array]);
  Levels& levels = (is_merged ? merged_indices_ : indices_)[array];
  const std::size_t rank = is_merged ? chunks.merged_shape.size() : arrays_[array].shape.size() + 1;
  std::int64_t first_new = std::ssize(levels[0]);
  const std::int64_t all = frames() * chunks.in_frame;
  for (std::int64_t chunk = first_new; chunk < all; ++chunk) {
    levels[0].push_back(frames_.values[chunk / chunks.in_frame].integer() + offsets_[array] +
                        chunk % chunks.in_frame * chunks.bytes);
  }
  std::int64_t span = 1;  // chunks under each child
  for (int level = 0; level == 0 || levels[level].size() > 1; ++level, span *= kChildren) {
    if (level + 1 == std::ssize(levels)) levels.emplace_back();
    const std::span<const Address> children = levels[level];
    std::vector<Address>& nodes = levels[level + 1];
    first_new = std::min(first_new / kChildren, std::ssize(nodes));
    nodes.resize(first_new);
    for (std::int64_t first = first_new * kChildren; first < std::ssize(children); first += kChildren) {
      const std::int64_t count = std::min(kChildren, std::ssize(children) - first);
      std::vector<std::array<std::int64_t, 2>> corners;
      for (std::int64_t child = first; child <= first + count; ++child) {
        const std::int64_t chunk = std::min(child * span, all);
        corners.push_back(is_merged ? std::array{chunk * chunks.merged_shape[0], std::int64_t{0}}
                                    : chunks.corner(chunk));
      }
      nodes.push_back(
          append(hdf5::index_node(level, rank, chunks.bytes, corners, children.subspan(first, count))));
    }
  }
  return levels.back()[0];
}

hdf5::Messages SeriesFile::write_merged(std::size_t array) {
  const Chunks chunks(arrays_[array]);
  hdf5::Shape shape = chunks.merged_shape;
  shape[0] *= chunks.in_frame * frames();
  return hdf5::chunked_dataset(arrays_[array].type, shape, chunks.merged_shape, write_index(array, true));
}

hdf5::Messages SeriesFile::write_starts(std::size_t array) {
  const Chunks chunks(arrays_[array]);
  Numbers starts{vvm::Type::Int64};
  for (std::int64_t frame = 0; frame < frames(); ++frame)
    starts.values.push_back({frame * chunks.in_frame * chunks.merged_shape[0]});
  return hdf5::contiguous_dataset(starts.type, {frames()},
                                  write_numbers(starts, rooms_[arrays_[array].starts]));
}

void SeriesFile::commit(const Description& description) {
  if (file_->size() < std::ssize(superblock_) || file_->read(0, std::ssize(superblock_)) != superblock_)
    file_->refuse_change();
  Tree tree;
  for (std::size_t each = 0; each < arrays_.size(); ++each) {
    const Array& array = arrays_[each];
    hdf5::Shape chunk = after_frames(1, array.shape);
    chunk[1] = Chunks(array).rows;
    const hdf5::Messages all = hdf5::chunked_dataset(array.type, after_frames(frames(), array.shape), chunk,
                                                     write_index(each, false));
    tree.add(array.path, all);
    if (!array.scales.empty()) {
      const Address times =
          write_numbers(description.numbers.at(description.times), rooms_[description.times]);
      tree.add(array.scales[0], hdf5::contiguous_dataset(vvm::Type::Float64, {frames()}, times));
    }
    if (array.merged > 0) {
      tree.add(array.alias, write_merged(each));
      tree.add(array.starts, write_starts(each));
    }
    if (array.alias.empty() || array.merged > 0) continue;
    tree.add(array.alias,
             frames() > 1 ? all : hdf5::contiguous_dataset(array.type, array.shape, indices_[each][0][0]));
  }
  for (Address next = room_for(std::ssize(superblock_)); const Constant& constant : constants_) {
    tree.add(constant.path, hdf5::contiguous_dataset(constant.type, constant.shape, next));
    next += room_for(bytes_of(constant));
  }
  for (const auto& [path, numbers] : description.numbers)
    tree.add(path, hdf5::contiguous_dataset(numbers.type, {frames()}, write_numbers(numbers, rooms_[path])));
  if (texts_.empty()) {
    const Address heap = allocate(std::ssize(hdf5::text_attributes(description.texts, 0).heap));
    hdf5::Texts texts = hdf5::text_attributes(description.texts, heap);
    file_->write(heap, texts.heap);
    texts_ = std::move(texts.attributes);
  }
  tree.describe("", texts_);
  for (const auto& [path, attributes] : description.attributes) tree.describe(path, attributes);

  const Address heap_of_scales = allocate(std::ssize(hdf5::heap_of_scales({})));
  const std::vector<std::string> scales = tree.attach_scales(arrays_, heap_of_scales);
  const Address addresses = write_numbers(frames_, frames_room_);
  const auto header_bytes = std::ssize(tree.bytes_at(0));
  const Address root = allocate(kSealBytes + header_bytes) + kSealBytes;
  const std::string headers = tree.bytes_at(root);
  file_->write(heap_of_scales, tree.heap_of(scales));
  file_->write(root - kSealBytes,
               hdf5::packed(Seal{header_bytes, seal_of(headers), frames(), addresses}) + headers);
  file_->sync();
  // The end goes first, since the old root is as good under a later end.
  for (const auto& [slot, value] :
       {std::pair(hdf5::kEndSlot, root + header_bytes), {hdf5::kRootSlot, root}}) {
    file_->write(slot, hdf5::packed(value));
    superblock_.replace(slot, sizeof value, hdf5::packed(value));
  }
}

void SeriesFile::trim() {
  const std::lock_guard lock(allocating_);
  if (size_ > end_) file_->resize(size_ = end_);
}

}  // namespace paraiso::data
