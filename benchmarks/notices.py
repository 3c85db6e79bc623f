"""Measures the notice reader: python benchmarks/notices.py FOLDER [--misses]

FOLDER holds saved pages and an index.json of labelled cases. Each case is a `freshness check` of
one watched id against a cassette of its page.
"""

import argparse
import base64
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from click.testing import CliRunner

from fetcher.cli.freshness import main as freshness
from fetcher.documents.pages import Task, outline_of
from fetcher.notices.dates import DateParser, puts_day_first


class Outcome(NamedTuple):
    page: str
    case: dict[str, Any]
    item: dict[str, Any]
    lines: list[str]  # of the page

    @property
    def answer(self) -> dict[str, str | None]:
        flags, notice = self.item["flags"], next(iter(self.item["notices"]), {})
        states = {"end_of_life": "end_of_life", "deprecated_upstream": "deprecated"}
        return {
            "state": next((states[flag] for flag in flags if flag in states), "active"),
            "removal_date": notice.get("removal_date") or None,
            "replacement": notice.get("replacement", "none").removeprefix("none") or None,
        }

    @property
    def counts(self) -> set[str]:
        expected, answer = self.case["expect"], self.answer
        right = {field for field in answer if answer[field] == expected[field]}
        is_unknown = answer["state"] == "active" and self.item["check"] != "ok"
        if expected["state"] == "active":
            wrong = "false" if "state" not in right else "doubted" if is_unknown else ""
            return {"active", wrong, "misdated" if self._has_anothers_end() else ""}
        if "state" in right:
            return {"covered", *right}
        is_missed = answer["state"] == "active" and not is_unknown
        return {"covered", "missed" if is_missed else "undecided" if is_unknown else "other_state"}

    @property
    def is_right(self) -> bool:
        return self.answer == self.case["expect"] and not {"doubted", "misdated"} & self.counts

    def _has_anothers_end(self) -> bool:
        """An end that is still ahead raises no flag, so it is held to the id's own rows."""
        if not self.item["ends_on"]:
            return False
        version = ".".join((self.case["pinned_version"] or "").split(".")[:2])
        majors = version and f"{version.partition('.')[0]}.x"
        names = [_letters(name) for name in (self.case["identity"], version, majors) if name]
        # A release's heading has its dates on the lines below it.
        own = (
            line
            for at, named in enumerate(self.lines)
            if any(name in _letters(named) for name in names)
            for line in self.lines[at : at + (1 if " | " in named else 4)]
        )
        calendar = DateParser(any(map(puts_day_first, self.lines)))
        return self.item["ends_on"] not in {str(day) for line in own for day in calendar.days(line)}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def outcomes(folder: Path) -> Iterator[Outcome]:
    for page in json.loads((folder / "index.json").read_text(encoding="utf-8")):
        body = (folder / page["file"]).read_bytes()
        lines = list(outline_of(Task(body.decode(), page["content_type"])).lines())
        content = {
            "mimeType": page["content_type"],
            "encoding": "base64",
            "text": base64.b64encode(body).decode(),
        }
        entry = {
            "startedDateTime": "2000-01-01T00:00:00Z",
            "request": {"method": "GET", "url": page.get("url") or page["urls"][0]},
            "response": {"status": 200, "headers": [], "content": content},
        }
        for case in page["cases"]:
            yield Outcome(page["file"], case, _checked(entry, case), lines)


def _checked(entry: dict[str, Any], case: dict[str, Any]) -> dict[str, Any]:
    keys = {
        "kind": "model",
        "identity": case["identity"],
        "pinned_version": case["pinned_version"],
        "deprecation_page": entry["request"]["url"],
    }
    lines = (f"{key} = {json.dumps(value)}" for key, value in keys.items() if value)
    with tempfile.TemporaryDirectory() as project:
        Path(project, "freshness.toml").write_text("\n".join(["[[watch]]", *lines]))
        Path(project, "page.har").write_text(json.dumps({"log": {"entries": [entry]}}))
        options = ["--replay", "page.har", "--as-of", case["as_of"], "--format", "json"]
        result = CliRunner().invoke(
            freshness, ["-C", project, "check", *options], catch_exceptions=False
        )
    item: dict[str, Any] = json.loads(result.stdout)["items"][0]
    return item


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each case that is not right")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for outcome in outcomes(arguments.folder):
        total.update(outcome.counts)
        if arguments.misses and not outcome.is_right:
            said = [*outcome.item["notices"], *outcome.item["unknowns"], {}][0]
            print(
                outcome.page, *dict.fromkeys(map(outcome.case.get, ("identity", "pinned_version")))
            )
            print(f"  expected {list(outcome.case['expect'].values())}")
            print(f"  got      {list(outcome.answer.values())}, ends {outcome.item['ends_on']}")
            print(f"  {said.get('what') or said.get('reason', '')}"[:200])

    def share(part: str, whole: str) -> str:
        return f"{total[part]} of {total[whole]} ({total[part] / max(1, total[whole]):.0%})"

    print(f"active, with a false notice   {share('false', 'active')}")
    print(f"active, left as unknown       {share('doubted', 'active')}")
    print(f"active, with another's end    {share('misdated', 'active')}")
    print(f"covered, right state          {share('state', 'covered')}")
    print(f"  and right removal date      {share('removal_date', 'state')}")
    print(f"  and right replacement       {share('replacement', 'state')}")
    print(f"covered, the other state      {share('other_state', 'covered')}")
    print(f"covered, left as unknown      {share('undecided', 'covered')}")
    print(f"covered, reported as fine     {share('missed', 'covered')}")


if __name__ == "__main__":
    main()
