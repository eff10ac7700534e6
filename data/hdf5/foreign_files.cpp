// What it takes to find one's way in an HDF5 file that another program has written.
#include <array>
#include <memory>

#include "data/hdf5/handles.hpp"

namespace paraiso::data {

std::vector<std::string> Hdf5::datasets() const {
  std::vector<std::string> paths;
  const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* found) {
    if (link->type != H5L_TYPE_EXTERNAL)
      static_cast<std::vector<std::string>*>(found)->push_back(std::string("/") + name);
    return 0;
  };
  checked(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &paths));
  std::erase_if(paths, [&](const std::string& path) {
    return H5Iget_type(Handle(H5Oopen(file_, path.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  });
  return paths;
}

Hdf5::Kind Hdf5::kind_of(const std::string& name) const {
  const Handle type = held(H5Dget_type(dataset(name)));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM) return Kind::Numbers;
  // As h5py stores them.
  const bool is_complex = kind == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
                          H5Tget_member_index(type, "r") >= 0 && H5Tget_member_index(type, "i") >= 0;
  return is_complex ? Kind::Complex : Kind::Other;
}

std::vector<double> Hdf5::read_reals(const std::string& name, const Shape& first, const Shape& counts) const {
  const bool is_complex = kind_of(name) == Kind::Complex;
  const Handle type =
      held(is_complex ? H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)) : H5Tcopy(H5T_NATIVE_DOUBLE));
  if (is_complex) {
    checked(H5Tinsert(type, "r", 0, H5T_NATIVE_DOUBLE));
    checked(H5Tinsert(type, "i", sizeof(double), H5T_NATIVE_DOUBLE));
  }
  const Handle data = dataset(name);
  const hsize_t count = entries_in(counts);
  std::vector<double> values(count * (is_complex ? 2 : 1));
  checked(H5Dread(data, type, held(H5Screate_simple(1, &count, nullptr)),
                  counts.empty() ? held(H5Dget_space(data)) : box_in(data, first, counts), H5P_DEFAULT,
                  values.data()));
  return values;
}

std::vector<std::string> Hdf5::scales_of(const std::string& name) const {
  if (!has_attribute(name, "DIMENSION_LIST")) return {};
  const Handle list = held(H5Aopen(dataset(name), "DIMENSION_LIST", H5P_DEFAULT));
  std::vector<hvl_t> dimensions(checked(H5Sget_simple_extent_npoints(held(H5Aget_space(list)))));
  checked(H5Aread(list, held(H5Tvlen_create(H5T_STD_REF_OBJ)), dimensions.data()));
  std::vector<std::string> paths;
  for (const hvl_t& scales : dimensions) {
    std::array<char, 1000> path{};
    if (scales.len > 0) H5Rget_name(file_, H5R_OBJECT, scales.p, path.data(), path.size());
    H5free_memory(scales.p);
    paths.emplace_back(path.data());
  }
  return paths;
}

bool Hdf5::has_attribute(const std::string& object, const std::string& name) const {
  return checked(H5Aexists_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::optional<double> Hdf5::number_of(const std::string& object, const std::string& name) const {
  if (!has_attribute(object, name)) return std::nullopt;
  const Handle found = held(H5Aopen_by_name(file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  std::vector<double> values(checked(H5Sget_simple_extent_npoints(held(H5Aget_space(found)))) + 1);
  checked(H5Aread(found, H5T_NATIVE_DOUBLE, values.data()));
  return values[0];
}

std::string Hdf5::text_attribute(const std::string& name) const {
  const Handle found = held(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
  const Handle type = held(H5Aget_type(found));
  if (H5Tis_variable_str(type) <= 0 || H5Sget_simple_extent_npoints(held(H5Aget_space(found))) != 1)
    throw Unreadable(fmt::format("cannot read {}: its '{}' is no text", path_.string(), name));
  char* letters = nullptr;
  checked(H5Aread(found, type, static_cast<void*>(&letters)));
  const std::unique_ptr<char, herr_t (*)(void*)> owned(letters, H5free_memory);
  return letters == nullptr ? "" : letters;
}

}  // namespace paraiso::data
