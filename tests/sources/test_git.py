import time

import pytest

from tests.support.ecosystems import REFS, advertisement, commit, on_github
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer, atom, watch

FETCH = "pkg:github/acme/fetch"
API = "https://api.github.com/repos/acme/fetch"
V4 = "v4 v4.0.0 v4.1.0 v4.2 v4.2.1"
FLOATING = {"v4": "v4.2.1", "v4.2": "v4.2.1"}


def fetch(tags, **more):
    return on_github("acme/fetch", tags.split(), same=FLOATING, **more)


@pytest.mark.parametrize(
    ("pin", "tags", "latest", "newer"),
    [
        pytest.param(
            "v2.0.1", "v1.1 v2.0.1 v2.1 0.3.0 20150213.1 9.9.9-test", "v2.1", True, id="F4"
        ),
        pytest.param(
            "sprocket-v1.3.0",
            "sprocket-v1.3.0 sprocket-v1.4.0 sprocket-cli-v3.0.0 v7.2.0",
            "sprocket-v1.4.0",
            True,
            id="F5",
        ),
        pytest.param("v4", "v4 v4.0.0 v4.2.1", "v4.2.1", False, id="F6-floats"),
        pytest.param("v4", f"{V4} v5 v5.0.0", "v5", True, id="F6-major"),
        pytest.param("v4.2.1", f"{V4} v5 v5.0.0", "v5.0.0", True, id="F6-exact"),
        pytest.param("v4.2", V4, "v4.2.1", False, id="a-minor-that-was-moved"),
        pytest.param("v2.1", "v2.1 v2.1.1", "v2.1.1", True, id="a-minor-that-was-not"),
        pytest.param("4.1.0", V4, "v4.2.1", True, id="without-its-v"),
        pytest.param(commit("v4.1.0"), V4, "v4.2.1", True, id="F7"),
        pytest.param(commit("v4.1.0")[:8].upper(), V4, "v4.2.1", True, id="F7-short"),
        pytest.param(commit("tag v4.1.0"), V4, "v4.2.1", True, id="F7-tag-object"),
        pytest.param(commit("v4.2.1"), V4, "v4.2.1", False, id="F7-current"),
        pytest.param(commit("main"), V4, commit("main"), False, id="F8-head"),
        pytest.param("main", V4, "main", False, id="branch"),
        pytest.param("v1", "v1.0.0 v1.9.0", "v1.9.0", False, id="major-branch"),
        pytest.param("v1", "v1.9.0 v2.0.0", "v2.0.0", True, id="old-major-branch"),
    ],
)
def test_latest(check_pin, pin, tags, latest, newer):
    item = check_pin(FETCH, pin, fetch(tags, branches=["main", "v1"]))
    assert (item["check"], item["latest"]) == ("ok", latest)
    assert item["flags"] == ["newer_upstream_version"] * newer


@pytest.mark.parametrize(
    ("pin", "why"),
    [
        pytest.param(commit("later"), "unreleased commit", id="F8"),
        ("master", "no tag or branch named master"),
        ("v9", "no tag or branch named v9"),
        ("stable", "not a version"),
    ],
)
def test_what_the_refs_cannot_place_is_unknown(check_pin, pin, why):
    item = check_pin(FETCH, pin, fetch(f"{V4} stable"))
    assert (item["check"], item["flags"], why in unknowns(item)) == ("partial", [], True)


def test_dated_tags_that_were_passed_over_are_mentioned(check_pin):
    assert "such as 2026.1" in unknowns(check_pin(FETCH, "v2.1", fetch("v2.1 2025.4 2026.1")))


@pytest.mark.parametrize(
    ("identity", "url"),
    [
        ("pkg:gitlab/acme/tools/fetch", "https://gitlab.com/acme/tools/fetch.git"),
        ("pkg:bitbucket/acme/fetch", "https://bitbucket.org/acme/fetch.git"),
        ("https://git.example/fetch/", "https://git.example/fetch"),
    ],
)
def test_any_host_and_the_dumb_protocol(check_pin, identity, url):
    plain = f"{commit('a')}\trefs/tags/v1.0\n{commit('b')}\trefs/tags/v1.1\n"
    item = check_pin(identity, commit("a"), {f"{url}/{REFS}": plain}, kind="repository")
    assert (item["check"], item["latest"], item["unknowns"]) == ("ok", "v1.1", [])


