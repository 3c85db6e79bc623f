"""The order of what is to be done, and reports that open with it and fit a screen."""

import csv
import io
import json
import re
import shlex

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from policies.items.priority import Tier, numbered
from tests.support.pages import PAGE, table
from tests.support.project import DAY
from tests.support.upstream import deps_dev, npm, osv, watch

SCAN = f"freshness scan --as-of {DAY}"


def locked(project, packages, *tables):
    """Each package has its words: a severity, `dev`, `indirect`, `behind`, `deprecated`."""
    root = {"dependencies": {}, "devDependencies": {}}
    entries, answers = {"": root}, {}
    for number, (name, traits) in enumerate(packages.items()):
        words = traits.split()
        entries[f"node_modules/{name}"] = {"version": "1.0.0", "dev": "dev" in words}
        if "indirect" not in words:
            root["devDependencies" if "dev" in words else "dependencies"][name] = "^1.0.0"
        severity = next((word for word in words if word.isupper()), None)
        releases = ["1.0.0", *["1.0.1"] * bool(severity or "behind" in words)]
        details = {"1.0.0": {"deprecated": "Unmaintained."}} if "deprecated" in words else None
        answers |= npm(name, releases, details=details)
        if severity:
            id_, rating = f"A-{number}", {"severity": severity}
            answers |= deps_dev("npm", name, releases, advisories={"1.0.0": [id_]})
            answers |= osv(id_, "npm", name, "introduced:0 fixed:1.0.1", database_specific=rating)
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": entries})
    project.configure(*tables)
    return answers


def models(*names):
    return [
        watch(name, kind="model", provider="larkworks", deprecation_page=PAGE) for name in names
    ]


def retiring(*rows):
    return {PAGE: table("Model | Shutdown date | Replacement", *rows)}


def ignore(name):
    return f'[[ignore]]\nid = "{name}"\nreason = "accepted"\nuntil = 2030-01-01'


def priorities(report):
    return {item["identity"].removeprefix("pkg:npm/"): item["priority"] for item in report["items"]}


def test_the_order_of_priority(project):
    packages = {
        "z-critical": "CRITICAL",
        "y-critical": "CRITICAL indirect",
        "x-critical": "CRITICAL dev",
        "w-unrated": "UNKNOWN",
        "v-high": "HIGH",
        "u-low": "LOW",
        "t-deprecated": "deprecated",
        "s-behind": "behind",
        "r-behind": "behind indirect",
    }
    answers = locked(project, packages | {"fine": ""}, *models("lark-2", "lark-1"))
    answers |= retiring("lark-2 | 2026-01-01 | lark-9", "lark-1 | 2026-03-20 | lark-9")
    report = project.replay("freshness check", answers)
    in_order = ["lark-2", "lark-1", *packages]
    assert priorities(report) == {name: n for n, name in enumerate(in_order, 1)} | {"fine": None}
    assert [each["priority"] for each in report["first"]] == list(range(1, 10))
    rows = list(csv.DictReader(io.StringIO(project.run(f"{SCAN} --format csv").stdout)))
    assert [row["priority"] for row in rows] == [*map(str, range(1, 12)), ""]
    assert (rows[4]["severity"], rows[4]["development"]) == ("critical", "true")


def test_what_is_muted_has_no_say(project):
    packages = {"ash": "CRITICAL", "elm": "CRITICAL", "oak": "LOW"}
    report = project.replay(
        "freshness check", locked(project, packages, ignore("A-0"), ignore("pkg:npm/elm"))
    )
    assert priorities(report) == {"oak": 1, "ash": 2, "elm": None}
    counts = {name: number for name, number in report["counts"].items() if number}
    assert counts == {"tombstone": 1, "refresh": 1, "muted": 1}
    assert "elm" not in project.run(SCAN).stdout
    for output_format in ("table", "markdown"):
        assert "elm@1.0.0" in project.run(f"{SCAN} --all --format {output_format}").stdout


def test_a_routine_upgrade_comes_first_only_if_it_fails_the_run(project):
    assert (
        project.replay("freshness check", locked(project, {"ash": "behind indirect"}))["first"]
        == []
    )
    assert "1 more (1 indirect)" in project.run(SCAN).stdout
    (action,) = project.json(f"{SCAN} --fail-on refresh")["first"]
    assert action["items"] == ["pkg:npm/ash@1.0.0"]


