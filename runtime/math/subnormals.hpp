// Subnormal numbers slow some processors a hundredfold, so `fast` arithmetic flushes them to zero.
#pragma once

#include <cstdint>

namespace paraiso::math {

/// Sets whether this thread flushes subnormals, and restores the caller's mode at the end of its scope.
class SubnormalMode {
 public:
  explicit SubnormalMode(bool flush) : saved_(read()) { write(flush ? saved_ | kFlush : saved_ & ~kFlush); }
  ~SubnormalMode() { write(saved_); }
  SubnormalMode(const SubnormalMode&) = delete;
  SubnormalMode& operator=(const SubnormalMode&) = delete;

 private:
#if defined(__x86_64__)
  using Control = std::uint32_t;
  static constexpr Control kFlush = 0x8040;  // results and operands
  static Control read() {
    Control control = 0;
    asm volatile("stmxcsr %0" : "=m"(control) : : "memory");
    return control;
  }
  static void write(Control control) { asm volatile("ldmxcsr %0" : : "m"(control) : "memory"); }
#elif defined(__aarch64__)
  using Control = std::uint64_t;
  static constexpr Control kFlush = Control{1} << 24;
  static Control read() {
    Control control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control) : : "memory");
    return control;
  }
  static void write(Control control) { asm volatile("msr fpcr, %0" : : "r"(control) : "memory"); }
#else
  using Control = int;
  static constexpr Control kFlush = 0;
  static Control read() { return 0; }
  static void write(Control) {}
#endif

  Control saved_;
};

}  // namespace paraiso::math
