import pytest
import yaml

from fetcher.sources.kubernetes_apis import CORE, GROUPS, PLUTO
from tests.support.project import unknowns
from tests.support.upstream import Answer

_KEYS = ("version", "kind", "deprecated-in", "removed-in", "replacement-api", "component")
_ROWS = [
    ("extensions/v1beta1", "Ingress", "v1.14.0", "v1.22.0", "networking.k8s.io/v1", "k8s"),
    ("batch/v1beta1", "Job", "v1.32.0", "v1.34.0", "batch/v1beta2", "k8s"),
    ("batch/v1beta2", "Job", "v1.35.0", "v1.38.0", "batch/v1", "k8s"),
    ("batch/v1beta1", "CronJob", "v1.34.0", "v1.32.0", "batch/v1", "k8s"),
    ("apps/v1beta3", "Deployment", "v1.31.0", "v1.32.0", "apps/v1", "k8s"),
    ("apps/v1", "Deployment", "v1.4.0", "v1.6.0", "", "istio"),
]
_ENDS = {
    "1.34": None,
    "1.33": "2026-06-28",
    "1.32": "2026-02-28",
    "1.31": "2025-10-28",
    "1.30": "2025-06-28",
}
_SERVED = [
    {"version": v, "resources": [{"responseKind": {"kind": "Deployment"}}]}
    for v in ("v1", "v1beta3")
]
RELEASES = "https://endoflife.date/api/v1/products/kubernetes"
HEALTHY = {
    PLUTO: yaml.dump({"deprecated-versions": [dict(zip(_KEYS, e, strict=True)) for e in _ROWS]}),
    CORE: {"resources": [{"kind": "Service"}]},
    GROUPS: {"items": [{"metadata": {"name": "apps"}, "versions": _SERVED}]},
    RELEASES: {"result": {"releases": [{"name": n, "eolFrom": e} for n, e in _ENDS.items()]}},
}


@pytest.fixture
def check(project):
    def run(version, kind, answers=None):
        project.write("a.yaml", f"apiVersion: {version}\nkind: {kind}")
        return project.check(HEALTHY | (answers or {}))

    return run


def flags(project, day="2026-03-10"):
    (item,) = project.json(f"freshness scan --as-of {day}")["items"]
    return [each for each in item["flags"] if each != "older_than_max_age"]


@pytest.mark.parametrize(
    ("version", "kind", "witness"), [("v1", "Service", CORE), ("apps/v1", "Deployment", GROUPS)]
)
def test_kubernetes_vouches_for_what_it_serves(check, version, kind, witness):
    item = check(version, kind)
    assert (item["check"], item["flags"], item["named_by"]) == ("ok", [], [witness])


def test_a_removed_api_gives_the_release_and_the_replacement(check, project):
    assert check("extensions/v1beta1", "Ingress")["flags"] == ["end_of_life"]
    said = " ".join(project.run("freshness scan --as-of 2026-03-10").stdout.split())
    assert "Kubernetes 1.14 deprecates it and 1.22 removes it" in said
    assert "move to networking.k8s.io/v1." in said


@pytest.mark.parametrize("kind", ["Job", "CronJob"], ids=["in order", "releases swapped"])
def test_the_oldest_supported_release_of_the_day_decides(check, project, kind):
    item = check("batch/v1beta1", kind)
    assert (item["flags"], item["ends_on"]) == (["deprecated_upstream"], "2026-06-28")
    assert item["notices"][0]["replacement"] == "batch/v1"
    assert flags(project, "2026-06-28") == ["end_of_life"]


def test_a_deprecation_in_a_later_release_raises_nothing(check):
    item = check("batch/v1beta2", "Job")
    assert (item["check"], item["flags"], item["ends_on"]) == ("ok", [], None)


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [("1.9", []), ("1.14", ["deprecated_upstream"]), ("v1.22.3-eks-1", ["end_of_life"])],
)
def test_the_users_release_decides_with_no_new_check(check, project, cluster, expected):
    check("extensions/v1beta1", "Ingress")
    project.configure(f'kubernetes_version = "{cluster}"')
    assert flags(project) == expected


@pytest.mark.parametrize("value", ["1.30", '"latest"', '"1"'])
def test_a_release_that_is_no_text_or_no_release_is_refused(project, value):
    project.configure(f"kubernetes_version = {value}")
    assert "kubernetes_version" in project.refuses("freshness list")


def test_what_kubernetes_still_serves_is_not_called_removed(check):
    assert check("apps/v1beta3", "Deployment")["flags"] == ["deprecated_upstream"]


@pytest.mark.parametrize(
    ("version", "answers", "status"),
    [
        ("apps/v2", {}, "partial"),
        ("apps/v1beta3", {RELEASES: Answer(status=404)}, "source_unreachable"),
        ("apps/v1", {PLUTO: "<html>"}, "source_unreachable"),
        ("apps/v1", {PLUTO: "deprecated-versions: []"}, "source_unreachable"),
        ("apps/v1alpha1", {GROUPS: Answer(status=404)}, "partial"),
        ("apps/v1", {GROUPS: Answer(status=404)}, "ok"),
    ],
)
def test_silence_is_no_witness(check, version, answers, status):
    item = check(version, "Deployment", answers)
    assert (item["check"], item["named_by"], item["notices"]) == (status, [], [])
    assert unknowns(item)


def test_doctor_asks_each_list(project):
    report = project.replay("freshness doctor pluto kubernetes", HEALTHY)
    assert [each["status"] for each in report["sources"]] == ["ok"] * 3


def test_a_dry_run_names_the_host_of_the_release_dates(project):
    project.write("a.yaml", "apiVersion: v1\nkind: Service")
    assert "endoflife.date" in project.run("freshness check --dry-run").stdout


def test_the_replacement_is_looked_up(check, project):
    check("apps/v1beta3", "Deployment")
    report = project.replay("freshness replacements", HEALTHY)
    assert (report["exit"], report["unknowns"]) == (0, [])
    assert "api:kubernetes/Deployment@apps/v1'" in str(report)
