#!/usr/bin/env python3
"""Compare the sizes of compressed packs of shaders, from spry and from spirv-opt.

    bench/packs.py build/spry FOLDER...

A pack is a folder's modules under -Os --strip-debug, one after another in the order of their paths,
through zstd -19. Modules on which either tool fails are listed and left out.
"""
import argparse
import os
import resource
import subprocess
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parent.parent
PEER = Path(os.environ.get("SPRY_TOOLS", ROOT / ".deps" / "tools")) / "bin" / "spirv-opt"
FLAGS = ["-Os", "--strip-debug", "--scalar-block-layout"]


def optimized(command: list[str], module: Path) -> Optional[bytes]:
    done = subprocess.run(["timeout", "60", *command, str(module), "-o", "-"], capture_output=True)
    return done.stdout if done.returncode == 0 else None


def packed_size(modules: list[bytes]) -> int:
    return len(subprocess.check_output(["zstd", "-19"], input=b"".join(modules)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spry")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    commands = {"spirv-opt --canonicalize-ids": [str(PEER), *FLAGS, "--canonicalize-ids"],
                "spry": [arguments.spry, "opt", *FLAGS],
                "spry --canonicalize-ids": [arguments.spry, "opt", *FLAGS, "--canonicalize-ids"]}
    for folder in arguments.folders:
        rows = []
        for module in sorted(folder.rglob("*.spv")):
            row = [words for command in commands.values() if (words := optimized(command, module))]
            if len(row) == len(commands):
                rows.append(row)
            else:
                print("left out", module)
        sizes = [packed_size(list(column)) for column in zip(*rows)]
        print(f"{folder}: {len(rows)} modules")
        for name, size in zip(commands, sizes):
            print(f"  {name:30}{size:10,} bytes  {size / sizes[0]:.2f}")


if __name__ == "__main__":
    main()
