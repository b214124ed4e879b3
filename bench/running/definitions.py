"""The part of a plugin's file that one method or dataset depends on, so that editing another costs it nothing."""

import ast
from collections.abc import Collection

# With these, code can reach a function without naming it.
_REFLECTION = {"globals", "vars", "locals", "eval", "exec", "modules", "__globals__"}


def relevant_source(source: bytes, used: Collection[str]) -> str:
    """The module without its comments, and without the functions that the names in `used` cannot reach.

    Whatever runs on import stays, since it may change anything: classes, assignments and decorated functions.
    """
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return repr(source)
    kept, names = list[ast.stmt](), set(used)
    while fresh := [each for each in statements if each not in kept and _is_needed(each, names)]:
        kept += fresh
        for node in (node for each in fresh for node in ast.walk(each)):
            names.add(getattr(node, "id", "") or getattr(node, "attr", ""))
    return "".join(ast.dump(each) for each in statements if each in kept)


def _is_needed(statement: ast.stmt, names: set[str]) -> bool:
    if not isinstance(statement, ast.FunctionDef) or statement.name in names or names & _REFLECTION:
        return True
    return any("hookimpl" not in ast.dump(decorator) for decorator in statement.decorator_list)
