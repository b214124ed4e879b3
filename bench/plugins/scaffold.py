"""Writing a new plugin package from the templates."""

import re
from importlib.util import find_spec
from pathlib import Path
from string import Template

from ..errors import InputError
from ..folders import atomic
from .registry import Registry


def write_package(name: str, registry: Registry, graph: bool = False) -> tuple[Path, str]:
    """Write the package into a new folder of that name. Returns the folder and the module's file.

    With `graph`, the method and the dataset are for networks.
    """
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]{0,60}[A-Za-z0-9])?", name):
        raise InputError(f"{name!r} cannot name a package. Use letters, digits and hyphens, as in my-method.")
    # The prefix keeps a name such as "signal" from hiding another module.
    module, folder = "bench_" + name.lower().replace("-", "_"), Path(name)
    taken = {*registry.methods, *(each.removesuffix("-demo") for each in registry.datasets if each.endswith("-demo"))}
    if name in taken or (find_spec(module) and not folder.exists()):
        raise InputError(f"The name {name!r} is taken by a plugin that is installed. Choose another.")
    if folder.exists():
        raise InputError(f"{folder} exists already, and is left as it is.")
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "graph_plugin.py" if graph else "plugin.py": f"{module}.py",
        "test_plugin.py": f"test_{module}.py",
    }
    for template, file in files.items():
        text = (Path(__file__).with_name("templates") / f"{template}.template").read_text("utf-8")
        with atomic(folder / file) as draft:
            draft.write_text(
                Template(text).substitute(name=name, module=module, metric="auroc" if graph else "accuracy"), "utf-8"
            )
    return folder, f"{module}.py"
