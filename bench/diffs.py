#!/usr/bin/env python3
"""Compare `spry diff` with spirv-diff.

    bench/diffs.py build/spry variants FOLDER   each module against the next in size
    bench/diffs.py build/spry passes FOLDER     each module before and after single passes
    bench/diffs.py build/spry scale [N]         processor time on shapes of size N and 4N

Changed lines are those that begin with '-' or '+', but for the header's. Pairs on which spirv-diff
fails, or takes over 20 seconds, are counted and left out.
"""
import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Iterable, Iterator, Optional

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("SPRY_TOOLS", ROOT / ".deps" / "tools")) / "bin"
PEER = [str(TOOLS / "spirv-diff")]
BUILDS: list[list[str]] = [[], ["-O"], ["-O", "--strip-debug"]]
PASSES = ["--inline", "--promote-variables", "--forward-loads", "--number-values", "--merge-blocks",
          "--remove-dead-code", "--strip-debug", "-O"]
HEADERS = (b"--- ", b"+++ ", b"-; ", b"+; ")
Pair = tuple[Path, Path]


def measure(command: list[str], pair: Pair) -> Optional[tuple[int, float]]:
    """The changed lines and the processor's seconds."""
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(["prlimit", "--cpu=20", "--as=4000000000", "--core=0", *command, *pair],
                          capture_output=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    lines = sum(line.startswith((b"-", b"+")) and not line.startswith(HEADERS)
                for line in done.stdout.splitlines())
    return (lines, seconds) if done.returncode in (0, 1) and not done.stderr else None


def compare(title: str, spry: str, pairs: Iterable[Pair]) -> None:
    rows, left_out = [], 0
    for pair in pairs:
        ours, theirs = measure([spry, "diff"], pair), measure(PEER, pair)
        assert ours, pair
        if theirs:
            rows.append((*ours, *theirs, ours[0] > theirs[0]))
        else:
            left_out += 1
    lines, seconds, peer_lines, peer_seconds, longer = map(sum, zip(*rows))
    print(f"{title:22}{len(rows):4} pairs {lines:8,} lines, spirv-diff {peer_lines:8,}: "
          f"{lines / max(peer_lines, 1):.2f}; longer on {longer}, {left_out} left out; "
          f"{seconds:.1f} s against {peer_seconds:.1f} s", flush=True)


def built(spry: str, flags: list[str], modules: list[Path], folder: Path) -> list[Path]:
    if not flags:
        return modules
    outputs = [folder / f"{k}.spv" for k in range(len(modules))]
    for module, output in zip(modules, outputs):
        subprocess.run([spry, "opt", "--scalar-block-layout", *flags, module, "-o", output],
                       check=True)
    return outputs


def scaled_pairs(spry: str, n: int, folder: Path) -> Iterator[tuple[str, Pair]]:
    def compiled(name: str, source: str) -> Path:
        subprocess.run([TOOLS / "glslang", "-V", "--quiet", "--stdin", "-S", "comp", "-o",
                        folder / name], input=source, text=True, check=True)
        return folder / name

    def source_of(shape: str) -> str:
        return subprocess.check_output([ROOT / "tools" / "shapes", shape, str(n)], text=True)

    def repeats(name: str, odd: int) -> Path:
        body = "".join("v *= v;\n" if k % odd == 0 else "v += 1u;\n" for k in range(8 * n))
        return compiled(name, f"#version 460\nshared uint v;\nvoid main() {{\n{body}}}")

    shapes = {shape: compiled(shape, source_of(shape)) for shape in ("calls", "chain", "locals")}
    for shape, module in shapes.items():
        yield f"{shape}, and after -O", (module, built(spry, ["-O"], [module], folder)[0])
    yield "chain against locals", (shapes["chain"], shapes["locals"])
    yield "equal statements", (repeats("a", 97), repeats("b", 101))


def scale(spry: str, n: int, folder: Path) -> None:
    for size in (n, 4 * n):
        for title, pair in scaled_pairs(spry, size, folder):
            results = [measure(command, pair) for command in ([spry, "diff"], PEER)]
            ours, theirs = (f"{r[0]:,} lines in {r[1]:.2f} s" if r else "failed" for r in results)
            print(f"{title:22}{sum(path.stat().st_size for path in pair):11,} bytes: {ours}; "
                  f"spirv-diff {theirs}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spry")
    parser.add_argument("subject", choices=["variants", "passes", "scale"])
    parser.add_argument("input", metavar="FOLDER|N", nargs="?", default="1000")
    parser.add_argument("--every", type=int, default=1, help="take only one pair in so many")
    arguments = parser.parse_args()
    spry, every = arguments.spry, arguments.every
    modules = sorted(Path(arguments.input).rglob("*.spv"), key=lambda m: (m.stat().st_size, m))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.subject == "scale":
            scale(spry, int(arguments.input), folder)
        elif arguments.subject == "passes":
            for flag in PASSES:
                chosen = modules[::every]
                compare(flag, spry, zip(chosen, built(spry, [flag], chosen, folder)))
        else:
            chosen = [m for pair in list(zip(modules, modules[1:]))[::every] for m in pair]
            for flags in BUILDS:
                made = built(spry, flags, chosen, folder)
                compare(" ".join(flags) or "as compiled", spry, zip(made[::2], made[1::2]))


if __name__ == "__main__":
    main()
