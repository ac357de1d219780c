// The host FPU's control and status register. While translated code runs it is the guest's.
#pragma once

#include "cores/support/types.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace lazuli::jit {

enum class Rounding : u8 { nearest, down, up, toward_zero };

#ifdef __x86_64__
inline u32 host_float_state() { return _mm_getcsr(); }
inline void set_host_float_state(u32 state) { _mm_setcsr(state); }
#else
inline u32 host_float_state() { return 0; }
inline void set_host_float_state(u32 /*state*/) {}
#endif

// The layout of MXCSR.
inline constexpr u32 host_inexact = 0x20, host_flags = 0x3F;
constexpr u32 host_control(Rounding rounding) { return 0x1F80 | static_cast<u32>(rounding) << 13; }

/// For host code that may use floating point, as the standard hash tables do when they grow.
class HostFloatGuard {
 public:
  HostFloatGuard() = default;
  HostFloatGuard(const HostFloatGuard&) = delete;
  HostFloatGuard& operator=(const HostFloatGuard&) = delete;
  ~HostFloatGuard() {
    if (host_float_state() != saved_) set_host_float_state(saved_);
  }

 private:
  u32 saved_ = host_float_state();
};

}  // namespace lazuli::jit
