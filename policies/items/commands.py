"""The package manager's command that moves a locked package to its fix."""

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from policies.items.item import Item, Lock, Manager
from policies.versions import schemes

# Names come from lockfiles and versions from upstream: neither may be an option, a path or code.
_NAME = re.compile(r"@?\w[\w.+~-]*(?:/\w[\w.+~-]*)*", re.ASCII)
_VERSION = re.compile(r"v?\d[\w.+!-]{0,100}", re.ASCII)


class _Commands(NamedTuple):
    update: str = ""  # changes only the lockfile, within the ranges
    install: str = ""  # changes the project's own range too
    save_exact: str = ""  # the option with which that writes a pin, and no range
    updates_indirect: bool = True
    installs_in_members: bool = False


_COMMANDS: Mapping[Manager | None, _Commands] = {
    None: _Commands(),
    "npm": _Commands("npm update {name}", "npm install {name}@{to}", "--save-exact"),
    "pnpm": _Commands(
        "pnpm update -r {name}", "pnpm update -r {name}@{to}", installs_in_members=True
    ),
    "yarn": _Commands("yarn up -R {name}", "yarn up {name}@{to}", installs_in_members=True),
    "yarn1": _Commands("yarn upgrade {name}", "yarn upgrade {name}@{to}", updates_indirect=False),
    "bun": _Commands("bun update {name}", "bun add {name}@{to}", updates_indirect=False),
    "uv": _Commands("uv lock --upgrade-package {name}=={to}"),
    "poetry": _Commands("poetry update {name}"),
    "pdm": _Commands("pdm update {name}"),
    "cargo": _Commands("cargo update -p {name}@{pin} --precise {to}"),
    "go": _Commands("go get {name}@{to}"),
    "bundler": _Commands("bundle update --conservative {name}"),
    "composer": _Commands("composer update {name} --with {name}:{to}"),
    "dotnet": _Commands(install="dotnet add package {name} --version {to}"),
}


def update(item: Item, lock: Lock, to: str, must_be_exact: bool) -> str | None:
    """Within the ranges. Most managers take the newest release that those allow, and not `to`."""
    commands = _COMMANDS[lock.manager]
    is_direct = item.direct and any(not need.through for need in lock.needs)
    if not (is_direct or commands.updates_indirect):
        return None
    if must_be_exact and "{to}" not in commands.update:
        return None
    return _filled(commands.update, item, lock, to)


def install(item: Item, lock: Lock, to: str) -> str | None:
    """For a package that the project itself asks for, by a range that is known."""
    commands = _COMMANDS[lock.manager]
    own = [need for need in lock.needs if not need.through]
    in_a_member = any(need.is_of_member for need in own)
    if not (own and commands.install) or (in_a_member and not commands.installs_in_members):
        return None
    is_pinned = all(need.range == item.pinned_version for need in own)
    return _filled(f"{commands.install} {commands.save_exact * is_pinned}", item, lock, to)


def _filled(template: str, item: Item, lock: Lock, to: str) -> str | None:
    name, pin, folder = item.name, item.pinned_version or "", lock.path.rpartition("/")[0]
    is_valid = _NAME.fullmatch(name) and _VERSION.fullmatch(pin) and _VERSION.fullmatch(to)
    if not (template and is_valid and folder.isprintable()):
        return None
    if lock.manager == "go" and _module_of(pin) != _module_of(to):
        return None  # a later major has another path, so the imports have to change
    command = shlex.join(template.format(name=name, pin=pin, to=to).split())
    return f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


def _module_of(text: str) -> int:
    version = schemes.semver(text)
    return max(1, version.numbers[0]) if version and not text.endswith("+incompatible") else 1
