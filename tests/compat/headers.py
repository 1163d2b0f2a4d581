"""Compare spry's spirv-tools headers and libraries with the peer's.

    headers.py INCLUDE LIBRARIES PEER_PREFIX

The headers must declare the same functions, with the same default arguments, and the same types,
sizes, offsets and enumerators. Each library must export just the declared functions that the peer's
library of that name does. The reducer's and the fuzzer's options are left out.
"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

Node = dict[str, Any]
INCLUDES = "".join(f"#include <spirv-tools/{name}.hpp>\n" for name in ("optimizer", "linker"))
OUT_OF_SCOPE = re.compile("[Rr]educer|[Ff]uzzer")
FUNCTIONS = ("FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl",
             "CXXConversionDecl")


def run(*command: str, source: str = "") -> str:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def below(node: Node) -> Iterator[Node]:
    for child in node.get("inner", []):
        yield child
        yield from below(child)


class Headers:
    def __init__(self, include: str) -> None:
        self.facts: set[str] = set()
        self.symbols: set[str] = set()
        self.numbers: set[str] = set()  # expressions for the compiler to work out
        clang = ["clang++", "-std=c++17", "-I", include, "-xc++", "-"]
        dump = run(*clang, "-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang",
                   "-ast-dump-filter=spv", source=INCLUDES)
        for node in json.loads("[" + dump.replace("}\n{", "},{") + "]"):
            self.read(node, "")
        prints = "".join(f'printf("{number} = %lld\\n", (long long)({number}));\n'
                         for number in self.numbers | {"kDefaultMaxIdBound"})
        with tempfile.TemporaryDirectory() as folder:
            run(*clang, "-o", f"{folder}/probe",
                source=f"{INCLUDES}#include <cstdio>\nint main() {{\n{prints}}}")
            self.facts.update(run(f"{folder}/probe").splitlines())

    def read(self, node: Node, scope: str) -> None:
        kind, name = node["kind"], scope + node.get("name", "")
        if OUT_OF_SCOPE.search(name) or node.get("isImplicit") or node.get("explicitlyDeleted"):
            return
        if kind in FUNCTIONS:
            self.read_function(node)
        elif kind == "EnumConstantDecl":
            self.numbers.add(name)
        elif kind == "FieldDecl" and scope.startswith("spv_"):
            self.numbers.add(f"offsetof({scope[:-2]}, {node['name']})")
            self.facts.add(f"{name}: {node['type']['qualType']}")
        elif kind in ("TypedefDecl", "TypeAliasDecl"):
            self.facts.add(f"{name} is {node['type']['qualType']}")
            if node["type"]["qualType"].startswith("enum "):
                self.numbers.add(f"sizeof({name})")
        elif kind == "EnumDecl":
            for child in node["inner"]:
                self.read(child, scope)
        elif kind == "NamespaceDecl" or node.get("completeDefinition"):
            if kind != "NamespaceDecl":
                self.numbers.update((f"sizeof({name})", f"alignof({name})"))
                self.numbers.update(f"std::is_{trait}_v<{name}>" for trait in (
                    "copy_constructible", "move_constructible", "move_assignable", "polymorphic"))
            for child in node.get("inner", []):
                self.read(child, name + "::")

    def read_function(self, node: Node) -> None:
        symbol = node["mangledName"]
        children = node.get("inner", [])
        defaults = [[each["value"] for each in below(child) if "value" in each]
                    for child in children if "init" in child]
        # An inline function is known by the C functions that it calls.
        calls = [each["referencedDecl"]["name"] for each in below(node)
                 if each.get("referencedDecl", {}).get("name", "").startswith("spv")]
        self.facts.add(f"{symbol}: {node['type']['qualType']}, {defaults}, {calls}")
        if not any(child["kind"] == "CompoundStmt" for child in children):
            self.symbols.add(symbol)


def exports(library: Path) -> set[str]:
    return set(run("nm", "-D", "--defined-only", "--format=just-symbols", str(library)).split())


def differences(what: str, ours: set[str], theirs: set[str]) -> list[str]:
    print(f"{what}: {len(theirs)}")
    return [f"{what}: {'spry' if item in ours else 'the peer'} alone has {item}"
            for item in sorted(ours ^ theirs)]


def main() -> None:
    include, libraries, peer = sys.argv[1:]
    run("clang", "-std=c99", "-pedantic", "-Wall", "-Werror", "-fsyntax-only", "-I", include,
        "-xc", "-", source="#include <spirv-tools/libspirv.h>\n")
    ours, theirs = Headers(include), Headers(f"{peer}/include")
    faults = differences("facts", ours.facts, theirs.facts)
    # Beside each constructor and destructor of a whole object stands that of a base.
    declared = theirs.symbols | {re.sub("([CD])1E", r"\g<1>2E", name) for name in theirs.symbols}
    found: set[str] = set()
    for part in ("", "-shared", "-opt", "-link"):
        name = f"libSPIRV-Tools{part}.so"
        exported = exports(Path(libraries, name))
        # The peer's own -shared lacks two functions.
        expected = exports(Path(peer, "lib", name.replace("-shared", ""))) & declared
        faults += differences(name, exported, expected)
        found |= exported
    faults += differences("functions", found & theirs.symbols, theirs.symbols)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
