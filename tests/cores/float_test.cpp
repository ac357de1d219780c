// Floating-point instructions against MPFR. Translated code uses the host's FPU and works out the
// FPSCR late, so results and status are checked after single instructions, runs and loops alike.
#include <fmt/format.h>

#include <bit>
#include <catch2/catch.hpp>
#include <cmath>

#include "tests/cores/rig/float_model.hpp"
#include "tests/cores/rig/rig.hpp"

namespace lazuli::test {
namespace {

using Steps = std::vector<FloatStep>;

/// The steps run `passes` times from each start in turn.
struct Trial {
  Steps steps;
  std::vector<FloatState> starts;
  u32 passes = 1;
};

constexpr std::size_t state_words = 4 * FloatState::registers + 2;

constexpr std::string_view frame = R"(
.macro registers op
  .irp n, 0,1,2,3,4,5
    li r2, 16 * \n; \op \n, r10, r2
  .endr
.endm
.macro begin passes
1:registers lfpdx
  lfd f31, 96(r10); mtfsf 255, f31; lwz r2, 96(r10); mtcr r2; li r2, \passes; mtctr r2
2:
.endm
.macro repeat end
  bdnz 2b
  mffs f31; stfd f31, 96(r10); mfcr r2; stw r2, 96(r10)
  registers stfpdx
  addi r10, r10, 112; set r2, states + 112 * \end; cmplw r10, r2; blt 1b
.endm
  set r10, states
)";

Words words_of(const FloatState& state) {
  Words words;
  for (const auto& pair : state.f) {
    for (const u64 half : pair) words.insert(words.end(), {u32(half >> 32), u32(half)});
  }
  words.insert(words.end(), {state.cr, state.fpscr, 0, 0});
  return words;
}

std::string show(const Words& words) {
  std::string text;
  for (std::size_t i = 0; i + 2 < state_words; i += 2) {
    text += fmt::format("{}{:08x}{:08x}", i % 4 == 0 ? " " : ":", words[i], words[i + 1]);
  }
  return text +
         fmt::format(" cr {:08x} fpscr {:08x}\n", words[state_words - 2], words[state_words - 1]);
}

std::string program(std::span<const Trial> trials) {
  std::string code(frame);
  std::string data = ".balign 4096\nstates:\n";
  std::size_t count = 0;
  for (const Trial& trial : trials) {
    code += fmt::format("begin {}\n", trial.passes);
    for (const FloatStep& step : trial.steps) code += step.text + "\n";
    code += fmt::format("repeat {}\n", count += trial.starts.size());
    for (const FloatState& start : trial.starts) {
      data += fmt::format(".long {}\n", fmt::join(words_of(start), ","));
    }
  }
  return fmt::format("{}set r4, states; set r5, 112 * {}; b finish\n{}", code, count, data);
}

Words expected_end(const Trial& trial, FloatState state) {
  for (u32 pass = 0; pass < trial.passes; ++pass) {
    for (const FloatStep& step : trial.steps) step.apply(state);
  }
  return words_of(state);
}

/// Empty if every engine and timing mode ends each trial as the model does.
std::string disagreement(std::span<const Trial> trials) {
  const Bytes image = assemble_program(program(trials));
  std::vector<std::pair<Words, Words>> journeys;
  for (const Trial& trial : trials) {
    for (const FloatState& start : trial.starts) {
      journeys.emplace_back(words_of(start), expected_end(trial, start));
    }
  }
  for (const Timing timing : both_timings) {
    for (const Execution& execution : engines(timing)) {
      const Words log = run_once(image, {.execution = execution}).front().log;
      if (log.size() != journeys.size() * (state_words + 2)) return "the program did not finish";
      auto at = log.begin();
      for (const auto& [start, expected] : journeys) {
        const Words found(at, at + state_words + 2);
        at += state_words + 2;
        if (found == expected) continue;
        return fmt::format("{}\nfrom {}found{}not  {}", describe(execution), show(start),
                           show(found), show(expected));
      }
    }
  }
  return "";
}

/// Checks many trials in one program, and reduces any that fails.
template <class MakeTrial>
void check_trials(u32 programs, MakeTrial make_trial) {
  for (const u32 seed : seeds(programs)) {
    Random random(seed);
    std::vector<Trial> trials(80);
    std::ranges::generate(trials, [&] { return make_trial(random); });
    if (disagreement(trials).empty()) continue;

    trials = reduce(trials,
                    [](const auto& rest) { return !rest.empty() && !disagreement(rest).empty(); });
    Trial& last = trials.back();
    last.steps = reduce(Steps(last.steps), [&](const Steps& rest) {
      last.steps = rest;
      return !disagreement(trials).empty();
    });
    std::string text;
    for (const FloatStep& step : last.steps) text += step.text + "\n";
    FAIL(fmt::format("seed {}, after {} other trials: {}in {} passes of\n{}", seed,
                     trials.size() - 1, disagreement(trials), last.passes, text));
  }
  SUCCEED();
}

/// Inexact is often set already, as it is in real programs, since that opens quicker paths.
std::vector<FloatState> starts(Random& random, std::size_t count, bool tame) {
  std::vector<FloatState> states(count);
  for (FloatState& state : states) {
    for (const u32 side : {0, 1}) {
      for (u32 n = 0; n < FloatState::registers; n += 3) {
        const Operands in = hard_operands(random);
        state.f[n][side] = in.a;
        state.f[n + 1][side] = in.b;
        state.f[n + 2][side] = in.c;
      }
      for (auto& pair : state.f) {
        const double value = random.between(-999, 999) / random.among({64.0, 331.0});
        if (tame && !random.one_in(12)) pair[side] = std::bit_cast<u64>(value);
      }
    }
    const u32 mask = random.among({0U, 3U, 3U, 3U, 0xFFU, 0xFFFF'F7FFU});
    state.fpscr = reference_status(random.word() & mask, random.one_in(2) ? ppc::fpscr::xx : 0);
    state.cr = random.word();
  }
  return states;
}

FloatStep some_fp2_step(Random& random) {
  for (;;) {
    const Fp2Instruction& row = random.among(fp2_instructions());
    if (is_modelled(row)) return fp2_step(random, row);
  }
}

TEST_CASE("each scalar instruction agrees with MPFR") {
  check_trials(12, [](Random& random) {
    return Trial{{scalar_step(random)}, starts(random, 40, false)};
  });
}

TEST_CASE("each FP2 instruction agrees with MPFR and leaves the FPSCR alone") {
  const auto rows = fp2_instructions();
  std::size_t next = 0;
  check_trials(6, [&](Random& random) {
    while (!is_modelled(rows[++next % rows.size()])) continue;
    return Trial{{fp2_step(random, rows[next % rows.size()])}, starts(random, 30, false)};
  });
}

TEST_CASE("runs and loops of scalar, FP2 and FPSCR instructions agree with MPFR") {
  check_trials(12, [](Random& random) {
    const u32 fp2_share = random.among({0, 0, 4, 8});
    Steps steps(random.between(2, 12));
    std::ranges::generate(steps, [&] {
      if (random.one_in(8)) return status_step(random);
      return random.below(10) < fp2_share ? some_fp2_step(random) : scalar_step(random);
    });
    return Trial{steps, starts(random, 6, !random.one_in(4)), random.among({1U, 1U, 3U, 12U})};
  });
}

TEST_CASE("negated multiply-adds round first and negate afterwards") {
  struct Case {
    const char* name;
    u32 mode;
    Words expected;
  };
  const Case row = GENERATE(values<Case>({{"fnmadd", 0, {0xBFF0'0000, 0}},
                                          {"fnmadd", 2, {0xBFF0'0000, 1}},
                                          {"fnmadd", 3, {0xBFF0'0000, 0}},
                                          {"fnmadds", 2, {0xBFF0'0000, 0x2000'0000}},
                                          {"fpnmadd", 2, {0xBFF0'0000, 1}},
                                          {"fnmsub", 2, {0xBFF0'0000, 0}},
                                          {"fnmsub", 3, {0xBFEF'FFFF, 0xFFFF'FFFF}}}));
  CHECK(log_of(fmt::format("setf f1,0x3FF<<52; setf f2,(0x3FF-60)<<52; mtfsfi 7,{}\n"
                           "{} f3,f1,f1,f2; logf f3",
                           row.mode, row.name)) == row.expected);
}

TEST_CASE("estimates are as good as their manuals promise") {
  const auto [name, root, bits] = GENERATE(table<std::string, bool, int>(
      {{"fpre", false, 13}, {"fprsqrte", true, 13}, {"fres", false, 8}, {"frsqrte", true, 5}}));
  Random random(1);
  std::vector<double> inputs{0.0, -0.0, INFINITY, -2.0};
  while (inputs.size() < 200) inputs.push_back(std::ldexp(random.word(), random.between(-130, 70)));
  const bool paired = name.starts_with("fp");
  std::string text;
  for (const double input : inputs) {
    text +=
        fmt::format("setf f1,{:#x}; fsmfp f1,f1; {} f2,f1; {} logf f2\n", std::bit_cast<u64>(input),
                    name, paired && random.one_in(2) ? "fxmr f2,f2;" : "");
  }
  const Words log = log_of(text);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto found = std::bit_cast<double>(u64{log.at(2 * i)} << 32 | log.at(2 * i + 1));
    const double exact = 1 / (root ? std::sqrt(inputs[i]) : inputs[i]);
    CAPTURE(name, inputs[i], found);
    CHECK((std::isnan(exact)
               ? std::isnan(found)
               : found == exact || std::abs(found / exact - 1) < std::ldexp(1, -bits)));
  }
}

TEST_CASE("FP2 loads and stores move the halves that their names say") {
  // Signalling NaNs, in either format, which must pass unchanged.
  const Words memory{0x7FF0'0001, 0xFF80'0002, 0xFFF0'0003, 4};
  const std::array<u64, 2> halves{0x7FF0'0000'2000'0000, 0xC008'0000'4000'0000};
  for (const Fp2Instruction& row : fp2_instructions()) {
    if (row.opcode != 31) continue;
    const bool store = row.name[0] == 's';
    const std::string_view form = row.name.substr(store ? 3 : 2);
    const std::map<char, std::vector<u32>> orders{{'s', {1}}, {'x', {1, 0}}, {'p', {0, 1}}};

    Words stored = memory;
    std::array<u64, 2> loaded = halves;
    std::size_t at = 0;
    for (const u32 side : orders.at(form[0])) {
      if (form[1] == 'd') {
        loaded[side] = u64{memory[at]} << 32 | memory[at + 1];
        stored[at++] = halves[side] >> 32;
      } else {
        loaded[side] = ppc::widen_single(memory[at]);
      }
      stored[at++] = form[1] == 's' ? ppc::narrow_double(halves[side]) : u32(halves[side]);
    }
    Words expected = store ? stored : memory;
    for (const u64 half : store ? halves : loaded) {
      expected.insert(expected.end(), {u32(half >> 32), u32(half)});
    }
    expected.push_back(form.ends_with("ux") ? 0 : 48);

    CAPTURE(row.name);
    CHECK(log_of(fmt::format(R"(
      setf f1,{:#x}; setf f2,{:#x}; fsmfp f1,f2
      set r5,cell; addi r3,r5,-48; li r4,48; {} f1,r3,r4
      .irp at,0,4,8,12; show lwz,\at(r5); .endr
      logf f1; fxmr f1,f1; logf f1; show subf,r3,r5; exit
      .balign 32; cell: .long {})",
                             halves[0], halves[1], row.name, fmt::join(memory, ","))) == expected);
  }
}

TEST_CASE("scalar instructions and loads keep the secondary half") {
  CHECK(log_of(R"(
    setf f2,0x1122334455667788; fsmfp f1,f2
    lfs f1,0(0); lfd f1,0(0); fadd f1,f1,f1; fmuls f1,f1,f1; fctiw f1,f1; fmr f1,f3; mffs f1
    fsmtp f1,f1; logf f1)") == Words{0x1122'3344, 0x5566'7788});
}

TEST_CASE("a guest's rounding mode does not leak into the host") {
  CHECK(log_of(R"(
    setf f1,0x3FF<<52; setf f2,(0x3FF-60)<<52; mtfsfi 7,2; li r2,9000; mtctr r2
    1: fadd f1,f1,f2; bdnz 1b; logf f1)") == Words{0x3FF0'0000, 9000});
  const volatile double tiny = 0x1p-60;
  CHECK(1 + tiny == 1);
}

TEST_CASE("the later forms of mffs in the C library act as plain mffs") {
  // mffsl and mffscrni with a rounding mode of 1.
  CHECK(log_of(R"(
    mtfsfi 7,2
    .irp word, 0xFC38048E, 0xFC370C8E, 0xFC20048E
      .long \word; stfd f1,0(0); show lwz,4(0)
    .endr)") == Words{2, 2, 2});
}

}  // namespace
}  // namespace lazuli::test
