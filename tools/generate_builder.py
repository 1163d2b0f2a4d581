#!/usr/bin/env python3
"""Write spry::Builder's method for each opcode from the JSON grammar of SPIRV-Headers.

    tools/generate_builder.py PREFIX/include/spirv/unified1

The header gets only declarations, so that it is quick to compile.
"""
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from generate_grammar import BANNER, ROOT, Json, spellings

# These may be declared twice, and so may be decorated.
DECORATED = {"OpTypeArray", "OpTypeRuntimeArray", "OpTypeStruct", "OpTypePointer",
             "OpTypeUntypedPointerKHR"}
# These are often used before their definition.
RESERVED = DECORATED | {"OpLabel", "OpFunction"}
# Keywords, and a macro of Windows.
RENAMED = {"default": "default_label", "signed": "is_signed", "asm": "assembly",
           "interface": "variables"}
WORDS = {"LiteralInteger": "uint32_t", "LiteralExtInstInteger": "Word",
         "LiteralSpecConstantOpInteger": "Enum<Op>"}


@dataclass
class Parameter:
    type: str
    name: str
    optional: bool = False
    tail: str = ""  # for a list of one kind of word, its builder::Tail

    def is_word(self) -> bool:
        return not self.optional and self.type not in ("Ids", "Operands", "std::string_view")


