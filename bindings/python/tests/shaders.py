"""What the tests share."""
from pathlib import Path

import spry

ROOT = Path(__file__).resolve().parents[3]
TEXT = (ROOT / "examples/python/scale.spil").read_text()


def changed(old: str, new: str) -> bytes:
    assert old in TEXT
    return spry.assemble(TEXT.replace(old, new))


def example(name: str) -> bytes:
    return spry.assemble((ROOT / "examples" / name).read_bytes())


MODULE = spry.assemble(TEXT)
INVALID = changed("OpFNegate", "OpSNegate")
DIFFERENT = changed("OpFAdd", "OpFSub")
