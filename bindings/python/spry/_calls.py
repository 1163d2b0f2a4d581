"""Calling the native tools. Each thread keeps those that it used last, and so their memory."""
import sys
import threading
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from . import _core
from ._errors import SpryWarning

KEPT_TOOLS = 8
LARGEST_KEPT_INPUT = 1 << 20  # a tool's memory is many times the size of its input

Tool = TypeVar("Tool", bound="_core.Tool")
Outcome = TypeVar("Outcome")


class _Kept(threading.local):
    def __init__(self) -> None:
        self.tools: dict[object, Any] = {}  # the least recently used is first


_kept = _Kept()


def call(make: Callable[[tuple[str, ...]], Tool], flags: tuple[str, ...], size: int,
         method: Callable[..., Outcome], *inputs: object) -> Outcome:
    """A tool is out of the store while it works, so one that an exception stopped is dropped."""
    tools, key = _kept.tools, (make, flags)
    tool = tools.pop(key, None) or make(flags)
    outcome = method(tool, *inputs)
    messages = tool.take_warnings()
    if size <= LARGEST_KEPT_INPUT:
        tools[key] = tool
        if len(tools) > KEPT_TOOLS:
            del tools[next(iter(tools))]
    for message in messages:
        warnings.warn(message, SpryWarning, _level_of_caller())
    return outcome


def _level_of_caller() -> int:
    level = 1
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


def snapshot(buffer: Any) -> bytes:
    """A copy, unless it is immutable: other threads run while a tool reads it."""
    if type(buffer) is bytes:
        return buffer
    try:
        return memoryview(buffer).tobytes()
    except TypeError:
        hint = "; read the file, or assemble the text, first"
        is_name = isinstance(buffer, str) or hasattr(buffer, "__fspath__")
        raise TypeError(f"expected bytes or another buffer, not {type(buffer).__name__}"
                        + hint * is_name) from None
