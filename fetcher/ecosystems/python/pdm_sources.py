"""The indexes that PDM asks for a package."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import platformdirs
from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.validation import convert, parse_toml, read_text
from fetcher.manifests.base import Project
from fetcher.manifests.found import first_reason
from policies.items.coverage import Reason


class Source(Struct):
    name: str = ""
    url: str = ""
    include_packages: tuple[str, ...] = ()
    exclude_packages: tuple[str, ...] = ()
    file: str = "pyproject.toml"


class _Config(Struct):
    pypi: dict[str, Any] = field(default_factory=dict)  # its own keys, and a table for each other


def with_configured(declared: tuple[Source, ...], folder: Path) -> list[Source]:
    """PDM's own settings add to the project's sources, and give the addresses that those omit."""
    found = {"pypi": Source("pypi")}
    of_user = platformdirs.user_config_path("pdm") / "config.toml"
    for path in filter(Path.is_file, (of_user, folder / ".pdm.toml", folder / "pdm.toml")):
        pypi = convert(parse_toml(read_text(path, path.name), path.name), _Config, path.name).pypi
        for name, table in {"pypi": pypi, **pypi}.items():
            if isinstance(table, dict) and "url" in table:
                found[name] = Source(name, str(table["url"]), file=path.name)
    if url := os.environ.get(variable := "PDM_PYPI_URL"):
        found["pypi"] = Source("pypi", url, file=variable)
    for source in declared:
        found[source.name] = replace(source, url=source.url or found.get(source.name, source).url)
    return list(found.values())


def skip_reason(name: str, sources: list[Source], project: Project) -> Reason | None:
    def names(globs: tuple[str, ...]) -> bool:
        return any(fnmatchcase(name, re.sub(r"[_.]", "-", each.lower())) for each in globs)

    index = project.indexes["pypi"]
    asked = [each for each in sources if names(each.include_packages)]
    asked = asked or [each for each in sources if not names(each.exclude_packages)]
    # One with no address is the public index only under that name.
    urls = [each.url or (index.public_url if each.name == "pypi" else each.name) for each in asked]
    has_public = not all(map(index.skip_reason, urls))
    return first_reason(
        index.skip_reason(url, each.file, has_public) for url, each in zip(urls, asked, strict=True)
    )
