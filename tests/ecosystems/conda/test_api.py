import pytest

from tests.support.ecosystems import NOT_FOUND, conda_package
from tests.support.project import unknowns
from tests.support.upstream import Answer

API = "https://conda.example"
CHANNELS = ("pytorch", "main", "anaconda", "conda-forge")


@pytest.fixture
def check(project):
    def run(spec, **at_channels):
        project.configure(indexes=f'[indexes]\nconda = "{API}"')
        project.write("environment.yml", f"channels: [pytorch, defaults]\ndependencies: ['{spec}']")
        return project.check(
            {f"{API}/package/{each}/lark": at_channels.get(each, NOT_FOUND) for each in CHANNELS}
        )

    return run


@pytest.mark.parametrize(
    ("spec", "resolved", "is_behind"),
    [
        ("lark=1.2.0", None, True),
        ("lark=1.2", "1.2.1.7", True),
        ("lark=1.2.1", "1.2.1.7", True),
        ("lark>=1", "1.20", False),
        ("lark", "1.20", False),
    ],
)
def test_the_first_channel_that_has_the_version_is_the_witness(check, spec, resolved, is_behind):
    releases = ["1.2.0", "1.2.1.7", "1.20", "2.0rc1"]
    older = {"pytorch": conda_package(["0.1"])} if spec != "lark" else {}
    item = check(spec, main=conda_package(releases), **older)
    assert (item["check"], item["resolved"], item["latest"]) == ("ok", resolved, "1.20")
    assert (bool(item["flags"]), item["named_by"]) == (is_behind, [f"{API}/package/main/lark"])


def test_a_test_build_or_a_deleted_release_is_not_offered(check):
    listed = conda_package(["1.0", "2.0", "3.0"], {"2.0": ["test"], "3.0": ["main", "broken"]})
    listed["versions"].append("4.0")
    listed["releases"] = [{"version": "4.0", "distributions": []}]
    item = check("lark==1.0", pytorch=listed)
    assert (item["latest"], item["flags"]) == ("1.0", [])


@pytest.mark.parametrize(("builds", "notices"), [([], 1), ([{"labels": ["main"]}], 0)])
def test_a_release_is_withdrawn_when_every_build_is_broken(check, builds, notices):
    listed = conda_package(["1.0", "1.1"], {"1.0": ["main", "broken"]})
    listed["files"] += [{"version": "1.0"} | build for build in builds]
    assert len(check("lark==1.0", pytorch=listed)["notices"]) == notices


@pytest.mark.parametrize("answer", [NOT_FOUND, conda_package(["2.0"]), conda_package([])])
def test_what_no_channel_lists_is_neither_fine_nor_withdrawn(check, answer):
    item = check("lark==1.0", main=answer)
    assert (item["check"], item["notices"]) == ("partial", [])
    assert "none of the channels lists lark 1.0" in unknowns(item)


@pytest.mark.parametrize("answer", [Answer(status=403), {"error": "down"}])
def test_a_channel_that_fails_is_not_passed_over(check, answer):
    item = check("lark==1.0", pytorch=answer, main=conda_package(["1.0"]))
    assert item["check"] == "source_unreachable"


def test_the_default_cap_reaches_the_last_channel_of_a_large_environment(project):
    names = [f"lark{number}" for number in range(60)]
    project.configure(indexes=f'[indexes]\nconda = "{API}"')
    project.write("environment.yml", f"channels: [pytorch, defaults]\ndependencies: {names}")
    answers = {f"{API}/package/{each}/{name}": NOT_FOUND for each in CHANNELS for name in names}
    answers |= {f"{API}/package/conda-forge/{name}": conda_package(["1.0"]) for name in names}
    items = project.replay("freshness check", answers)["items"]
    assert [item["check"] for item in items] == ["ok"] * 60
