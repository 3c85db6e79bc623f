"""Where a program is installed: the folders that a sandbox must show for it to start."""

import os
import re
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from fetcher.base.validation import read_text

_MOST_FILES = 40  # links and interpreters can form a loop
_INTERPRETER = re.compile(rb"#![ \t]*(/\S+)(?:[ \t]+(?:-\S+[ \t]+)*(\S+))?")


def find(name: str, cwd: Path, search_path: str) -> Path | None:
    folders = os.pathsep.join(str(cwd / folder) for folder in search_path.split(os.pathsep))
    found = shutil.which(cwd / name if os.sep in name else name, path=folders)
    return Path(os.path.normpath(found)) if found else None


def shadowing(cwd: Path, search_path: str, kept: Container[str]) -> dict[str, Path]:
    """The programs that have a namesake further along the path, in one of its `kept` folders."""
    first: dict[str, Path] = {}
    names = set()
    for each in search_path.split(os.pathsep):
        folder, is_kept = Path(os.path.realpath(cwd / each)), each in kept
        with suppress(OSError):
            for entry in folder.iterdir():
                if first.setdefault(entry.name, folder) != folder and is_kept:
                    names.add(entry.name)
    return {name: file for name in names if (file := find(name, cwd, search_path))}


def write_stubs(folder: Path, names: Iterable[str]) -> None:
    """Programs that fail, and record that they were called."""
    folder.mkdir()
    for name in names:
        (folder / name).write_text('#!/bin/sh\n: > "$0.called"\nexit 127\n')
        (folder / name).chmod(0o755)


def called_stubs(folder: Path, names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if os.path.lexists(folder / f"{name}.called"))


def files_behind(program: Path, cwd: Path, search_path: str) -> list[Path]:
    """The program, each link on the way to it, and the same for its interpreter."""
    files = [program]
    for file in files:
        if len(files) < _MOST_FILES:
            files += [each for each in _next(file, cwd, search_path) if each not in files]
    return files


def installation(file: Path, homes: set[Path]) -> Path:
    """The least that holds a program with its libraries. Never a home folder, or `~/.local`."""
    folder, above = file.parent, file.parent.parent
    is_prefix = folder.name == "shims" or (folder.name == "bin" and (above / "lib").is_dir())
    private = {each for home in homes for each in (home / ".local", home, *home.parents)}
    return next((each for each in [above] * is_prefix + [folder] if each not in private), file)


def _next(file: Path, cwd: Path, search_path: str) -> Iterator[Path]:
    folder = file.parent.resolve()
    yield folder / file.name
    if file.is_symlink():
        yield Path(os.path.normpath(folder / file.readlink()))
    elif file.is_file() and os.access(file, os.R_OK):
        with file.open("rb") as opened:
            line = _INTERPRETER.match(opened.readline(4096))
        if line:
            yield (interpreter := Path(os.fsdecode(line[1])))
            named = line[2] if interpreter.name == "env" else None
            if named and (found := find(os.fsdecode(named), cwd, search_path)):
                yield found
    # A virtual environment may hold a copy of its Python, which still needs the original's library.
    if (config := folder.parent / "pyvenv.cfg").is_file() and file.name.startswith("python"):
        for base in re.findall(r"(?m)^home *= *(/.*)$", read_text(config, config.name, "replace")):
            yield Path(base.strip()) / "python3"
