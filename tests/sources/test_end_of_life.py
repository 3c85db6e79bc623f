"""Rows E1 to E7 of the traps, and the recorded answers of endoflife.date."""

import json

import pytest

from tests.support.project import SHARED, corpus_index, needs_shared, unknowns
from tests.support.registry import only_tag
from tests.support.upstream import LOGIN_PAGE, Answer, watch

URL = "https://endoflife.date/api/v1/products/kiln"
TODAY = "2030-06-15"


def cycle(name, latest=None, **fields):
    return {"name": name, "isEol": False, "latest": latest and {"name": latest}, **fields}


CYCLES = [
    cycle("4.0", "4.0.2", codename="Tidy Tern"),
    cycle("3.10", "3.10.9", eolFrom="2031-10-01", eoasFrom="2029-01-01", isEoas=True),
    cycle("3.9", "3.9.1", eolFrom="2030-12-01"),
    cycle("3.2", "3.2.8", eolFrom="2029-04-30", eoesFrom="2034-04-30"),
    cycle("3.1", "3.1.5", isEol=True),
    cycle("1.21", "1.21.6", eolFrom="2030-01-31"),
]


def checked(project, pin, answer=None):
    project.configure(watch(f"pkg:generic/kiln@{pin}"))
    return project.check({URL: answer or {"result": {"releases": CYCLES}}}, TODAY)


@pytest.mark.parametrize(
    ("pin", "has_ended", "ends_on", "in_cycle"),
    [
        ("3.10.4", False, "2031-10-01", "3.10.9"),
        ("3.1.5", True, None, "3.1.5"),
        ("4.0.2", False, None, "4.0.2"),
        ("3.2", True, "2029-04-30", "3.2.8"),
        ("1.21-alpine", True, "2030-01-31", "1.21.6"),
        ("v1.21.6-r1", True, "2030-01-31", "1.21.6"),
        ("3", False, "2031-10-01", "3.10.9"),
        ("tidy-slim", False, None, "4.0.2"),
    ],
)
def test_a_pin_belongs_to_one_cycle(project, pin, has_ended, ends_on, in_cycle):
    item = checked(project, pin)
    assert ("end_of_life" in item["flags"], item["ends_on"]) == (has_ended, ends_on)
    assert (item["check"], item["latest"], item["latest_in_cycle"]) == ("ok", "4.0.2", in_cycle)
    assert "deprecated_upstream" not in item["flags"]
    assert bool(item["notices"]) == has_ended


@pytest.mark.parametrize(
    ("pin", "newer"), [("4.0", False), ("4", False), ("4.0.1", True), ("3.10.9", True)]
)
def test_only_the_parts_that_a_pin_spells_can_be_behind(project, pin, newer):
    assert ("newer_upstream_version" in checked(project, pin)["flags"]) == newer


def test_paid_support_is_shown_beside_the_end(project):
    assert "on 2029-04-30; paid support runs to 2034-04-30" in checked(project, "3.2")["note"]


def test_an_end_within_a_year_is_counted_down_and_fails_nothing(project):
    assert "ends in 169 days" in checked(project, "3.9.1")["note"]
    result = project.run(f"freshness scan --as-of {TODAY}")
    assert (result.exit_code, "ends in 169 days" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("pin", "answer", "reason"),
    [
        ("21.0.1", None, "no cycle of kiln"),
        ("3.1", Answer(status=404), "HTTP 404"),
        ("3.1", LOGIN_PAGE, "not a product's release cycles"),
        ("3.1", {"result": {"releases": []}}, "no release cycles"),
        ("3.1", {"result": {"releases": [{"name": "3.1"}]}}, "does not say"),
    ],
)
def test_what_cannot_be_told_is_unknown(project, pin, answer, reason):
    item = checked(project, pin, answer)
    assert item["check"] != "ok"
    assert (reason in unknowns(item), item["notices"]) == (True, [])


def test_a_plain_name_of_kind_tool_is_a_product(project):
    project.configure(watch("Postgres", "3.1", kind="tool"))
    item = project.check({URL.replace("kiln", "postgresql"): {"result": {"releases": CYCLES}}})
    assert item["action"] == "tombstone"


RECORDED = [
    pytest.param(entry, case, id=f"{case['identity']}-{case['pinned_version']}-{case['as_of']}")
    for entry in corpus_index("upstream")
    if entry["service"] == "endoflife"
    for case in entry["cases"]
]


