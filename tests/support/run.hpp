// Runs programs as a user would, each test in a folder of its own.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lazuli::test {

struct Result {
  /// The exit status, or minus the signal that killed the process.
  int status = 0;
  std::string out;
  std::string err;
};

/// The whole of a file. Throws if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// A new, empty folder that is removed with this object.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string read(const std::filesystem::path& name) const;

  /// Makes the folders above the file too.
  void write(const std::filesystem::path& name, std::string_view content) const;

  /// Runs `command`, looked up in PATH, in this folder with `input` as its standard input.
  [[nodiscard]] Result run(const std::vector<std::string>& command,
                           std::string_view input = {}) const;

  /// The same for the `lazuli` of this build.
  [[nodiscard]] Result lazuli(std::vector<std::string> arguments,
                              std::string_view input = {}) const;

  /// Runs a bash script, in which `lazuli` is that of this build.
  [[nodiscard]] Result shell(const std::string& script) const;

 private:
  std::filesystem::path root_;
  std::filesystem::path path_;
};

/// Runs `lazuli` in a folder that nobody needs afterwards.
Result run_lazuli(std::vector<std::string> arguments, std::string_view input = {});

#ifdef LAZULI_GUEST_DIR
/// The path of a program made by `lazuli_guest` in the same CMakeLists.txt as the test.
inline std::string guest(const std::string& name) { return LAZULI_GUEST_DIR "/" + name; }
#endif

}  // namespace lazuli::test
