"""What the tests share."""
from pathlib import Path

import spry

ROOT = Path(__file__).resolve().parents[3]
TEXT = (ROOT / "examples/python/scale.spil").read_text()
FRAGMENT = """spil 1, spirv 1.0
OpCapability Shader OpMemoryModel Logical, GLSL450
OpEntryPoint Fragment, %main, "main", %in OpExecutionMode %main, OriginUpperLeft
%in = OpVariable ptr<Input, f32> Location(2) Input
define void %main() { %entry: %x = OpLoad f32 %in OpReturn }"""


def changed(old: str, new: str) -> bytes:
    assert old in TEXT
    return spry.assemble(TEXT.replace(old, new))


def example(name: str) -> bytes:
    return spry.assemble((ROOT / "examples" / name).read_bytes())


MODULE = spry.assemble(TEXT)
INVALID = changed("OpFNegate", "OpSNegate")
DIFFERENT = changed("OpFAdd", "OpFSub")
