/* The expected values are worked out from the definitions in docs/programs.md. */
#include "check.h"

#include <complex.h>
#include <fp2.h>
#include <pthread.h>
#include <signal.h>

static volatile Fp2Pair x = 2 + 3 * I;
static volatile Fp2Pair y = 5 + 7 * I;
static volatile Fp2Pair z = 11 + 13 * I;

#define CHECK_PAIR(value, primary, secondary) CHECK((value) == __cmplx(primary, secondary))

static void arithmetic(void) {
  CHECK_PAIR(__fpadd(x, y), 7, 10);
  CHECK_PAIR(__fpsub(x, y), -3, -4);
  CHECK_PAIR(__fpmul(x, y), 10, 21);
  CHECK_PAIR(__fxmul(x, y), 15, 14);
  CHECK_PAIR(__fxpmul(x, 10), 20, 30);
  CHECK_PAIR(__fxsmul(x, 10), 20, 30);
  CHECK_PAIR(__fxmr(x), 3, 2);
  CHECK_PAIR(__fpneg(x), -2, -3);
  CHECK_PAIR(__fpabs(__cmplx(-1, 2)), 1, 2);
  CHECK_PAIR(__fpnabs(__cmplx(-1, 2)), -1, -2);
  CHECK_PAIR(__fprsp(__cmplx(0.1, 0.2)), 0.1F, 0.2F);
  CHECK_PAIR(__fpsel(__cmplx(1, -1), y, z), 11, 7);
  CHECK(cabs(__fpre(__cmplx(4, 8)) - __cmplx(0.25, 0.125)) < 1e-4);
  CHECK(cabs(__fprsqrte(__cmplx(4, 16)) - __cmplx(0.5, 0.25)) < 1e-4);
  /* Equal primary halves tempt the compiler to give both operands one register. */
  const double same = __creal(x);
  CHECK_PAIR(__fpsub(__cmplx(same, 9), __cmplx(same, 5)), 0, 4);
}

static void multiply_adds(void) {
  CHECK_PAIR(__fpmadd(x, y, z), 57, 94);
  CHECK_PAIR(__fpnmadd(x, y, z), -57, -94);
  CHECK_PAIR(__fpmsub(x, y, z), 53, 88);
  CHECK_PAIR(__fpnmsub(x, y, z), -53, -88);
  CHECK_PAIR(__fxmadd(x, y, z), 79, 68);
  CHECK_PAIR(__fxnmsub(x, y, z), -75, -62);
  CHECK_PAIR(__fxcpmadd(x, y, 10), 52, 73);
  CHECK_PAIR(__fxcsmsub(x, y, 10), 48, 67);
  CHECK_PAIR(__fxcpnpma(x, y, 10), -48, 73);
  CHECK_PAIR(__fxcsnpma(x, y, 10), -48, 73);
  CHECK_PAIR(__fxcpnsma(x, y, 10), 52, -67);
  CHECK_PAIR(__fxcsnsma(x, y, 10), 52, -67);
  CHECK_PAIR(__fxcxma(x, y, 10), 72, 53);
  CHECK_PAIR(__fxcxnpma(x, y, 10), -68, 53);
  CHECK_PAIR(__fxcxnsma(x, y, 10), 72, -47);
  CHECK_PAIR(__fxcxnms(x, y, 10), -68, -47);
  CHECK(__fxcxnpma(__fxpmul(y, __creal(z)), y, __cimag(z)) == y * z);
}

static void loads_and_stores(void) {
  _Alignas(16) double wide[2] = {1, 2};
  _Alignas(8) float narrow[2] = {3, 4};
  _Alignas(8) int integers[2];
  CHECK_PAIR(__lfpd(wide), 1, 2);
  CHECK_PAIR(__lfxd(wide), 2, 1);
  CHECK_PAIR(__lfps(narrow), 3, 4);
  CHECK_PAIR(__lfxs(narrow), 4, 3);
  __stfpd(wide, x);
  __stfxs(narrow, y);
  CHECK(wide[0] == 2 && wide[1] == 3 && narrow[0] == 7 && narrow[1] == 5);
  __stfxd(wide, x);
  __stfps(narrow, y);
  CHECK(wide[0] == 3 && wide[1] == 2 && narrow[0] == 5 && narrow[1] == 7);
  __stfpiw(integers, __fpctiw(__cmplx(1.75, -2.75)));
  CHECK(integers[0] == 2 && integers[1] == -3);
  __stfpiw(integers, __fpctiwz(__cmplx(1.75, -2.75)));
  CHECK(integers[0] == 1 && integers[1] == -2);
}

static void named_registers(void) {
  _Alignas(16) double numbers[8] = {0, 0, 1, 2, 3, 4, 5, 6};
  FP2_REGISTER(sum, 1);
  FP2_REGISTER(value, 2);
  FP2_SET(sum, 0);
  const double* cursor = numbers;
  for (int pair = 0; pair < 3; ++pair) {
    FP2_UPDATE(lfpdux, value, cursor, 16);
    FP2(fpmadd, sum, value, value, sum);
  }
  FP2(fxmr, value, sum);
  FP2(fpsub, value, value, sum);
  FP2_MEMORY(stfpdx, value, numbers, 0);
  CHECK_PAIR(FP2_GET(sum), 35, 56);
  CHECK(numbers[0] == 21 && numbers[1] == -21);
}

/* Runs through several time slices. */
static void* accumulate(void* argument) {
  enum { ROUNDS = 500000 };
  FP2_REGISTER(sum, 3);
  FP2_REGISTER(step, 4);
  FP2_SET(sum, 0);
  FP2_SET(step, __cmplx(1, (long)argument));
  for (int round = 0; round < ROUNDS; ++round) FP2(fpadd, sum, sum, step);
  CHECK_PAIR(FP2_GET(sum), ROUNDS, (double)ROUNDS * (long)argument);
  return NULL;
}

static void overwrite(int number) {
  FP2_REGISTER(sum, 3);
  FP2_SET(sum, __cmplx(number, number));
}

static void secondary_halves_survive_threads_and_signals(void) {
  pthread_t other;
  signal(SIGALRM, overwrite);
  ualarm(300, 300);
  CHECK(pthread_create(&other, NULL, accumulate, (void*)3) == 0);
  accumulate((void*)2);
  CHECK(pthread_join(other, NULL) == 0);
}

CASES(CASE(arithmetic), CASE(multiply_adds), CASE(loads_and_stores), CASE(named_registers),
      CASE(secondary_halves_survive_threads_and_signals))