@needs_shared
@pytest.mark.parametrize(("entry", "case"), RECORDED)
def test_recorded(project, entry, case):
    body = (SHARED / "corpus/upstream" / entry["file"]).read_bytes()
    url, is_one_cycle, _ = entry["url"].partition("/releases/")
    if is_one_cycle:  # we always ask for the whole product
        body = {"result": {"releases": [json.loads(body)["result"]]}}
    project.configure(watch(f"pkg:generic/{case['identity']}", case["pinned_version"]))
    item = project.check({url: body}, case["as_of"])
    item |= {
        "end_of_life": "end_of_life" in item["flags"],
        "newer": "newer_upstream_version" in item["flags"],
    }
    assert {key: item[key] for key in case["expect"]} == case["expect"]


IDENTIFIERS = "https://endoflife.date/api/v1/identifiers/purl"
LISTED = {"result": [{"identifier": "pkg:docker/acme/gateway", "product": {"name": "kiln"}}]}


@pytest.mark.parametrize(
    ("image", "check", "action"),
    [
        ("acme/gateway:1.21-alpine", "ok", "tombstone"),
        ("postgres:3.10-bookworm", "ok", "refresh"),
        ("postgres:latest", "ok", "none"),
        ("postgres:stable-alpine-slim", "ok", "none"),
        ("postgres:latest@sha256:" + "ab" * 32, "ok", "none"),
        ("postgres:stable-20200101", "ok", "none"),
        ("postgres:lts-buster", "ok", "none"),
        ("postgres@sha256:" + "ab" * 32, "ok", "none"),
        ("public.ecr.aws/docker/library/postgres:1.21", "ok", "tombstone"),
        ("mirror.gcr.io/library/postgres:1.21", "ok", "tombstone"),
        ("arm64v8/postgres:1.21", "ok", "tombstone"),
        ("mcr.microsoft.com/dotnet/monitor:3.1", "ok", "none"),
        ("our-base:1.21", "ok", "none"),
        ("registry.example/acme/gateway:1.21", "ok", "none"),
    ],
)
def test_an_image_is_its_product_and_a_private_name_is_never_sent(project, image, check, action):
    project.write("Dockerfile", f"FROM {image}")
    product = {"result": {"releases": CYCLES}}
    answers = {IDENTIFIERS: LISTED, URL: product, URL.replace("kiln", "postgresql"): product}
    report = project.replay("freshness check", answers | only_tag(image), TODAY)
    (item,) = report["items"]
    assert not any("gateway" in e["url"] for e in item["evidence"] if "endoflife" in e["url"])
    assert (item["check"], item["action"]) == (check, action)
    assert report["fetches"]["made"] == len(item["evidence"])


def test_a_tool_that_the_site_does_not_cover_has_a_remark(project):
    project.write(".tool-versions", "sprocket 1.0\njava temurin-3.1.2+7")
    temurin = {URL.replace("kiln", "eclipse-temurin"): {"result": {"releases": CYCLES}}}
    absent = {URL.replace("kiln", "sprocket"): Answer(status=404), IDENTIFIERS: LISTED}
    java, sprocket = project.replay("freshness check", temurin | absent)["items"]
    assert (java["action"], sprocket["check"], sprocket["named_by"]) == ("tombstone", "ok", [])
    assert "publishes no end of life" in unknowns(sprocket)


def test_a_product_that_the_user_named_and_the_site_lacks_is_unknown(project):
    project.configure(watch("pkg:generic/kiln@1.0"))
    assert (
        project.check({URL: Answer(status=404), IDENTIFIERS: {"result": []}})["check"] == "partial"
    )


def test_a_workflows_java_is_its_distributions(project):
    step = "{uses: ./java, with: {java-version: '3.1', distribution: temurin}}"
    project.write(".github/workflows/a.yml", f"jobs: {{a: {{steps: [{step}]}}}}")
    answers = {URL.replace("kiln", "eclipse-temurin"): {"result": {"releases": CYCLES}}}
    assert project.check(answers)["action"] == "tombstone"


def test_a_moving_tag_ends_with_its_products_last_cycle(project):
    project.write("Dockerfile", "FROM centos")
    ended = [cycle("8", "8.5", isEol=True, eolFrom="2021-12-31"), cycle("7", "7.9", isEol=True)]
    answers = {URL.replace("kiln", "centos"): {"result": {"releases": ended}}}
    item = project.check(answers | only_tag("centos"))
    assert (item["action"], item["ends_on"]) == ("tombstone", "2021-12-31")


def test_java_1_8_is_java_8(project):
    project.write(".tool-versions", "java temurin-1.8")
    product = {"result": {"releases": [cycle("8", "8u462", eolFrom="2030-12-31")]}}
    item = project.check({URL.replace("kiln", "eclipse-temurin"): product})
    assert (item["check"], item["ends_on"]) == ("ok", "2030-12-31")


def of_product(project, name, pin, releases, **more):
    project.configure(watch(f"pkg:generic/{name}@{pin}"))
    answer = {"result": {"releases": releases, **more}}
    return project.check({URL.replace("kiln", name): answer}, TODAY)


