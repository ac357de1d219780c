#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace lazuli {

/// A file that the user named, read from start to end. Every failure is a UserError.
class InputFile {
 public:
  /// `role` says in messages what the file is for.
  InputFile(const std::filesystem::path& path, std::string_view role);

  /// The next `size` bytes, or fewer at the end of the file.
  std::string read(std::size_t size);

  /// The rest, which may not be longer than `limit`.
  std::string read_all(std::size_t limit);

  /// The role and the path.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Whether both paths lead to one existing file.
bool same_file(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace lazuli
