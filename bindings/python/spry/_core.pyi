from typing import Any, Literal

# The errors, whether there were more, and the warnings. An error is its code, then as in Problem.
RawValidation = tuple[list[tuple[Any, ...]], bool, list[str]]
# A switch that is "on" is so by default.
Kind = Literal["switch", "on", "number", "text", "other"]
Strings = tuple[str, ...]
Pair = tuple[int, int]

version: str
passes: list[tuple[str, str]]  # the flag and the summary

class Prepared:
    def constants(self) -> list[tuple[int, str, str, int, str]]: ...  # as in SpecConstant

class Tool:  # only here: what the classes below have in common
    def __init__(self, flags: Strings, /) -> None: ...
    @staticmethod
    def flags() -> list[tuple[str, str, str, Kind]]: ...  # its name, its value's name, its help
    def take_warnings(self) -> list[str]: ...

class Optimize(Tool):
    def __init__(self, flags: Strings, default_passes: bool = True, /) -> None: ...
    def run(self, module: bytes, /) -> tuple[bytes, list[str]]: ...  # and the live inputs

class Specialize(Tool):
    def prepare(self, module: bytes, /) -> Prepared: ...
    def run(self, module: Prepared, set: Strings, known: Strings, /) -> bytes: ...
    def run_once(self, module: bytes, set: Strings, known: Strings, /) -> bytes: ...

class Validate(Tool):
    def run(self, module: bytes, /) -> RawValidation: ...

class Assemble(Tool):
    def run(self, text: bytes, file_name: bytes, /) -> bytes: ...

class Disassemble(Tool):
    def run(self, module: bytes, /) -> str: ...

class Reflect(Tool):
    def run(self, module: bytes, /) -> str: ...  # JSON

class Link(Tool):
    def run(self, names: Strings, modules: tuple[bytes, ...], /) -> bytes: ...

class Diff(Tool):
    def run(self, before: bytes, after: bytes, /) -> tuple[str, int, int]: ...  # as in Difference

class Verify(Tool):
    def run(  # as in Verification
        self, before: bytes, after: bytes, /
    ) -> tuple[int, str, str, str | None, bool, int, int, Pair, Pair, Pair]: ...
