#include "os/files.h"

#include "core/hash.h"
#include "os/windows/transfer.h"
#include "os/windows/user.h"

namespace clserve::os {
namespace {

namespace fs = std::filesystem;

void create_private_folders(const fs::path& folder) {
  std::error_code ignored;
  if (!folder.has_relative_path() || fs::is_directory(folder, ignored)) return;
  const auto create = [&folder] {
    return CreateDirectoryW(folder.c_str(), owner_only_folder()) ? ERROR_SUCCESS : GetLastError();
  };
  DWORD error = create();
  if (error == ERROR_PATH_NOT_FOUND) {
    create_private_folders(folder.parent_path());
    error = create();
  }
  if (error != ERROR_SUCCESS && error != ERROR_ALREADY_EXISTS) {
    fail_with_error(error, Code::internal, cat("create the folder ", to_utf8(folder)));
  }
}

DWORD write_new_file(const fs::path& path, std::string_view content) {
  const Handle file(
      CreateFileW(path.c_str(), GENERIC_WRITE, 0, owner_only(), CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr));
  const bool written =
      file && write_all(file.get(), std::as_bytes(std::span(content))) && FlushFileBuffers(file.get());
  return written ? ERROR_SUCCESS : GetLastError();
}

// A file cannot be replaced while a client or a virus scanner reads it, which does not take long.
DWORD replace_file(const fs::path& draft, const fs::path& path) {
  for (int attempt = 0;; ++attempt) {
    if (MoveFileExW(draft.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING)) return ERROR_SUCCESS;
    const DWORD error = GetLastError();
    if (attempt == 50 || (error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED)) return error;
    Sleep(20);
  }
}

class WindowsFileLock final : public FileLock {
 public:
  explicit WindowsFileLock(Handle file) : file_(std::move(file)) {}

  // Closing alone releases the lock only when the system gets round to it.
  ~WindowsFileLock() override { UnlockFile(file_.get(), 0, 0, 1, 0); }

 private:
  Handle file_;
};

}  // namespace

fs::path to_path(std::string_view utf8) {
  return widen(utf8);
}

std::string to_utf8(const fs::path& path) {
  return narrow(path.native());
}

std::optional<std::string> environment(const char* name) {
  constexpr DWORD kLongestValue = 32767;
  std::wstring value(kLongestValue, L'\0');
  const DWORD length = GetEnvironmentVariableW(widen(name).c_str(), value.data(), kLongestValue);
  if (length == 0 || length >= kLongestValue) return std::nullopt;
  return narrow({value.data(), length});
}

// By the variable rather than the shell's known folder, because that is all that VBA can read.
fs::path state_folder() {
  if (const auto home = environment("CLSERVE_HOME")) return fs::absolute(to_path(*home));
  if (const auto local = environment("LOCALAPPDATA")) return to_path(*local) / L"clserve";
  fail(Code::internal, "LOCALAPPDATA is not set. Set CLSERVE_HOME to a folder that clserve may write.");
}

fs::path cache_folder() {
  return state_folder() / L"cache";
}

void write_private_file(const fs::path& path, std::string_view content) {
  create_private_folders(path.parent_path());
  const fs::path draft = path.native() + L"." + widen(random_hex(8));
  DWORD error = write_new_file(draft, content);
  if (error == ERROR_SUCCESS) error = replace_file(draft, path);
  if (error == ERROR_SUCCESS) return;
  DeleteFileW(draft.c_str());
  fail_with_error(error, Code::internal, cat("write ", to_utf8(path)));
}

std::unique_ptr<FileLock> FileLock::try_lock(const fs::path& path) {
  create_private_folders(path.parent_path());
  const std::string name = to_utf8(path);
  Handle file(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                          owner_only(), OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr));
  if (!file) fail_call(Code::internal, "open ", name);
  if (!LockFile(file.get(), 0, 0, 1, 0)) {
    if (GetLastError() == ERROR_LOCK_VIOLATION) return nullptr;
    fail_call(Code::internal, "lock ", name);
  }
  return std::make_unique<WindowsFileLock>(std::move(file));
}

}  // namespace clserve::os
