// What the parts of the file service share: how a call fails, and what it may use up.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <utility>

namespace lazuli::files {

/// Ends the current call. The hosts we build on number their errors as the guest does.
struct Failure {
  int error;
};

/// Passes on the result of a host system call, or its failure.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw Failure{errno};
  return result;
}

class HostDescriptor {
 public:
  HostDescriptor() = default;
  explicit HostDescriptor(int number) : number_(number) {}
  HostDescriptor(HostDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  HostDescriptor& operator=(HostDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~HostDescriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

/// The host memory that all guests together may make the service hold.
struct Budget {
  std::size_t bytes_left = std::size_t{256} << 20;
};

/// A share of the budget, given back on destruction.
class Charge {
 public:
  Charge(Budget& budget, std::size_t bytes) : budget_(budget) { resize(bytes); }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { budget_.bytes_left += bytes_; }

  void resize(std::size_t bytes) {
    if (bytes > bytes_ + budget_.bytes_left) throw Failure{ENFILE};
    budget_.bytes_left = budget_.bytes_left + bytes_ - bytes;
    bytes_ = bytes;
  }

 private:
  Budget& budget_;
  std::size_t bytes_ = 0;
};

}  // namespace lazuli::files
