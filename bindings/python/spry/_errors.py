"""The exceptions. The native module makes them with `failure` and `invalid`."""
from typing import TYPE_CHECKING

from ._results import ErrorCode, Problem, to_validation

if TYPE_CHECKING:
    from ._core import RawValidation


class Error(Exception):
    """A call failed. As a string, it is the message with its place."""

    message: str = ""
    code: ErrorCode = ErrorCode.INVALID
    input: str | None = None  # which module, where the call had several
    word_offset: int | None = None  # in a module
    line: int | None = None  # in a text, from 1
    column: int | None = None
    problems: tuple[Problem, ...] = ()  # all that the assembler or the validator found


class ArgumentError(Error, ValueError):
    """An option has a wrong value, or one that does not fit the module."""


class AssemblyError(Error):
    """A text cannot be assembled. The place is that of its first problem."""


class ValidationError(Error):
    """The input is invalid. The message and the place are those of its first problem."""


class SpryWarning(UserWarning):
    """The validator tolerated or skipped something, or a pass dropped code or left work undone."""


def _named(input: str, text: str) -> str:
    return f"{input}: {text}" if input else text


def failure(input: str, text: str, message: str, code: int, word_offset: int | None, line: int,
            column: int, mistakes: list[tuple[int, int, str]]) -> Error:
    kinds = {ErrorCode.ARGUMENT: ArgumentError, ErrorCode.SYNTAX: AssemblyError}
    error = kinds.get(ErrorCode(code), Error)(_named(input, text))
    error.message, error.code, error.input = message, ErrorCode(code), input or None
    error.word_offset, error.line, error.column = word_offset, line or None, column or None
    error.problems = tuple(Problem(ErrorCode.SYNTAX, why, line=row, column=start)
                           for row, start, why in mistakes)
    return error


def invalid(input: str, raw: "RawValidation") -> ValidationError:
    validation = to_validation(raw)
    first = validation.errors[0]
    error = ValidationError(_named(input, str(validation)))
    error.message, error.code, error.input = first.message, first.code, input or None
    error.word_offset, error.problems = first.word_offset, validation.errors
    if first.code is ErrorCode.UNKNOWN:
        error.add_note("skip_validation=True takes a module that is newer than the validator")
    return error
