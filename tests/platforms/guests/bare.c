/* A kernel that runs the function SCENARIO and exits with its result. */
#include <hw/bgl_boot.h>
#include <hw/bgl_mailbox.h>
#include <hw/test_interface.h>

#ifndef SCENARIO
#define SCENARIO personality
#endif

#define PERSONALITY ((const volatile struct BglPersonality*)BGL_PERSONALITY_ADDRESS)
#define MAILBOX ((volatile struct BglMailbox*)BGL_MAILBOX_ADDRESS(0))

static void ring(uint32_t word) {
  __asm__ volatile("mtdcr %0,%1" : : "i"(BGL_DCR_TEST_DOORBELL), "r"(word) : "memory");
}

static void print(uint32_t number, char after) {
  uint32_t scale = 1;
  while (number / scale >= 10) scale *= 10;
  for (; scale != 0; scale /= 10) ring(BGL_RING_STDOUT | ('0' + number / scale % 10));
  ring(BGL_RING_STDOUT | after);
}

static void print_error_of(uint32_t command) {
  MAILBOX->command = command;
  ring(BGL_RING_MESSAGE);
  while (MAILBOX->command != BGL_MESSAGE_NONE) {
  }
  print(-MAILBOX->result, ' ');
}

static void print_error_of_write(uint32_t input, uint32_t size) {
  MAILBOX->body.file.call.operation = FILE_WRITE;
  MAILBOX->body.file.call.descriptor = 1;
  MAILBOX->body.file.input = input;
  MAILBOX->body.file.input_size = size;
  print_error_of(BGL_MESSAGE_FILE);
}

int personality(void) {
  print(PERSONALITY->node, '/');
  print(PERSONALITY->node_count, ' ');
  for (int axis = 0; axis < 3; ++axis) {
    print(PERSONALITY->coordinates[axis], '/');
    print(PERSONALITY->shape[axis], ' ');
  }
  print(PERSONALITY->memory_size, ' ');
  print(PERSONALITY->clock_hz, '\n');
  return 0;
}

int bad_messages(void) {
  print_error_of(77);
  MAILBOX->body.print.stream = 3;
  print_error_of(BGL_MESSAGE_PRINT);
  MAILBOX->body.print.stream = 1;
  MAILBOX->body.print.size = 0xFFFFFFFF;
  print_error_of(BGL_MESSAGE_PRINT);
  print_error_of_write(0, 0xFFFFFFFF);
  print_error_of_write(PERSONALITY->memory_size - 4, 8);
  print_error_of_write(0xFFFFFFFC, 8);
  return 0;
}

/* Node 3 ends first, with 0, and then nodes 2, 1 and 0, with 12, 11 and 10. */
int exit_by_node(void) {
  const uint32_t node = PERSONALITY->node;
  for (volatile uint32_t wait = (3 - node) * 10000; wait != 0; --wait) {
  }
  return node == 3 ? 0 : 10 + (int)node;
}

int bad_doorbell(void) {
  ring(0x7F000000);
  return 0;
}

int doze(void) {
  const uint32_t wait_enable = 0x40000;
  __asm__ volatile("mtmsr %0; isync" : : "r"(wait_enable));
  return 1;
}

int reset(void) {
  const uint32_t system_reset = 0x30000000;
  __asm__ volatile("mtdbcr0 %0; isync" : : "r"(system_reset));
  return 1;
}

int _start(void) { return SCENARIO(); }
