#!/usr/bin/env python3
"""Measure how the commands' time and memory grow with the size of a module.

    bench/scale.py build/spry
    bench/scale.py build/spry --sizes 0.1 0.3 1 3 10 --csv scale.csv
    bench/scale.py build/spry --large 50

It takes each shape of tools/shapes, with and without -gVS, and prints what the largest size costs
over what a tenth of it does. The cost of the same command on an empty shader is first taken from
both, so that start-up hides nothing. The exit status is 1 if a ratio is over 13, or if on
dispatch, breaks, ladder or returns an output of opt or specialize is over 3 times its input.

It needs glslang from `tools/setup peers`, and GNU time. The modules are kept in corpus/scale.
"""
import argparse
import csv
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("SPRY_TOOLS", ROOT / ".deps" / "tools"))
MODULES = ROOT / "corpus" / "scale"
# What size 1 means. A struct has at most 16,383 members, and a switch as many cases.
SHAPES = {"loops": 200, "calls": 300, "locals": 2000, "chain": 2000, "structs": 1000, "uber": 60,
          "dispatch": 1000, "breaks": 1000, "ladder": 1000, "returns": 1000}
# Promoting every variable of these would take a quadratic number of phi operands.
MANY_PHIS = ("dispatch", "breaks", "ladder", "returns")
NEVER_LARGE = {"structs": "it cannot grow that far", "dispatch": "it cannot grow that far",
               "returns": "it cannot grow that far", "calls": "glslang takes too long"}
COMMANDS = ("opt", "specialize", "val", "as", "dis")
MAX_RATIO = 13
MAX_OUTPUT = 3
MAX_LARGE_BYTES = 10**9
EMPTY_SHADER = b"#version 460\nvoid main() {}\n"


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def allow_deep_recursion() -> None:
    """glslang recurses once for each block."""
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))


def module(shape: str, n: int, debug: bool) -> Path:
    """With an N of zero, an empty shader."""
    path = MODULES / f"{shape}-{n}{'-debug' * debug}.spv"
    if not path.exists():
        source = (subprocess.check_output([sys.executable, ROOT / "tools/shapes", shape, str(n)])
                  if n else EMPTY_SHADER)
        MODULES.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=MODULES) as folder:
            Path(folder, "in.comp").write_bytes(source)
            subprocess.run([TOOLS / "bin/glslang", "--quiet", "-V", *["-gVS"] * debug, "in.comp",
                            "--target-env", "vulkan1.2", "-o", "out.spv"], cwd=folder, check=True,
                           preexec_fn=allow_deep_recursion)
            Path(folder, "out.spv").rename(path)
    return path


class Meter:
    def __init__(self, spry: Path, folder: Path, runs: int) -> None:
        self.spry, self.folder, self.runs = spry, folder, runs

    def once(self, command: str, source: Path) -> Cost:
        # A child's peak starts at its parent's, so the parent must be smaller than Python.
        peak = self.folder / "peak"
        output = [] if command == "val" else ["-o", os.devnull]
        words = ["time", "-f", "%M", "-o", str(peak), str(self.spry), command, str(source), *output]
        _, status, usage = os.wait4(os.posix_spawnp("time", words, os.environ), 0)
        if status:
            sys.exit(f"scale: {command} failed on {source}")
        return Cost(usage.ru_utime + usage.ru_stime, 1024 * int(peak.read_text()))

    def best(self, command: str, modules: list[Path]) -> list[Cost]:
        """The modules take turns, so that a change in the machine's load meets them all."""
        if command == "as":
            texts = [self.folder / f"{number}.spvasm" for number in range(len(modules))]
            for words, text in zip(modules, texts):
                subprocess.run([self.spry, "dis", words, "-o", text], check=True)
            modules = texts
        rounds = [[self.once(command, path) for path in modules] for _ in range(self.runs)]
        return [Cost(min(cost.seconds for cost in costs), min(cost.peak_bytes for cost in costs))
                for costs in zip(*rounds)]

    def output_ratio(self, command: str, source: Path) -> float:
        output = self.folder / "out.spv"
        subprocess.run([self.spry, command, source, "-o", output], check=True)
        return output.stat().st_size / source.stat().st_size


