"""From keywords to flags. The library's table says which there are, and what each takes."""
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from keyword import iskeyword
from operator import index
from typing import Any, NamedTuple, SupportsFloat, TypeVar

from . import _core

Value = bool | int | float | str
Key = TypeVar("Key")
Function = TypeVar("Function", bound=Callable[..., object])


def _value_text(value: object) -> str:
    if isinstance(value, int):
        return int.__repr__(value)  # also of a bool or an IntEnum
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(float(value))
    if isinstance(value, (list, tuple)):
        return ",".join(map(_value_text, value))
    if isinstance(value, SupportsFloat) and hasattr(value, "tolist"):  # NumPy's scalars and arrays
        plain = value.tolist()
        return _value_text(plain if isinstance(plain, (int, list)) else float(plain))
    raise TypeError(f"expected a number or a str, not {type(value).__name__}")


def settings(name: str, given: Mapping[Key, object] | None) -> tuple[str, ...]:
    """Each item as "KEY=VALUE"."""
    if given is None:
        return ()
    if not isinstance(given, (dict, Mapping)):  # the first is the quicker test
        raise TypeError(f"'{name}' must be a mapping, not {type(given).__name__}")
    try:
        return tuple([f"{_value_text(key)}={_value_text(value)}" for key, value in given.items()])
    except TypeError as error:
        raise TypeError(f"in '{name}': {error}") from None


# Each of these gives what follows the flag's name, once for each appearance, or raises TypeError.

def _switch(value: object) -> Sequence[str]:
    if not isinstance(value, bool):
        raise TypeError
    return ("",) if value else ()


def _number(value: Any) -> Sequence[str]:
    if isinstance(value, bool):
        raise TypeError
    return (f"={index(value)}",)


def _text(value: Any) -> Sequence[str]:
    return (str.__add__("=", value),)


def _switch_or_text(value: object) -> Sequence[str]:
    return _switch(value) if isinstance(value, bool) else _text(value)


def _texts(value: object) -> Sequence[str]:
    if isinstance(value, str) or not isinstance(value, Sequence):
        return _text(value)
    return [_text(each)[0] for each in value]


def _numbers(value: Any) -> Sequence[str]:
    each = value if isinstance(value, Sequence) else [value]
    return ("=" + ",".join(str(index(number)) for number in each),)


def _mapping(value: Any) -> Sequence[str]:
    return ["=" + each for each in settings("", value)]


def _form(value_name: str, kind: "_core.Kind") -> tuple[str, Callable[[object], Sequence[str]]]:
    """The annotation and the reader for a flag."""
    if kind == "switch":
        return "bool", _switch
    if kind == "number" or value_name == "N":
        return "int", _number
    if "=" in value_name:
        return "Mapping[Any, Value]", _mapping
    if "|" in value_name:
        return f"Literal{value_name.split('|')}", _text
    if "[," in value_name:
        return "int | Sequence[int]", _numbers
    if kind == "text":
        return "str", _text
    return ("str | Sequence[str]", _texts) if value_name else ("bool | str", _switch_or_text)


class Keyword(NamedTuple):
    position: int
    flag: str
    help: str
    annotation: str
    read: Callable[[object], Sequence[str]]


class Keywords:
    """Those of one tool. As a decorator, it lists them in a function's docstring."""

    def __init__(self, tool: "type[_core.Tool]") -> None:
        self.by_name: dict[str, Keyword] = {}
        self._passes: dict[str, str] = {}
        passes = dict(_core.passes) if tool is _core.Optimize else {}
        for position, (flag, value_name, help, kind) in enumerate(tool.flags()):
            name = flag.lstrip("-").replace("-", "_")
            name += "_" * iskeyword(name)
            if passes and (flag in passes or not help):
                self._passes[name] = flag
            elif help and kind != "on":
                self.by_name.setdefault(
                    name, Keyword(position, flag, help, *_form(value_name, kind)))

    def __call__(self, function: Function) -> Function:
        vars(function)["keywords"] = self
        if function.__doc__:
            first, _, rest = function.__doc__.partition("\n")
            lines = [first, *(line.strip() for line in rest.splitlines())]
            function.__doc__ = "\n".join(lines).rstrip() + "\n\nKeywords:" + "".join(
                f"\n    {name} ({each.annotation}): {each.help}"
                for name, each in self.by_name.items())
        return function

    def flags(self, options: Mapping[str, object]) -> tuple[str, ...]:
        """In the order of the table, so that the order of the keywords does not matter."""
        if not options:
            return ()
        flags = []
        try:
            chosen = sorted([(self.by_name[name], name) for name in options])
        except KeyError as unknown:
            raise TypeError(self._unknown(unknown.args[0])) from None
        for keyword, name in chosen:
            value = options[name]
            try:
                for rest in () if value is None else keyword.read(value):
                    flags.append(keyword.flag + rest)
            except TypeError:
                raise TypeError(f"'{name}' must be {keyword.annotation}, not {value!r}") from None
        return tuple(flags)

    def _unknown(self, name: str) -> str:
        message = f"unexpected keyword argument '{name}'"
        if name in self._passes:
            return f"{message}; it is a pass, so put '{self._passes[name]}' in 'passes'"
        nearest = get_close_matches(name, self.by_name, n=1)
        return f"{message}; did you mean '{nearest[0]}'?" if nearest else message
