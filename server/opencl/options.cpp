#include "opencl/options.h"

#include "core/text.h"

namespace clserve::opencl {

std::vector<std::string_view> option_words(std::string_view options) {
  std::vector<std::string_view> words;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= options.size(); ++at) {
    if (at < options.size()) {
      if (options[at] == '"') quoted = !quoted;
      if (quoted || !trim(options.substr(at, 1)).empty()) continue;
    }
    if (at > start) words.push_back(options.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

WarningOptions::WarningOptions(std::string_view options) {
  for (const std::string_view word : option_words(options)) {
    if (word == "-w") {
      hidden = true;
    } else if (word == "-Werror") {
      fatal = true;
    } else {
      for_driver += cat(for_driver.empty() ? "" : " ", word);
    }
  }
  fatal = fatal && !hidden;
}

}  // namespace clserve::opencl