def test_models_that_one_patch_replaces_are_one_action(project):
    project.configure(*models("lark-1", "lark-2"))
    answers = retiring("lark-1 | 2026-01-01 | lark-8", "lark-2 | 2026-02-01 | lark-9")
    report = project.replay("freshness check", answers)
    (action,) = report["first"]
    assert priorities(report) == {"lark-1": 1, "lark-2": 1}
    assert (action["why"], action["where"]) == ("ended", "freshness.toml:1 (+1)")
    assert action["command"] == "freshness show model:larkworks/lark-1"  # no patch moves a table


def test_models_with_no_provider_are_one_action_and_bury_no_advisory(project):
    names = [f"lark-{n}" for n in range(10, 22)]
    tables = [watch(name, kind="model", deprecation_page=PAGE) for name in names]
    answers = locked(project, {"ash": "CRITICAL"}, *tables, *models("lark-1"))
    answers |= retiring(*(f"{name} | 2026-01-01 | lark-9" for name in (*names, "lark-1")))
    first = project.replay("freshness check", answers)["first"]
    assert sorted(len(each["items"]) for each in first) == [1, 1, 12]
    assert "Replace 12 models with their successors" in [each["what"] for each in first]
    assert first[-1]["items"] == ["pkg:npm/ash@1.0.0"]


def test_many_ended_apis_do_not_bury_a_critical_advisory(project):
    names = [f"lark-{n}" for n in range(10, 22)]
    tables = [watch(name, kind="api", deprecation_page=PAGE) for name in names]
    answers = locked(project, {"ash": "CRITICAL"}, *tables)
    answers |= retiring(*(f"{name} | 2026-01-01 | {name}b" for name in names))
    report = project.replay("freshness check", answers)
    assert (max(priorities(report).values()), priorities(report)["ash"]) == (13, 10)


def test_ended_models_with_no_successor_are_one_action(project):
    names = [f"lark-{n}" for n in range(10, 22)]
    answers = locked(project, {"ash": "CRITICAL"}, *models("lark-1", *names))
    answers |= retiring("lark-1 | 2026-01-01 | lark-9", *(f"{n} | 2026-01-01 | " for n in names))
    first = project.replay("freshness check", answers)["first"]
    assert [len(each["items"]) for each in first] == [1, 12, 1]
    assert first[1]["what"].endswith("and 9 more: Stop using it.")


@pytest.mark.parametrize(
    ("given", "order"),
    [
        ("eeecch", "eeecch"),
        ("e" * 12 + "ch", "eeeeeeeeeceeeh"),
        ("xxeeeeesssss" + "c" * 6, "xxeeeeccccessssscc"),
        ("x" * 9 + "eecc", "x" * 9 + "ceec"),
        ("x" * 11 + "ec", "x" * 11 + "ec"),
    ],
)
def test_what_ends_leaves_room_for_critical_advisories(given, order):
    tiers = dict(zip("xesch", (*list(Tier)[:4], Tier.HIGH), strict=True))
    numbers = numbered((place, tiers[each]) for place, each in enumerate(given))
    assert "".join(given[place] for place in sorted(numbers, key=numbers.get)) == order


def test_ended_models_of_many_providers_bury_no_critical_advisory(project):
    names = [f"lark-{n}" for n in range(10, 22)]
    tables = [watch(n, kind="model", provider=f"of-{n}", deprecation_page=PAGE) for n in names]
    answers = locked(project, {"ash": "CRITICAL"}, *tables)
    answers |= retiring(*(f"{name} | 2026-01-01 | " for name in names))
    last = project.replay("freshness check", answers)["first"][-1]
    assert (last["priority"], last["items"]) == (10, ["pkg:npm/ash@1.0.0"])


@pytest.fixture
def large(project):
    packages = {f"a-low{n}": "LOW" for n in range(120)} | {
        f"z-bad{n}": "CRITICAL indirect" for n in range(25)
    }
    packages |= {"dev-bad": "CRITICAL dev", "fine": ""} | {
        f"old{n}": "behind indirect" for n in range(30)
    }
    project.replay("freshness check", locked(project, packages))
    return project


@pytest.mark.parametrize("output_format", ["table", "markdown"])
def test_a_long_report_drops_the_least_urgent_and_its_counts_add_up(large, output_format):
    printed = large.run(f"{SCAN} --format {output_format}").stdout
    assert len(printed.splitlines()) <= 100
    assert printed.partition("\n1. ")[0].strip().lower().endswith("do these first")
    assert "Fails the run: findings on 146 items (tombstone)." in printed
    assert len(re.findall(r"(?m)^\d+\. ", printed)) == 10
    assert len(set(re.findall(r"z-bad\d+@", printed))) == 25
    assert re.search(r"dev-bad.*development|1 critical in development", printed)
    assert "old1" not in printed
    assert "177 items, 176 with findings" in printed
    assert re.findall(r"\w \((\d+)\):", printed) == ["146", "30"]
    assert "Up to date: 1 item." in printed
    everything = large.run(f"{SCAN} --all --format {output_format}").stdout
    assert len(set(re.findall(r"(?:low|bad|old)\d*@", everything))) == 176


