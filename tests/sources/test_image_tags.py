"""Container images against a registry on loopback. Row F9 of the traps."""

import re

import pytest

from fetcher.sources import oci
from fetcher.web.messages import Response
from tests.support.project import unknowns
from tests.support.registry import TOKEN, Registry
from tests.support.upstream import LOGIN_PAGE, Answer, redirect, watch

OLD, NEW = ("sha256:" + each * 32 for each in ("aa", "bb"))
APP = "registry.example/acme/app"
PYTHON = "/endoflife.date/api/v1/products/python"
CYCLES = [
    {"name": "3.13", "isEol": False, "latest": {"name": "3.13.2"}},
    {"name": "3.7", "eolFrom": "2023-06-27", "latest": {"name": "3.7.17"}},
]


@pytest.fixture
def registry(project, server):
    made = Registry(server)
    project.configure(made.mirrors)
    server.routes[PYTHON] = {"result": {"releases": CYCLES}}
    return made


@pytest.fixture
def check(project, registry):
    def run(*images, options=""):
        project.write("Dockerfile", "".join(f"FROM {each}\n" for each in images))
        report = project.json(f"freshness check {options}")
        (item,) = report["items"]
        return item | {"exit": report["exit"], "fetches": report["fetches"]["made"]}

    return run


def is_up_to_date(project):
    return "Up to date: 1 item" in project.run("freshness scan --format markdown").stdout


def test_thousands_of_tags_cost_one_list_and_no_pull(check, registry, project):
    registry.has(*(f"1.{n}{variant}" for n in range(3000) for variant in ("", "-alpine")))
    item = check("acme/app:1.12-alpine")
    assert (item["check"], item["latest"], item["action"]) == ("ok", "1.2999-alpine", "refresh")
    assert item["fetches"] == len(registry.server.seen) == 4  # one of them for the end of life
    assert item["named_by"] == ["https://registry-1.docker.io/v2/acme/app/tags/list?n=10000"]
    assert registry.asked("/token?service=registry.example&scope=repository:acme/app:pull")
    assert (check("acme/app:1.2999")["flags"], is_up_to_date(project)) == ([], True)


def test_every_page_is_read_with_one_token(check, registry):
    registry.has(*(f"1.{n}" for n in range(130)))
    registry.page_size = 50
    assert check(f"{APP}:1.49")["latest"] == "1.129"
    assert len(registry.asked("/token")) == 1


def test_a_full_page_with_no_link_is_not_the_end(check, registry):
    registry.has(*(f"1.{n}" for n in range(1001)))
    registry.instead["n=1000&last"] = {"tags": ["1.1000"]}
    registry.instead["/tags/list"] = {"tags": list(registry.tags)[:1000]}
    assert check(f"{APP}:1.999")["latest"] == "1.1000"


LOOP = Answer({"tags": ["0.1"]}, headers=(("link", '<?n=1000&last=1.49>; rel="next"'),))


@pytest.mark.parametrize("pin", ["1.49", "1.500"])
@pytest.mark.parametrize("second", [Answer(status=500), Answer(status=404), LOGIN_PAGE, LOOP])
def test_a_list_that_is_cut_short_proves_nothing(check, registry, pin, second):
    registry.has(*(f"1.{n}" for n in range(130)))
    registry.page_size, registry.instead["last="] = 50, second
    item = check(f"{APP}:{pin}")
    assert (item["check"], item["flags"], item["latest"], item["exit"]) == ("partial", [], None, 3)
    assert "incomplete" in unknowns(item)


def test_pages_are_limited_and_under_the_cap(check, registry):
    registry.has(*(f"1.{n}" for n in range(100)))
    registry.page_size = 1
    assert f"more than {oci.MOST_PAGES} pages" in unknowns(check(f"{APP}:1.0"))
    registry.server.seen.clear()
    assert check(f"{APP}:1.0", options="--max-fetches 6")["exit"] == 3
    assert len(registry.server.seen) == 6


@pytest.mark.parametrize(("pin", "latest", "pages"), [("v1.0", "v1.1", 2), ("1.0", "1.2", 1)])
def test_quays_pages_of_other_tags_are_passed_over(check, registry, pin, latest, pages):
    registry.has("1.0", "1.2", *(f"sha256-{n:04}.sig" for n in range(5000)), "v1.0", "v1.1")
    registry.page_size = 100
    item = check(f"quay.io/acme/app:{pin}")
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert len(registry.asked("/tags/list")) == pages


def test_a_moving_tag_needs_no_long_list_and_is_not_called_up_to_date(check, registry, project):
    registry.has(*(f"1.{n}" for n in range(130)), "latest")
    registry.page_size = 10
    item = check(APP)
    assert (item["check"], item["flags"], registry.asked("last=")) == ("ok", [], [])
    assert not is_up_to_date(project)


