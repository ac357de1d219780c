#include "firmware/kernel/poll.h"

#include <asm/poll.h>

#include "firmware/kernel/files.h"
#include "firmware/kernel/memory.h"
#include "firmware/kernel/signals.h"

static long poll_until(Word address, Word count, Ticks deadline, Word mask, Word mask_size) {
  if (count > FILE_MAX_DESCRIPTORS) return -EINVAL;
  TRY(check_writable(address, count * sizeof(struct pollfd)));
  long ready = 0;
  for (struct pollfd* entry = (struct pollfd*)address; count-- > 0; ++entry) {
    const short possible = entry->events & (POLLIN | POLLOUT | POLLRDNORM | POLLWRNORM);
    entry->revents = entry->fd < 0 ? 0 : is_error(check_open(entry->fd)) ? POLLNVAL : possible;
    ready += entry->revents != 0;
  }
  if (ready > 0) return ready;
  return block_with_mask(&(struct Wait){WAIT_TIME, .deadline = deadline}, mask, mask_size);
}

long sys_poll(Word entries, Word count, int milliseconds) {
  const Ticks duration = milliseconds < 0 ? NEVER : ticks_of_milliseconds(milliseconds);
  return poll_until(entries, count, deadline_after(duration), 0, 0);
}

long sys_ppoll(const Word* arguments, enum TimeFormat format) {
  Ticks deadline;
  TRY(read_timeout(arguments[2], format, &deadline));
  return poll_until(arguments[0], arguments[1], deadline, arguments[3], arguments[4]);
}

/* Returns how many descriptors are in the set, which is emptied unless `can_be_ready`. */
static long select_from(Word address, Word count, bool can_be_ready) {
  enum { BITS = 8 * sizeof(Word) };
  if (address == 0) return 0;
  const Word size = align_up(count, BITS) / 8;
  TRY(check_writable(address, size));
  long members = 0;
  for (Word descriptor = 0; descriptor < count; ++descriptor) {
    if ((((const Word*)address)[descriptor / BITS] >> descriptor % BITS & 1) == 0) continue;
    TRY(check_open((int)descriptor));
    ++members;
  }
  if (!can_be_ready) memset((void*)address, 0, size);
  return can_be_ready ? members : 0;
}

long sys_select(const Word* arguments, enum TimeFormat format) {
  enum { READ_SET = 1, EXCEPTION_SET = 3 };
  if ((int)arguments[0] < 0) return -EINVAL;
  struct Wait wait = {WAIT_TIME, arguments[4], format};
  TRY(read_timeout(arguments[4], format, &wait.deadline));
  Word mask[2] = {0};
  if (format != TIMEVAL && arguments[5] != 0) TRY(copy_in(mask, arguments[5], sizeof mask));

  long ready = 0;
  for (int set = READ_SET; set <= EXCEPTION_SET; ++set) {
    const long members =
        select_from(arguments[set], MIN(arguments[0], FILE_MAX_DESCRIPTORS), set != EXCEPTION_SET);
    TRY(members);
    ready += members;
  }
  return ready > 0 ? ready : block_with_mask(&wait, mask[0], mask[1]);
}
