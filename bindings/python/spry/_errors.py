"""The exceptions. The native module makes them with `failure` and `invalid`."""
from typing import TYPE_CHECKING, NamedTuple

from ._results import ErrorCode, Validation, to_validation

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


class ArgumentError(Error, ValueError):
    """An option has a wrong value, or one that does not fit the module."""


class Mistake(NamedTuple):
    """One mistake in a text. Lines and columns count from 1."""

    line: int
    column: int
    message: str


class AssemblyError(Error):
    """A text cannot be assembled. The place is that of the first mistake."""

    mistakes: tuple[Mistake, ...] = ()


class ValidationError(Error):
    """The input is invalid. The message and the place are those of its first fault."""

    validation: Validation


class ValidationWarning(UserWarning):
    """The input has a fault that spirv-val accepts, or a part that was not checked."""


def _named(input: str, text: str) -> str:
    return f"{input}: {text}" if input else text


def failure(input: str, text: str, message: str, code: int, word_offset: int | None, line: int,
            column: int, mistakes: list[tuple[int, int, str]]) -> Error:
    kinds = {ErrorCode.ARGUMENT: ArgumentError, ErrorCode.SYNTAX: AssemblyError}
    error = kinds.get(ErrorCode(code), Error)(_named(input, text))
    error.message, error.code, error.input = message, ErrorCode(code), input or None
    error.word_offset, error.line, error.column = word_offset, line or None, column or None
    if isinstance(error, AssemblyError):
        error.mistakes = tuple(Mistake(*each) for each in mistakes)
    return error


def invalid(input: str, raw: "RawValidation") -> ValidationError:
    validation = to_validation(raw)
    first = validation.errors[0]
    error = ValidationError(_named(input, str(validation)))
    error.message, error.code, error.input = first.message, first.code, input or None
    error.word_offset, error.validation = first.word_offset, validation
    if first.code is ErrorCode.UNKNOWN:
        error.add_note("skip_validation=True takes a module that is newer than the validator")
    return error
