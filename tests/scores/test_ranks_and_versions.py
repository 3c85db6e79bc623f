import pytest

from tests.scores.test_refresh import HARDWARE, NEXT_DAY, URL, named, refresh
from tests.support.project import DAY, unknowns
from tests.support.upstream import board, pypi


def definition(version="2", required="hardware", direction="higher"):
    return f"""
[[benchmark]]
name = "Kiln"
version = "{version}"
task = "Fire pots."
metrics = [{{ name = "pass rate", unit = "%", direction = "{direction}" }}]
required_setup_fields = ["{required}"]
source = "https://board.example"
"""


def places(report):
    ranks = {name: each["rank"] for name, each in named(report).items()}
    return {name: rank and (rank["position"], rank["of"]) for name, rank in ranks.items()}


def test_a_row_of_totals_takes_no_place_in_the_ranks(project):
    project.configure(board(URL, HARDWARE))
    report = refresh(project, "a,5,A mean-7b,1,A Avg.,3,A TOTAL,6,A")
    assert places(report) == {"a": (1, 2), "mean-7b": (2, 2), "Avg.": None, "TOTAL": None}


def test_ranks_stay_within_a_setup_and_ties_share_one(project):
    project.configure(board(URL, HARDWARE))
    refresh(project, "gone,99,A")
    report = refresh(project, "a,5,A b,5,A c,1,A d,9,B e,,A", NEXT_DAY)
    expected = {"a": (1, 3), "b": (1, 3), "c": (3, 3), "d": (1, 1), "e": None, "gone": None}
    assert places(report) == expected
    assert "3. c  1%" in project.run("scores flag").stdout


def test_boards_with_an_unknown_setup_do_not_rank_together(project):
    project.configure(board(URL, 'subjects = ["a"]'), board(URL, 'subjects = ["b"]', name="other"))
    assert places(refresh(project, "a,1,A b,2,A")) == {"a": (1, 1), "b": (1, 1)}


def test_a_definition_says_which_setup_fields_count(project):
    project.configure(
        board(URL, 'setup = { hardware = "{model}", os = "{gpu}" }'), definition(required="os")
    )
    assert places(refresh(project, "a,1,L b,2,L c,3,")) == {"a": (2, 2), "b": (1, 2), "c": None}


@pytest.mark.parametrize(
    ("scored", "defined", "flags", "code"),
    [
        ("2", definition("3") + definition("2"), ["benchmark_changed"], 0),
        ("2", definition("v2.0"), [], 0),
        ("2", definition("1"), [], 0),
        ("2", definition(direction="lower"), [], 3),
        ("unknown", definition(), [], 3),
    ],
)
def test_a_newer_definition_flags_the_benchmark_as_changed(project, scored, defined, flags, code):
    project.configure(board(URL, HARDWARE, version=scored), defined)
    report = refresh(project, "lark,1,A")
    assert (report["scores"][0]["flags"], report["exit"]) == (flags, code)


@pytest.mark.parametrize("upstream", ["pkg:pypi/lark", "pkg:pypi/{model}"])
@pytest.mark.parametrize(
    ("version", "flags", "code"), [("1.9", ["subject_changed"], 0), ("v1.10", [], 0), ("-", [], 3)]
)
def test_subject_changed_by_upstream(project, upstream, version, flags, code):
    keys = f'upstream = "{upstream}"\nsubject_version = "{{gpu}}"\nsetup.hardware = "A"'
    project.configure(board(URL, keys), '[[watch]]\nidentity = "pkg:pypi/lark@1.9"')
    assert "run `freshness check`" in unknowns(refresh(project, f"lark,1,{version}"))
    project.check(pypi("lark", ["1.9", "1.10"]))
    report = project.json(f"scores flag --as-of {DAY}")
    assert (report["scores"][0]["flags"], report["exit"]) == (flags, code)


@pytest.mark.parametrize(("third", "warns"), [(3, False), (9, True)])
def test_a_warning_when_most_rows_move(project, third, warns):
    project.configure(board(URL))
    refresh(project, "a,1,A b,2,A c,3,A d,4,A")
    report = refresh(project, f"a,7,A b,8,A c,{third},A d,4,A", NEXT_DAY)
    assert ("3 of 4 numbers" in unknowns(report), report["exit"]) == (warns, 0)


@pytest.mark.parametrize("settings", ["seed=1; shots=5", "seed=1;shots=5", "shots = 5"])
def test_a_required_setting_counts_however_it_is_spaced(project, settings):
    setup = f'setup = {{ settings = "{settings}" }}'
    project.configure(board(URL, setup), definition(required="shots"))
    assert places(refresh(project, "a,5,A b,1,A")) == {"a": (1, 2), "b": (2, 2)}
