import tomllib

import click
import pytest

from tests.compatibility.surface import as_text, pinned, surface
from tests.compatibility.tour import commands
from tests.support.project import REPOSITORY


@pytest.fixture(scope="module")
def now(toured):
    return surface(toured[1])


def test_nothing_public_is_removed_or_renamed(now):
    if gone := pinned() - now:
        pytest.fail(f"Users rely on these names, so bring them back:\n{as_text(gone)}")


def test_all_that_is_public_is_pinned(now):
    if new := now - pinned():
        pytest.fail(
            "If these names are to stay for ever, add them to tests/compatibility/surface.txt, "
            f"or run `python -m tests.compatibility.surface`:\n{as_text(new)}"
        )


def test_the_tour_runs_every_command(toured):
    leaves = [words for words, command in commands() if not isinstance(command, click.Group)]
    missed = [words for words in leaves if not any(line.startswith(words) for line in toured[1])]
    assert missed == ["freshness init", "freshness mcp"]  # they print no report


def test_the_two_programs_are_installed():
    scripts = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["scripts"]
    assert scripts == {name: f"fetcher.cli.start:{name}" for name in ("freshness", "scores")}