def test_later_releases_on_a_newer_base_are_named(check, registry, project):
    registry.has("3.1.3-alpine3.15", "3.1.6-alpine3.19")
    item = check(f"{APP}:3.1.3-alpine3.15")
    assert (item["flags"], is_up_to_date(project)) == ([], False)
    assert "only on a newer base, such as 3.1.6-alpine3.19" in unknowns(item)


@pytest.mark.parametrize("image", [f"{APP}:1.0", "acme/app:1.0", "acme/app:latest"])
def test_a_digest_that_its_tag_has_left(check, registry, image):
    tag = image.rpartition(":")[2]
    registry.tags = {tag: NEW}
    item = check(f"{image}@{NEW}", f"{image}@{OLD}")
    assert (item["action"], item["latest"]) == ("refresh", f"{tag}@{NEW}")
    item = check(f"{image}@{NEW}")
    assert (item["flags"], item["latest"], item["latest_in_cycle"]) == ([], tag, tag)
    registry.platforms = [OLD]
    assert check(f"{image}@{OLD}")["flags"] == []
    assert not registry.asked("docker.io/v2/acme/app/manifests")


def test_a_digest_that_could_not_be_compared_is_unknown(check, registry):
    registry.tags, registry.instead["/manifests/"] = {"1.0": NEW}, LOGIN_PAGE
    item = check(f"{APP}:1.0@{OLD}")
    assert (item["check"], item["flags"]) == ("partial", [])


@pytest.mark.parametrize("image", [f"{APP}:1.0", "python:3.13", f"{APP}:edge"])
def test_a_tag_is_gone_until_it_is_back(check, registry, project, image):
    registry.has("0.8", "0.9")
    registry.page_size = 1
    item = check(image)
    assert (item["check"], item["flags"]) == ("ok", ["deprecated_upstream"])
    assert project.run("freshness ledger verify").exit_code == 0
    registry.instead["/tags/list"] = Answer(status=500)
    assert check(image)["flags"] == ["deprecated_upstream"]
    registry.instead.clear()
    registry.has(image.rpartition(":")[2])
    assert check(image)["flags"] == []


@pytest.mark.parametrize(
    ("listed", "served", "digest", "outcome"),
    [([], "", "", "partial"), (["0.9"], "1.0", "", "ok"), (["0.9"], "", f"@{OLD}", "ok")],
    ids=["empty list", "served but not listed", "held by a digest"],
)
def test_what_does_not_prove_a_tag_gone(check, registry, project, listed, served, digest, outcome):
    registry.has(served)
    registry.instead["/tags/list"] = {"tags": listed}
    item = check(f"{APP}:1.0{digest}")
    assert (item["check"], item["flags"], is_up_to_date(project)) == (outcome, [], False)


@pytest.mark.parametrize("image", [f"{APP}:1.0", "acme/app:1.0"])
@pytest.mark.parametrize(
    ("part", "status"), [("/token", 403), ("/tags/list", 401), ("/tags/list", 404)]
)
def test_a_private_image_is_settled_by_one_line(check, registry, project, image, part, status):
    registry.instead[part] = Answer(status=status)
    check(image)
    item = check(image)
    assert (item["check"], item["flags"], item["exit"]) == ("partial", [], 3)
    assert not any("acme" in each.path for each in registry.asked("/endoflife."))
    project.configure(re.search(r"exclude = \[.*?]", unknowns(item))[0], registry.mirrors)
    registry.instead.clear()
    registry.has("3.13")
    assert check(image, "python:3.13")["exit"] == 0


def test_an_image_has_both_its_tags_and_its_end_of_life(check, registry):
    registry.has("3.7-slim", "3.13-slim")
    item = check("python:3.7-slim")
    assert (item["action"], item["latest"]) == ("tombstone", "3.13-slim")
    assert (item["ends_on"], len(item["named_by"])) == ("2023-06-27", 2)
    for answers, failing in ((registry.server.routes, PYTHON), (registry.instead, "/tags")):
        answers[failing] = Answer(status=500)
        item = check("python:3.7-slim")
        assert (item["action"], item["latest"]) == ("tombstone", "3.13-slim")
        assert item["check"] != "ok"


@pytest.mark.parametrize("part", ["/token", "/tags/list"])
def test_a_rate_limit_is_no_private_image(check, registry, part):
    registry.instead[part] = Answer(status=429, headers=(("retry-after", "9999"),))
    item = check("python:3.7")
    assert ("rate limit" in unknowns(item), "private" in unknowns(item)) == (True, False)
    assert item["action"] == "tombstone"


def test_a_watched_purl_may_name_its_registry_by_address(project, registry):
    registry.has("1.0", "1.1")
    purl = "pkg:docker/app@1.0?repository_url=https://registry.example/acme"
    project.configure(watch(purl), registry.mirrors)
    assert project.json("freshness check")["items"][0]["latest"] == "1.1"
    assert registry.asked("/registry.example/v2/acme/app/tags/list")


