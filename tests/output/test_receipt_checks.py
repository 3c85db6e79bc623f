"""Each command is made to return something wrong, and the check for that has to notice."""

import copy
import pkgutil

import pytest
from msgspec.structs import force_setattr, replace

import fetcher
from fetcher.web.options import Fetches
from policies.scores import worked_example
from tests.evaluators.support import write
from tests.support.project import DAY
from tests.support.receipts import receipts
from tests.support.results import id_of, record

ON = "--as-of 2026-12-01"
REPLAY = f"--replay cassette.har {ON}"
SCAN = ("items.scan.scan", f"freshness scan {ON} --fail-on none")
CHECK = ("items.check.check", f"freshness check {REPLAY} --fail-on none")
CARDS = ("items.replacements.replacements", f"freshness replacements {REPLAY}")
TOMBSTONE = ("items.tombstone.tombstone", f"freshness tombstone dashwick {ON}")
COLLECT = ("scores.refresh.read_boards", f"scores collect {REPLAY}")
REFRESH = ("scores.refresh.read_boards", f"scores refresh {REPLAY}")
FLAG = ("scores.flag.flag", f"scores flag {ON}")
CLAIM = "scores.*.recorded.record.observation.claim"


def changed(value, path, new):
    """A copy with `new` at a dotted path, where `*` is every element. No record is validated."""
    if not path:
        return new(value) if callable(new) else new
    step, _, rest = path.partition(".")
    if step == "*":
        return tuple(changed(each, rest, new) for each in value)
    inner = changed(getattr(value, step), rest, new)
    if isinstance(value, tuple):
        return value._replace(**{step: inner})
    twin = copy.copy(value)
    force_setattr(twin, step, inner)
    return twin


@pytest.fixture
def fails(monkeypatch):
    # Imported first, or one of them would keep the wrong function for good.
    for module in pkgutil.walk_packages(fetcher.__path__, "fetcher."):
        pkgutil.resolve_name(module.name)

    def run(project, runner, line, path, new, check, *command):
        real = pkgutil.resolve_name(name := f"fetcher.{runner}")
        monkeypatch.setattr(name, lambda *given: changed(real(*given), path, new))
        lines = receipts(project, line, *command)
        assert (lines.failed, lines.outcomes, lines.exit_code) == ({check}, ["unknown"], 3)

    return run


@pytest.mark.parametrize(
    ("runner", "path", "new", "check"),
    [
        (SCAN, "items", lambda items: items[1:], "every-item"),
        (SCAN, "items", lambda items: (*items, items[0]), "every-item"),
        (SCAN, "items.*.verdict.action", "refresh", "policy-actions"),
        (SCAN, "items.*.verdict.flags", lambda flags: flags * 7, "report-matches-template"),
        (CHECK, "items.*.notices.*.what", "", "nouns-match-templates"),
        (CHECK, "items.*.verdict.max_age_days", 366, "nouns-match-templates"),
        (CHECK, "fetches", Fetches(31, 30), "within-allowance"),
        (CARDS, "cards.*.license_verified", "yes", "cards-match-template"),
        (CARDS, "cards.*.trial", None, "follow-ups-proposed"),
        (TOMBSTONE, "tombstone.reason", "a hunch", "tombstone-matches-template"),
        (TOMBSTONE, "tombstone.evidence", lambda said: (*said, "It looks old."), "evidence-cited"),
    ],
)
def test_a_wrong_result_of_freshness_fails_its_check(example, fails, runner, path, new, check):
    example.run(f"freshness check {REPLAY}")
    fails(example, *runner, path, new, check)


@pytest.mark.parametrize(
    ("runner", "path", "new", "check"),
    [
        (COLLECT, f"{CLAIM}.subject.name", "", "scores-match-template"),
        (COLLECT, f"{CLAIM}.source.ref", " ", "provenance-complete"),
        (COLLECT, "fetches", Fetches(21, 20), "within-allowance"),
        (REFRESH, f"{CLAIM}.setup.batch_size", 0, "scores-match-template"),
        (
            REFRESH,
            "scores.*.recorded",
            lambda it: changed(it, "record.supersedes", it.version),
            "only-changed",
        ),
        (REFRESH, "fetches", Fetches(41, 40), "within-allowance"),
        (FLAG, "scores.*.verdict.status", "fine", "report-matches-template"),
        (FLAG, "scores", lambda scores: scores[1:], "every-score-checked"),
    ],
)
def test_a_wrong_result_of_scores_fails_its_check(example, fails, runner, path, new, check):
    example.run("scores refresh --replay cassette.har --as-of 2026-11-02")
    fails(example, *runner, path, new, check)


def test_the_worked_example(example, fails, monkeypatch):
    def after_the_verbs_own_look(report):
        monkeypatch.setitem(worked_example.EXPECTED, "s1", ((), "stale"))
        return report

    example.run(f"scores refresh {REPLAY}")
    fails(example, *FLAG, "", after_the_verbs_own_look, "worked-example-reproduced")
    assert receipts(example, FLAG[1]).outcomes == ["blocked"]


@pytest.mark.parametrize("unlike", [{"version": "3"}, {"metric": "pass@5"}])
def test_a_relation_to_an_unlike_score(project, fails, unlike):
    name, _, other = (
        id_of(project, record(80, ref, **b)) for ref, b in zip("abc", ({}, {}, unlike), strict=True)
    )

    def new(pair):
        return pair[0], replace(pair[1], target=f"{other}@1")

    fails(
        project,
        "scores.situate.situate",
        f"scores situate {name}",
        "related.*",
        new,
        "comparable-only",
    )


def test_a_situated_score(project, fails):
    name, _ = (id_of(project, record(80, ref)) for ref in "ab")
    line, path = f"scores situate {name}", f"{CLAIM}.subject.kind"
    fails(project, "scores.situate.flag", line, path, "bird", "score-matches-template")


@pytest.mark.parametrize(
    ("path", "new", "check"),
    [
        ("trial.comparison.profile_ref", "", "comparison-matches-template"),
        ("trial.comparison.our_runs.*.run_index", 1, "two-runs"),
        ("trial.marks_revision", 2, "marks-predate"),
        ("trial.marks_revision", 3, "marks-predate"),
    ],
)
def test_compare(project, fails, path, new, check):
    claim = id_of(project, record(80))
    project.run(f"scores marks {claim} --absolute 1 --match none --as-of {DAY}")

    def with_later_marks(result):
        project.run(f"scores marks {claim} --absolute 9 --match none --as-of 2026-03-11")
        return changed(result, path, new)

    line = f"scores compare {claim} --as-of {DAY} --no-sandbox"
    fails(project, "scores.compare.compare", line, "", with_later_marks, check, "--", "echo", "80")


@pytest.mark.parametrize(("path", "new"), [("value.note", "not kept"), ("number", 2)])
def test_what_the_ledger_does_not_hold(project, fails, path, new):
    write(project)
    line = "scores evaluator add release.json"
    fails(
        project,
        "evaluators.releases.add",
        line,
        f"evaluators.*.history.*.{path}",
        new,
        "as-recorded",
    )
