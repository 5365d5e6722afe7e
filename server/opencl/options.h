#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clserve::opencl {

// Split at spaces outside double quotes. The quotes stay.
std::vector<std::string_view> option_words(std::string_view options);

struct BuildOptions {
  explicit BuildOptions(std::string_view options);

  // -w and -Werror never reach a driver: NVIDIA's would apply them to every later build in the process.
  bool hides_warnings = false;
  bool fails_on_warning = false;
  std::string for_driver;
};

}  // namespace clserve::opencl