@pytest.mark.parametrize(
    ("name", "extended", "has_ended", "ends_on"),
    [
        ("debian", {"eoesFrom": "2032-06-30"}, False, "2032-06-30"),
        ("debian", {"eoesFrom": "2030-06-01"}, True, "2030-06-01"),
        ("debian", {"isEoes": False}, False, None),
        ("debian", {}, True, "2030-01-01"),
        ("apache-pulsar", {"eoesFrom": "2032-06-30"}, False, "2032-06-30"),
        ("suse-manager", {"eoesFrom": "2032-06-30"}, True, "2030-01-01"),
    ],
)
def test_a_cycle_ends_with_its_last_free_support(project, name, extended, has_ended, ends_on):
    releases = [cycle("5", "5.1", isEol=True, eolFrom="2030-01-01", **extended)]
    item = of_product(project, name, "5", releases, labels={"eoes": "LTS"})
    assert ("end_of_life" in item["flags"], item["ends_on"]) == (has_ended, ends_on)
    assert ("paid" in item["note"]) == (name == "suse-manager")
    assert project.run("freshness ledger verify").exit_code == 0


@pytest.mark.parametrize(
    ("label", "flags"), [("Deprecated Support", ["deprecated_upstream"]), ("Security Support", [])]
)
def test_a_last_phase_without_patches_is_a_deprecation(project, label, flags):
    releases = [cycle("lark2.x", eoasFrom="2030-01-01", eolFrom="2031-01-01")]
    item = of_product(project, "kiln", "lark2.x", releases, labels={"eol": label})
    assert (item["flags"], item["ends_on"]) == (flags, "2031-01-01")


@pytest.mark.parametrize(
    ("long_term", "flags", "ends_on"),
    [
        ({"eolFrom": "2033-01-01"}, [], "2033-01-01"),
        ({}, [], None),
        ({"eolFrom": "2030-02-01"}, ["end_of_life"], "2030-02-01"),
        ({"isEol": True}, ["end_of_life"], "2030-01-01"),
    ],
)
def test_a_floating_pin_means_the_cycle_that_ends_last(project, long_term, flags, ends_on):
    releases = [cycle("7.2", "7.2.1", eolFrom="2030-01-01"), cycle("7.0", "7.0.9", **long_term)]
    item = of_product(project, "kiln", "7", releases)
    assert (item["flags"], item["ends_on"]) == (flags, ends_on)


@pytest.mark.parametrize(
    ("pin", "product"),
    [
        ("adoptopenjdk-16.0.2+7", "eclipse-temurin"),
        ("adoptopenjdk-jre-large_heap-16.0.2", "eclipse-temurin"),
        ("adoptopenjdk-openj9-16.0.1+9.openj9-0.26.0", "ibm-semeru-runtime"),
        ("temurin64-16.0.2", "eclipse-temurin"),
        ("zulu-musl-16.32.15", "azul-zulu"),
        ("liberica-javafx-16.0.2+7", "bellsoft-liberica"),
        ("openjdk-16", "openjdk-builds-from-oracle"),
    ],
)
def test_a_build_of_java_is_its_vendors(project, pin, product):
    project.write(".java-version", pin)
    answer = {"result": {"releases": [cycle("16", isEol=True)]}}
    assert project.check({URL.replace("kiln", product): answer})["flags"] == ["end_of_life"]


def test_javas_vendor_can_come_from_the_matrix(project):
    step = "{uses: ./java, with: {java-version: '3.1', distribution: '${{ matrix.by }}'}}"
    job = f"{{strategy: {{matrix: {{by: [adopt-hotspot]}}}}, steps: [{step}]}}"
    project.write(".github/workflows/a.yml", f"jobs: {{a: {job}}}")
    answers = {URL.replace("kiln", "eclipse-temurin"): {"result": {"releases": CYCLES}}}
    assert project.check(answers)["action"] == "tombstone"


@pytest.mark.parametrize(
    ("label", "ends_on", "is_named"),
    [
        ("macos-14", "2030-01-02", True),
        ("macos-14-xlarge", "2030-01-02", True),
        ("macos-14-large", "2030-01-01", True),
        ("ubuntu-22.04", "2030-01-03", True),
        ("ubuntu-22.04-arm", None, False),
        ("ubuntu-40.04", None, False),
    ],
)
def test_a_runner_label_means_one_image_or_none(project, label, ends_on, is_named):
    names = ("macos-14", "macos-14-arm64", "ubuntu-22.04")
    releases = [cycle(name, eolFrom=f"2030-01-0{day}") for day, name in enumerate(names, 1)]
    project.write(".github/workflows/ci.yml", f"jobs: {{a: {{runs-on: {label}}}}}")
    url = URL.replace("kiln", "github-actions-runner-images")
    item = project.check({url: {"result": {"releases": releases}}}, TODAY)
    assert (item["check"], item["ends_on"], bool(item["named_by"])) == ("ok", ends_on, is_named)
    assert item["flags"] == ["end_of_life"] * is_named


