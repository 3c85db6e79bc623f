import hashlib
import json
import random
import shutil

import pytest

from tests.evaluators.support import SITE, add, conform, definition, listed, release, write
from tests.support.project import DAY
from tests.support.upstream import Answer

ADD = "scores evaluator add release.json"
DOCUMENTS = {f"{SITE}/{name}.json": name for name in ("input", "summary", "miss")}


@pytest.mark.parametrize(
    "change",
    [
        {"source_revision": "77d0b3f"},
        {"input_contract_url": f"{SITE}/other"},
        {"summary_contract_url": f"{SITE}/other"},
        {"score_definitions": [definition(parameters={"confidence": 0.99})]},
        {"score_definitions": [definition(unit="%")]},
        {"score_definitions": [definition(is_provisional=False)]},
        {"score_definitions": [definition(), definition("hit", display_order=2)]},
    ],
)
def test_other_content_needs_another_version(project, change):
    write(project)
    assert [add(project)["outcome"] for _ in "12"] == ["added", "no_change"]
    project.write("release.json", release(**change))
    assert f"frozen with other content ({next(iter(change))})" in project.refuses(ADD)
    project.write("release.json", release(version="2", **change))
    assert "tally@1 also names" in add(project)["warnings"][-1]
    assert [each["version"] for each in listed(project)] == ["1", "2"]


def test_the_bundle_is_frozen_whatever_its_line_ends(project):
    write(project)
    add(project)
    path = project.root / "bundle/a.expected.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    project.write("bundle/__pycache__/a.pyc", "litter")
    assert add(project)["outcome"] == "no_change"
    path.write_text("{}")
    assert "(source_bundle_artifact)" in project.refuses(ADD)
    assert conform(project, "cat").exit_code == 0


@pytest.mark.parametrize("kind", ["zip", "gztar", "bztar", "xztar"])
def test_a_damaged_archive_is_not_frozen(project, kind):
    write(project)
    project.write("bundle/z.txt", random.Random(0).randbytes(600_000).hex())
    archive = project.root / shutil.make_archive(project.root / "b", kind, project.root / "bundle")
    packed = bytearray(archive.read_bytes())
    packed[-50_000:-49_950] = bytes(50)
    archive.write_bytes(packed)
    assert "pack it again" in project.refuses(ADD, "--bundle", archive)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_must_have_the_digest_that_the_release_names(project, kind):
    write(project)
    archive = project.root / shutil.make_archive(project.root / "b", kind, project.root / "bundle")
    sha256 = hashlib.sha256(archive.read_bytes()).hexdigest()
    project.write("release.json", release(source_bundle_artifact=f"sha256:{sha256}"))
    assert add(project)["releases"][0]["source_bundle_artifact"] == {"sha256": sha256}
    assert "--bundle PATH" in project.refuses("scores evaluator conform -- cat")
    assert f"not {sha256}" in project.refuses(ADD, "--bundle", "bundle")
    add(project, "--bundle", archive)
    assert conform(project, "cat").exit_code == 0
    archive.write_bytes(archive.read_bytes()[:60])
    assert "pack it again" in project.refuses(ADD, "--bundle", archive)


def test_infrastructure_is_accepted_and_cannot_publish(project):
    links = [{"kind": "paper", "url": f"{SITE}/paper"}]
    late, early = definition("a", display_order=7), definition("z", display_order=0)
    more = {"schema": "0.1", "lifecycle_state": "published", "created_at": DAY, "submitter": "lab"}
    write(project)
    text = json.dumps(release(late, early, links=links, version="?", **more))
    project.write("release.json", text.replace('"?"', "1.10"))
    (frozen,) = add(project)["releases"]
    assert (frozen["version"], frozen["state"], frozen["links"]) == ("1.10", "draft", links)
    assert [each["key"] for each in frozen["score_definitions"]] == ["z", "a"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (release(definition(), definition(display_order=2)), "key 'miss' is in"),
        (release(definition(), definition("hit")), "display_order 1 is in"),
        (release(definition(direction="low")), "[0].direction: unknown value 'low'; did you"),
        (release(definition(parameters={"x": float("nan")})), "a value that JSON cannot"),
        (release(score_definitions=[]), "score_definitions: expected a list of length >= 1"),
        (release(source_revision="main"), "give a commit"),
        (release(input_contract_url="input.md"), "not a web address"),
        (release(source_bundle_artifact="gone"), "no bundle is at gone"),
        ('{"id": "a", "id": "b"}', "'id' is given 2 times"),
        ([], "expected a table"),
    ],
)
def test_a_wrong_release_file_is_refused(project, document, message):
    write(project)
    project.write("release.json", document)
    assert message in project.refuses(ADD)


