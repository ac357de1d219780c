#include "check.h"

#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>
#include <stdexcept>

namespace {

void exceptions_across_threads() {
  auto failure = std::async(std::launch::async, [] { throw std::runtime_error("thrown"); });
  std::string caught;
  try {
    failure.get();
  } catch (const std::runtime_error& error) {
    caught = error.what();
  }
  CHECK(caught == "thrown");
}

void exception_from_handler() {
  static volatile double input = 1.5;
  const double kept = input * 3;
  signal(SIGUSR1, [](int number) { throw number; });
  int caught = 0;
  try {
    // Through a pointer, since the compiler takes it that `raise` throws nothing.
    reinterpret_cast<int (*)(int)>(opaque(reinterpret_cast<void*>(raise)))(SIGUSR1);
  } catch (int number) {
    caught = number;
  }
  CHECK(caught == SIGUSR1 && kept == 4.5);
}

void streams_and_file_system() {
  namespace fs = std::filesystem;
  fs::create_directories("a/b");
  std::ofstream("a/b/c") << 2.5 << '\n';
  fs::copy_file("a/b/c", "a/d");
  double value = 0;
  std::ifstream("a/d") >> value;
  CHECK(value == 2.5 && fs::file_size("a/d") == 4);
  CHECK(fs::canonical("a/b/../d") == fs::current_path() / "a/d");
  CHECK(fs::remove_all("a") == 4);
}

void openmp() {
  long sum = 0;
  int team = 0;
#pragma omp parallel num_threads(4) reduction(+ : team)
  {
    ++team;
#pragma omp for reduction(+ : sum) schedule(dynamic, 7)
    for (int value = 1; value <= 1000; ++value) sum += value;
  }
  CHECK(team == 4 && sum == 500500);
}

void mathematics() {
  const volatile double half = 0.5;
  CHECK(std::abs(std::sin(std::asin(half)) - 0.5) < 1e-15 && std::sqrt(half * half) == 0.5);
}

}  // namespace

CASES(CASE(exceptions_across_threads), CASE(exception_from_handler), CASE(streams_and_file_system),
      CASE(openmp), CASE(mathematics))
