#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace clserve::os {

// All text in clserve is UTF-8, which the narrow constructor of path does not take on Windows.
std::filesystem::path to_path(std::string_view utf8);
std::string to_utf8(const std::filesystem::path& path);

// Nothing for a variable that is unset or empty.
std::optional<std::string> environment(const char* name);

// This user's folders, which need not exist yet. With CLSERVE_HOME set they are that folder and its cache/.
std::filesystem::path state_folder();
std::filesystem::path cache_folder();

// Nothing for what is not a readable, regular file.
std::optional<std::string> read_file(const std::filesystem::path& path);

// Replaces the file in one step with one that only this user can read, creating its folders, likewise
// private. Throws, and leaves nothing behind, where it cannot.
void write_private_file(const std::filesystem::path& path, std::string_view content);

// Held by one process at a time, and released however that process ends.
class FileLock {
 public:
  // Null where another process holds it. Creates the file and its folders; throws where it cannot.
  static std::unique_ptr<FileLock> try_lock(const std::filesystem::path& path);
  virtual ~FileLock() = default;
};

}  // namespace clserve::os
