#include "data/hdf5/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "data/hdf5/handles.hpp"

namespace paraiso::data {
namespace {

using Sizes = std::vector<hsize_t>;

Sizes sizes_of(const Hdf5::Shape& shape) { return {shape.begin(), shape.end()}; }

hid_t native(vvm::Type type) {
  return std::array{H5T_NATIVE_UINT8, H5T_NATIVE_INT32, H5T_NATIVE_INT64, H5T_NATIVE_FLOAT,
                    H5T_NATIVE_DOUBLE}[static_cast<int>(type)];
}

}  // namespace

std::string last_fault() {
  std::string fault = errno == 0 ? "" : std::strerror(errno);
  const auto keep_first = [](unsigned, const H5E_error2_t* error, void* text) {
    if (static_cast<std::string*>(text)->empty()) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &fault);
  return fault;
}

Hdf5::Handle Hdf5::held(std::int64_t id) const { return Handle(checked(id)); }

Hdf5::Hdf5(const std::filesystem::path& path, Mode mode) : path_(path), mode_(mode) {
  H5dont_atexit();  // its own tidying crashes after a file has failed to close
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  // A file is data: it can neither lead to another file nor ask for a plug-in.
  if (H5Lis_registered(H5L_TYPE_EXTERNAL) > 0) checked(H5Lunregister(H5L_TYPE_EXTERNAL));
  checked(H5PLset_loading_state(0));
  const Handle access = held(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access, false, true));  // a viewer that has it open must not end the run
  // This version has checksums on the file's structure.
  if (mode == Mode::Create) checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  file_ = checked(mode == Mode::Create ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                       : H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

Hdf5::~Hdf5() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5::close() { checked(H5Fclose(std::exchange(file_, -1))); }

void Hdf5::add_group(const std::string& group) {
  for (std::size_t end = 0; end < group.size();) {
    end = std::min(group.find('/', end + 1), group.size());
    const std::string path = group.substr(0, end);
    if (checked(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) == 0)
      std::ignore = held(H5Gcreate2(file_, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  }
}

void Hdf5::set_attribute(const std::string& name, std::int64_t value) {
  const Handle attribute = held(H5Acreate2(file_, name.c_str(), H5T_NATIVE_INT64, held(H5Screate(H5S_SCALAR)),
                                           H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, H5T_NATIVE_INT64, &value));
}

Hdf5::Handle Hdf5::dataset(const std::string& name) const {
  Handle data = held(H5Dopen2(file_, name.c_str(), H5P_DEFAULT));
  const Handle creation = held(H5Dget_create_plist(data));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0)
    throw Unreadable(fmt::format("cannot use {}: it keeps {} in another file", path_.string(), name));
  return data;
}

Hdf5::Handle Hdf5::new_dataset(const std::string& name, std::int64_t type, const Shape& shape) {
  add_group(name.substr(0, name.rfind('/')));
  const Handle creation = held(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  checked(H5Pset_obj_track_times(creation, false));
  const Handle space =
      held(H5Screate_simple(static_cast<int>(shape.size()), sizes_of(shape).data(), nullptr));
  return held(H5Dcreate2(file_, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
}

std::int64_t Hdf5::add_array(const std::string& name, vvm::Type type, const Shape& shape) {
  return checked(static_cast<std::int64_t>(H5Dget_offset(new_dataset(name, native(type), shape))));
}

void Hdf5::add_bytes(const std::string& name, std::string_view bytes) {
  const Handle data = new_dataset(name, H5T_NATIVE_UINT8, {std::ssize(bytes)});
  checked(H5Dwrite(data, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  checked(H5Dflush(data));
}

Hdf5::Handle Hdf5::box_in(const Handle& data, const Shape& first, const Shape& counts) const {
  Handle space = held(H5Dget_space(data));
  if (checked(H5Sget_simple_extent_ndims(space)) != std::ssize(first))
    throw Unreadable(fmt::format("cannot read {}: an array has the wrong shape", path_.string()));
  checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes_of(first).data(), nullptr, sizes_of(counts).data(),
                              nullptr));
  return space;
}

std::optional<std::int64_t> Hdf5::attribute(const std::string& name) const {
  if (checked(H5Aexists(file_, name.c_str())) == 0) return std::nullopt;
  const Handle found = held(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
  std::vector<std::int64_t> values(checked(H5Sget_simple_extent_npoints(held(H5Aget_space(found)))) + 1);
  checked(H5Aread(found, H5T_NATIVE_INT64, values.data()));
  return values[0];
}

std::vector<std::string> Hdf5::members(const std::string& group) const {
  std::vector<std::string> paths;
  if (checked(H5Lexists(file_, group.c_str(), H5P_DEFAULT)) == 0) return paths;
  const auto note = [](hid_t, const char* name, const H5L_info_t*, void* found) {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  checked(H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &paths,
                             H5P_DEFAULT));
  for (std::string& path : paths) path.insert(0, group + "/");
  return paths;
}

Hdf5::Shape Hdf5::shape(const std::string& name) const {
  Sizes sizes(H5S_MAX_RANK);
  sizes.resize(checked(H5Sget_simple_extent_dims(held(H5Dget_space(dataset(name))), sizes.data(), nullptr)));
  return {sizes.begin(), sizes.end()};
}

bool Hdf5::has_type(const std::string& name, vvm::Type type) const {
  return checked(H5Tequal(held(H5Dget_type(dataset(name))), native(type))) > 0;
}

std::string Hdf5::bytes(const std::string& name) const {
  const Handle data = dataset(name);
  std::string all(checked(H5Sget_simple_extent_npoints(held(H5Dget_space(data)))), 0);
  checked(H5Dread(data, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, all.data()));
  return all;
}

void Hdf5::read(const std::string& name, vvm::Type type, const Shape& first, const Shape& counts,
                void* values) const {
  const Handle data = dataset(name);
  const Handle memory =
      held(H5Screate_simple(static_cast<int>(counts.size()), sizes_of(counts).data(), nullptr));
  checked(H5Dread(data, native(type), memory, box_in(data, first, counts), H5P_DEFAULT, values));
}

std::vector<vvm::Scalar> Hdf5::read(const std::string& name, bool as_reals, const Shape& first,
                                    const Shape& counts) const {
  std::vector<vvm::Scalar> values(entries_in(counts));
  read(name, as_reals ? vvm::Type::Float64 : vvm::Type::Int64, first, counts, values.data());
  return values;
}

}  // namespace paraiso::data
