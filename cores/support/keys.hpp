#pragma once

#include <string>
#include <string_view>

#include "cores/support/types.hpp"

namespace lazuli {

/// Where a timing parameter's default comes from. `choice` marks keys that are not hardware facts.
enum class Origin : u8 { choice, published, measured, assumed };

enum class Quantity : u8 { count, bytes, cycles, hertz, bytes_per_second };

struct NumberKey {
  std::string_view name;
  Quantity quantity = Quantity::count;
  u64 min = 0;
  u64 max = 0;
  bool power_of_two = false;
  Origin origin = Origin::choice;
  std::string_view doc;
};

/// A model's settings are a plain struct whose `void keys(KeyVisitor&)` names each member once.
/// Reading a platform, printing it and suggesting a key are all visitors.
class KeyVisitor {
 public:
  virtual ~KeyVisitor() = default;
  virtual void number(const NumberKey& key, u64& value) = 0;
  virtual void flag(std::string_view name, std::string_view doc, bool& value) = 0;
  virtual void text(std::string_view name, std::string_view doc, std::string& value) = 0;
  /// The name of a file, which a platform gives relative to itself.
  virtual void file(std::string_view name, std::string_view doc, std::string& value) {
    text(name, doc, value);
  }
  virtual void enter(std::string_view table) = 0;
  virtual void leave() = 0;

  template <class Settings>
  void table(std::string_view name, Settings& settings) {
    enter(name);
    settings.keys(*this);
    leave();
  }
};

}  // namespace lazuli
