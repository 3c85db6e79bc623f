from tests.evaluators.support import SITE, publish, summary, write
from tests.support.receipts import receipts
from tests.support.upstream import Answer

DOCUMENTS = {f"{SITE}/{name}.json": "{}" for name in ("input", "summary", "miss")}


def test_a_release_from_draft_to_withdrawal(project):
    write(project)
    project.write("summary.json", summary())
    for line, command, outcome, version in (
        ("evaluator add release.json", [], "release_added", 1),
        ("evaluator add release.json", [], "no_change", 1),
        ("evaluator conform", ["--no-sandbox", "--", "cat"], "conformance_passed", 2),
        ("submit summary.json", [], "result_submitted", 1),
        ("submit summary.json", [], "no_change", 1),
        ("evaluator withdraw tally", [], "release_withdrawn", 3),
        ("evaluator withdraw tally", [], "no_change", 3),
    ):
        run = receipts(project, f"scores {line}", *command)
        assert (run.outcomes, run.exit_code, run.pins[0]["version"]) == ([outcome], 0, version)
    assert receipts(project, "scores submit summary.json").outcomes == ["blocked"]


def test_a_failed_fixture_fails_its_check_and_keeps_exit_code_1(project):
    publish(project)
    run = receipts(project, "scores evaluator conform --no-sandbox", "--", "true")
    assert (run.outcomes, run.failed, run.exit_code) == (["unknown"], {"fixtures-pass"}, 1)


def test_documents_are_unchanged_only_if_they_were_read(project):
    publish(project)
    for answers, outcome, failed, code in (
        (DOCUMENTS, "documents_checked", set(), 0),
        ({}, "no_change", set(), 0),
        ({f"{SITE}/miss.json": Answer(status=404)}, "unknown", set(), 3),
        ({f"{SITE}/miss.json": "[]"}, "unknown", {"documents-unedited"}, 1),
    ):
        project.upstream_says(answers)
        run = receipts(project, "scores evaluator check --replay cassette.har")
        assert (run.outcomes, run.failed, run.exit_code) == ([outcome], failed, code)
