import pytest

from tests.support.project import SHARED, corpus_index, needs_shared, unknowns
from tests.support.upstream import Answer, watch

API = "https://huggingface.co/api"
URL = f"{API}/models/acme/lark"
OLD, NEW = "a1" * 20, "b2" * 20


def repository(sha=NEW, name="acme/lark", **card):
    return {"id": name, "sha": sha, "gated": False, "cardData": card}


@pytest.mark.parametrize(
    ("pin", "newer"),
    [(OLD, True), (NEW, False), (NEW[:8], False), ("main", False), (None, False), ("v1", True)],
)
def test_a_new_revision(project, pin, newer):
    project.configure(watch("pkg:huggingface/acme/lark", pin))
    item = project.check({URL: repository(), f"{URL}/revision/v1": repository(OLD)})
    assert (item["check"], item["latest"], bool(item["flags"])) == ("ok", NEW, newer)


def revision(sha, weights, **card):
    files = [{"rfilename": "README.md", "blobId": sha}, {"rfilename": "w.bin", "blobId": weights}]
    return {f"{URL}/revision/{sha}?blobs=true": repository(sha, **card) | {"siblings": files}}


@pytest.mark.parametrize(
    ("before", "after", "newer"), [("c3", "c3", False), ("c3", "d4", True), (None, None, True)]
)
def test_an_edit_of_the_card_alone_is_no_new_revision(check_pin, before, after, newer):
    answers = {URL: repository()} | revision(OLD, before) | revision(NEW, after)
    item = check_pin("pkg:huggingface/acme/lark", OLD, answers)
    assert (item["flags"], item["unknowns"]) == (["newer_upstream_version"] * newer, [])


def test_a_licence_that_changed_since_the_pin_shows_on_the_first_check(check_pin):
    answers = {URL: repository(license="cc-by-nc-4.0")} | revision(NEW, "c3")
    item = check_pin("pkg:huggingface/acme/lark", OLD, answers | revision(OLD, "c3", license="mit"))
    assert item["flags"] == ["license_changed"]


def test_a_successor(project):
    project.configure(watch("acme/lark", kind="model", provider="huggingface"))
    item = project.check({URL: repository(new_version="acme/lark-2")})
    assert (item["action"], item["notices"][0]["replacement"]) == ("replace", "acme/lark-2")


@pytest.mark.parametrize("pin", [OLD, None])
def test_a_data_sets_licence_changes(project, pin):
    project.configure(watch("https://huggingface.co/datasets/acme/lark", pin, kind="dataset"))
    url = f"{API}/datasets/acme/lark"
    assert project.check({url: repository(OLD, license=["mit"])})["flags"] == []
    item = project.check({url: repository(license="cc-by-nc-4.0")}, "2026-03-11")
    assert "license_changed" in item["flags"]


def test_a_rename_is_no_deprecation(project):
    project.configure(watch("pkg:huggingface/acme/lark"))
    moved = Answer(status=307, headers=(("location", "/api/models/birds/lark"),))
    item = project.check({URL: moved, f"{API}/models/birds/lark": repository(name="birds/lark")})
    assert (item["check"], item["flags"], "birds/lark" in unknowns(item)) == ("ok", [], True)


def test_a_401_is_unreachable(project):
    project.configure(watch("pkg:huggingface/acme/lark"))
    item = project.check({URL: Answer(status=401)})
    assert (item["check"], "missing or private" in unknowns(item)) == ("source_unreachable", True)


@needs_shared
@pytest.mark.parametrize(
    ("entry", "case"),
    [(e, c) for e in corpus_index("upstream") if e["service"] == "huggingface" for c in e["cases"]],
)
def test_recorded(project, entry, case):
    project.configure(watch(f"pkg:huggingface/{case['identity']}", case["pinned_version"]))
    item = project.check({entry["url"]: (SHARED / "corpus/upstream" / entry["file"]).read_bytes()})
    item |= {
        "newer": "newer_upstream_version" in item["flags"],
        "deprecated": "deprecated_upstream" in item["flags"],
        "replacement": item["notices"] and item["notices"][0]["replacement"],
    }
    assert {key: item[key] for key in case["expect"]} == case["expect"]


@pytest.mark.parametrize(("pin", "flags"), [("fp16", []), ("v1", ["newer_upstream_version"])])
def test_a_branch_is_not_behind_main_as_a_tag_is(check_pin, pin, flags):
    answers = {URL: repository(), f"{URL}/revision/{pin}": repository(OLD)}
    answers |= {f"{URL}/refs": {"branches": [{"name": "main"}, {"name": "fp16"}]}}
    answers |= revision(OLD, "c3") | revision(NEW, "d4")
    item = check_pin("pkg:huggingface/acme/lark", pin, answers)
    assert (item["flags"], item["unknowns"]) == (flags, [])


def test_a_name_without_an_owner_is_up_to_date_at_its_new_address(project):
    project.write("train.py", 'AutoModel.from_pretrained("gpt2")')
    moved = Answer(status=307, headers=(("location", "/api/models/birds/gpt2"),))
    answers = {
        f"{API}/models/gpt2": moved,
        f"{API}/models/birds/gpt2": repository(name="birds/gpt2"),
    }
    item = project.check(answers)
    assert (item["check"], item["flags"], item["unknowns"]) == ("ok", [], [])


@pytest.mark.parametrize(
    ("answer", "check"),
    [(repository() | {"gated": "manual"}, "ok"), (Answer(status=401), "source_unreachable")],
)
def test_a_gated_or_private_model_in_source_is_not_deprecated(project, answer, check):
    project.write("train.py", 'AutoModel.from_pretrained("acme/lark", token=True)')
    item = project.check({URL: answer})
    assert (item["check"], item["notices"]) == (check, [])


@pytest.mark.parametrize("written", ["https://huggingface.co/acme/lark-2", ["acme/lark-2", "a/b"]])
def test_a_successor_is_quoted_as_the_card_has_it(project, written):
    project.configure(watch("pkg:huggingface/acme/lark"))
    (notice,) = project.check({URL: repository(new_version=written)})["notices"]
    assert notice["replacement"] == "acme/lark-2"
    assert project.json("freshness ledger verify")["damage"] == []
