"""What a Python source imports, and whether a module is a library or the user's own."""

import ast
import sysconfig
from functools import cache

# Stands among the names for a use of `bench.infer` or `bench.discover`, which may reach any installed method.
ANY_METHOD = "bench.infer"
_STANDARD = sysconfig.get_path("stdlib")


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python or to an installed library."""
    return "site-packages" in path or "dist-packages" in path or path.startswith(_STANDARD)


@cache
def imported_by(source: bytes) -> frozenset[str]:
    """The top-level names imported anywhere in `source`, inside functions too."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return frozenset()
    modules, infers = set(), False
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                modules |= {alias.name for alias in node.names}
            case ast.ImportFrom(level=0, module=str(module)):
                modules.add(module)
                infers |= any(alias.name in ("infer", "discover") for alias in node.names)
            case ast.Attribute(attr="infer" | "discover"):
                infers = True
    return frozenset([name.partition(".")[0] for name in modules if name[:1] != "."] + [ANY_METHOD] * infers)
