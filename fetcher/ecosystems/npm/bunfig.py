"""The registries that bunfig.toml names."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from fetcher.base.validation import convert, parse_toml, read_text
from fetcher.manifests.base import Project
from fetcher.settings.indexes import Configured

_FILE = "bunfig.toml"


class _Registry(Struct):
    url: str = ""


class _Install(Struct):
    registry: str | _Registry = ""
    scopes: dict[str, str | _Registry] = field(default_factory=dict)


class _Bunfig(Struct):
    install: _Install = field(default_factory=_Install)


def registries(folder: Path, project: Project) -> dict[str, Configured]:
    """By scope, with the default one under the empty text."""
    homes = (Path.home(), Path(os.environ.get("XDG_CONFIG_HOME") or Path.home()))
    files = [home / f".{_FILE}" for home in homes]
    files += [each / _FILE for each in project.down_to(folder)]
    found = project.once(_scopes_elsewhere) | dict(_named_in(files))
    if url := os.environ.get(variable := "BUN_CONFIG_REGISTRY"):
        found[""] = Configured(url, variable)
    return found


def _scopes_elsewhere(project: Project) -> dict[str, Configured]:
    """A scope that is private in one folder is private in all."""
    files = [project.root / name for name in project.files if name.endswith(f"/{_FILE}")]
    return {scope: each for scope, each in _named_in(files) if scope}


def _named_in(files: list[Path]) -> Iterator[tuple[str, Configured]]:
    for path in filter(Path.is_file, files):
        text = read_text(path, path.name)
        if "registry" not in text and "scopes" not in text:
            continue  # Bun takes more than TOML allows, so the rest is left alone
        install = convert(parse_toml(text, path.name), _Bunfig, path.name, toml=text).install
        scopes = {f"@{scope.lstrip('@')}": each for scope, each in install.scopes.items()}
        for scope, each in {"": install.registry, **scopes}.items():
            if url := each if isinstance(each, str) else each.url:
                yield scope, Configured(url, path.name)
