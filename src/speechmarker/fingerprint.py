"""Digests of settings, files and code, which tell when a stored result still holds."""

import hashlib
import json
import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))|find_spec\(\"(\w+)\"\)", re.M)
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "ruamel": "ruamel.yaml", "faster_whisper": "faster-whisper"}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def stamp(path: Path | None) -> tuple[int, ...]:
    """Changes whenever the file does, without reading it. The change time cannot be set back by a copy."""
    if path is None:
        return ()
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def code_digest(*modules: str) -> str:
    """Covers these modules, all of ours that they import, and the versions of the libraries that those do."""
    ours, libraries = _closure(modules)
    return digest([_read(module)[0] for module in ours], libraries)


def library_versions(*modules: str) -> dict[str, str]:
    return _closure(modules)[1]


@cache
def _closure(modules: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    ours: set[str] = set()
    libraries: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        top = module.partition(".")[0]
        if top != "speechmarker":
            libraries.add(top)
        elif module not in ours and _path(module).is_file():
            ours.add(module)
            waiting += _read(module)[1]
    versions = {name: _version(name) for name in sorted(libraries - sys.stdlib_module_names)}
    return sorted(ours), {name: version for name, version in versions.items() if version}


def _path(module: str) -> Path:
    return _SOURCE_ROOT / (module.replace(".", "/") + ".py")


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """The digest of a module's source and the modules that it may import, found without importing it."""
    source = _path(module).read_text(encoding="utf-8")
    imported = []
    for package, names, plain, located in _IMPORT.findall(source):
        imported += [package or plain or located, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return digest(source), imported


@cache
def _version(library: str) -> str | None:
    try:
        return metadata.version(_DISTRIBUTIONS.get(library, library))
    except metadata.PackageNotFoundError:
        return None
