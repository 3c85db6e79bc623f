"""Noise control changes what fails a run, and never a flag or an action."""

import pytest

from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY, unknowns
from tests.support.upstream import Answer, deps_dev, npm, osv, pypi, watch

WREN = watch("pkg:npm/wren@1.0.0")


def wren(*advisories, published=None):
    """Each advisory is an id and a severity."""
    answers = npm("wren", ["1.0.0", "1.1.0", "1.2.0"])
    answers["https://npm.example/wren"]["time"] |= published or {}
    answers |= deps_dev("npm", "wren", ["1.0.0"], advisories={"1.0.0": [a for a, _ in advisories]})
    for name, severity in advisories:
        answers |= osv(
            name, "npm", "wren", aliases=[f"CVE-{name}"], database_specific={"severity": severity}
        )
    return answers


def ignore(name, until="2026-03-11"):
    return f'[[ignore]]\nid = "{name}"\nreason = "accepted"\nuntil = {until}'


def scanned(project, options="", day=DAY):
    return project.json(f"freshness scan --as-of {day} {options}")


@pytest.mark.parametrize(
    "name", ["pkg:npm/wren@1.0.0", "pkg:npm/wren", "pkg:npm/*", "A-1", "cve-a-1"]
)
def test_an_ignore_is_counted_and_ends_after_its_day(project, name):
    project.configure(WREN, ignore(name))
    project.check(wren(("A-1", "HIGH")))
    last, after = scanned(project, day="2026-03-11"), scanned(project, day="2026-03-12")
    assert (last["exit"], last["ignored"], last["items"][0]["action"]) == (0, 1, "tombstone")
    assert (after["exit"], after["ignored"]) == (1, 0)
    assert "ended on 2026-03-11" in unknowns(after)
    assert "Ignored: 1 item." in project.run(f"freshness scan --as-of {DAY}").stdout


def test_an_ignored_advisory_does_not_mute_another(project):
    project.configure(WREN, ignore("A-1"), ignore("A-9"))
    report = project.replay("freshness check", wren(("A-1", "HIGH"), ("A-2", "HIGH")))
    assert (report["exit"], [m["advisory"] for m in report["items"][0]["muted"]]) == (1, ["A-1"])
    assert "A-9 matches no item" in unknowns(report)


@pytest.mark.parametrize("left_out", ['reason = "accepted"', "until = 2026-03-11"])
def test_an_ignore_needs_a_reason_and_an_end(project, left_out):
    project.configure(ignore("A-1").replace(left_out, ""))
    assert left_out.split()[0] in project.refuses("freshness scan")


@pytest.mark.parametrize(("severity", "code"), [("MODERATE", 0), ("HIGH", 1), (None, 1)])
def test_a_least_severity(project, severity, code):
    project.configure(WREN, '[check]\nmin_severity = "high"')
    report = project.replay("freshness check", wren(("A-1", severity)))
    assert (report["exit"], report["items"][0]["action"]) == (code, "tombstone")
    assert scanned(project, "--min-severity low")["exit"] == 1


@pytest.mark.parametrize(("first", "code"), [("2026-03-04", 0), ("2026-03-03", 1), (None, 1)])
def test_the_cooldown_runs_from_the_first_newer_release(project, first, code):
    project.configure(WREN, '[check]\nmin_release_age_days = 7\nfail_on = "refresh"')
    report = project.replay("freshness check", wren(published={"1.1.0": first, "1.2.0": DAY}))
    assert (report["exit"], report["items"][0]["flags"]) == (code, ["newer_upstream_version"])


def test_pypi_dates_a_release_by_its_first_file(project):
    project.configure(watch("pkg:pypi/quillfen@1.0"))
    answers = pypi("quillfen", ["1.0", "1.1"])
    for file in answers["https://pypi.example/simple/quillfen/"]["files"]:
        file["upload-time"] = "2026-03-08T10:00:00Z"
    project.check(answers)
    codes = [
        scanned(project, f"--fail-on refresh --min-release-age-days {n}")["exit"] for n in (2, 3)
    ]
    assert codes == [1, 0]


@pytest.mark.parametrize(("days", "code"), [(21, 0), (22, 1)])
def test_fail_within(project, days, code):
    project.configure(model_watch())
    project.check({PAGE: table("Model | Status | EOL", "lark-2 | Active | 2026-04-01")})
    report = scanned(project, f"--fail-within {days}")
    assert (report["exit"], report["items"][0]["flags"]) == (code, [])


def test_a_baseline_fails_only_on_what_is_new(project):
    project.configure(WREN)
    project.check(wren(("A-1", "HIGH")))
    project.run(f"freshness scan --as-of {DAY} --format json --output known.json")
    assert (scanned(project)["exit"], scanned(project, "--baseline known.json")["exit"]) == (1, 0)
    project.check(wren(("A-1", "HIGH"), ("A-2", "LOW")), "2026-03-11")
    assert scanned(project, "--baseline known.json", "2026-03-11")["exit"] == 1


def test_a_baseline_does_not_excuse_what_was_not_read(project):
    project.configure(WREN)
    project.check({"https://npm.example/wren": Answer(status=500)})
    project.run(f"freshness scan --as-of {DAY} --format json --output known.json")
    assert scanned(project, "--baseline known.json")["exit"] == 3


def test_another_file_is_no_baseline(project):
    project.write("known.json", [])
    assert "not a report" in project.refuses("freshness scan --baseline known.json")


def test_a_baseline_does_not_excuse_a_manifest_that_cannot_be_read(project):
    project.write("package-lock.json", "{ broken")
    project.run("freshness scan --format json --output baseline.json")
    assert project.json("freshness scan --baseline baseline.json")["exit"] == 3


@pytest.mark.parametrize(
    "name", ["pkg:pypi/Corp_Tools", "pkg:pypi/corp.tools@1.0", "pkg:pypi/corp_*"]
)
def test_a_python_name_is_excluded_in_any_spelling(project, name):
    project.configure(f'exclude = ["{name}"]')
    project.write("requirements.txt", "corp_tools==1.0\ncorpus==1.0\n")
    assert [each["id"] for each in project.json("freshness list")["items"]] == [
        "pkg:pypi/corpus@1.0"
    ]


def test_an_ignore_of_an_indirect_pin_is_not_idle_under_direct(example):
    items = example.json("freshness list")["items"]
    indirect = next(each["id"] for each in items if not each["direct"])
    settings = (example.root / "freshness.toml").read_text()
    example.write("freshness.toml", f"{settings}\n{ignore(indirect)}")
    assert unknowns(scanned(example, "--direct")) == ""


@pytest.mark.parametrize("severities", [("LOW", "CRITICAL"), ("CRITICAL", "LOW")])
def test_twin_advisories_have_the_worse_severity(project, severities):
    project.configure(WREN, '[check]\nmin_severity = "high"')
    answers = wren(*zip(("A-1", "A-2"), severities, strict=True))
    answers["https://api.osv.dev/v1/vulns/A-2"]["aliases"] = ["CVE-A-1"]
    report = project.replay("freshness check", answers)
    (advisory,) = report["items"][0]["advisories"]
    assert (advisory["severity"], report["exit"]) == ("critical", 1)


def test_each_advisory_gives_its_severity_and_the_worst_comes_first(project):
    project.configure(WREN)
    note = project.replay("freshness check", wren(("A-1", "LOW"), ("A-2", "HIGH")))["items"][0][
        "note"
    ]
    assert note.startswith("Advisory A-2 (CVE-A-2, high)")
    assert "Advisory A-1 (CVE-A-1, low)" in note
