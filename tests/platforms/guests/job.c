/* Does what its first argument says. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char** environ;

static int* volatile nowhere;

__attribute__((noinline)) void store_nowhere(void) { *nowhere = 1; }

__attribute__((noinline)) void run_nonsense(void) { __asm__ volatile(".long 0"); }

static void list(char** strings) {
  for (; *strings != NULL; ++strings) printf("<%s>", *strings);
  printf("\n");
}

/* Leaves each line unfinished for a while, as an invitation to mix them up. */
static void stammer(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  for (const char* letter = "first\nsecond\nunfinished"; *letter != 0; ++letter) putchar(*letter);
}

int main(int argc, char** argv) {
  const char* task = argc > 1 ? argv[1] : "";
  if (strcmp(task, "list") == 0) list(argv + 1), list(environ);
  if (strcmp(task, "exit") == 0) return atoi(argv[2]);
  if (strcmp(task, "store") == 0) store_nowhere();
  if (strcmp(task, "nonsense") == 0) run_nonsense();
  if (strcmp(task, "pause") == 0) pause();
  if (strcmp(task, "sleep") == 0) sleep(100000);
  if (strcmp(task, "stammer") == 0) stammer();
  if (strcmp(task, "streams") == 0) printf("out\n"), fflush(stdout), fprintf(stderr, "err");
  if (strcmp(task, "copy") == 0) {
    FILE* file = argc > 2 ? fopen(argv[2], "r") : stdin;
    if (file == NULL) return 1;
    for (int byte; (byte = getc(file)) != EOF;) putchar(byte);
  }
  return 0;
}
