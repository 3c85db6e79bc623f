import pytest

from tests.support.ecosystems import GO, go_module
from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer, deps_dev

PATH = "example.org/wren"
WREN = f"pkg:golang/{PATH}"
MODULE = f"module {PATH}\n"
COMMIT = "v0.0.0-20260105100000-0123456789ab"


def wren(releases, last_mod=None, **more):
    releases = releases.split()
    return go_module(PATH, releases, mods={releases[-1]: last_mod} if last_mod else None, **more)


def test_a_release_may_retract_itself(check_pin):
    answers = wren("v0.9.0 v0.9.1 v1.0.0 v1.0.1", MODULE + "retract (\n\tv1.0.0\n\tv1.0.1\n)\n")
    item = check_pin(WREN, "v0.9.0", answers)
    assert (item["check"], item["latest"], item["notices"]) == ("ok", "v0.9.1", [])


@pytest.mark.parametrize(
    ("retract", "what"),
    [
        ("retract v1.1.0 // Leaks.", "Leaks."),
        ('// Too\n// early.\nretract ["v1.0.0", "v1.1.0"]', "Too early."),
        ("// All bad.\nretract (\n\tv1.1.0\n)", "All bad."),
        ("// About something else.\n\nretract [v1.1.0,v1.1.5]", "retracted"),
        ("retract [v1.0.0, v1.0.9]", None),
        ("// retract v1.1.0", None),
        ("exclude (\n\tretract v1.1.0\n)", None),
    ],
)
def test_retraction(check_pin, retract, what):
    item = check_pin(WREN, "v1.1.0", wren("v1.1.0 v1.2.0", MODULE + retract))
    assert [notice["what"] for notice in item["notices"]] == [what] * bool(what)
    assert (item["check"], item["action"]) == ("ok", "refresh")


@pytest.mark.parametrize(
    ("mod", "replacement"),
    [
        (
            f'// Deprecated: Use the "example.org/Lark" module instead.\n{MODULE}',
            "example.org/Lark",
        ),
        (f"module {PATH} // Deprecated: moved to example.org/lark/v2.", "example.org/lark/v2"),
        (f"// Birds.\n//\n// Deprecated: see https://example.org/why\r\n{MODULE}", "none"),
        (f"// Deprecated: do not use example.org/lark either.\n{MODULE}", "none"),
        (f"// Deprecated: a stray comment.\n\n{MODULE}", None),
        (f"// Nothing here is\n// Deprecated: honestly.\n{MODULE}", None),
        (f"{MODULE}require example.org/old v1.0.0 // Deprecated: theirs", None),
    ],
)
def test_deprecation_is_read_from_the_latest(check_pin, mod, replacement):
    item = check_pin(WREN, "v1.0.0", wren("v1.0.0 v1.1.0", mod))
    assert [notice["replacement"] for notice in item["notices"]] == [replacement] * bool(
        replacement
    )


@pytest.mark.parametrize("answer", [Answer(status=500), LOGIN_PAGE, MODULE + "retract (\n\tv0.1"])
def test_an_unread_go_mod_is_a_gap_and_a_retraction_stands(project, check_pin, answer):
    check_pin(WREN, "v1.0.0", wren("v1.0.0 v1.1.0", MODULE + "retract v1.0.0"))
    item = project.check({f"{GO}/{PATH}/@v/v1.1.0.mod": answer}, "2026-03-11")
    assert (item["check"], item["notices"][0]["what"]) == ("partial", "retracted")


def test_a_new_major_is_found_though_no_earlier_answer_changed(project, check_pin):
    assert check_pin(WREN, "v1.0.0", wren("v1.0.0"))["flags"] == []
    later = go_module(f"{PATH}/v2", ["v2.0.0"]) | go_module(f"{PATH}/v3", ["v3.0.0", "v3.1.0"])
    item = project.check(later, "2026-03-11")
    assert (item["check"], item["latest"], item["action"]) == ("ok", "v3.1.0", "refresh")
    assert unknowns(item) == f"v3.1.0 is imported as {PATH}/v3"


@pytest.mark.parametrize(
    ("version", "mod"),
    [
        ("v2.0.0-beta.1", ""),
        ("v2.0.0", f"module {PATH}/v2\nretract v2.0.0"),
        ("v2.0.0", f"// Deprecated: a mistake.\nmodule {PATH}/v2"),
    ],
)
def test_a_major_with_nothing_to_offer(check_pin, version, mod):
    answers = wren("v1.0.0") | go_module(f"{PATH}/v2", [version], mods={version: mod})
    item = check_pin(WREN, "v1.0.0", answers)
    assert (item["check"], item["latest"], item["flags"]) == ("ok", "v1.0.0", [])


def test_a_major_after_a_skipped_one_is_found(check_pin):
    item = check_pin(WREN, "v1.0.0", wren("v1.0.0") | go_module(f"{PATH}/v3", ["v3.0.0"]))
    assert (item["check"], item["latest"]) == ("ok", "v3.0.0")


def test_a_failed_probe_is_not_the_absence_of_a_major(check_pin):
    answers = wren("v1.0.0") | {f"{GO}/{PATH}/v2/@v/list": Answer(status=503)}
    assert check_pin(WREN, "v1.0.0", answers)["check"] == "partial"


def test_gopkg_in_puts_the_major_after_a_dot(check_pin):
    answers = go_module("gopkg.in/wren.v2", ["v2.4.0"]) | go_module(
        "gopkg.in/wren.v3", ["v3.0.1"], next_path="gopkg.in/wren.v4"
    )
    item = check_pin("pkg:golang/gopkg.in/wren.v2", "v2.4.0", answers)
    assert (item["check"], item["latest"]) == ("ok", "v3.0.1")


@pytest.mark.parametrize(
    ("mod", "latest"), [(MODULE + "go 1.22", "v0.30.0"), (MODULE, "v11.0.0+incompatible")]
)
def test_incompatible_tags_count_only_for_a_module_without_a_go_mod(check_pin, mod, latest):
    answers = wren("v11.0.0+incompatible v0.30.0", mod) | go_module(f"{PATH}/v11", [])
    item = check_pin(WREN, "v0.30.0", answers)
    assert (item["check"], item["latest"]) == ("ok", latest)


@pytest.mark.parametrize(
    ("pin", "newer"), [(COMMIT, True), ("v0.2.1-0.20260105100000-0123456789ab", False)]
)
def test_a_commit_is_in_no_list_and_needs_not_be(check_pin, pin, newer):
    item = check_pin(WREN, pin, wren("v0.2.0") | deps_dev("go", PATH, [pin]))
    assert (item["check"], item["flags"]) == ("ok", ["newer_upstream_version"] * newer)


def test_a_module_without_tags_and_with_capitals(check_pin):
    later = "v0.0.0-20260301100000-fedcba987654"
    answers = go_module("example.org/Wren", [COMMIT, later]) | {
        f"{GO}/example.org/!wren/@v/list": "",
        f"{GO}/example.org/!wren/@latest": {"Version": later},
    }
    item = check_pin("pkg:golang/example.org/Wren", COMMIT, answers)
    assert (item["check"], item["latest"], item["action"]) == ("ok", later, "refresh")


def test_another_document_is_unreachable(check_pin):
    item = check_pin(WREN, "v1.0.0", {f"{GO}/{PATH}/@v/list": LOGIN_PAGE})
    assert item["check"] == "source_unreachable"
