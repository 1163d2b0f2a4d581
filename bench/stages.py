#!/usr/bin/env python3
"""Compare `spry pipeline` with optimizing each stage alone, by spirv-opt -O and by spry opt.

    bench/stages.py build/spry FOLDER...

Modules such as sky.vert.spv and sky.frag.spv, with one name in one folder, are taken for the stages
of a pipeline. Those that spry refuses are listed and left out. spirv-val checks every result.
"""
import argparse
import os
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("SPRY_TOOLS", ROOT / ".deps" / "tools")) / "bin"
STAGES = {".vert", ".tesc", ".tese", ".geom", ".task", ".mesh", ".frag"}
RULES = ["--scalar-block-layout"]
ENVIRONMENT = ["--target-env", "vulkan1.3"]
OP_FUNCTION, OP_DECORATE, LOCATION = 54, 71, 30


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["timeout", "60", *map(str, command)], capture_output=True, text=True)


def measure(modules: list[Path]) -> list[int]:
    """Bytes, instructions in functions, and variables that have a Location."""
    size = instructions = variables = 0
    for module in modules:
        data = module.read_bytes()
        words = struct.unpack(f"<{len(data) // 4}I", data)
        size += len(data)
        at, is_code = 5, False
        while at < len(words):
            opcode = words[at] & 0xffff
            is_code |= opcode == OP_FUNCTION
            instructions += is_code
            variables += opcode == OP_DECORATE and words[at + 2] == LOCATION
            at += words[at] >> 16
    return [size, instructions, variables]


def pipelines_in(folder: Path) -> list[list[Path]]:
    groups = defaultdict(list)
    for module in sorted(folder.rglob("*.spv")):
        if module.with_suffix("").suffix in STAGES:
            groups[module.with_suffix("").with_suffix("")].append(module)
    return [group for group in groups.values() if len(group) > 1]


def compare(spry: str, folder: Path, out: Path) -> bool:
    alone = {"spirv-opt -O": [str(TOOLS / "spirv-opt"), "-O"], "spry opt": [spry, "opt"]}
    rows, is_valid = [], True
    for group in pipelines_in(folder):
        results = [out / module.name for module in group]
        done = run(spry, "pipeline", *group, "-o", out, *RULES, *ENVIRONMENT)
        print(done.stderr, end="")
        if done.returncode != 0:
            continue
        for module, result in zip(group, results):
            checked = run(TOOLS / "spirv-val", *RULES, *ENVIRONMENT, result)
            if checked.returncode != 0:
                print(f"{module}: the result is invalid: {checked.stderr}", end="")
                is_valid = False
        together, row = measure(results), []
        for command in alone.values():
            for module, result in zip(group, results):
                run(*command, *RULES, module, "-o", result).check_returncode()
            row.append(measure(results))
        rows.append([*row, together])
    totals = [[sum(column) for column in zip(*tool)] for tool in zip(*rows)]
    print(f"{folder}: {len(rows)} pipelines, of which {sum(r[2][0] < r[1][0] for r in rows)} are "
          f"smaller than from spry opt and {sum(r[2][0] > r[1][0] for r in rows)} larger")
    print(f"  {'':14}{'bytes':>16}{'instructions':>16}{'variables':>16}")
    for name, total in zip([*alone, "spry pipeline"], totals):
        cells = [f"{n:10,} {n / peers:.3f}" for n, peers in zip(total, totals[0])]
        print(f"  {name:14}", *cells, sep="")
    return is_valid


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spry")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        valid = [compare(arguments.spry, folder, Path(out)) for folder in arguments.folders]
    sys.exit(0 if all(valid) else 1)


if __name__ == "__main__":
    main()
