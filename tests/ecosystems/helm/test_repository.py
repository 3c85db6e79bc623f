import pytest
import yaml

from tests.ecosystems.helm.test_charts import REPOSITORY, needs
from tests.support.project import unknowns

INDEX = f"{REPOSITORY}/index.yaml"


def index(*deprecated):
    releases = [
        {"version": each, "description": "A bird.\nlark:\n- x", "deprecated": each in deprecated}
        for each in ("2.0.0-rc.1", "1.10.0", "1.2.0")
    ]
    others = {name: [{"version": "9.0.0", "deprecated": True}] for name in ("a-wren", "wren-b")}
    return {"apiVersion": "v1", "entries": others | {"wren": releases}, "generated": "2026-01-01"}


@pytest.fixture
def check(project):
    def run(answers, *dependency):
        project.write("Chart.yaml", needs(*dependency))
        return project.check(answers)

    return run


@pytest.mark.parametrize(
    "written",
    [yaml.dump, lambda index: yaml.dump(index, indent=4, line_break="\r\n"), dict],
    ids=["yaml", "wide", "json"],
)
def test_the_newest_stable_release_is_offered(check, written):
    item = check({INDEX: written(index())})
    assert (item["check"], item["latest"], item["flags"]) == (
        "ok",
        "1.10.0",
        ["newer_upstream_version"],
    )
    assert item["named_by"] == [INDEX]


@pytest.mark.parametrize(("marked", "action"), [("1.10.0", "ask_owner"), ("1.2.0", "refresh")])
def test_the_latest_release_speaks_for_the_chart(check, marked, action):
    item = check({INDEX: yaml.dump(index(marked))})
    assert ("deprecated_upstream" in item["flags"], item["action"]) == (True, action)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("<html>Sign in</html>", "not a chart repository's index"),
        ("", "not a chart repository's index"),
        ("entries:\n  wren:\n  - version: [", "not a chart repository's index"),
        ("entries:\n  lark:\n  - version: 1.2.0", "lists no chart named wren"),
        ("entries:\n  wren:\n  - version: 1.1.0", "does not list version 1.2.0"),
    ],
)
def test_an_index_that_lacks_the_pin_clears_nothing(check, answer, said):
    item = check({INDEX: answer})
    assert (item["check"] != "ok", item["named_by"], said in unknowns(item)) == (True, [], True)


def test_a_registry_lists_releases_as_tags(check):
    tags = {"tags": ["1.2.0_a", "1.3.0", "sha256-ab.sig"]}
    url = "https://oci.example/v2/charts/wren/tags/list?n=1000"
    item = check({url: tags}, "1.2.0+a", "oci://oci.example/charts")
    assert (item["check"], item["latest"]) == ("ok", "1.3.0")


def test_a_watch_names_its_repository(check_pin):
    item = check_pin(f"pkg:helm/wren?repository_url={REPOSITORY}", "1.10.0", {INDEX: index()})
    assert (item["check"], item["flags"]) == ("ok", [])


@pytest.mark.parametrize(
    ("written", "resolved"), [("1.x.x", "1.10.0"), ("~1.2", "1.2.0"), (">= 1.0, < 1.5", "1.2.0")]
)
def test_a_range_with_no_lock_is_judged_by_its_newest_release(check, written, resolved):
    item = check({INDEX: index()}, written)
    assert (item["resolved"], bool(item["flags"])) == (resolved, resolved != "1.10.0")
