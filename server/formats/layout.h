#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "core/array.h"
#include "core/error.h"

namespace clserve::formats {

// Visits an array's elements row by row, whatever their order in memory.
class RowWalk {
 public:
  RowWalk(const Shape& shape, Order order)
      : shape_(shape), strides_(ArraySpec{.shape = shape, .order = order}.strides()), index_(shape.size()) {}

  // Where the element lies, counted in elements.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

  // Steps on, and gives the number of axes that came to their end.
  std::size_t advance() {
    for (std::size_t axis = shape_.size(); axis-- > 0;) {
      offset_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) return shape_.size() - 1 - axis;
      offset_ -= strides_[axis] * shape_[axis];
      index_[axis] = 0;
    }
    return shape_.size();
  }

 private:
  Shape shape_;
  Shape strides_;
  Shape index_;
  std::uint64_t offset_ = 0;
};

// Copies the array into `out` in the other order.
void copy_reordered(const ArrayView& array, std::span<std::byte> out);

// " at [1][2]", or nothing for an empty index.
std::string place_text(std::span<const std::uint64_t> index);
// The same for the element that lies at `offset`.
std::string place_text(const Shape& shape, Order order, std::uint64_t offset);

struct ShapeMismatch : Error {
  ShapeMismatch(const std::string& message, Shape own_shape, Shape stated_shape)
      : Error(Code::bad_argument, message), own(std::move(own_shape)), stated(std::move(stated_shape)) {}

  Shape own;
  Shape stated;
};

// Throws ShapeMismatch unless `stated` is the data's own shape, or the data is flat and has as many elements.
void check_stated_shape(const Shape& own, const Shape& stated);

// Throws internal unless `bytes` is the size of such an array.
void check_size(const ArraySpec& spec, std::size_t bytes);

}  // namespace clserve::formats
