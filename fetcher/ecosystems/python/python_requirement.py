"""One requirement, as PEP 508 writes it."""

import re
from typing import NamedTuple

from packaging.utils import canonicalize_name

from fetcher.base.errors import FileError
from fetcher.manifests.base import NOT_PINNED, from_elsewhere, shown
from policies.items.coverage import Reason
from policies.items.item import Place

_PLAIN_PIN = re.compile(r"([^\W_](?:[\w.-]*[^\W_])?)==(\d+(?:\.\d+)*)", re.ASCII)


class Required(NamedTuple):
    name: str
    version: str | None
    reason: Reason | None = None  # why it is no pin


def parse(text: str, place: Place) -> Required:
    # Most lines are this simple, and the whole grammar is slow both to import and to apply.
    if plain := _PLAIN_PIN.fullmatch(text):
        return Required(canonicalize_name(plain[1]), plain[2])
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(text)
    except (InvalidRequirement, RecursionError) as error:
        problem = f"{shown(text)!r} is not a requirement; write it as name==version"
        raise FileError(place, problem) from error
    name = canonicalize_name(requirement.name)
    exact = [
        each.version
        for each in requirement.specifier
        if each.operator in ("==", "===") and not each.version.endswith("*")
    ]
    if requirement.url:
        return Required(name, None, from_elsewhere(requirement.url))
    return Required(name, min(exact)) if exact else Required(name, None, NOT_PINNED)
