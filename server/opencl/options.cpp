#include "opencl/options.h"

#include <utility>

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

BuildOptions::BuildOptions(std::string_view options) {
  std::string_view previous;
  for (const std::string_view written : option_words(options)) {
    std::string word(written);
    // PoCL 3 finds no folder in quotes, so they stay only where they are needed.
    const bool is_folder = std::exchange(previous, written) == "-I" || word.starts_with("-I");
    if (is_folder && word.find_first_of(" \t\r\n") == std::string::npos) std::erase(word, '"');
    if (word == "-w") {
      hides_warnings = true;
    } else if (word == "-Werror") {
      fails_on_warning = true;
    } else {
      for_driver += cat(for_driver.empty() ? "" : " ", word);
    }
  }
  fails_on_warning = fails_on_warning && !hides_warnings;
}

}  // namespace clserve::opencl
