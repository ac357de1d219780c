// Assertions that many tests of the command line share.
#pragma once

#include <catch2/catch.hpp>

#include "tests/support/run.hpp"

namespace lazuli::test {

/// The command ended with `status`, and its standard error has each of `phrases`.
inline void expect_message(const Result& result, int status,
                           const std::vector<std::string>& phrases) {
  INFO(result.err);
  CHECK(result.status == status);
  for (const std::string& phrase : phrases) CHECK_THAT(result.err, Catch::Contains(phrase));
}

/// The command was refused as bad input, before any output.
inline void expect_refusal(const Result& result, const std::vector<std::string>& phrases) {
  expect_message(result, 125, phrases);
  CHECK(result.out.empty());
}

/// The standard output of a command that has to succeed.
inline std::string output_of(const Result& result) {
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

}  // namespace lazuli::test
