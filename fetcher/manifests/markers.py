"""Python's environment markers, compared by the usual machines on which they hold."""

from collections.abc import Collection
from functools import lru_cache
from itertools import product

_SYSTEMS = (("linux", "Linux", "posix"), ("darwin", "Darwin", "posix"), ("win32", "Windows", "nt"))
_MINORS = range(6, 25)  # of Python 3

_Machine = tuple[int, str, bool]  # its Python's minor version, its platform, and whether it is ARM


def overlap(one: str, other: str) -> bool:
    """Whether both hold on some machine. An empty marker holds on all."""
    return not (one and other) or one == other or bool(_machines(one) & _machines(other))


def cover(markers: Collection[str], wanted: str) -> bool:
    """Whether one of them holds wherever `wanted` does.

    Pythons older than any of them allows are taken to be ones that the project has dropped.
    """
    if "" in markers or wanted in markers:
        return True
    if not markers:
        return False
    held = {machine for each in markers for machine in _machines(each)}
    oldest = min((minor for minor, _, _ in held), default=0)
    needed = {machine for machine in _machines(wanted) if machine[0] >= oldest}
    return bool(needed) and needed <= held


@lru_cache(maxsize=256)
def _machines(marker: str) -> frozenset[_Machine]:
    from packaging.markers import Marker  # slow to import

    try:
        parsed = Marker(marker) if marker else None
        return frozenset(
            (minor, system[0], is_arm)
            for minor, system, is_arm in product(_MINORS, _SYSTEMS, (False, True))
            if not parsed or parsed.evaluate(_environment(minor, system, is_arm))
        )
    except (ValueError, KeyError, RecursionError):
        return frozenset()


def _environment(minor: int, system: tuple[str, str, str], is_arm: bool) -> dict[str, str]:
    """It gives every key, or the answer would depend on the machine that runs Freshness."""
    platform, name, os_name = system
    intel = "AMD64" if platform == "win32" else "x86_64"
    arm = {"linux": "aarch64", "darwin": "arm64", "win32": "ARM64"}[platform]
    return {
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.99",
        "implementation_version": f"3.{minor}.99",
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "sys_platform": platform,
        "platform_system": name,
        "os_name": os_name,
        "platform_machine": arm if is_arm else intel,
        "platform_release": "99",
        "platform_version": "99",
    }
