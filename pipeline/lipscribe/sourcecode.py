"""Which code a result came from, and loading the Python files that a project brings."""

import ast
import importlib.util
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lipscribe import layout
from lipscribe.errors import LipscribeError
from lipscribe.files import digest_of, input_digest, read_text

# Modules and packages that change no result.
_INERT = tuple(
    f"{name}."
    for name in """errors layout params sourcecode storage.backups storage.outputs storage.privacy
    tracking""".split()
)


def _file_of(parts: list[str], root: Path) -> list[Path]:
    path = root.joinpath(*parts)
    return [f for f in (path.with_name(f"{path.name}.py"), path / "__init__.py") if f.is_file()]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Those that can run: imports for type checkers do not."""
    for child in ast.iter_child_nodes(node):
        is_for_types = (
            isinstance(child, ast.If) and getattr(child.test, "id", "") == "TYPE_CHECKING"
        )
        if not (is_for_types or isinstance(child, ast.expr)):
            yield child
            yield from _statements(child)


@cache
def _imports(file: Path, contents: str) -> list[Path]:
    """The files of lipscribe that it imports, and those beside it if it is a project's own."""
    try:
        nodes = list(_statements(ast.parse(contents)))
    except SyntaxError as error:
        raise LipscribeError(f"{file}, line {error.lineno}: {error.msg}. Correct it.") from None
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    found = []
    for first, *rest in (name.split(".") for name in names):
        if first == "lipscribe":
            is_inert = not rest or f"{'.'.join(rest)}.".startswith(_INERT)
            found += [] if is_inert else _file_of(rest, layout.PACKAGE)
        elif not file.is_relative_to(layout.PACKAGE):
            found += _file_of([first, *rest], file.parent)
    return found


def code_files(*files: Path) -> set[Path]:
    """These files, and all that they import."""
    found, waiting = set[Path](), list(files)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imports(file, read_text(file))
    return found


def code_digest(*files: str | Path) -> str:
    """A relative path is one of lipscribe's."""
    found = code_files(*(layout.PACKAGE / file for file in files))
    return digest_of(sorted(map(input_digest, found)))


def load_from_file(file: Path, name: str) -> Any:
    """What a project's own Python file calls `name`. The file may import those beside it."""
    module_name = f"lipscribe_own_{code_digest(file.resolve())}"
    if module_name not in sys.modules:
        spec = importlib.util.spec_from_file_location(module_name, file)
        assert spec and spec.loader
        sys.modules[module_name] = module = importlib.util.module_from_spec(spec)
        sys.path.append(str(file.parent.resolve()))
        try:
            spec.loader.exec_module(module)
        except Exception as error:
            del sys.modules[module_name]
            raise LipscribeError(f"{file}: could not be run ({error!r}). Correct it.") from None
        finally:
            sys.path.pop()
    if not hasattr(sys.modules[module_name], name):
        raise LipscribeError(f"{file}: defines no {name}. Correct the name.")
    return getattr(sys.modules[module_name], name)
