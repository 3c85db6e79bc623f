import re
import shlex
import tomllib

import pytest
from markdown_it import MarkdownIt

from tests.plans.support import breakdown, child, plan, receipts
from tests.support.project import REPOSITORY

HOSTILE = '1. <img src=x> [a](b) `<b>` ``` "] --> x\n```\n# @all \x1b[2J *y* \\'


def test_previews_come_in_order_and_are_not_enqueued(project):
    listed = child("c", "b", "a"), child("b", "a", template_id="pack.verb"), child("z"), child("a")
    project.write("mine.json", breakdown(*listed))
    result = plan(project, "preview mine.json")["attempt_plan"]
    assert result["enqueued"] is False
    assert [(p["child_id"], p["kind"], p["after"]) for p in result["task_previews"]] == [
        ("z", "verb.solve_draft", []),
        ("a", "verb.solve_draft", []),
        ("b", "pack.verb", ["a"]),
        ("c", "verb.solve_draft", ["b", "a"]),
    ]
    assert not project.ledger.exists()


def test_twelve_children_are_proposed_over_two_receipts(project):
    project.write("mine.json", breakdown(*(child(f"c{n}") for n in range(12))))
    assert [len(r["proposed_verbs"]) for r in receipts(project, "preview mine.json")] == [10, 2]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (breakdown(child("a", "c"), child("b", "a"), child("c", "b")), "a -> b -> c -> a"),
        (breakdown(child("a", "a")), "cycle: a -> a"),
        (breakdown(child("a", "nope")), "a is after 'nope', which is not a child"),
        (breakdown(child("a"), child("a")), "2 children have the id 'a'"),
        (breakdown(child("a", budget={})), "child a has its own `budget`"),
        (breakdown(child("a", max_retries=1)), "child a has its own `max_retries`"),
        (breakdown(child("a"), child("b"), cap=1), "2 children, and max_children is 1"),
        (breakdown(*(child(f"c{n}") for n in range(13))), "children: expected a list of length <="),
        (breakdown(child("a", acceptance=[])), "children[0].acceptance"),
        (breakdown(child("a", acceptance=[" "])), "a has a blank"),
        (breakdown(child("a\n")), "children[0].child_id"),
        (breakdown(child("a", outcome="\ud800")), "not valid Unicode"),
        (breakdown(child("a"), pattern_id="fan-out"), "did you mean 'fan-out-by-part'?"),
        ({"outcome": "x"}, "not a plan"),
        ({"artifacts": [], "checks": []}, "this is a receipt"),
        ([], "one JSON object"),
    ],
)
def test_a_wrong_breakdown_names_the_cause(project, written, message):
    project.write("mine.json", written)
    assert message in project.refuses("freshness plan preview mine.json")


def test_hostile_text_stays_text(project):
    listed = child("end", outcome=HOSTILE, acceptance=[HOSTILE, "- x"]), child("---", "end")
    project.write("mine.json", breakdown(*listed, goal_ref=HOSTILE, why_this_shape=HOSTILE))
    printed = {
        name: project.run(f"freshness plan preview mine.json --all --format {name}").stdout
        for name in ("table", "markdown", "outcomes")
    }
    assert "\x1b" not in "".join(printed.values())
    assert [each["id"] for each in tomllib.loads(printed["outcomes"])["child"]] == ["end", "---"]
    page = MarkdownIt().render(printed["markdown"])
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "p", "ul", "li", "code", "pre"}
    assert (page.count("<pre>"), page.count("<ul>"), page.count("<p>1. &lt;img")) == (1, 5, 1)
    graph = 'flowchart TD\n  n1["end"]\n  n2["#45;--"]\n  n1 --> n2\n```'
    assert graph in printed["markdown"]


def test_a_wrapped_command_can_be_pasted(project):
    words = ["freshness", "check", *(f"tool:my own tool {n}" for n in range(9))]
    project.write("mine.json", breakdown(child("a")))
    report = plan(project, "preview mine.json") | {"notes": {"a": [f"`{shlex.join(words)}`"]}}
    project.write("mine.json", report)
    table = project.run("freshness plan preview mine.json").stdout
    lines = re.search(r"(?s)freshness check.*8'", table)[0].split(" \\\n")
    assert len(lines) > 1
    assert [word for line in lines for word in shlex.split(line)] == words


def test_no_input_and_no_filled_in_file_is_overwritten(project):
    project.write("mine.json", breakdown(child("a")))
    project.write("mine.toml", "filled in")
    preview = "freshness plan preview mine.json"
    assert "is also read" in project.refuses(f"{preview} --output mine.json")
    assert "exists" in project.refuses(f"{preview} --format outcomes --output mine.toml")


def test_the_goal_and_the_plan_in_the_reference(example):
    text = (REPOSITORY / "docs/reference/plans.md").read_text()
    for block in re.findall(r"(?s)```toml\n(.*?)```", text):
        example.write(block.split()[1], block)
    assert plan(example, "propose goal.toml")["breakdown"]["pattern_id"] == "fan-out-by-part"
    assert plan(example, "preview mine.toml")["outcome"] == "attempt_ready"
