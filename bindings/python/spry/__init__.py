"""A SPIR-V optimizer and toolkit.

A module is any buffer going in, and `bytes` coming out. A keyword is the flag of the `spry` command
without its dashes. Every function may be called from several threads, which then work at once.
"""
from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from . import _core
from ._calls import call, snapshot
from ._errors import ArgumentError, AssemblyError, Error, SpryWarning, ValidationError
from ._keywords import Keywords, Value, settings
from ._reflection import (Binding, BindingUse, Block, Enable, EntryPoint, Image, Member, Mode,
                          PushConstantRange, Reflection, Requirement, SpecConstant, Type, Variable,
                          to_reflection)
from ._results import (Coverage, Difference, ErrorCode, Problem, Validation, Verdict, Verification,
                       to_validation)

if TYPE_CHECKING:
    from typing_extensions import Buffer

__all__ = [
    "optimize", "specialize", "Specializer", "validate", "assemble", "disassemble", "reflect",
    "link", "diff", "verify", "PASSES",
    "Error", "ErrorCode", "ArgumentError", "AssemblyError", "ValidationError", "SpryWarning",
    "Validation", "Problem", "Difference", "Verification", "Verdict", "Coverage",
    "Reflection", "Binding", "BindingUse", "Block", "Enable", "EntryPoint", "Image", "Member",
    "Mode", "PushConstantRange", "Requirement", "SpecConstant", "Type", "Variable",
]
__version__: str = _core.version

PASSES: Mapping[str, str] = MappingProxyType(dict(_core.passes))
"""The flag of each pass, with its summary."""

_optimize = Keywords(_core.Optimize)
_specialize = Keywords(_core.Specialize)
_validate = Keywords(_core.Validate)
_assemble = Keywords(_core.Assemble)
_disassemble = Keywords(_core.Disassemble)
_reflect = Keywords(_core.Reflect)
_link = Keywords(_core.Link)
_diff = Keywords(_core.Diff)
_verify = Keywords(_core.Verify)


def _with_only_named_passes(flags: tuple[str, ...]) -> _core.Optimize:
    return _core.Optimize(flags, False)


@_optimize
def optimize(module: Buffer, passes: Iterable[str] | None = None, *,
             on_live_inputs: Callable[[str], object] | None = None, **options: object) -> bytes:
    """Validate a module, and optimize it.

    `passes` are flags, such as ["-Os", "--strip-debug"], and run in order. The default is -O.
    With an empty list, no pass runs.
    `on_live_inputs` is given what --analyze-live-input finds, such as "0,2,PointSize".
    """
    data, flags = snapshot(module), _optimize.flags(options)
    if passes is not None:
        listed = tuple(passes)
        if isinstance(passes, str) or not all([isinstance(each, str) for each in listed]):
            raise TypeError(f"'passes' must be a list of flags, such as ['-Os'], not {passes!r}")
        flags += listed
    make = _core.Optimize if passes is None else _with_only_named_passes
    result, live_inputs = call(make, flags, len(data), _core.Optimize.run, data)
    for live in live_inputs:
        if on_live_inputs is None:
            raise TypeError("--analyze-live-input needs 'on_live_inputs', to tell what it finds")
        on_live_inputs(live)
    return result


class Specializer:
    """A module that is validated and prepared once, for many variants. Threads may share it."""

    @_specialize
    def __init__(self, module: Buffer, **options: object) -> None:
        """Prepare a module. The keywords hold for every variant."""
        self.__setstate__((snapshot(module), _specialize.flags(options)))

    @property
    def constants(self) -> tuple[SpecConstant, ...]:
        """The module's specialization constants, by id."""
        return tuple(SpecConstant(*each) for each in self._prepared.constants())

    def specialize(self, set: Mapping[Any, Value] | None = None, *,
                   known: Mapping[str, Value | Sequence[Value]] | None = None) -> bytes:
        """Make a variant. The arguments are those of `spry.specialize`."""
        return call(_core.Specialize, self._flags, len(self._module), _core.Specialize.run,
                    self._prepared, settings("set", set), settings("known", known))

    def __getstate__(self) -> tuple[bytes, tuple[str, ...]]:
        return self._module, self._flags

    def __setstate__(self, state: tuple[bytes, tuple[str, ...]]) -> None:
        self._module, self._flags = state
        self._prepared = call(_core.Specialize, self._flags, len(self._module),
                              _core.Specialize.prepare, self._module)


