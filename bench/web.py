#!/usr/bin/env python3
"""Time -O of the npm package in Node beside native spirv-opt's library, and give its size.

    tools/web && bench/web.py FOLDER...

Each side goes through a whole folder in one process, from words in memory to words in memory, and
keeps its best pass by processor time. Without --validate, it fails under 20 times faster.
"""
import argparse
import ctypes
import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "bindings/js/dist"
LEAST_RATIO = 20
UNIVERSAL_1_6 = 24  # of spv_target_env

# The first passes are for V8, which compiles what has become hot.
IN_NODE = """
import { readFileSync } from "node:fs";
import { load } from "./spry.js";
const { paths, runs, skipValidation } = JSON.parse(readFileSync(0, "utf8"));
const modules = paths.map((path) => readFileSync(path));
const spry = await load();
const times = Array.from({ length: 10 * runs }, () => {
  const start = process.cpuUsage();
  for (const module of modules) spry.optimize(module, { skipValidation });
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
});
console.log(times[0], Math.min(...times));
"""


class Peer:
    def __init__(self, validates: bool) -> None:
        self.library = ctypes.CDLL(str(ROOT / ".deps/tools/lib/libSPIRV-Tools-opt.so"))
        self.library.spvOptimizerCreate.restype = ctypes.c_void_p
        self.library.spvOptimizerOptionsCreate.restype = ctypes.c_void_p
        self.options = ctypes.c_void_p(self.library.spvOptimizerOptionsCreate())
        self.library.spvOptimizerOptionsSetRunValidator(self.options, validates)

    def optimize(self, module: bytes) -> bool:
        optimizer = ctypes.c_void_p(self.library.spvOptimizerCreate(UNIVERSAL_1_6))
        self.library.spvOptimizerRegisterPerformancePasses(optimizer)
        result = ctypes.c_void_p()
        status = self.library.spvOptimizerRun(optimizer, module, ctypes.c_size_t(len(module) // 4),
                                              ctypes.byref(result), self.options)
        self.library.spvBinaryDestroy(result)
        self.library.spvOptimizerDestroy(optimizer)
        return bool(status == 0)

    def time(self, modules: list[bytes]) -> float:
        start = time.process_time()
        for module in modules:
            self.optimize(module)
        return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth module")
    parser.add_argument("--runs", type=int, default=3, help="passes of the peer")
    parser.add_argument("--validate", action="store_true", help="validate first, on both sides")
    parser.add_argument("--node", default=str(ROOT / ".deps/emscripten/bin/node"))
    arguments = parser.parse_args()

    for name in ("spry.wasm", "spry.js"):
        data = (DIST / name).read_bytes()
        print(f"{name}: {len(data):,} bytes, {len(gzip.compress(data, 9)):,} with gzip -9")
    peer, ratios = Peer(arguments.validate), []
    for folder in arguments.folders:
        paths = sorted(folder.resolve().rglob("*.spv"))[::arguments.every]
        paths = [path for path in paths if peer.optimize(path.read_bytes())]
        theirs = min(peer.time([path.read_bytes() for path in paths])
                     for _ in range(arguments.runs))
        job = {"paths": list(map(str, paths)), "runs": arguments.runs,
               "skipValidation": not arguments.validate}
        first, ours = map(float, subprocess.check_output(
            [arguments.node, "--input-type=module", "--eval", IN_NODE],
            input=json.dumps(job), text=True, cwd=DIST).split())
        ratios.append(theirs / ours)
        print(f"{folder}: {len(paths)} modules, spirv-opt {1e3 * theirs:.0f} ms, spry "
              f"{1e3 * ours:.1f} ms, {theirs / ours:.1f} times faster; "
              f"{theirs / first:.1f} in the first pass")
    if min(ratios) < LEAST_RATIO and not arguments.validate:
        sys.exit(f"under {LEAST_RATIO} times faster")


if __name__ == "__main__":
    main()
