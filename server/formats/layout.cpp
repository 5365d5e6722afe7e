#include "formats/layout.h"

#include "core/error.h"
#include "formats/number.h"

namespace clserve::formats {

void copy_reordered(const ArrayView& array, std::span<std::byte> out) {
  const bool to_columns = array.spec.order == Order::C;
  const std::uint64_t count = array.spec.count();
  RowWalk walk(array.spec.shape, Order::F);
  visit_dtype(array.spec.dtype, [&]<typename T>(T) {
    for (std::uint64_t i = 0; i < count; ++i, walk.advance()) {
      store(out.data(), to_columns ? walk.offset() : i,
            load<T>(array.bytes.data(), to_columns ? i : walk.offset()));
    }
  });
}

std::string place_text(std::span<const std::uint64_t> index) {
  return index.empty() ? "" : cat(" at [", join(index, "]["), "]");
}

std::string place_text(const Shape& shape, Order order, std::uint64_t offset) {
  Shape index = ArraySpec{.shape = shape, .order = order}.strides();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) index[axis] = offset / index[axis] % shape[axis];
  return place_text(index);
}

void check_stated_shape(const Shape& own, const Shape& stated) {
  if (own.size() > 1 && own != stated) {
    throw ShapeMismatch(cat("The data has the shape ", shape_text(own), ", but 'shape' says ",
                            shape_text(stated), ". Leave 'shape' out, or send the data flat."),
                        own, stated);
  }
  if (element_count(own) != element_count(stated)) {
    throw ShapeMismatch(cat("The shape ", shape_text(stated), " needs ", element_count(stated),
                            " values, but the data has ", element_count(own), ". Correct one of them."),
                        own, stated);
  }
}

void check_size(const ArraySpec& spec, std::size_t bytes) {
  if (bytes != spec.bytes()) {
    fail(Code::internal, "An array of ", spec.bytes(), " bytes was given ", bytes, " bytes of memory.");
  }
}

}  // namespace clserve::formats