def test_production_and_failing_narrow_a_report(project):
    packages = {"ash": "HIGH dev", "elm": "behind indirect"}
    project.replay("freshness check", locked(project, packages, ignore("pkg:npm/ash@2*")))
    production, failing = project.json(f"{SCAN} --production"), project.json(f"{SCAN} --failing")
    assert (production["exit"], list(priorities(production))) == (0, ["elm"])
    assert (failing["exit"], list(priorities(failing)), failing["counts"]["refresh"]) == (
        1,
        ["ash"],
        1,
    )
    refused = project.run(f"{SCAN} --failing")
    assert (refused.exit_code, "--format json" in refused.stderr) == (2, True)


def test_a_name_or_a_command_that_is_copied_from_a_report_works(project):
    answers = locked(project, {"@wood/ash": "deprecated"})
    project.replay("freshness check", answers)
    page = LexborHTMLParser(
        MarkdownIt().enable("table").render(project.run(f"{SCAN} --format markdown").stdout)
    )
    name, command = page.css_first("td").text(), page.css_first("li code").text()
    for shown in (
        project.run("freshness show", name),
        project.run("freshness", *shlex.split(command)[1:]),
    ):
        assert shown.stdout.startswith("pkg:npm/@wood/ash@1.0.0 ")
    assert "%40" not in project.run("freshness check --dry-run").stdout.replace("packages/%40", "")
    project.configure(ignore(name))
    assert project.json(SCAN)["exit"] == 0


@pytest.mark.parametrize("output_format", ["table", "markdown"])
def test_what_is_said_of_several_items_is_said_once(project, output_format):
    project.configure(*models("lark-1", "lark-2", "lark-3", "lark-4"))
    project.replay("freshness check", {})
    printed = project.run(f"{SCAN} --format {output_format}").stdout
    assert printed.count("not in the cassette") == 1
    assert "could not tell (4)" in printed.lower()


def test_latest_releases_that_went_unread_are_said_once(project):
    answers = locked(project, dict.fromkeys(("ash", "elm", "fir", "oak"), "behind indirect"))
    project.replay("freshness check", {k: v for k, v in answers.items() if "/1.0.1" not in k})
    assert project.run(SCAN).stdout.count("advisories were not read") == 1


def test_what_one_parent_holds_back_is_one_action_without_its_routine_upgrades(project):
    packages = {"top": "", "ash": "HIGH indirect", "elm": "LOW indirect", "oak": "behind indirect"}
    answers = locked(project, packages)
    lock = json.loads((project.root / "package-lock.json").read_text())
    needs = dict.fromkeys(("ash", "elm", "oak"), "1.0.0")
    lock["packages"]["node_modules/top"]["dependencies"] = needs
    project.write("package-lock.json", lock)
    report = project.replay("freshness check", answers)
    assert priorities(report) == {"ash": 1, "elm": 1, "oak": 2, "top": None}
    (action,) = report["first"]
    assert action["what"].startswith("Upgrade pkg:npm/top@1.0.0, which holds back pkg:npm/ash")
    assert action["why"] == "at worst high advisory"


def test_a_package_managers_command_can_be_copied_from_markdown(project):
    (item,) = project.replay("freshness check", locked(project, {"@wood/ash": "HIGH"}))["items"]
    printed = project.run(f"{SCAN} --format markdown").stdout
    page = LexborHTMLParser(MarkdownIt().enable("table").render(printed))
    assert " @wood/ash" in item["fix"]["command"]
    assert [code.text() for code in page.css("li code, td code")] == [item["fix"]["command"]] * 2


def test_an_overdue_item_with_a_finding_is_counted_once(project):
    project.replay("freshness check", locked(project, {"ash": "HIGH", "elm": ""}))
    printed = project.run("freshness scan --as-of 2026-09-01").stdout
    assert re.findall(r"(?m)^([A-Z ]+) \((\d)\)", printed) == [
        ("TOMBSTONE", "1"),
        ("COULD NOT TELL", "1"),
    ]
    assert "Check overdue: 2 items, 1 of them counted by earlier findings." in printed
