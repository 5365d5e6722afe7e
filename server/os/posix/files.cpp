#include "os/files.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "os/posix/descriptor.h"
#include "os/posix/folders.h"

namespace clserve::os {
namespace {

namespace fs = std::filesystem;

fs::path home_folder() {
  if (const auto home = environment("HOME")) return *home;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> storage{};
  if (getpwuid_r(geteuid(), &entry, storage.data(), storage.size(), &found) != 0 || found == nullptr ||
      *entry.pw_dir == '\0') {
    fail(Code::internal,
         "This user has no home folder. Set CLSERVE_HOME to a folder that clserve may write.");
  }
  return entry.pw_dir;
}

void create_private_folders(const fs::path& folder) {
  fs::path partial;
  for (const fs::path& part : folder) {
    partial /= part;
    std::error_code ignored;
    if (fs::is_directory(partial, ignored)) continue;
    if (mkdir(partial.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      fail_call(Code::internal, "create the folder ", partial.native());
    }
  }
}

class PosixFileLock : public FileLock {
 public:
  explicit PosixFileLock(Descriptor file) : file_(std::move(file)) {}

 private:
  Descriptor file_;
};

}  // namespace

fs::path to_path(std::string_view utf8) {
  return utf8;
}

std::string to_utf8(const fs::path& path) {
  return path.native();
}

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

fs::path xdg_base(const char* variable, const char* default_in_home) {
  const fs::path base = environment(variable).value_or("");
  // The XDG specification has a relative path ignored.
  return base.is_absolute() ? base : home_folder() / default_in_home;
}

fs::path state_folder() {
  if (const auto home = environment("CLSERVE_HOME")) return fs::absolute(*home);
  return xdg_base("XDG_STATE_HOME", ".local/state") / "clserve";
}

fs::path cache_folder() {
  if (const auto home = environment("CLSERVE_HOME")) return fs::absolute(*home) / "cache";
  return xdg_base("XDG_CACHE_HOME", ".cache") / "clserve";
}

void write_private_file(const fs::path& path, std::string_view content) {
  create_private_folders(path.parent_path());
  std::string draft = path.native() + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) fail_call(Code::internal, "write ", path.native());
  if (!write_all(file.get(), std::as_bytes(std::span(content))) || fsync(file.get()) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const int number = errno;
    unlink(draft.c_str());
    fail_with_errno(number, Code::internal, cat("write ", path.native()));
  }
}

std::unique_ptr<FileLock> FileLock::try_lock(const fs::path& path) {
  create_private_folders(path.parent_path());
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) fail_call(Code::internal, "open ", path.native());
  if (uninterrupted([&] { return flock(file.get(), LOCK_EX | LOCK_NB); }) != 0) {
    if (errno == EWOULDBLOCK) return nullptr;
    fail_call(Code::internal, "lock ", path.native());
  }
  return std::make_unique<PosixFileLock>(std::move(file));
}

}  // namespace clserve::os
