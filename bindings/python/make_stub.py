"""Write spry/__init__.pyi, with each `**options` spelled out from the table of options.

    make_stub.py PACKAGE

PACKAGE is the folder that has the native module and the package's sources.
"""
import ast
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def to_stub(node: ast.FunctionDef, function: Any) -> None:
    if node.args.kwarg:
        node.args.kwarg, node.decorator_list = None, []
        for name, keyword in function.keywords.by_name.items():
            annotation = ast.parse(f"{keyword.annotation} | None", mode="eval").body
            node.args.kwonlyargs.append(ast.arg(name, annotation))
            node.args.kw_defaults.append(ast.Constant(None))
    node.body = [ast.Expr(ast.Constant(function.__doc__ if ast.get_docstring(node) else ...))]


def declarations(body: list[ast.stmt], owner: object) -> list[ast.stmt]:
    """Without the statements that only matter when the package runs."""
    kept = []
    for node in body:
        if isinstance(node, ast.FunctionDef):
            if isinstance(owner, ModuleType) and node.name.startswith("_"):
                continue
            to_stub(node, getattr(owner, node.name))
        elif isinstance(node, ast.ClassDef):
            node.body = declarations(node.body, getattr(owner, node.name))
        elif isinstance(node, ast.AnnAssign):
            node.value = None
        elif isinstance(node, ast.ImportFrom) and node.module == "typing":
            node.names.append(ast.alias("Literal"))
        elif isinstance(node, (ast.Assign, ast.For)):
            if not ast.unparse(node).startswith("__all__"):
                continue
        kept.append(node)
    return kept


def main() -> None:
    package = Path(sys.argv[1])
    sys.path.insert(0, str(package.parent))
    tree = ast.parse((package / "__init__.py").read_text(encoding="utf-8"))
    tree.body = declarations(tree.body, importlib.import_module("spry"))
    (package / "__init__.pyi").write_text(ast.unparse(tree) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