@pytest.mark.parametrize(("has_ended", "check"), [(True, "ok"), (False, "partial")])
def test_terraform_before_its_first_listed_cycle_ends_with_that(project, has_ended, check):
    releases = [cycle("1.9", "1.9.1"), cycle("1.0", "1.0.11", isEol=has_ended)]
    project.write(".terraform-version", "0.12.31")
    item = project.check({URL.replace("kiln", "terraform"): {"result": {"releases": releases}}})
    assert (item["check"], "end_of_life" in item["flags"]) == (check, has_ended)


def test_a_java_of_no_vendor_in_a_file_is_a_remark_and_not_up_to_date(project):
    project.write("mise.toml", '[tools]\njava = "21"')
    item = project.check({"https://endoflife.date/api/v1/identifiers/purl": {"result": []}})
    assert (item["check"], item["flags"], item["named_by"]) == ("ok", [], [])


def advised(project, product, releases, labels=None):
    answer = {"result": {"releases": releases, "labels": labels or {}}}
    item = project.check({URL.replace("kiln", product): answer}, TODAY)
    return item, item["fix"] and item["fix"]["to"]


@pytest.mark.parametrize(
    ("pin", "to"),
    [("3.1", "3.10.9"), ("3.2.8", "3.10.9"), ("3.9.1", "3.10.9"), ("3.10.4", "4.0.2")],
)
def test_a_cycle_at_its_end_moves_to_the_lowest_with_a_year_left(project, pin, to):
    item = checked(project, pin)
    assert (item["fix"]["to"], f"pgrade to {to}" in item["note"]) == (to, True)


@pytest.mark.parametrize(
    ("second", "third", "to"),
    [
        ({}, {}, "3.1"),
        ({"eolFrom": "2031-01-01"}, {"eolFrom": "2030-09-01"}, "2.1"),
        ({"eolFrom": "2030-06-01"}, {"eolFrom": "2030-09-01"}, "3.1"),
    ],
)
def test_failing_that_it_moves_to_the_one_that_lasts_longest(project, second, third, to):
    project.configure(watch("pkg:generic/kiln@1"))
    releases = [cycle("3", "3.1", **third), cycle("2", "2.1", **second), cycle("1", isEol=True)]
    assert advised(project, "kiln", releases)[1] == to


def test_a_lambda_runtime_moves_within_its_language_to_one_that_is_patched(project):
    project.write("serverless.yml", "provider:\n  name: aws\n  runtime: nodejs18.x\n")
    days = {"java21": 2035, "nodejs24.x": 2034, "nodejs22.x": 2033, "nodejs20.x": 2031}
    releases = [cycle(k, eoasFrom=f"{v}-01-01", eolFrom="2036-01-01") for k, v in days.items()]
    releases.append(cycle("nodejs18.x", eoasFrom="2029-01-01", eolFrom="2036-01-01"))
    item, to = advised(project, "aws-lambda", releases, {"eol": "Deprecated Support"})
    assert (to, "Upgrade to nodejs22.x." in item["note"]) == ("nodejs22.x", True)
    patch = project.json(f"freshness fix aws-lambda --as-of {TODAY}")["patch"]
    assert "+  runtime: nodejs22.x" in patch


@pytest.mark.parametrize(
    ("label", "to"),
    [
        ("ubuntu-18.04", "ubuntu-24.04"),
        ("windows-2019", "windows-2022"),
        ("macos-10.15", "macos-15"),
        ("macos-14-xlarge", "macos-15-xlarge"),
        ("ubuntu-21.04", None),
        ("ubuntu-18.04-arm", None),
        ("windows-11", None),
        ("windows-11-arm", None),
    ],
)
def test_a_runner_older_than_every_listed_one_has_ended(project, label, to):
    live = ("ubuntu-24.04", "windows-2022", "macos-15", "macos-15-arm64")
    ended = ("ubuntu-20.04", "macos-12", "macos-14-arm64")
    project.write(".github/workflows/ci.yml", f"jobs: {{a: {{runs-on: {label}}}}}")
    releases = [*map(cycle, live), *(cycle(each, isEol=True) for each in ended)]
    item, fix = advised(project, "github-actions-runner-images", releases)
    assert (item["check"], item["flags"], fix) == ("ok", ["end_of_life"] * bool(to), to)
    assert project.run("freshness ledger verify").exit_code == 0
