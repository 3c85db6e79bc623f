import pytest

from policies.licences.licences import is_allowed
from tests.support.ecosystems import artifact, go_module
from tests.support.pages import PAGE, model_watch, table
from tests.support.project import unknowns
from tests.support.upstream import Answer, pypi, watch

HEADER = "Deprecated model | Shutdown date | Replacement"
MOVED = {"status": "deprecated", "reason": "Use ashpipe instead."}


def proposals(project, answers, options=""):
    project.replay("freshness check", answers)
    return project.replay(f"freshness replacements {options}", {})


def results(card):
    return {each["constraint"]: each["result"] for each in card["hard_constraints"]}


@pytest.mark.parametrize(
    ("licence", "result"),
    [("MIT OR GPL-3.0-only", "pass"), ("BUSL-1.1", "fail"), (None, "unknown")],
)
def test_a_package_is_read_at_its_latest_release(project, licence, result):
    project.configure(watch("pkg:pypi/oakpipe@1.0"), '[profile]\nallowed_licenses = ["MIT"]')
    info = {"3.0": {"license_expression": licence}}
    answers = pypi("oakpipe", ["1.0"], status=MOVED) | pypi("ashpipe", ["2.0", "3.0"], info=info)
    (card,) = proposals(project, answers)["candidates"]
    assert (card["name"], card["revision"], card["license"]) == ("ashpipe", "3.0", licence)
    assert (card["license_verified"], results(card)) == (
        bool(licence),
        {"allowed_licenses": result},
    )
    assert (card["trial"] and card["trial"]["candidate"]) == (
        None if result == "fail" else "pkg:pypi/ashpipe@3.0"
    )
    assert len(card["sources"]) == 3


@pytest.mark.parametrize(
    ("header", "cell", "result"),
    [
        ("Retirement date", "Not sooner than October 15, 2026", "unknown"),
        ("Retirement date", "Not sooner than October 15, 2027", "pass"),
        ("Earliest retirement date", "October 15, 2026", "unknown"),
    ],
)
def test_a_promise_of_support_is_held_to_the_floor(project, header, cell, result):
    project.configure(model_watch(), "[profile]\nmin_support_days = 365")
    live = table(f"Model | Status | {header}", f"lark-3 | Active | {cell}")
    page = table(HEADER, "lark-2 | 2026-05-01 | lark-3") + "\n# All\n\n" + live
    (card,) = proposals(project, {PAGE: page})["candidates"]
    assert results(card) == {"min_support_days": result}
    assert f"until {cell[-4:]}-10-15" in card["hard_constraints"][0]["detail"]


def test_the_chain_is_followed_past_what_is_retiring_too(project):
    project.configure(model_watch(), "[profile]\nmin_support_days = 365\nallow_gated = false")
    page = table(HEADER, "lark-2 | 2026-05-01 | lark-3", "lark-3 | 2026-09-01 | lark-4")
    report = proposals(
        project, {PAGE: page + "\n# All\n\n" + table("Model | Status", "lark-4 | Active")}
    )
    (card,) = report["candidates"]
    assert (report["exit"], card["name"], card["license_verified"]) == (0, "lark-4", False)
    assert [(each["name"], each["ends_on"]) for each in card["passed_over"]] == [
        ("lark-3", "2026-09-01")
    ]
    assert results(card) == {"allow_gated": "unknown", "min_support_days": "pass"}
    trial = card["trial"]
    assert (trial["finish_by"], trial["settle_first"], trial["enqueued"]) == (
        "2026-05-01",
        ["allow_gated"],
        False,
    )
    assert (
        "Passed over  lark-3, which ends on 2026-09-01"
        in project.run("freshness replacements --replay cassette.har --as-of 2026-03-10").stdout
    )
    assert project.sql(
        "SELECT count(*) FROM versions JOIN subjects s ON subject = s.id WHERE kind = 'candidate'"
    ) == [(1,)]


