#include <linux/futex.h>
#include <linux/time.h>

#include "firmware/kernel/memory.h"
#include "firmware/kernel/thread.h"

static bool waits_on(const struct Thread* thread, Word address) {
  return thread->wait.kind == WAIT_FUTEX && thread->wait.address == address;
}

long futex_wake(Word address, int count, uint32_t bits) {
  int woken = 0;
  FOR_EACH_THREAD(thread) {
    if (woken < count && waits_on(thread, address) && (thread->wait.bits & bits) != 0) {
      wake(thread, 0);
      ++woken;
    }
  }
  return woken;
}

static long requeue(Word from, int wake_count, Word to, int move_count) {
  if (wake_count < 0 || move_count < 0) return -EINVAL;
  const long woken = futex_wake(from, wake_count, FUTEX_BITSET_MATCH_ANY);
  int moved = 0;
  FOR_EACH_THREAD(thread) {
    if (moved < move_count && waits_on(thread, from)) {
      thread->wait.address = to;
      ++moved;
    }
  }
  return woken + moved;
}

static long check_value(Word address, uint32_t expected) {
  uint32_t value;
  TRY(copy_in(&value, address, sizeof value));
  return value == expected ? 0 : -EAGAIN;
}

long sys_futex(const Word* arguments, enum TimeFormat format) {
  const Word address = arguments[0];
  const Word operation = arguments[1] & FUTEX_CMD_MASK;
  const Word clock = (arguments[1] & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const int value = (int)arguments[2];
  const bool has_bits = operation == FUTEX_WAIT_BITSET || operation == FUTEX_WAKE_BITSET;
  const uint32_t bits = has_bits ? arguments[5] : FUTEX_BITSET_MATCH_ANY;
  if (address % sizeof(uint32_t) != 0 || bits == 0) return -EINVAL;

  struct Wait wait = {WAIT_FUTEX, address, .bits = bits};
  switch (operation) {
    case FUTEX_WAIT: TRY(read_timeout(arguments[3], format, &wait.deadline)); break;
    case FUTEX_WAIT_BITSET: TRY(read_deadline(arguments[3], format, clock, &wait.deadline)); break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET: return futex_wake(address, MAX(value, 1), bits);
    case FUTEX_CMP_REQUEUE: TRY(check_value(address, arguments[5])); __attribute__((fallthrough));
    case FUTEX_REQUEUE: return requeue(address, value, arguments[4], (int)arguments[3]);
    default: return -ENOSYS;
  }
  TRY(check_value(address, value));
  return block(&wait);
}
