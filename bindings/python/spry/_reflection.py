"""A reflection as objects. Their fields are the keys of its JSON, which docs/reflect.md lists.

A size is None if the values of the specialization constants give it none.
"""
import json
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, get_args


@dataclass(frozen=True)
class SpecConstant:
    """A specialization constant. Its default is text, which `set` takes too."""

    id: int
    name: str
    type: str
    size: int
    default: str


@dataclass(frozen=True, kw_only=True)
class Image:
    """The type of an image that is bound to a descriptor."""

    dim: str
    arrayed: bool
    multisampled: bool
    depth: bool
    texel_type: str
    format: str | None = None
    input_attachment: int | None = None


@dataclass(frozen=True, kw_only=True)
class Binding:
    """A variable that is bound to descriptors. Several may have the same set and binding."""

    set: int
    binding: int
    name: str
    type: str
    count: int | None
    count_specializable: bool = False
    count_spec_id: int | None = None
    runtime_sized: bool = False
    unassigned: bool = False
    used: bool
    read: bool
    written: bool
    stages: tuple[str, ...]
    type_index: int | None = None
    size: int | None = None
    size_specializable: bool = False
    size_spec_id: int | None = None
    image: Image | None = None


@dataclass(frozen=True, kw_only=True)
class Block:
    """Push constants, or a shader record."""

    name: str
    offset: int
    size: int | None
    size_specializable: bool = False
    size_spec_id: int | None = None
    stages: tuple[str, ...]
    type: str
    type_index: int


@dataclass(frozen=True, kw_only=True)
class Variable:
    """An input or an output. A block gives one for each member."""

    name: str
    type: str
    type_index: int
    built_in: str | None = None
    location: int | None = None
    component: int = 0
    locations: int | None = None
    locations_specializable: bool = False
    locations_spec_id: int | None = None
    index: int = 0
    format: str | None = None
    arrayed: bool = False
    patch: bool = False
    block_index: int | None = None


@dataclass(frozen=True, kw_only=True)
class Mode:
    """An execution mode."""

    name: str
    operands: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class BindingUse:
    """What an entry point does to the binding at `index` in the module's."""

    index: int
    set: int
    binding: int
    read: bool
    written: bool


@dataclass(frozen=True, kw_only=True)
class PushConstantRange:
    """The bytes of push constants that an entry point needs."""

    offset: int
    size: int


@dataclass(frozen=True, kw_only=True)
class EntryPoint:
    """An entry point, and what it uses."""

    name: str
    stage: str
    execution_model: str
    local_size: tuple[int | None, ...] | None = None
    local_size_specializable: bool = False
    local_size_spec_ids: tuple[int | None, ...] | None = None
    workgroup_bytes: int | None
    workgroup_bytes_specializable: bool = False
    workgroup_bytes_spec_id: int | None = None
    modes: tuple[Mode, ...]
    bindings: tuple[BindingUse, ...]
    push_constants: PushConstantRange | None = None
    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]


@dataclass(frozen=True, kw_only=True)
class Member:
    """A member of a struct."""

    name: str
    type: str
    type_index: int
    offset: int
    size: int | None
    size_specializable: bool = False
    size_spec_id: int | None = None
    array_stride: int | None = None
    matrix_stride: int | None = None
    row_major: bool = False


@dataclass(frozen=True, kw_only=True)
class Type:
    """A type. `element`, like every `type_index`, is an index into the module's `types`."""

    kind: str
    name: str
    size: int | None
    size_specializable: bool = False
    size_spec_id: int | None = None
    element: int | None = None
    length: int | None = None
    length_specializable: bool = False
    length_spec_id: int | None = None
    stride: int | None = None
    members: tuple[Member, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Enable:
    """One way to meet a requirement."""

    provided_by: tuple[str, ...]
    structure: str | None = None
    feature: str | None = None
    property: str | None = None
    value: str | None = None


@dataclass(frozen=True, kw_only=True)
class Requirement:
    """Something that plain Vulkan 1.0 lacks."""

    reason: str
    any_of: tuple[Enable, ...]


@dataclass(frozen=True, kw_only=True)
class Reflection:
    """What a host must provide for a module. `json` is the same as `spry reflect --json` prints."""

    spirv: str
    entry_points: tuple[EntryPoint, ...]
    bindings: tuple[Binding, ...]
    push_constants: tuple[Block, ...]
    shader_records: tuple[Block, ...]
    specialization_constants: tuple[SpecConstant, ...]
    types: tuple[Type, ...]
    requirements: tuple[Requirement, ...]
    json: str = field(repr=False, compare=False)

    if not TYPE_CHECKING:  # which would then accept any attribute
        def __getattr__(self, name: str) -> object:
            """Making the objects costs more than reflecting, so it waits until one is wanted."""
            if name == "json" or name not in _classes_of_fields(Reflection):
                raise AttributeError(f"'Reflection' object has no attribute {name!r}")
            vars(self).update(_to_fields(Reflection, json.loads(self.json)))
            return vars(self)[name]


def to_reflection(text: str) -> Reflection:
    made = object.__new__(Reflection)
    vars(made)["json"] = text
    return made


@cache
def _classes_of_fields(owner: Any) -> dict[str, Any]:
    """For each field, the dataclass that its annotation names, or None."""
    return {each.name: next(filter(is_dataclass, get_args(each.type)), None)
            for each in fields(owner)}


def _to_fields(owner: Any, keys: dict[str, object]) -> dict[str, object]:
    classes = _classes_of_fields(owner)
    return {key: _to_value(classes[key], value) for key, value in keys.items() if key in classes}


def _to_value(kind: Any, value: object) -> object:
    if isinstance(value, list):
        return tuple([_to_value(kind, each) for each in value])
    return kind(**_to_fields(kind, value)) if isinstance(value, dict) else value