def test_a_circle_ends_and_proposes_nothing(project):
    project.configure(model_watch())
    page = table(HEADER, "lark-2 | 2026-05-01 | lark-3", "lark-3 | 2026-09-01 | lark-2")
    report = proposals(project, {PAGE: page})
    assert (report["exit"], report["candidates"][0]["trial"]) == (3, None)
    assert "runs in a circle" in unknowns(report)


def test_a_replacement_that_cannot_be_read_is_unknown(project):
    project.configure(watch("pkg:pypi/oakpipe@1.0"), '[profile]\nallowed_licenses = ["MIT"]')
    report = proposals(project, pypi("oakpipe", ["1.0"], status=MOVED))
    (card,) = report["candidates"]
    assert (report["exit"], results(card), card["trial"]) == (
        3,
        {"allowed_licenses": "unknown"},
        None,
    )


def test_the_cap_holds(project):
    project.configure(watch("pkg:pypi/oakpipe@1.0"))
    answers = pypi("oakpipe", ["1.0"], status=MOVED) | pypi("ashpipe", ["2.0"])
    report = proposals(project, answers, "--max-fetches 1")
    assert (report["exit"], report["fetches"], report["candidates"]) == (
        3,
        {"made": 1, "max": 1},
        [],
    )


def test_a_successor_on_another_host_is_not_asked(project, start_server):
    api, other = start_server(), start_server()
    headers = (("deprecation", "true"), ("link", f"<{other.url}/v2>; rel=successor-version"))
    api.serve({"/v1": Answer("{}", headers=headers)})
    project.configure(watch(f"{api.url}/v1", kind="api"))
    project.run("freshness check")
    (card,) = project.json("freshness replacements")["candidates"]
    assert (card["url"], card["trial"], other.seen) == (f"{other.url}/v2", None, [])


def test_nothing_to_replace_is_said_and_nothing_checked_is_incomplete(project):
    project.configure(model_watch())
    assert "run `freshness check`" in unknowns(project.replay("freshness replacements", {}))
    report = proposals(project, {PAGE: "`lark-2` is deprecated."})
    assert (report["exit"], report["without_replacement"]) == (0, ["model:lark-2"])


@pytest.mark.parametrize(
    ("licence", "allowed"),
    [
        ("apache-2.0", True),
        ("MIT AND GPL-3.0-only", False),
        ("BSD", None),
        ("llama3", True),
        ("", None),
    ],
)
def test_allowed_licences(licence, allowed):
    assert is_allowed(licence, ["MIT", "Apache 2.0", "BSD-3-Clause", "llama3"]) is allowed


def test_a_go_module_and_a_maven_artifact_are_read_from_their_own_indexes(project):
    project.configure(
        watch("pkg:golang/example.org/wren@v1.0.0"), watch("pkg:maven/org.kiln/core@1.0")
    )
    mod = "// Deprecated: Use example.org/lark instead.\nmodule example.org/wren"
    moved = "<distributionManagement><relocation><groupId>io.kiln</groupId></relocation>"
    answers = {
        **go_module("example.org/wren", ["v1.0.0"], mods={"v1.0.0": mod}),
        **go_module("example.org/lark", ["v0.2.0", "v1.3.0"]),
        **artifact("org.kiln:core", ["1.0"], poms={"1.0": f"{moved}</distributionManagement>"}),
        **artifact("io.kiln:core", ["2.0", "2.1"]),
    }
    assert [card["trial"]["candidate"] for card in proposals(project, answers)["candidates"]] == [
        "pkg:golang/example.org/lark@v1.3.0",
        "pkg:maven/io.kiln/core@2.1",
    ]


@pytest.mark.parametrize(
    ("licence", "allowed"), [("BSD-3-Clause", "BSD"), ("BSD OR GPL-3.0-only", "BSD-3-Clause")]
)
def test_a_vague_name_on_either_side_neither_passes_nor_fails(licence, allowed):
    assert is_allowed(licence, [allowed]) is None


def test_a_manifest_that_cannot_be_read_may_hide_a_notice(project):
    project.write("package-lock.json", "{")
    report = project.json("freshness replacements")
    assert (report["exit"], [each["item"] for each in report["unknowns"]]) == (
        3,
        ["package-lock.json"],
    )
