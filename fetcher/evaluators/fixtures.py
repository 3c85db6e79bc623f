"""The conformance fixtures in a bundle: `NAME.input.*`, each with a `NAME.expected.json`."""

import re
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.evaluators.files import parse, result_in, summary_in
from policies.evaluators.records import Release, Summary
from policies.evaluators.rules import row_for, title

_INPUT = re.compile(r"(.+)\.input(\.\w+)*")
_EXPECTED = ".expected.json"


class Fixture(NamedTuple):
    name: str  # of the input file
    input: bytes
    expected: Summary | None  # None if the input has to be refused


def fixtures_in(files: dict[str, bytes], release: Release) -> list[Fixture]:
    """Raises unless passing all of them would say something about every score."""
    pairs = {name: found[1] + _EXPECTED for name in files if (found := _INPUT.fullmatch(name))}
    for name in files:
        if name in pairs and pairs[name] not in files:
            raise InputError(f"the bundle's {name} has no {pairs[name]}")
        if name.endswith(_EXPECTED) and name not in pairs.values():
            raise InputError(f"the bundle's {name} has no {name.removesuffix(_EXPECTED)}.input.*")
    if not pairs:
        raise InputError("the bundle has no fixtures (NAME.input.* with NAME.expected.json)")
    fixtures = [
        Fixture(name, files[name], _expected(files[answer], f"the bundle's {answer}", release))
        for name, answer in sorted(pairs.items())
    ]
    for definition in release.score_definitions:
        if not any(each.expected and row_for(definition, each.expected) for each in fixtures):
            raise InputError(f"no fixture of the bundle expects a value of {title(definition)}")
    return fixtures


def _expected(body: bytes, name: str, release: Release) -> Summary | None:
    data = parse(body.decode("utf-8-sig", "replace"), name)
    return None if data == {"refused": True} else result_in(summary_in(data, name), release, name)