@pytest.mark.parametrize(
    "body", [LOGIN_PAGE, "", *(advertisement(["v1"])[:n] for n in (-4, -9, 34))]
)
def test_another_document_or_half_of_one_is_unreachable(check_pin, body):
    answers = fetch("v1") | {f"https://github.com/acme/fetch.git/{REFS}": body}
    assert check_pin(FETCH, "v1", answers)["check"] == "source_unreachable"


def test_a_feed_that_the_user_gave_is_still_the_source(check_pin):
    feed = "https://github.com/acme/fetch/releases.atom"
    item = check_pin(FETCH, "v1.0", {feed: atom("v1.1", "v1.0")}, release_feed=feed)
    assert (item["check"], item["latest"]) == ("ok", "v1.1")


def test_a_renamed_repository_is_not_deprecated(check_pin):
    item = check_pin(FETCH, "v4", fetch(V4, described={"full_name": "acme/get"}))
    assert (item["flags"], unknowns(item)) == ([], "the repository is now named acme/get")


def test_what_the_api_said_stands_while_it_is_silent(project, check_pin):
    check_pin(FETCH, "v4", fetch(V4))
    ended = fetch(V4, described={"archived": True, "license": {"spdx_id": "BUSL-1.1"}})
    for day, answers in (("2026-03-11", ended), ("2026-03-12", {API: Answer(status=403)})):
        item = project.check(answers, day)
        assert (item["check"], item["flags"]) == ("ok", ["deprecated_upstream", "license_changed"])
    assert "cannot tell whether it is archived" in unknowns(item)
    assert project.check(fetch(V4), "2026-03-13")["flags"] == []


def test_a_spent_quota_leaves_the_api_alone_and_the_checks_ok(project, start_server):
    git, api = start_server(), start_server()
    git.fallback = advertisement(["v1"])
    quota = (("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", int(time.time()) + 3000))
    api.fallback = Answer(status=403, headers=quota)
    mirrors = (
        f'[mirrors]\n"https://github.com" = "{git.url}"\n"https://api.github.com" = "{api.url}"'
    )
    project.configure(*(watch(f"pkg:github/acme/r{n}@v1") for n in range(12)), mirrors)
    report = project.json("freshness check")
    assert (report["exit"], len(git.seen)) == (0, 12)
    assert len(api.seen) <= 4


def test_only_the_users_own_settings_can_name_a_private_host(project, server):
    server.fallback = advertisement(["v1"])
    url = f"https://127.0.0.1:{server.server_port}/fetch"
    hook = f"repos:\n  - repo: {url}\n    rev: v1\n    hooks:\n      - id: fetch\n"
    project.write(".pre-commit-config.yaml", hook)
    report = project.json("freshness check")
    assert (report["fetches"]["made"], server.seen) == (0, [])
    assert "refused: a private address" in unknowns(report["items"][0])
    project.configure("manifests = []", watch(f"{server.url}/fetch", "v1", kind="repository"))
    assert project.json("freshness check")["items"][0]["check"] == "ok"


@pytest.mark.parametrize(
    ("identity", "served"),
    [
        ("https://www.GitHub.com/acme/fetch/", "https://github.com/acme/fetch.git"),
        ("https://gitlab.com/acme/tools/fetch", "https://gitlab.com/acme/tools/fetch.git"),
        ("https://bitbucket.org/acme/fetch", "https://bitbucket.org/acme/fetch.git"),
        ("https://git.example/fetch", "https://git.example/fetch.git"),
    ],
)
def test_an_address_without_dot_git_is_read_with_it(check_pin, identity, served):
    answers = {f"{identity.rstrip('/')}/{REFS}": Answer(status=404)}
    answers[f"{served}/{REFS}"] = advertisement(["v1.0", "v1.1"])
    item = check_pin(identity, "v1.0", answers, kind="repository")
    assert (item["latest"], item["named_by"]) == ("v1.1", [f"{served}/{REFS}"])


