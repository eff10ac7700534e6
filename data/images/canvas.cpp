#include <algorithm>

#include "data/images/image.hpp"

namespace paraiso::data {

Canvas::Canvas(std::int64_t width, std::int64_t height, int channels, const Selection& selection)
    : array_{{width, height}},
      channels_(channels),
      is_grey_(channels > 1 && selection.row_shape.size() == 1) {
  for (std::size_t axis = 0; axis < begin_.size(); ++axis) {
    const bool is_cut = axis < selection.begin.size();
    end_[axis] = is_cut ? std::min(selection.end[axis], array_.shape[axis]) : array_.shape[axis];
    begin_[axis] = is_cut ? std::min(selection.begin[axis], end_[axis]) : 0;
  }
  array_.values.resize((end_[0] - begin_[0]) * (end_[1] - begin_[1]) * channels);
}

void Canvas::set(std::int64_t column, std::int64_t row, std::span<const double> channels) {
  is_grey_ = is_grey_ && channels[0] == channels[1] && channels[0] == channels[2];
  const std::int64_t y = array_.shape[1] - 1 - row;
  if (column < begin_[0] || column >= end_[0] || y < begin_[1] || y >= end_[1]) return;
  std::ranges::copy(channels, array_.values.begin() +
                                  ((column - begin_[0]) * (end_[1] - begin_[1]) + y - begin_[1]) * channels_);
}

Array Canvas::finish() && {
  if (is_grey_) {
    for (std::size_t pixel = 0; pixel * channels_ < array_.values.size(); ++pixel)
      array_.values[pixel] = array_.values[pixel * channels_];
    array_.values.resize(array_.values.size() / channels_);
  } else if (channels_ > 1) {
    array_.shape.push_back(channels_);
  }
  return std::move(array_);
}

}  // namespace paraiso::data
