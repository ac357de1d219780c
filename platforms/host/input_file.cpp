#include "platforms/host/input_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cores/support/error.hpp"

namespace lazuli {

InputFile::InputFile(const std::filesystem::path& path, std::string_view role)
    : name_(fmt::format("{} {}", role, path.string())),
      file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  if (!file_) fail();
}

std::string InputFile::read(std::size_t size) {
  // Memory grows with what is there, not with what a damaged length asks for.
  constexpr std::size_t step = std::size_t{64} << 10;
  std::string bytes;
  while (bytes.size() < size && std::feof(file_.get()) == 0) {
    const std::size_t held = bytes.size();
    bytes.resize(std::min(size, held + step));
    bytes.resize(held + std::fread(&bytes[held], 1, bytes.size() - held, file_.get()));
    if (std::ferror(file_.get()) != 0) fail();
  }
  return bytes;
}

std::string InputFile::read_all(std::size_t limit) {
  std::string bytes = read(limit + 1);
  if (bytes.size() > limit) {
    throw UserError("{} is larger than {} MiB; check that it is the right file", name_,
                    limit >> 20);
  }
  return bytes;
}

void InputFile::fail() const {
  throw UserError("cannot read {}: {}; check the path and its permissions", name_,
                  std::strerror(errno));
}

bool same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  // std::filesystem::equivalent gives no answer for pipes and devices.
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

}  // namespace lazuli
