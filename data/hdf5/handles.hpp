// What the sources of the class Hdf5 share.
#pragma once

#include <fmt/format.h>
#include <hdf5.h>

#include <cerrno>
#include <utility>

#include "data/hdf5/hdf5.hpp"

namespace paraiso::data {

/// The system's error, or else the library's.
[[nodiscard]] std::string last_fault();

class Hdf5::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

template <class Result>
Result Hdf5::checked(Result result) const {
  if (result < 0 && mode_ == Mode::Read)
    throw Unreadable(fmt::format("cannot read {}: {}", path_.string(), last_fault()));
  if (result < 0) throw EnvironmentError(fmt::format("cannot write {}: {}", path_.string(), last_fault()));
  errno = 0;
  return result;
}

}  // namespace paraiso::data