@_specialize
def specialize(module: Buffer, set: Mapping[Any, Value] | None = None, *,
               known: Mapping[str, Value | Sequence[Value]] | None = None,
               **options: object) -> bytes:
    """Validate a module, and make one variant of it. For many, use a `Specializer`.

    `set` gives specialization constants their values, by SpecId or by name: {0: 4, "kScale": 0.5}.
    `known` gives members of the push constants or of a uniform buffer: {"push+8": [1, 0.5]}.
    """
    data = snapshot(module)
    return call(_core.Specialize, _specialize.flags(options), len(data), _core.Specialize.run_once,
                data, settings("set", set), settings("known", known))


@_validate
def validate(module: Buffer, **options: object) -> Validation:
    """Check a module. An invalid one raises nothing: the result is false, and has the errors."""
    data = snapshot(module)
    return to_validation(
        call(_core.Validate, _validate.flags(options), len(data), _core.Validate.run, data))


@_assemble
def assemble(text: str | Buffer, *, file_name: str = "<text>", **options: object) -> bytes:
    """Make a module from standard assembly or the readable IL. `file_name` is for messages."""
    if not isinstance(file_name, str):
        raise TypeError(f"'file_name' must be str, not {file_name!r}")
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else snapshot(text)
    return call(_core.Assemble, _assemble.flags(options), len(data), _core.Assemble.run, data,
                file_name.encode("utf-8", "surrogateescape"))


@_disassemble
def disassemble(module: Buffer, **options: object) -> str:
    """Give a module as text. It need not be valid, but must be undamaged."""
    data = snapshot(module)
    return call(_core.Disassemble, _disassemble.flags(options), len(data), _core.Disassemble.run,
                data)


@_reflect
def reflect(module: Buffer, **options: object) -> Reflection:
    """Validate a module, and tell what a host must provide for it."""
    data = snapshot(module)
    return to_reflection(
        call(_core.Reflect, _reflect.flags(options), len(data), _core.Reflect.run, data))


@_link
def link(modules: Iterable[Buffer] | Mapping[str, Buffer], **options: object) -> bytes:
    """Link modules into one, matching imports to exports. A mapping names them for messages."""
    if isinstance(modules, (str, bytes, bytearray, memoryview)):
        raise TypeError(f"'modules' must be a list of modules, not {type(modules).__name__}")
    if isinstance(modules, Mapping):
        names, data = [*map(str, modules)], tuple(map(snapshot, modules.values()))
    else:
        data = tuple(map(snapshot, modules))
        names = [f"module {number + 1}" for number in range(len(data))]
    return call(_core.Link, _link.flags(options), 0, _core.Link.run, tuple(names), data)


@_diff
def diff(before: Buffer, after: Buffer, **options: object) -> Difference:
    """Tell what changed between two modules, with their ids matched by structure and name."""
    return Difference(*call(_core.Diff, _diff.flags(options), 0, _core.Diff.run, snapshot(before),
                            snapshot(after)))


@_verify
def verify(before: Buffer, after: Buffer, **options: object) -> Verification:
    """Validate two modules, run them on the same inputs, and compare all that they do."""
    first, second = snapshot(before), snapshot(after)
    found = call(_core.Verify, _verify.flags(options), len(first) + len(second), _core.Verify.run,
                 first, second)
    return Verification(Verdict(found[0]), *found[1:7], Coverage(*found[7]), Coverage(*found[8]),
                        Coverage(*found[9]))


# Tracebacks and pickles then have the public names.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
