import pytest

from tests.support.upstream import Answer

URL = "https://pub.dev/api/packages/wren"


def answers(*versions, retracted=(), advisories=(), **keys):
    listed = [{"version": each, "retracted": each in retracted} for each in versions]
    return {
        URL: {"name": "wren", "versions": listed, **keys},
        f"{URL}/advisories": {"advisories": list(advisories)},
    }


def record(name, fixed, **keys):
    ranges = [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": fixed}]}]
    affected = [{"package": {"ecosystem": "Pub", "name": "wren"}, "ranges": ranges}]
    return {"id": name, "affected": affected, **keys}


def test_a_later_build_is_offered_and_a_retracted_release_is_not(check_pin):
    listed = answers("1.0.0", "1.0.0+2", "1.0.0+10", "1.1.0", "2.0.0-dev.1", retracted=["1.1.0"])
    item = check_pin("pkg:pub/wren", "1.0.0", listed)
    assert (item["latest"], item["notices"], item["check"]) == ("1.0.0+10", [], "ok")


@pytest.mark.parametrize(
    ("keys", "notice"),
    [
        ({"retracted": ["1.0.0"]}, ("retracted", "none")),
        ({"isDiscontinued": True, "replacedBy": "lark"}, ("discontinued", "lark")),
    ],
)
def test_notices(check_pin, keys, notice):
    item = check_pin("pkg:pub/wren", "1.0.0", answers("1.0.0", **keys))
    assert [(each["what"], each["replacement"]) for each in item["notices"]] == [notice]


def test_only_advisories_that_cover_the_pin_count(check_pin):
    withdrawn = record("C", "2.0.0", withdrawn="2024-01-01T00:00:00Z")
    records = [record("A", "1.0.0+1"), record("B", "1.0.0"), withdrawn]
    item = check_pin("pkg:pub/wren", "1.0.0", answers("1.0.0", "1.0.0+1", advisories=records))
    assert [(each["id"], each["fixed_in"]) for each in item["advisories"]] == [("A", ["1.0.0+1"])]


@pytest.mark.parametrize(
    ("wrong", "check"),
    [
        ({f"{URL}/advisories": Answer(status=404)}, "partial"),
        ({f"{URL}/advisories": {}}, "partial"),
        (answers("0.9.0"), "partial"),
        (answers(), "source_unreachable"),
        (answers("1.0.0", name="lark", isDiscontinued=True), "source_unreachable"),
    ],
)
def test_a_wrong_answer_is_neither_fine_nor_deprecated(check_pin, wrong, check):
    item = check_pin("pkg:pub/wren", "1.0.0", answers("1.0.0") | wrong)
    assert (item["check"], item["notices"]) == (check, [])


def test_a_range_is_judged_by_its_newest_release(project):
    project.write("pubspec.yaml", "name: shop\ndependencies: {wren: ^1.0.0}")
    item = project.check(answers("1.0.0", "1.2.0", "2.0.0"))
    assert (item["resolved"], item["latest"]) == ("1.2.0", "2.0.0")


def test_a_locked_release_is_judged(project):
    entry = '{source: hosted, version: 1.0.0, description: {url: "https://pub.dev"}}'
    project.write("pubspec.lock", f"packages:\n  wren: {entry}")
    item = project.check(answers("1.0.0", "1.2.0"))
    assert (item["check"], item["pinned_version"], item["latest"]) == ("ok", "1.0.0", "1.2.0")


def test_the_fix_passes_over_a_retracted_release(check_pin):
    releases = ("1.0.0", "1.0.1", "1.1.0", "1.1.1", "2.0.0")
    listed = answers(*releases, retracted=["1.1.0"], advisories=[record("GHSA-1", "1.1.0")])
    assert check_pin("pkg:pub/wren", "1.0.0", listed)["fix"]["to"] == "1.1.1"
