#!/usr/bin/env python3
"""Times Lazuli beside qemu-ppc on the same binaries, and measures what an idle node costs.

A ratio is QEMU's CPU time over Lazuli's, so above 1 Lazuli is the faster. Each time is the least
of several runs, taken in turn. The exit status is 1 if a target is missed, 2 if a run goes wrong.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
INTEGER = ("calls", "branches", "bytecode", "bytes", "sort", "hash")
FLOATING = ("stream", "dense", "libm", "fft")
TIMINGS = ("functional", "cycle")
TARGETS = {
    "integer": {"functional": 1.0, "cycle": 0.5},
    "floating": {"functional": 10.0, "cycle": 3.0},
    "extra": {"functional": 0.0, "cycle": 0.0},
}
QEMU = ["qemu-ppc", "-cpu", "440epx"]


class BenchError(Exception):
    """A run that cannot be measured."""


@dataclass
class Run:
    output: bytes
    seconds: float
    bytes_resident: int


def measure(command: list[str]) -> Run:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode != 0:
            said = (out.read() + err.read()).decode(errors="replace")
            raise BenchError(f"{' '.join(command)} ended with {child.returncode}\n{said}")
        return Run(out.read(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def build(name: str, folder: Path) -> Path:
    source = HERE / "programs" / f"{name}.c"
    flags = ["-static", "-O2", "-mcpu=440fp"]
    measure(["powerpc-linux-gnu-gcc", *flags, str(source), "-lm", "-o", str(folder / name)])
    return folder / name


@dataclass
class Bench:
    lazuli: list[str]
    timings: list[str]
    repeats: int
    missed: int = 0

    def mark(self, met: bool) -> str:
        self.missed += not met
        return " " if met else "!"

    def compare(self, program: Path, kind: str) -> dict[str, float]:
        """Prints one row and returns its ratios."""
        commands = {"qemu": QEMU} | {t: [*self.lazuli, "--timing", t] for t in self.timings}
        best = dict.fromkeys(commands, float("inf"))
        for _ in range(self.repeats):
            runs = {name: measure([*command, str(program)]) for name, command in commands.items()}
            for name, run in runs.items():
                if run.output != runs["qemu"].output:
                    raise BenchError(f"{program.name} prints otherwise in {name} than in QEMU")
                best[name] = min(best[name], run.seconds)
        ratios = {timing: best["qemu"] / best[timing] for timing in self.timings}
        cells = "".join(
            f"{best[timing]:11.3f} s{ratio:7.2f}x{self.mark(ratio >= TARGETS[kind][timing])}"
            for timing, ratio in ratios.items()
        )
        print(f"{program.name:16}{best['qemu']:7.3f} s{cells}", flush=True)
        return ratios

    def speed(self, kind: str, programs: list[Path]) -> None:
        if not programs:
            return
        print(f"{kind:16}{'qemu-ppc':>9}" + "".join(f"{timing:>21} " for timing in self.timings))
        rows = [self.compare(program, kind) for program in programs]
        means = [statistics.geometric_mean(row[timing] for row in rows) for timing in self.timings]
        print(f"{'geometric mean':25}" + "".join(f"{mean:20.2f}x " for mean in means))
        if kind != "extra":
            targets = "".join(f"{TARGETS[kind][timing]:20.2f}x " for timing in self.timings)
            print(f"{'target for each':25}{targets}")
        print()

    def footprint(self, empty: Path) -> None:
        alone = [measure([*self.lazuli, str(empty)]) for _ in range(self.repeats)]
        few, many = (measure([*self.lazuli, "--shape", s, str(empty)]) for s in ("4x4x4", "8x8x8"))
        per_node = (many.bytes_resident - few.bytes_resident) / (8**3 - 4**3)
        for name, value, limit, unit in (
            ("empty program", min(run.seconds for run in alone), 0.1, "s"),
            ("empty program", max(run.bytes_resident for run in alone) / 1e6, 50, "MB"),
            ("further node", per_node / 1e3, 200, "KB"),
        ):
            print(f"{name:16}{value:7.3g} {unit:2}{self.mark(value < limit)} limit: {limit} {unit}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "programs",
        nargs="*",
        default=[*INTEGER, *FLOATING, "empty"],
        help=f"any of {', '.join(INTEGER + FLOATING)} and empty (default: all), or the path of a "
        "static PowerPC program whose output does not depend on time",
    )
    parser.add_argument("--lazuli", default=HERE.parents[1] / "build/bin/lazuli", type=Path)
    parser.add_argument("--timing", choices=TIMINGS, help="time only this mode")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each (default: 3)")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    chosen: list[str] = arguments.programs
    bench = Bench(
        [str(arguments.lazuli.resolve()), "run", "bgl-node"],
        [arguments.timing] if arguments.timing else list(TIMINGS),
        arguments.repeats,
    )
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for kind, names in (("integer", INTEGER), ("floating", FLOATING)):
                bench.speed(kind, [build(name, Path(scratch)) for name in names if name in chosen])
            extras = [name for name in chosen if name not in (*INTEGER, *FLOATING, "empty")]
            bench.speed("extra", [Path(name).resolve(strict=True) for name in extras])
            if "empty" in chosen:
                bench.footprint(build("empty", Path(scratch)))
        except (BenchError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 2
    if bench.missed:
        print(f"! marks the {bench.missed} missed targets")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