def test_the_token_is_kept_nowhere_and_the_run_replays(check, registry, project, tmp_path):
    registry.tags = {"1.0": NEW, "1.1": NEW}
    registry.page_size = 1
    check(f"{APP}:1.0@{OLD}")
    recorded = check(f"{APP}:1.0@{OLD}", options="--record run.har")
    files = [each for each in tmp_path.rglob("*") if each.is_file()]
    assert {"run.har", "ledger.sqlite", "cache.db"} <= {each.name for each in files}
    assert [each for each in files if TOKEN.encode() in each.read_bytes()] == []
    shown = [each.path for each in registry.server.seen if "authorization" in each.headers]
    assert {path.split("/")[1] for path in shown} == {"registry.example"}
    project.ledger.unlink()
    registry.server.seen.clear()
    replayed = check(f"{APP}:1.0@{OLD}", options="--replay run.har")
    assert replayed | {"fetches": 0} == recorded | {"fetches": 0}
    assert registry.server.seen == []


def test_the_token_follows_no_redirect_and_no_link(check, registry):
    link = ("link", '<https://auth.example/v2/acme/app/tags/list?last=1.0>; rel="next"')
    registry.instead["/quay.io/"] = {"tags": ["1.1"]}
    registry.instead["last="] = redirect("https://quay.io/v2/acme/app/tags/list")
    registry.instead["/tags/list"] = Answer({"tags": ["1.0"]}, headers=(link,))
    assert check(f"{APP}:1.0")["latest"] == "1.1"
    assert ["authorization" in each.headers for each in registry.asked("/quay.io/")] == [False]
    assert not registry.asked("/auth.example/v2")


def test_a_token_that_expired_is_renewed(check, registry):
    def expire(_):
        registry.token = "another"
        return {"tags": ["1.0"]}

    registry.tags, registry.instead["/tags/list"] = {"1.0": NEW}, expire
    assert check(f"{APP}:1.0@{OLD}")["latest"] == f"1.0@{NEW}"


def test_a_realm_is_held_to_the_address_guards(check, registry, start_server):
    unnamed = start_server()
    registry.realm = f"{unnamed.url}/token"
    item = check(f"{APP}:1.0")
    assert (item["check"], "refused" in unknowns(item), unnamed.seen) == ("partial", True, [])


@pytest.mark.parametrize("answer", [LOGIN_PAGE, {"token": "a\r\nb: c"}, Answer(status=404)])
def test_a_token_service_that_fails_is_named(check, registry, answer):
    registry.instead["/token"] = answer
    assert "gave no token" in unknowns(check("acme/app:1.0"))


def test_a_dry_run_names_every_host_of_docker_hub(project):
    project.write("Dockerfile", "FROM python:3.13")
    said = project.run("freshness check --dry-run").stdout
    hosts = ("registry-1.docker.io", "auth.docker.io", "hub.docker.com", "endoflife.date")
    assert [host for host in hosts if host not in said] == []


def test_doctor_asks_docker_hub(project, registry):
    registry.has("3.20")
    assert project.json("freshness doctor docker")["exit"] == 0
    registry.has("3.21")
    assert [e["status"] for e in project.json("freshness doctor docker")["sources"]] == [
        "changed"
    ] * 2


@pytest.mark.parametrize(("held", "moved"), [("", ""), (f"@{OLD}", f"@{NEW}")])
def test_an_ended_image_moves_to_the_lowest_supported_cycle_of_its_variant(
    check, registry, project, held, moved
):
    lasting = [{"name": f"3.{n}", "eolFrom": "2099-01-01"} for n in (12, 11, 10)]
    registry.server.routes[PYTHON] = {"result": {"releases": [CYCLES[0], *lasting, CYCLES[1]]}}
    registry.has("3.7-slim", "3.10", "3.11-slim", "3.11.9-slim", "3.12-slim", "3.13-slim")
    registry.tags |= {"3.7-slim": OLD, "3.11-slim": NEW}
    item = check(f"python:3.7-slim{held}")
    assert (item["latest"], item["fix"]["to"]) == ("3.13-slim", "3.11-slim")
    assert f"+FROM python:3.11-slim{moved}\n" in project.json("freshness fix")["patch"]
    assert len(registry.asked("/tags/list")) == 2  # the first is answered with a challenge


def test_a_row_gives_the_start_of_a_digest_and_all_gives_the_whole(check, registry, project):
    registry.tags = {"1.0": NEW}
    check(f"{APP}:1.0@{OLD}")
    assert f"-> 1.0@{NEW[:19]}…" in project.run("freshness scan").stdout
    assert f"1.0@{NEW}" in project.run("freshness scan --all").stdout


def test_a_link_that_is_never_closed_leads_nowhere():
    """A pattern that backtracks would not finish."""
    link = ("link", "<" + "a" * 50_000)
    assert oci._page(Response("", 200, dict([link]), b'{"tags": ["1"]}', 0)) == (["1"], None)