def ratios(empty: Cost, small: Cost, large: Cost) -> tuple[float, float]:
    return ((large.seconds - empty.seconds) / max(small.seconds - empty.seconds, 1e-6),
            (large.peak_bytes - empty.peak_bytes) / max(small.peak_bytes - empty.peak_bytes, 1))


def growth(meter: Meter, request: argparse.Namespace) -> bool:
    top = max(request.sizes)
    sizes = sorted({*request.sizes, top / 10})
    rows: list[tuple[object, ...]] = [
        ("shape", "debug", "command", "bytes", "seconds", "peak_bytes")]
    worst = 0.0
    outputs = []
    print(f"{'time / memory':14}{'MB':>6}", *(f"{name:>12}" for name in request.commands))
    for shape in request.shapes:
        for debug in (False, True):
            paths = [module(shape, max(1, round(size * SHAPES[shape])), debug) for size in sizes]
            cells = []
            for command in request.commands:
                empty, *costs = meter.best(command, [module("empty", 0, debug), *paths])
                rows += [(shape, int(debug), command, path.stat().st_size, f"{cost.seconds:.6f}",
                          cost.peak_bytes) for path, cost in zip(paths, costs)]
                time, memory = ratios(empty, costs[sizes.index(top / 10)], costs[-1])
                cells.append(f"{time:5.1f} /{memory:5.1f}")
                worst = max(worst, time, memory)
                if shape in MANY_PHIS and command in ("opt", "specialize"):
                    outputs += [(meter.output_ratio(command, path), f"{command} on {path.name}")
                                for path in paths]
            print(f"{shape + ' -gVS' * debug:14}{paths[-1].stat().st_size / 1e6:6.1f}", *cells,
                  flush=True)
    if request.csv:
        with open(request.csv, "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    print(f"The worst ratio is {worst:.1f}; the limit is {MAX_RATIO}.")
    if outputs:
        ratio, run = max(outputs)
        print(f"The largest output, from {run}, is {ratio:.1f} times its input;"
              f" the limit is {MAX_OUTPUT}.")
    return worst <= MAX_RATIO and all(ratio <= MAX_OUTPUT for ratio, _ in outputs)


def large(meter: Meter, request: argparse.Namespace) -> bool:
    fits = True
    for shape in request.shapes:
        if shape in NEVER_LARGE:
            print(f"{shape:9}left out: {NEVER_LARGE[shape]}")
            continue
        n = 10 * SHAPES[shape]
        bytes_each = module(shape, n, False).stat().st_size / n
        path = module(shape, round(request.large * 1.02e6 / bytes_each), False)
        cost = meter.once("opt", path)
        print(f"{shape:9}{path.stat().st_size / 1e6:6.1f} MB: opt takes {cost.seconds:.1f} s and"
              f" {cost.peak_bytes / 1e6:.0f} MB", flush=True)
        fits &= cost.peak_bytes <= MAX_LARGE_BYTES
    return fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spry", type=Path, help="the command to measure")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--sizes", nargs="+", type=float, default=[1, 10], help="default: 1 10")
    parser.add_argument("--runs", type=int, default=3, help="the best of so many (default: 3)")
    parser.add_argument("--csv", metavar="FILE", help="write every cost there, for tools/plot")
    parser.add_argument("--large", type=float, metavar="MB",
                        help="instead, optimize each shape at this size, and fail above 1 GB")
    request = parser.parse_args()
    if request.runs < 1 or min(request.sizes) <= 0:
        parser.error("runs and sizes must be above zero")
    with tempfile.TemporaryDirectory() as folder:
        meter = Meter(request.spry.resolve(), Path(folder), request.runs)
        sys.exit(0 if (large if request.large else growth)(meter, request) else 1)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"scale: {error}")
