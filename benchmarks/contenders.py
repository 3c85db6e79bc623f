"""Freshness and its peers: the files that each needs, its command, and what it must find."""

import re
import sys
import venv
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from index import Package, files_of

FRESHNESS = Path(sys.executable).with_name("freshness")


class Contender(NamedTuple):
    """A command to time, and what its output must name."""

    name: str
    command: list[object]
    finds_newer: bool
    finds_advisories: bool
    write_files: Callable[[Path, list[Package], str], None]

    def misses(self, packages: list[Package], output: str) -> list[str]:
        """A time counts only if the answer is whole."""
        said = set(re.findall(r"[\w.-]*\w", output))
        wanted = [each.versions[-1] for each in packages if self.finds_newer]
        wanted += [each.name for each in packages if self.finds_newer]
        wanted += [id_ for each in packages for id_ in each.advisories if self.finds_advisories]
        return [word for word in wanted if word not in said]


def environment(home: Path, url: str) -> dict[str, str]:
    """Every cache is under `home`. A request for any other host ends at our server, as a 404."""
    return (
        {
            "PATH": str(Path(sys.executable).parent),
            "HOME": str(home),
            "HTTPS_PROXY": url,
            "HTTP_PROXY": url,
            "NO_PROXY": "127.0.0.1",
            "UV_PYTHON_DOWNLOADS": "never",
        }
        | {name.lower(): url for name in ("HTTPS_PROXY", "HTTP_PROXY")}
        | {"no_proxy": "127.0.0.1"}
    )


def _addresses(url: str) -> str:
    return f'[indexes]\npypi = "{url}"\n[mirrors]\n"https://api.osv.dev" = "{url}"\n'


def requirements(folder: Path, packages: list[Package], url: str) -> None:
    (folder / "requirements.txt").write_text("".join(f"{p.name}=={p.pin}\n" for p in packages))
    (folder / "freshness.toml").write_text(_addresses(url))


def installed(folder: Path, packages: list[Package], url: str) -> None:
    venv.create(folder / ".venv", symlinks=True)
    (site,) = (folder / ".venv/lib").glob("*/site-packages")
    for each in packages:
        info = site / f"{each.name}-{each.pin}.dist-info"
        info.mkdir()
        metadata = f"Metadata-Version: 2.1\nName: {each.name}\nVersion: {each.pin}\n"
        (info / "METADATA").write_text(metadata)


def uv_lock(folder: Path, packages: list[Package], url: str) -> None:
    def entry(of: Package) -> str:
        sdist, *wheels = (
            f'{{ url = "{url}{file["url"]}", hash = "sha256:{file["hashes"]["sha256"]}" }}'
            for file in files_of(of, of.pin)
        )
        listed = "".join(f"    {wheel},\n" for wheel in wheels)
        return (
            f'[[package]]\nname = "{of.name}"\nversion = "{of.pin}"\n'
            f'source = {{ registry = "{url}/simple" }}\nsdist = {sdist}\nwheels = [\n{listed}]\n'
        )

    needs = "".join(f'    {{ name = "{each.name}" }},\n' for each in packages)
    project = 'name = "app"\nversion = "1"\n'
    python = 'requires-python = ">=3.11"\n'
    root = f'[[package]]\n{project}source = {{ virtual = "." }}\ndependencies = [\n{needs}]\n'
    entries = [f"version = 1\nrevision = 3\n{python}", root, *map(entry, packages)]
    (folder / "uv.lock").write_text("\n".join(entries))
    names = [each.name for each in packages]
    (folder / "pyproject.toml").write_text(f"[project]\n{project}{python}dependencies = {names}\n")
    (folder / "freshness.toml").write_text(f'manifests = ["uv.lock"]\n{_addresses(url)}')


def nvchecker_settings(folder: Path, packages: list[Package], url: str) -> None:
    """Its `pypi` source has a fixed address, and its `regex` source is the faster one."""
    tables = (
        f'[{each.name}]\nsource = "regex"\nurl = "{url}/simple/{each.name}/"\n'
        f"regex = '{each.name}-([0-9.]+)\\.tar\\.gz'\n"
        for each in packages
    )
    (folder / "nvchecker.toml").write_text("[__config__]\nmax_concurrency = 50\n" + "".join(tables))


OURS = Contender("freshness check", [FRESHNESS, "check", "--all"], True, True, requirements)
OURS_FROM_LOCK = OURS._replace(name="freshness check, from uv.lock", write_files=uv_lock)


def peers(programs: Path, url: str) -> list[Contender]:
    uv = programs / "uv"
    outdated = [uv, "pip", "list", "--outdated", "--index-url", f"{url}/simple"]
    audit = [uv, "audit", "--frozen", "--service-url", url]
    nvchecker = [programs / "nvchecker", "-c", "nvchecker.toml"]
    pip_audit = [programs / "pip-audit", "-r", "requirements.txt", "--no-deps", "--disable-pip"]
    pip_audit += ["-s", "osv", "--osv-url", f"{url}/v1/query"]
    return [
        Contender("uv pip list --outdated", outdated, True, False, installed),
        Contender("uv audit", audit, False, True, uv_lock),
        Contender("nvchecker", nvchecker, True, False, nvchecker_settings),
        Contender("pip-audit", pip_audit, False, True, requirements),
    ]