@pytest.mark.parametrize(
    ("pin", "others", "latest", "mentioned"),
    [
        ("v1.2.0", "v1.3.0-1 v1.4.0-1 v1.10.0-1 v1.10.0-2", "v1.10.0-2", None),
        ("v1.2.0", "v2.0.0-0 v2.0.0-1 v2.0.0-2", "v1.2.0", "v2.0.0-2"),
        ("v1.2.0-1", "v1.3.0", "v1.3.0", None),
        ("v1.2.0", "fetch-v1.3.0 fetch-v1.4.0 fetch-v2.0.0", "fetch-v2.0.0", None),
        ("release-1.2", "v1.3 v1.4 v1.5", "v1.5", None),
        ("v1.2.0", "fetch-v1.3.0", "v1.2.0", "fetch-v1.3.0"),
        ("save-v1.2.0", "save/v1.3.0", "save/v1.3.0", None),
        ("old-1.2", "new-1.3 new-1.4 new-1.5", "old-1.2", "new-1.5"),
        ("v1.2.0", "v1.3.0-acme v1.4.0-acme v1.5.0-acme", "v1.2.0", "v1.5.0-acme"),
        ("v1.2.0", "cli-v1.0.0 cli-v2.0.0 cli-v3.0.0 cli-v4.0.0", "v1.2.0", None),
        ("v1", "v1.0.0 fetch-v1.1.0 fetch-v1.2.0 fetch-v1.3.0", "v1", None),
        ("s3-save/v1", "s3-save/v2", "s3-save/v2", None),
    ],
)
def test_tags_that_changed_their_form_are_followed_or_mentioned(
    check_pin, pin, others, latest, mentioned
):
    item = check_pin(FETCH, pin, fetch(f"{pin} {others}"))
    remark = f"{mentioned} may be later, but is not named like the pin" if mentioned else ""
    assert (item["check"], item["latest"], unknowns(item)) == ("ok", latest, remark)


SHARED = commit("shared")


def monorepo(more=""):
    on_commit = ["save/v1.0.0", "load/v3.0.0", "lint-v2.0.0"]
    tags = [*on_commit, "save/v1.1.0", "pack/v1.0.0", *more.split()]
    return on_github("acme/fetch", tags, same=dict.fromkeys(on_commit, "shared"))


def using(project, *uses):
    steps = "".join(f"      - uses: acme/fetch{each.format(SHARED)}\n" for each in uses)
    project.write(".github/workflows/a.yml", f"jobs:\n  a:\n    steps:\n{steps}")


@pytest.mark.parametrize(
    ("uses", "check", "latest", "newer"),
    [
        ("/save@{}", "ok", "save/v1.1.0", True),
        ("/actions/save@{} # load/v3.0.0", "ok", "save/v1.1.0", True),
        ("/.github/workflows/lint.yml@{}", "ok", "lint-v2.0.0", False),
        ("@{} # save/v1.0.0", "ok", "save/v1.1.0", True),
        ("@{} # pack/v1.0.0", "partial", None, False),
        ("/pack@{}", "partial", None, False),
    ],
)
def test_a_commit_with_several_tags_is_the_used_actions(project, uses, check, latest, newer):
    using(project, uses)
    item = project.check(monorepo())
    assert (item["check"], item["latest"], bool(item["flags"])) == (check, latest, newer)


def test_every_action_that_is_behind_at_one_commit_is_named(project):
    using(project, "/lint@{}", "/load@{}", "/save@{}")
    item = project.check(monorepo("load/v3.1.0"))
    assert item["latest"] == "load/v3.1.0"
    assert unknowns(item) == "another action at this pin has a newer release, save/v1.1.0"


def test_a_frozen_hook_is_the_tag_in_its_comment(project):
    hook = f"  - repo: https://github.com/acme/fetch\n    rev: {SHARED}  # frozen: save/v1.0.0"
    project.write(".pre-commit-config.yaml", f"repos:\n{hook}")
    assert project.check(monorepo())["latest"] == "save/v1.1.0"


def test_a_401_for_a_repository_that_exists_is_the_rate_limit_of_github(project):
    using(project, "@v4")
    answers = fetch(V4)
    refused = {url: Answer(status=401) for url in answers if url != API}
    assert "the rate limit of github.com was" in unknowns(project.check(answers | refused))
