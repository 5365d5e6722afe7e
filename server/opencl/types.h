#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/dtype.h"
#include "opencl/device.h"

namespace clserve::opencl {

struct Layout {
  std::optional<DType> dtype;  // none for a struct, and for half
  std::uint32_t lanes = 1;
  std::uint64_t size = 0;
  bool is_struct = false;
};

// What each type name means in `source`. Drivers report typedefs by their own names, so for those a kernel is
// added to the source and asked. A name that cannot be resolved is left out.
std::map<std::string, Layout> resolve_types(const Device& device, const std::set<std::string>& names,
                                            const std::string& source, const std::string& options);

}  // namespace clserve::opencl
