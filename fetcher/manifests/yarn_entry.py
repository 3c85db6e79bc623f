"""What the two formats of yarn.lock have in common."""

from typing import NamedTuple

from policies.items.coverage import Reason
from policies.items.item import Place


class Entry(NamedTuple):
    descriptors: list[str]  # the `name@range` that it satisfies
    name: str
    version: str
    place: Place
    skip_reason: Reason | None
    needs: dict[str, str]
    address: str  # of its tarball, if the file gives one


def split_name(descriptor: str) -> tuple[str, str]:
    """`@scope/name@rest` as the name and the rest."""
    name, _, rest = descriptor[1:].partition("@")
    return descriptor[:1] + name, rest