def snake_case(name: str) -> str:
    """builder::method_name does the same."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", name).lower()


def parameter_name(operand: Json) -> str:
    text = operand.get("name", operand["kind"])
    if operand.get("quantifier") == "*" and "," in text:
        text = re.sub(r"\s*\d*( type)?,.*", "s", text, flags=re.DOTALL | re.IGNORECASE)
    name = "_".join(re.findall(r"[a-z0-9]+", snake_case(text)))
    return RENAMED.get(name, name)


def parameters_of(instruction: Json, kinds: dict[str, Json]) -> list[Parameter]:
    """What has no fixed layout, and all that follows it, is one list of words."""
    operands = [o for o in instruction.get("operands", []) if not o["kind"].startswith("IdResult")]
    out: list[Parameter] = []
    for operand in operands:
        kind, quantifier = kinds[operand["kind"]], operand.get("quantifier", "")
        name = parameter_name(operand)
        if kind["category"] == "Id" or kind["kind"] == "PairIdRefIdRef":
            tail = "Ids" if kind["category"] == "Id" and quantifier == "*" else ""
            cpp_type = "Ids" if quantifier == "*" else "Id"
            out.append(Parameter(cpp_type, name, bool(quantifier), tail))
        elif kind["kind"] == "LiteralString":
            out.append(Parameter("std::string_view", name, bool(quantifier)))
        elif quantifier or not ("enumerants" in kind or kind["kind"] in WORDS):
            tail = "Literals" if kind["kind"] == "LiteralInteger" else ""
            return [*out, Parameter("Operands", name, bool(quantifier), tail)]
        else:
            out.append(Parameter(WORDS.get(kind["kind"], f"Enum<{kind['kind']}>"), name))
            if any("parameters" in e for e in kind.get("enumerants", [])):
                return [*out, Parameter("Operands", "parameters", True)]
            if kind["kind"] == "LiteralSpecConstantOpInteger":
                return [*out, Parameter("Operands", "operands")]
    return out


def make_distinct(parameters: list[Parameter]) -> None:
    taken = {"result_type"}
    for number, parameter in enumerate(parameters, 1):
        if parameter.name in taken:
            parameter.name += f"_{number}"
        taken.add(parameter.name)


def call(opname: str, result_type: str, parameters: list[Parameter]) -> str:
    """The call of builder::Core that makes the instruction."""
    words = [p for p in parameters if p.is_word()]
    fixed = next((i for i, p in enumerate(parameters) if not p.is_word()), len(parameters))
    head = "{" + ", ".join(p.name for p in parameters[:fixed]) + "}"
    rest = parameters[fixed:]
    parts = [f"Operands{{{p.name}}}" if p.is_word() else
             f"words_of({p.name})" if p.type == "Ids" else p.name for p in rest]
    operands = (head if not rest else parts[0] if not fixed and rest[0].type in ("Ids", "Operands")
                else f"core.join({', '.join([head, *parts])})")
    if rest and rest[-1].optional and rest[-1].type == "std::string_view":
        without = f"core.join({', '.join([head, *parts[:-1]])})"
        operands = f"{rest[-1].name}.empty() ? {without} : {operands}"
    start = f"Op::{opname[2:]}, {result_type}"
    joined = f"core.emit_joined({', '.join([start, head, *parts])})"

    if opname in DECORATED:
        return f"core.declare(Op::{opname[2:]}, {operands}, decorations, reserved)"
    if opname in RESERVED:
        return f"core.emit({start}, {operands}, reserved)"
    if opname.startswith(("OpType", "OpConstant")):
        if fixed and len(rest) == 1 and rest[0].type in ("Ids", "Operands"):
            return (f"{rest[0].name}.empty() ? core.declare({start}, {head}) "
                    f": {joined}")
        return f"core.declare({start}, {operands})"
    if all(p.type == "Id" for p in words):
        short = (f"core.code{fixed}({start}, {head[1:-1]})" if fixed in (1, 2)
                 else f"core.code({start}, {head})")
        if not rest:
            return short
        if len(rest) == 1 and rest[0].tail:
            return f"core.code({start}, {head}, {parts[0]}, Tail::{rest[0].tail})"
        if len(rest) == 1 and rest[0].type in ("Ids", "Operands"):
            return f"{rest[0].name}.empty() ? {short} : {joined}"
    return f"core.emit({start}, {operands})"


def methods(instruction: Json, kinds: dict[str, Json]) -> list[tuple[str, str]]:
    """A declaration and a definition for each of the instruction's names."""
    opname = instruction["opname"]
    results = {o["kind"] for o in instruction.get("operands", [])}
    parameters = parameters_of(instruction, kinds)
    make_distinct(parameters)
    body = call(opname, "result_type" if "IdResultType" in results else "{}", parameters)
    if "IdResultType" in results:
        parameters.insert(0, Parameter("Id", "result_type"))
    if opname in DECORATED:
        parameters.append(Parameter("TypeDecorations", "decorations", True))
    if opname in RESERVED:
        parameters.append(Parameter("Id", "reserved", True))

    result, prefix = ("Id", "return ") if "IdResult" in results else ("void", "")
    declared = ", ".join(f"{p.type} {p.name}{' = {}' * p.optional}" for p in parameters)
    defined = ", ".join(f"{p.type} {p.name}" for p in parameters)
    return [(f"{result} {name}({declared});\n",
             f"{result} Builder::{name}({defined}) {{ Core& core = *state_->core; "
             f"{prefix}{body}; }}\n")
            for name in map(snake_case, spellings(instruction, "opname"))]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    grammar = json.loads((Path(sys.argv[1]) / "spirv.core.grammar.json").read_text())
    kinds = {kind["kind"]: kind for kind in grammar["operand_kinds"]}
    pairs = [pair for entry in grammar["instructions"] for pair in methods(entry, kinds)]
    banner = BANNER.replace("generate_grammar", "generate_builder")
    (ROOT / "include/spry/builder_methods.generated.inc").write_text(
        banner + "".join(declaration for declaration, _ in pairs))
    (ROOT / "src/builder/methods.generated.cpp").write_text(
        banner + '#include "builder/core.hpp"\n\nnamespace spry {\n\nusing builder::Core;\n'
        "using builder::Tail;\nusing builder::words_of;\n\n"
        + "".join(definition for _, definition in pairs) + "\n}  // namespace spry\n")


if __name__ == "__main__":
    main()
