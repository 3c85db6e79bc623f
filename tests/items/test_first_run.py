"""What a newcomer reads: the list, the dry run, and why a run fails."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY
from tests.support.upstream import PYPI, Answer, npm, pypi, watch

REPLAY = "--replay cassette.har --as-of 2026-12-01"
SCAN = f"freshness scan --as-of {DAY}"


def said(project, line):
    return " ".join(project.run(line).stdout.split())


def test_the_list_keeps_a_name_beside_its_place_and_ends_with_totals(project):
    path = f"{'deep/' * 5}{'er' * 30}/requirements.txt"
    project.write(path, "quillfen==1.0\nreedly==${REEDLY}\n")
    printed = project.run("freshness list").stdout.splitlines()
    assert f"  pkg:pypi/quillfen@1.0  {path}:1" in printed
    assert printed[-2:] == ["Watched: 1 item (1 pypi).", "Skipped: 1 unresolved."]


def test_init_is_short_however_many_files_there_are(project):
    (project.root / "freshness.toml").unlink()
    for number in range(40):
        project.write(f"app{number}/requirements.txt", "quillfen==1.0")
    printed = project.run("freshness init").stdout
    assert (printed.count("requirements.txt"), "and 30 more" in printed) == (10, True)
    assert "app1" not in (project.root / "freshness.toml").read_text()


@pytest.mark.parametrize("command", ["init", "list", "scan"])
def test_a_file_that_cannot_be_read_comes_with_a_way_out(project, command):
    (project.root / "freshness.toml").unlink()
    project.write("samples/uv.lock", "broken")
    assert "add it to `exclude_paths`" in said(project, f"freshness {command}")


def test_a_dry_run_gives_a_shared_address_once(project):
    project.configure(model_watch("lark-1"), model_watch("lark-2"))
    printed = said(project, "freshness check --dry-run")
    assert printed.count(PAGE) == 1
    assert "model:lark-2: 0 fetches, shares addresses above" in printed


@pytest.mark.parametrize("output_format", ["table", "markdown", "html"])
@pytest.mark.parametrize(
    ("rules", "code", "outcome"),
    [
        ("tombstone", 1, "Fails the run: findings on 1 item (tombstone)."),
        ("incomplete", 3, "Fails the run: an incomplete check of 1 item."),
        ("tombstone,incomplete", 1, "(tombstone), and an incomplete check of 1 item."),
        ("none", 0, "No finding fails the run"),
    ],
)
def test_a_report_says_what_fails_the_run(example, output_format, rules, code, outcome):
    result = example.run(f"freshness check {REPLAY} --fail-on {rules} --format {output_format}")
    assert result.exit_code == code
    assert outcome in " ".join(result.stdout.split())


def test_a_failed_check_is_not_called_no_check(project):
    project.write("requirements.txt", "one==1.0\n")
    project.replay("freshness check", {f"{PYPI}/simple/one/": Answer(status=403)})
    shown = said(project, f"freshness show one --as-of {DAY}")
    assert "No check has had an answer. -> Its source failed." in shown


def test_a_hosted_model_has_no_unknown_licence_and_a_package_has(project):
    project.configure(model_watch("lark-2"))
    project.write("requirements.txt", "one==1.0\n")
    assert "unknown" not in said(project, "freshness show lark-2")
    assert "Licence unknown Advisories unknown" in said(project, "freshness show one")


def test_of_the_models_in_tests_only_those_with_a_notice_get_a_row(project):
    provider = f'[[provider]]\nname = "lw"\nid_patterns = ["lark-*"]\ndeprecation_page = "{PAGE}"'
    project.configure(provider)
    project.write("requirements.txt", "one==1.0\n")
    project.write("tests/test_a.py", 'ask(model="lark-1")\n')
    answers = {PAGE: table("Model | Shutdown date", "lark-1 | 2026-01-01")}
    project.replay("freshness check", answers | pypi("one", ["1.0"]))
    project.write("tests/test_b.py", 'ask(model="lark-9")\n')
    printed = said(project, SCAN)
    assert "lark-1 ended on 2026-01-01 tests/test_a.py:1 Could not tell for 1 item;" in printed
    assert "Muted: 2 items (2 only in tests and examples)." in printed
    assert "lark-9 could not tell" in said(project, f"{SCAN} --all")
    page = LexborHTMLParser(project.run(f"{SCAN} --format html").stdout)
    state = page.css_first('[data-name$="lark-1"] .state').text()
    assert state == "ended on 2026-01-01, development"


def test_many_reasons_to_skip_are_counted_by_kind(project):
    pins = "one==1.0\nreedly==${REEDLY}\n"
    project.write("requirements.txt", pins)
    assert "Skipped: 1 (depends on a value that the file does not hold)." in said(project, SCAN)
    project.write("requirements.txt", f"{pins}./lib\nfar @ https://files.example/far.whl\n")
    assert "Skipped: 1 of your own, 1 unsupported, 1 unresolved." in said(project, SCAN)


def test_a_long_report_still_names_a_packages_successor(project):
    names, answers = [f"oak{number}" for number in range(13)], {}
    for name in names:
        answers |= npm(name, ["1.0.0"], details={"1.0.0": {"deprecated": "Use ashpipe instead."}})
    project.configure(*(watch(f"pkg:npm/{name}", "1.0.0") for name in names))
    project.replay("freshness check --max-fetches 99", answers)
    assert "@1.0.0 deprecated -> ashpipe" in said(project, SCAN)


def test_the_help_cuts_no_summary_short(project):
    assert "..." not in said(project, "freshness --help").partition("Commands:")[2]
