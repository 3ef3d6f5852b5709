"""The files that make up a Space. Only the app's own, and those that the operator names."""

import ast
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from react_ui.errors import InputError

PACKAGE = Path(__file__).parents[1]
_PACKAGE_SUFFIXES = (".py", ".typed", ".css", ".html", ".js", ".json", ".toml", ".txt")
_BESIDE_THE_PACKAGE = ("README.md", "app.py", "requirements.txt", "spaces_config.yaml")
_CONFIGURATION = "Config.from_environment()"
_ENTRY_POINT = f"""\
from react_ui.config import Config
from react_ui.ui import serve

if __name__ == "__main__":
    serve({_CONFIGURATION})
"""


@dataclass
class SpaceFiles:
    contents: dict[str, bytes]  # by their paths in the Space
    notes: list[str] = field(default_factory=list)  # what the operator should know of them


def space_files(
    model: str | None = None, tools: Sequence[Path] = (), included: Sequence[Path] = ()
) -> SpaceFiles:
    """Tool files and what they need lie beside app.py, so that their imports and paths work."""
    space = SpaceFiles(app_files())
    folders = {path.parent for path in tools}
    theirs = _named_files([*tools, *included], folders)
    space.contents |= {name: path.read_bytes() for name, path in theirs.items()}
    imported: set[str] = set()
    for path in theirs.values():
        if path.suffix == ".py":
            tree = _parsed(path)
            imported |= set(_imported_modules(tree))
            space.notes += _data_left_out(tree, path, set(theirs.values()))
    imported -= {Path(name).parts[0].removesuffix(".py") for name in theirs}
    _add_requirements(space, imported, folders)
    options = {"model": model, "tools": [path.name for path in tools]}
    if given := ", ".join(f"{name}={value!r}" for name, value in options.items() if value):
        program = space.contents["app.py"].decode()
        if _CONFIGURATION not in program:
            raise InputError(f"--model and --tools need app.py to call {_CONFIGURATION}.")
        configured = program.replace(_CONFIGURATION, f"{_CONFIGURATION[:-1]}{given})")
        space.contents["app.py"] = configured.encode()
    return space


def app_files() -> dict[str, bytes]:
    """Chosen by name, so that keys, data and saved runs that lie nearby are never uploaded."""
    root = PACKAGE.parent
    if (root / "spaces_config.yaml").is_file():
        files = {name: (root / name).read_bytes() for name in _BESIDE_THE_PACKAGE}
    else:
        files = {name: text.encode() for name, text in _from_installed_metadata().items()}
    for path in sorted(PACKAGE.rglob("*")):
        name = path.relative_to(root).as_posix()
        if path.suffix in _PACKAGE_SUFFIXES and path.is_file() and "/." not in name:
            files[name] = path.read_bytes()
    return files


def _from_installed_metadata() -> dict[str, str]:
    """A wheel has no files beside the package, but its metadata holds what they said."""
    installed = metadata.distribution("react-ui")
    readme = (installed.read_text("METADATA") or "").partition("\n\n")[2]
    required = [line for line in installed.requires or () if "extra ==" not in line]
    return {
        "README.md": readme,
        "app.py": _ENTRY_POINT,
        "requirements.txt": "\n".join(required) + "\n",
        "spaces_config.yaml": readme.removeprefix("---\n").partition("\n---\n")[0] + "\n",
    }


def _named_files(named: Sequence[Path], folders: set[Path]) -> dict[str, Path]:
    """Each file, and each folder's files, by its path from the folder of the tools."""
    modules = {*sys.stdlib_module_names, *metadata.packages_distributions(), "spaces"}
    taken = {
        *_BESIDE_THE_PACKAGE,
        *(f"{m}{end}" for m in modules for end in (".py", "/__init__.py")),
    }
    files: dict[str, Path] = {}
    for path in named:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.", "not_found")
        root = max(filter(path.is_relative_to, folders), default=path.parent)
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            name, inner = file.relative_to(root).as_posix(), file.relative_to(path).parts
            if file.is_dir() or any(part.startswith((".", "__pycache__")) for part in inner):
                continue
            if name in taken or files.setdefault(name, file) != file:
                raise InputError(
                    f"The Space has another file or module named {name}. Rename it.", "name_taken"
                )
    return files


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not valid Python: {error}.", "unreadable") from None


def _imported_modules(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _data_left_out(tree: ast.Module, file: Path, sent: set[Path]) -> list[str]:
    """A file that the code names may hold keys, so it is pointed out and not sent."""
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    names = {part for text in texts if isinstance(text, str) for part in text.split("/")}
    return [
        f"{file.name} mentions {path.name}, which is left out. To send it, add --include {path}."
        for path in sorted(file.parent.iterdir())
        if path.name in names and not any(each.is_relative_to(path) for each in sent)
    ]


def _add_requirements(space: SpaceFiles, modules: set[str], folders: set[Path]) -> None:
    lines = space.contents["requirements.txt"].decode().splitlines()
    listed = {canonicalize_name(Requirement(line).name) for line in lines if line[:1].isalnum()}
    packages = metadata.packages_distributions()
    for module in sorted(modules - sys.stdlib_module_names - {PACKAGE.name, "spaces"}):
        if module in packages:
            for package in sorted(set(map(canonicalize_name, packages[module])) - listed):
                # No lower bound, since the Space's builder holds some packages back.
                lines.append(f"{package}<={metadata.version(package).partition('+')[0]}")
                listed.add(package)
                space.notes.append(f"The tools import {package}, so the Space installs it.")
            continue
        nearby = (folder / name for folder in folders for name in (f"{module}.py", module))
        if path := next(filter(Path.exists, nearby), None):
            raise InputError(f"The tools import {path.name}. To send it too, add --include {path}.")
        space.notes.append(f"The tools import {module}, which is not installed here or there.")
    space.contents["requirements.txt"] = "".join(f"{line}\n" for line in lines).encode()
