"""Whether a large project's report fits a screen: python benchmarks/long_report.py CHECKOUT VENDORS

CHECKOUT is a project with npm packages and model ids; it is copied, and left as it is. VENDORS
holds saved pages and catalogues with their index.json. The packages' releases are invented, and so
are advisories on a tenth of them. With --keep DIR the copy stays there, with its answers.har.
"""

import argparse
import json
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from click.testing import CliRunner
from models import AS_OF, cassette

from fetcher.cli.freshness import main as freshness
from fetcher.sources import kev

INDEX = "https://npm.example"
CHECK = ("check", "--replay", "answers.har", "--as-of", AS_OF)
MOST_LINES = 100
SEVERITIES = {"CRITICAL": 1, "HIGH": 2, "MODERATE": 2, "LOW": 1}  # by weight


def run(project: Path, *arguments: str) -> str:
    command = ["-C", str(project), *arguments]
    return CliRunner().invoke(freshness, command, catch_exceptions=False).stdout


def set_up(checkout: Path, vendors: Path, project: Path) -> None:
    """Makes `project` a copy of the checkout in which `run(project, *CHECK)` works offline."""
    shutil.copytree(checkout, project, ignore=shutil.ignore_patterns(".git", ".freshness"))
    (project / "freshness.toml").write_text(f'[indexes]\nnpm = "{INDEX}"\n', encoding="utf-8")
    pins: dict[str, list[str]] = {}
    for item in json.loads(run(project, "list", "--format", "json"))["items"]:
        if item["id"].startswith("pkg:npm/") and item["pinned_version"]:
            name = unquote(item["identity"].removeprefix("pkg:npm/"))
            pins.setdefault(name, []).append(item["pinned_version"])
    documents = json.loads((vendors / "index.json").read_text(encoding="utf-8"))
    har = json.loads(cassette(vendors, documents))
    har["log"]["entries"] += (
        {
            "startedDateTime": "2000-01-01T00:00:00Z",
            "request": {"method": "GET", "url": url},
            "response": {"status": 200, "headers": [], "content": {"text": json.dumps(body)}},
        }
        for url, body in _upstream(pins)
    )
    (project / "answers.har").write_text(json.dumps(har), encoding="utf-8")


def _upstream(pins: dict[str, list[str]]) -> Iterator[tuple[str, Any]]:
    chance = random.Random(0)
    vulnerable = chance.sample(sorted(pins), len(pins) // 10)
    for name, versions in pins.items():
        number = vulnerable.index(name) if name in vulnerable else None
        yield from _package(name, versions, number, chance)
    yield kev.URL, {"count": 1, "vulnerabilities": [{"cveID": _cve(0)}]}


def _package(
    name: str, pins: list[str], number: int | None, chance: random.Random
) -> Iterator[tuple[str, Any]]:
    """Six in ten have a new major release. An advisory is fixed in the next patch of each pin."""
    pins = sorted(pins, key=_numbers)
    fixes = {pin: "{}.{}.{}".format(*_numbers(pin)[:2], _numbers(pin)[2] + 1) for pin in pins}
    fixes = {pin: fix for pin, fix in fixes.items() if number is not None and fix not in pins}
    major = [f"{_numbers(pins[-1])[0] + 1}.0.0"] * (chance.random() < 0.6)
    releases = sorted([*pins, *fixes.values(), *major], key=_numbers)
    signed = {"license": "MIT", "dist": {"signatures": [{"keyid": "k", "sig": "s"}]}}
    versions = {version: {"version": version, **signed} for version in releases}
    listing = {"name": name, "dist-tags": {"latest": releases[-1]}, "versions": versions}
    yield f"{INDEX}/{quote(name, safe='@')}", listing
    advisory = f"BENCH-2026-{number}"
    at_deps_dev = f"https://api.deps.dev/v3/systems/npm/packages/{quote(name, safe='')}/versions"
    for version in releases:
        keys = [{"id": advisory}] * (version in fixes)
        yield (
            f"{at_deps_dev}/{quote(version, safe='')}",
            {"advisoryKeys": keys, "licenses": ["MIT"]},
        )
    if number is not None:
        (severity,) = chance.choices(list(SEVERITIES), list(SEVERITIES.values()))
        ranges = [
            {"type": "SEMVER", "events": [{"introduced": pin}, {"fixed": fix}]}
            for pin, fix in fixes.items()
        ]
        record = {
            "id": advisory,
            "aliases": [_cve(number)],
            "summary": "An invented flaw.",
            "database_specific": {"severity": severity},
            "affected": [{"package": {"ecosystem": "npm", "name": name}, "ranges": ranges}],
        }
        yield f"https://api.osv.dev/v1/vulns/{advisory}", record


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _cve(number: int) -> str:
    return f"CVE-2099-{number:04}"


def measure(project: Path) -> bool:
    table = run(project, *CHECK)
    items = json.loads(run(project, "scan", "--as-of", AS_OF, "--format", "json"))["items"]
    words = {word.rstrip(",:") for word in table.split()}
    wanted = {
        "retired models": [
            e for e in items if e["kind"] == "model" and "end_of_life" in e["flags"]
        ],
        "production packages with a critical advisory": [
            each
            for each in items
            if not each["development"]
            and any(a["severity"] == "critical" for a in each["advisories"])
        ],
    }
    lines = len(table.splitlines())
    print(table)
    print(f"{len(items):,} items, {sum(bool(e['advisories']) for e in items)} with an advisory")
    print(f"{lines} lines, of at most {MOST_LINES}")
    fits = lines <= MOST_LINES
    for title, group in wanted.items():
        named = sum(unquote(each["id"]) in words for each in group)
        print(f"Names {named} of {len(group)} {title}")
        fits = fits and 0 < named == len(group)
    return fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("vendors", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the copy")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = arguments.keep or Path(scratch, "project")
        set_up(arguments.checkout, arguments.vendors, project)
        sys.exit(not measure(project))


if __name__ == "__main__":
    main()
