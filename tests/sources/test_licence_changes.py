"""The licence traps, through every source that knows a licence for each release."""

from datetime import date

import pytest

from fetcher.items.item_state import KIND, ItemState
from fetcher.ledger import Ledger
from tests.support.ecosystems import artifact, crate, gem, go_module, registration
from tests.support.project import unknowns
from tests.support.upstream import PYPI, npm, pypi

MIT_TEXT = "Permission is hereby granted, free of charge, this shall be included in all. " * 4


def keyed(key, names):
    return {version: {key: name} for version, name in names.items()}


def in_lists(names):
    return {version: [name] for version, name in names.items()}


def go(names):
    tags = {f"v{version}": [name] for version, name in names.items()}
    return go_module("example.org/kiln", list(tags), licences=tags)


SOURCES = {
    "pypi/kiln": lambda names: pypi("kiln", list(names), info=keyed("license", names)),
    "npm/kiln": lambda names: npm("kiln", list(names), details=keyed("license", names)),
    "cargo/kiln": lambda names: crate("kiln", list(names), licences=in_lists(names)),
    "gem/kiln": lambda names: gem("kiln", list(names), licences=in_lists(names)),
    "maven/org/kiln": lambda names: artifact("org:kiln", list(names), licences=in_lists(names)),
    "golang/example.org/kiln": go,
    "nuget/Kiln": lambda names: registration(
        "Kiln", list(names), details=keyed("licenseExpression", names)
    ),
}


@pytest.fixture(params=SOURCES)
def check(request, check_pin):
    """The licences of 1.0.0, which is pinned, 1.1.0 and so on."""

    def check(*licences):
        names = {f"1.{minor}.0": name for minor, name in enumerate(licences)}
        pin = "v1.0.0" if request.param.startswith("golang") else "1.0.0"
        return check_pin(f"pkg:{request.param}", pin, SOURCES[request.param](names))

    return check


def changed_in(project, item):
    with Ledger.open(project.root) as ledger:
        last = ledger.last_check(KIND, item["id"], date.max, ItemState)
    return last.version.value.facts.license_changed_in


@pytest.mark.parametrize(
    ("old", "new", "is_unknown"),
    [
        pytest.param(MIT_TEXT, "MIT", False, id="L2"),
        pytest.param("Apache License, Version 2.0", "Apache-2.0", False, id="L3"),
        pytest.param("MIT/Apache-2.0", "Apache-2.0 OR MIT", False, id="L3-or"),
        pytest.param("BSD-3-Clause", "NOASSERTION", True, id="L4"),
        pytest.param("Apache-2.0", "Apache-2.0 WITH LLVM-exception", False, id="L5"),
    ],
)
def test_no_change(check, old, new, is_unknown):
    item = check(old, new)
    assert (item["check"], item["flags"]) == ("ok", ["newer_upstream_version"])
    assert bool(item["unknowns"]) == is_unknown


@pytest.mark.parametrize("new", ["BUSL-1.1", "Larkworks Source License"])
def test_the_release_that_changed_it_is_found(project, check, new):
    item = check(*["MPL-2.0"] * 6, *[new] * 14)
    assert (item["license"], item["latest_license"], item["action"]) == (
        "MPL-2.0",
        new,
        "ask_owner",
    )
    assert changed_in(project, item).removeprefix("v") == "1.6.0"


def test_no_first_release_is_claimed_after_one_that_states_no_licence(project, check):
    item = check("MPL-2.0", "UNKNOWN", "BUSL-1.1", "BUSL-1.1")
    assert ("license_changed" in item["flags"], changed_in(project, item)) == (True, None)
    assert "1.2.0 at the latest" in unknowns(item)


def test_nor_after_one_that_could_not_be_read(project, check_pin):
    answers = SOURCES["pypi/kiln"]({"1.0": "MIT", "1.1": "BUSL-1.1", "1.2": "BUSL-1.1"})
    del answers[f"{PYPI}/pypi/kiln/1.1/json"]
    item = check_pin("pkg:pypi/kiln", "1.0", answers)
    assert (item["check"], changed_in(project, item)) == ("ok", None)
    assert "after 1.0, and 1.2 at the latest" in unknowns(item)
