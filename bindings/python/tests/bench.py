"""Time each call from Python, beside the same work from C++.

    bench.py SPRY_CALLS

SPRY_CALLS is the program of bench/calls, built as the wheel was. The two sides take turns on one
processor, and each figure is that of the quickest call.
"""
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from timeit import Timer

import spry
from shaders import MODULE

BATCHES, CALLS = 300, 20


def calls(module: bytes) -> list[tuple[str, str, Callable[[], object]]]:
    """A title, the name that SPRY_CALLS has for the same work, and the call."""
    text, prepared = spry.disassemble(module), spry.Specializer(module)
    return [
        ("optimize", "optimize", lambda: spry.optimize(module)),
        ("optimize, with options", "optimize",
         lambda: spry.optimize(module, ["-O"], target_env="spv1.6", no_unroll=True)),
        ("specialize", "specialize", lambda: spry.specialize(module, {0: 1})),
        ("Specializer.specialize", "variant", lambda: prepared.specialize({0: 1})),
        ("validate", "validate", lambda: spry.validate(module)),
        ("assemble", "assemble", lambda: spry.assemble(text)),
        ("disassemble", "disassemble", lambda: spry.disassemble(module)),
        ("reflect", "reflect", lambda: spry.reflect(module)),
        ("reflect, and read a field", "reflect", lambda: spry.reflect(module).bindings),
        ("link", "link", lambda: spry.link([module])),
        ("diff", "diff", lambda: spry.diff(module, module)),
        ("verify", "verify", lambda: spry.verify(module, module, runs=1)),
    ]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(f"{f'{len(MODULE)} bytes; microseconds':28}{'C++':>8}{'Python':>8}{'more':>8}")
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(MODULE)
        # Else so small a process gives its heap back after each call, which flatters Python.
        with subprocess.Popen([sys.argv[1], file.name], env={"MALLOC_TOP_PAD_": "16000000"},
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
            assert peer.stdin and peer.stdout
            for title, name, call in calls(MODULE):
                native = python = float("inf")
                for _ in range(BATCHES):
                    print(name, CALLS, file=peer.stdin, flush=True)
                    native = min(native, float(peer.stdout.readline()) * 1e6)
                    python = min(python, min(Timer(call).repeat(CALLS, 1)) * 1e6)
                print(f"{title:28}{native:8.1f}{python:8.1f}{python - native:8.1f}")


if __name__ == "__main__":
    main()
