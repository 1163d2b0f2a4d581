"""What validate, diff and verify give."""
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._core import RawValidation


class ErrorCode(Enum):
    """The kind of an error, for a program to act on."""

    INVALID = 0  # the module breaks a rule of SPIR-V or of its environment
    MALFORMED = 1  # the bytes are no module, or a damaged one
    SYNTAX = 2  # a text cannot be assembled
    UNKNOWN = 3  # the module holds something that the grammar lacks
    UNSUPPORTED = 4  # what was asked cannot be done to this module
    ARGUMENT = 5  # an option or a value is wrong
    LIMIT = 6  # a limit was reached
    STOPPED = 7  # a callback ended the run


@dataclass(frozen=True)
class Problem:
    """One mistake in a text, or one rule that a module breaks."""

    code: ErrorCode
    message: str
    word_offset: int | None = None  # in a module
    line: int | None = None  # in a text, from 1
    column: int | None = None
    # The rest come from the validator, and may be empty or zero.
    instruction: str = ""
    vuid: str = ""
    source_file: str = ""
    source_line: int = 0
    source_text: str = ""
    strict: bool = False  # the specifications forbid it, but spirv-val accepts it
    text: str = field(default="", repr=False)  # all of those, on several lines

    def __str__(self) -> str:
        return self.text or f"{self.line}:{self.column}: {self.message}"


@dataclass(frozen=True)
class Validation:
    """The validator's verdict. It is true if the module is valid."""

    errors: tuple[Problem, ...]
    truncated: bool  # there were more than max_errors
    warnings: tuple[str, ...]

    @property
    def valid(self) -> bool:
        return not self.errors

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        lines = [*map(str, self.errors)] + ["and more; see max_errors"] * self.truncated
        return "\n".join(lines) or "valid"


def to_validation(raw: "RawValidation") -> Validation:
    errors, truncated, warnings = raw
    problems = [Problem(ErrorCode(code), *rest) for code, *rest in errors]
    return Validation(tuple(problems), truncated, tuple(warnings))


@dataclass(frozen=True)
class Difference:
    """What changed between two modules. It is true if anything did."""

    text: str
    removed_lines: int
    added_lines: int

    def __bool__(self) -> bool:
        return bool(self.removed_lines or self.added_lines)

    def __str__(self) -> str:
        return self.text


class Verdict(Enum):
    """Whether two modules did the same."""

    SAME = 0
    DIFFERENT = 1
    UNDECIDED = 2


class Coverage(NamedTuple):
    """How many of a module's blocks the runs reached."""

    covered: int
    blocks: int


@dataclass(frozen=True)
class Verification:
    """A comparison of what two modules do. It is true only if the verdict is SAME."""

    verdict: Verdict
    reason: str  # the first difference, or why there is no verdict
    report: str
    run_flags: str | None = field(repr=False)  # with which `spry run` shows the difference
    licensed: bool  # a licensed rewrite of float arithmetic could explain it
    runs: int
    values: int
    before: Coverage
    after: Coverage
    side_effects: Coverage  # of the blocks of `before` that have some

    def __bool__(self) -> bool:
        return self.verdict is Verdict.SAME

    def __str__(self) -> str:
        return self.report
