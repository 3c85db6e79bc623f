import re

import pytest

from fetcher.cli import freshness, scores
from tests.support.project import REPOSITORY
from tests.support.upstream import npm, watch

REPLAY = "--replay cassette.har --as-of 2026-12-01"


def test_the_table_is_worst_first_with_reasons_and_what_to_do(example):
    result = example.run(f"freshness check {REPLAY}")
    headings = re.findall(r"(?m)^[A-Z ]+(?= \()", result.stdout)
    assert headings == [
        "TOMBSTONE",
        "REPLACE",
        "ASK OWNER",
        "REFRESH",
        "COULD NOT TELL",
    ]
    assert '"No longer maintained. Use ashpipe instead."\n    -> Try ashpipe' in result.stdout
    assert "Support ends in 150 days, on 2027-04-30." in result.stdout
    assert "Up to date: 4 items." in result.stdout
    assert "mossgrid" not in result.stdout
    assert "mossgrid" in example.run("freshness scan --as-of 2026-12-01 --all").stdout
    assert result.stderr == "Reading 13 sources with at most 580 fetches.\n"


def test_every_table_fits_80_columns_without_colour(example):
    for line in (
        f"freshness check {REPLAY} --all",
        "freshness list",
        "freshness show oakpipe",
        f"scores refresh {REPLAY} --all",
        "scores show wren",
    ):
        table = example.run(line).stdout
        assert 0 < max(map(len, table.splitlines())) <= 80
        assert "\x1b" not in table


def test_upstreams_text_stays_text(project):
    message = "\x1b[2J\x9b1m[bold]gone[/bold]\r\nUp to date\u202e " + "x" * 500
    project.configure(watch("pkg:npm/oakpipe@1.0.0"))
    item = project.check(npm("oakpipe", ["1.0.0"], details={"1.0.0": {"deprecated": message}}))
    assert item["notices"][0]["what"] == message[:399] + "…"
    for line in ("freshness scan", "freshness show oakpipe", "freshness scan --format json"):
        printed = project.run(line).stdout
        assert "[bold]gone[/bold]" in printed
        assert not re.search("[\x1b\x9b\r\u202e]|\nUp to date", printed)


def test_output_goes_to_the_file_alone(example):
    assert example.run("freshness list --output list.txt").stdout == ""
    assert (example.root / "list.txt").read_text() == example.run("freshness list").stdout


def test_init_writes_settings_that_hold_with_every_example_switched_on(project):
    (project.root / "freshness.toml").unlink()
    project.write("requirements.txt", "quillfen==1.0")
    assert "Found 1 pin in 1 file" in project.run("freshness init").stdout
    assert len(project.json("freshness list")["items"]) == 1
    text = (project.root / "freshness.toml").read_text()
    project.write("freshness.toml", re.sub(r"(?m)^# (?=\[|\w+ = )", "", text))
    assert len(project.json("freshness list")["items"]) == 4
    assert project.json("scores flag")["unknowns"][0]["item"] == "kiln-official"


@pytest.mark.parametrize(
    "command",
    [f"{main.name} {name}" for main in (freshness.main, scores.main) for name in main.commands],
)
def test_every_command_has_an_example_and_is_documented(project, command):
    assert re.search(rf"Examples?:\s+{command}", project.run(f"{command} --help").stdout)
    assert f"`{command}" in (REPOSITORY / "docs/reference/commands.md").read_text()
