"""A project folder, with the two commands run in it."""

import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

from fetcher.cli import freshness, scores
from tests.support.cassettes import serving
from tests.support.upstream import INDEXES, har_entries

REPOSITORY = Path(__file__).parents[2]
SHARED = REPOSITORY.parent / "shared"
DAY = "2026-03-10"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared corpus is not here")


def corpus_index(folder):
    index = SHARED / "corpus" / folder / "index.json"
    return json.loads(index.read_text()) if index.exists() else []


@cache
def schema(name):
    document = json.loads((REPOSITORY / "docs" / "schemas" / f"{name}.schema.json").read_text())
    return jsonschema.Draft202012Validator(document)


class Project:
    def __init__(self, root):
        self.root = root
        self.ledger = root / ".freshness" / "ledger.sqlite"
        self.cassette = root / "cassette.har"
        self.entries = []

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def configure(self, *tables, indexes=INDEXES):
        self.write("freshness.toml", "\n".join([*tables, indexes]))

    def upstream_says(self, answers, day=DAY):
        """Adds the answers to the project's cassette, as recorded on `day`."""
        self.entries += har_entries(answers, day)
        self.write("cassette.har", {"log": {"version": "1.2", "entries": self.entries}})

    def run(self, line, *more):
        program, *words = line.split()
        main = {"freshness": freshness.main, "scores": scores.main}[program]
        arguments = ["-C", str(self.root), *words, *map(str, more)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert ": internal error" not in result.stderr
        return result

    def json(self, line, *more):
        """The report, checked against the published schema, with the exit code under `exit`."""
        result = self.run(line, *more, "--format", "json")
        assert result.exit_code != 2, result.stderr
        report = json.loads(result.stdout)
        name = "ledger" if line.startswith("freshness ledger") else line.split()[0]
        schema("evaluators" if "releases" in report else name).validate(report)
        return report | {"exit": result.exit_code}

    def replay(self, line, answers, day=DAY):
        """The JSON report of a command that replays these answers."""
        self.upstream_says(answers, day)
        return self.json(f"{line} --replay cassette.har --as-of {day}")

    def check(self, answers, day=DAY):
        """The one item that is watched, after a live check that respx gives these answers."""
        self.upstream_says(answers, day)
        with serving(self.entries, day):
            (item,) = self.json(f"freshness check --refresh --as-of {day}")["items"]
        return item

    def refuses(self, line, *more):
        """The one message of a command that exits 2 and leaves the ledger as it was."""
        before = self.ledger.read_bytes() if self.ledger.exists() else None
        message = _only_message(self.run(line, *more))
        assert (self.ledger.read_bytes() if self.ledger.exists() else None) == before
        return message

    def refuses_mapping(self, line):
        """The same in a new project, for what only fetching shows: its lease is all it records."""
        message = _only_message(self.run(line))
        assert self.sql("SELECT kind FROM subjects") == [("lease",)]
        return message

    def sql(self, statement):
        with closing(sqlite3.connect(self.ledger)) as connection, connection:
            return connection.execute(statement).fetchall()


def _only_message(result):
    assert (result.exit_code, result.stdout) == (2, "")
    (message,) = [text for text in result.stderr.splitlines() if not text.startswith("Reading")]
    return message


def by_id(report):
    return {item["id"]: item for item in report["items"]}


def values(report):
    return {each["score"]["subject"]["name"]: each["score"]["value"] for each in report["scores"]}


def unknowns(holder):
    return " ".join(unknown["reason"] for unknown in holder["unknowns"])
