#pragma once

#include <asmjit/x86.h>

#include <cstring>
#include <stdexcept>

#include "cores/jit/runtime.hpp"

namespace lazuli::jit::x86 {

namespace host = asmjit::x86;
using asmjit::Label;
using host::Gp;
using host::Mem;
using host::Xmm;

inline Mem absolute(LowPointer address, u32 size = 0) { return host::ptr_abs(u64{address}, size); }

/// Code that is being assembled for a known address.
class Assembly : asmjit::ErrorHandler {
 public:
  explicit Assembly(u8* address) : address_(address) {
    holder_.init(asmjit::Environment(asmjit::Arch::kX64), low(address));
    holder_.setErrorHandler(this);
    holder_.attach(&as);
  }

  [[nodiscard]] LowPointer here() const { return low(address_ + as.offset()); }

  /// Puts the code in place, and returns its size.
  std::size_t finish() {
    holder_.flatten();
    holder_.relocateToBase(low(address_));
    std::memcpy(address_, as.bufferData(), as.offset());
    return as.offset();
  }

 private:
  void handleError(asmjit::Error /*error*/, const char* message,
                   asmjit::BaseEmitter* /*origin*/) override {
    throw std::logic_error(message);
  }

  u8* address_;
  asmjit::CodeHolder holder_;

 public:
  host::Assembler as;
};

}  // namespace lazuli::jit::x86
