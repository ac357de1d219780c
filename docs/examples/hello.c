/* An ordinary C program: powerpc-linux-gnu-gcc -static -mcpu=440fp -O2 hello.c -o hello */
#include <stdio.h>

int main(void) {
  enum { steps = 100000 };
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double x = (i + 0.5) / steps;
    sum += 4 / (1 + x * x);
  }
  printf("Hello from Blue Gene/L! Pi is about %.9f.\n", sum / steps);
  return 0;
}