def test_an_edit_in_place_is_reported_until_it_is_undone(project):
    write(project)
    add(project, "--as-of", DAY)

    def check(day, answer):
        answers = DOCUMENTS | {f"{SITE}/miss.json": answer}
        report = project.replay("scores evaluator check", answers, f"2026-03-{day}")
        document = report["releases"][0]["documents"][2]
        return report["exit"], document["status"], document["edited_on"]

    assert check(10, "") == (3, "unknown", None)
    assert check(11, "first") == (0, "recorded", None)
    assert check(12, "first") == (0, "unchanged", None)
    assert check(13, Answer(status=404)) == (3, "unknown", None)
    assert check(14, "second") == check(15, "second") == (1, "edited", "2026-03-14")
    assert check(16, Answer(status=404)) == (1, "edited", "2026-03-14")
    assert f"Edited     {SITE}/miss.json" in project.run("scores evaluator list").stdout
    assert check(17, "first") == (0, "unchanged", "2026-03-14")
    frozen = listed(project)[0]["documents"][2]["frozen_sha256"]
    assert frozen == hashlib.sha256(b"first").hexdigest()


def test_the_bundles_copy_shows_an_edit_before_the_first_check(project):
    write(project)
    project.write("bundle/docs/miss.json", "first\n")
    for folder in "ab":  # which of these is the document cannot be told
        project.write(f"bundle/{folder}/input.json", "other")
    said = project.run(ADD, "--as-of", DAY).stdout.partition("not frozen")[2]
    assert (f"{SITE}/input.json" in said, f"{SITE}/miss.json" in said) == (True, False)

    def check(day, text):
        answers = DOCUMENTS | {f"{SITE}/miss.json": text}
        report = project.replay("scores evaluator check", answers, f"2026-03-{day}")
        return report["exit"], report["releases"][0]["documents"][2]["status"]

    assert check(10, "second\n") == (1, "edited")
    assert check(11, "first\r\n") == check(12, "first\r\n") == (0, "unchanged")


def test_what_was_not_read_is_no_pass(project):
    assert "no evaluator release" in project.refuses("scores evaluator check")
    write(project)
    add(project, "--as-of", DAY)
    project.replay("scores evaluator check", DOCUMENTS)
    report = project.replay("scores evaluator check --max-fetches 1", DOCUMENTS)
    statuses = [each["status"] for each in report["releases"][0]["documents"]]
    assert (report["exit"], statuses) == (3, ["unchanged", "unknown", "unknown"])


def test_an_edit_is_seen_while_the_cached_copy_is_fresh(project, server):
    url = f"{server.url}/a.json"
    write(project, definition(definition_url=url), input_contract_url=url, summary_contract_url=url)
    add(project)
    project.configure(f'[mirrors]\n"{server.url}" = "{server.url}"')
    for body, code in (("text", 0), ("edited", 1)):
        server.serve({"/a.json": Answer(body, headers=(("cache-control", "max-age=600"),))})
        assert project.json("scores evaluator check")["exit"] == code


def test_only_the_settings_open_a_private_address(project, server):
    server.serve({"/a.json": "text"})
    url = f"{server.url}/a.json"
    write(project, definition(definition_url=url), input_contract_url=url, summary_contract_url=url)
    add(project)
    assert (project.json("scores evaluator check")["exit"], server.paths) == (3, [])
    assert "[mirrors]" in project.run("scores evaluator check").stdout
    project.configure(f'[mirrors]\n"{server.url}" = "{server.url}"')
    assert (project.json("scores evaluator check")["exit"], server.paths) == (0, ["/a.json"])
