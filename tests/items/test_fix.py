"""`freshness fix`, with git itself as the judge of each patch."""

import os
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.items.fix.diff import Edit, TextFile, Unsafe
from fetcher.items.fix.edits import _package, _runtime, is_plain
from policies.items.item import Item
from tests.support.ecosystems import commit, on_github
from tests.support.project import DAY, Project
from tests.support.registry import Registry
from tests.support.upstream import Answer, deps_dev, npm, osv, pypi, watch

PAGE = "https://vendor.example/deprecations.md"
LARKWORKS = (
    f'[[provider]]\nname = "larkworks"\nid_patterns = ["lark-*"]\ndeprecation_page = "{PAGE}"'
)
ADVISORY = "GHSA-kiln-0001-aaaa"
OAK, ID = "maven/acme/oak", "<artifactId>oak</artifactId>"
NUGET = "nuget/oak"
WORKFLOW = ".github/workflows/ci.yml"
BEHIND = "--fail-on newer_upstream_version"
OLD, NEW = ("sha256:" + each * 32 for each in ("aa", "bb"))


def git(folder, *words, patch=None):
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *words], cwd=folder, input=patch, env=env, check=True)


def applied(project, line="", folder=None):
    """The JSON report, after git has taken the whole of stdout."""
    report = project.json(f"freshness fix {line}")
    printed = project.run(f"freshness fix {line}")
    assert (printed.exit_code, printed.stdout_bytes.decode()) == (0, report["patch"])
    if report["patch"]:
        git(folder or project.root, "apply", patch=printed.stdout_bytes)
    return report


def text(project, name):
    return (project.root / name).read_bytes().decode()


def reasons(report):
    return " ".join(each["reason"] for each in report["left"])


def retired(successor="lark-3", model="lark-1"):
    rows = f"| `{model}` | Retired | January 5, 2024 | `{successor}` |\n"
    rows += "| `lark-3` | Active | | |\n| `lark-1o` | Active | | |\n"
    page = f"# Deprecations\n\n| Model | Status | Shutdown date | Replacement |\n|-|-|-|-|\n{rows}"
    return {PAGE: Answer(page, headers=(("content-type", "text/markdown"),))}


def with_models(project, files, answers=None):
    project.configure(LARKWORKS)
    for name, content in files.items():
        project.write(name, content)
    project.replay("freshness check", answers or retired())
    return f"--as-of {DAY}"


def vulnerable(fixed="1.0.1"):
    advisories = {"1.0.0": [{"id": ADVISORY, "fixed_in": [fixed]}]}
    record = osv(ADVISORY, "PyPI", "dash-wick", f"introduced:0 fixed:{fixed}")
    return pypi("dash-wick", ["1.0.0", fixed, "2.0.0"], advisories=advisories) | record


def with_requirements(project, content):
    project.write("requirements.txt", content)
    project.replay("freshness check", vulnerable())
    return f"--as-of {DAY}"


def steps(*lines):
    head = "on: push\njobs:\n  a:\n    runs-on: self-hosted\n    steps:\n"
    return head + "".join(f"      - {each}\n" for each in lines)


@pytest.mark.parametrize(
    "content",
    [
        'ask(model="{}")\n',
        'ask(model="{}")',
        '\ufeffask(model="{}")\r\nx = 1\r\ny = 2',
        'x = "é\u2028\x0c"\r\n\nask(model="{}")  \nx = 1\r\n\n\n',
        'ask(model="{0}")\n'
        + "x = 1\n" * 6
        + 'ask(model="{0}")\n'
        + "x = 1\n" * 9
        + 'f(model="{0}")',
    ],
)
def test_every_other_byte_is_kept(project, content):
    line = with_models(project, {"app.py": content.format("lark-1")})
    project.run(f"freshness fix {line}")
    assert text(project, "app.py") == content.format("lark-1")
    applied(project, line)
    assert text(project, "app.py") == content.format("lark-3")
    assert project.replay("freshness check", {})["exit"] == 0


@pytest.mark.parametrize("from_the_top", [False, True])
@pytest.mark.parametrize("name", ["my app/größe 1.py", 'say "hi"\t\\.py'])
def test_a_project_in_a_subfolder_with_any_path(tmp_path, name, from_the_top):
    git(tmp_path, "init", "-q")
    project = Project(tmp_path / "services" / "café bar")
    line = with_models(project, {name: 'ask(model="lark-1")\n'})
    applied(project, line, tmp_path if from_the_top else None)
    assert text(project, name) == 'ask(model="lark-3")\n'


@given(
    st.lists(st.sampled_from(["a\n", "b\r\n", "\n", "-- c\n", "@@\n"]), min_size=1, max_size=25),
    st.sets(st.integers(1, 25), min_size=1),
    st.booleans(),
)
def test_git_takes_any_set_of_changed_lines(tmp_path_factory, lines, numbers, is_cut):
    folder, lines = tmp_path_factory.mktemp("diff"), [*lines, "z" if is_cut else "z\n"]
    numbers = {min(each, len(lines)) for each in numbers}
    (folder / "f").write_bytes("".join(lines).encode())
    diff = TextFile.read(folder, "f").diff(Edit(each, 0, 0, "x") for each in numbers)
    git(folder, "apply", patch=diff.encode())
    expected = "".join("x" * (n in numbers) + each for n, each in enumerate(lines, 1))
    assert (folder / "f").read_bytes().decode() == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", 'ask(model="lark-1o", fallback_model="{}")  # was "lark-1"\n'),
        ("a.py", 'ask(note="lark-1 is quick", model="larkworks/{}")\n'),
        ("a.ts", "const r = ask({{ model: '{}' }}) // lark-1\n"),
        ("a.yaml", "model: {} # lark-1\n"),
        ("a.py", 'x = n // 2; ask(model="{}")\n'),
        ("a.ts", "/* 'lark-1' */ ask({{ model: `{}` }})\n"),
        ("a.sh", "CHAT_MODEL={}; run --hash\n"),
        ("secrets.py", 'ask(model="{}")\n'),
        (".env.example", "\ufeffCHAT_MODEL={}\r\n"),
        ("a.sh", 'CHAT_MODEL="${{CHAT_MODEL:-{}}}"\n'),
        (
            "a.ipynb",
            '{{"cells": [{{\n"cell_type": "code",\n"source": [\n"ask(model=\\"{}\\")\\n"\n]}}]}}',
        ),
    ],
)
def test_only_the_id_itself_changes(project, name, content):
    applied(project, with_models(project, {name: content.format("lark-1")}))
    assert text(project, name) == content.format("lark-3")


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.py", 'ask(model="lark-1", title="lark-1")\n', "more than once"),
        ("a.py", '# Code generated by kiln. DO NOT EDIT.\nask(model="lark-1")\n', "generated"),
        ("a.py", 'ask(model="lark-1")\n'.encode("utf-16"), "UTF-8"),
        ("a.py", '# é\nask(model="lark-1")\n'.encode("latin-1"), "UTF-8"),
        ("a.py", 'x = 1\rask(model="lark-1")\r', "bare CR"),
        ("a.py", 'x = "\x1b[1m"\nask(model="lark-1")\n', "control characters"),
        ("a.sh", 'CHAT_MODEL=lark-1; echo "lark-1"\n', "more than once"),
        (".env", "API_KEY=hunter2\nCHAT_MODEL=lark-1\n", "secrets"),
        ("prod.env", "API_KEY=hunter2\nCHAT_MODEL=lark-1\n", "secrets"),
        ("secrets.yaml", "key: hunter2\nmodel: lark-1\n", "secrets"),
    ],
)
def test_what_is_left_is_named_with_its_reason(project, name, content, why):
    line = with_models(project, {name: content})
    printed = project.run(f"freshness fix {line}")
    assert (printed.exit_code, printed.stdout) == (0, "")
    assert all(each in printed.stderr for each in ("The patch is empty.", f"{name}:", why))


def both_retired():
    page = retired()[PAGE]
    row = "| `lark-2` | Retired | January 5, 2024 | `lark-3` |\n"
    return {PAGE: page._replace(body=page.body + row)}


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.py", 'MODELS = ["lark-1", "lark-3"]\n', "already"),
        ("a.py", 'MODELS = (\n  "larkworks/lark-3",\n  "larkworks/lark-1",\n)\n', "already"),
        ("a.py", 'models.append("lark-1")\nmodels.append("lark-3")\n', "already"),
        ("a.py", 'class Model(str, Enum):\n  A = "lark-1"\n  B = "lark-3"\n', "already"),
        ("a.ts", 'const all = [\n{ model: "lark-1" },\n{ model: "lark-3" },\n]\n', "already"),
        ("a.yaml", "models:\n- lark-1\n- lark-3\n", "already"),
        ("a.py", 'MODELS = (\n  (("lark-1",), 0.5, 2.0),\n  (("lark-1o",), 1, 4),\n)\n', "a key"),
        ("a.json", '[{"model": "lark-1", "input_price": 2}]\n', "a key"),
        ("a.py", 'ALL = {\n  "lark-1": {\n    "model": "lark-1",\n  },\n}\n', "a key"),
        ("a.py", 'register(Chat(model="lark-1"), aliases=("one",))\n', "a key"),
        ("a.py", 'for model in ("lark-1", "lark-1o"):\n  register(Chat(model))\n', "a key"),
        ("a.py", 'DEPRECATED_MODELS = ["lark-1"]\n', "describes models"),
        ("a.py", 'NO_THINKING_MODELS = ["lark-1"]\n', "describes models"),
        ("a.py", 'PRICES = [{"model": "lark-1", "input": 15}]\n', "describes models"),
        ("a.ts", 'type Model =\n  | "lark-1"\n  | "own"\n', "a type"),
        ("a.py", 'MODEL = Literal["lark-1", "lark-1o"]\n', "a type"),
        ("evals/qa/example_output.json", '{"grader_model": "lark-1"}\n', "generated results"),
        ("bench_results/a.yaml", "model: lark-1\n", "generated results"),
    ],
)
def test_a_table_of_models_or_a_result_is_left(project, name, content, why):
    line = with_models(project, {name: content, "call.py": 'ask(model="lark-1")\n'})
    report = applied(project, line)
    assert (text(project, name), why in reasons(report)) == (content, True)
    assert text(project, "call.py") == 'ask(model="lark-3")\n'


def test_two_models_of_a_list_do_not_both_move_to_one_successor(project):
    files = {"a.py": 'MODELS = ["lark-1", "lark-2"]\n'}
    report = applied(project, with_models(project, files, both_retired()))
    assert text(project, "a.py") == 'MODELS = ["lark-3", "lark-2"]\n'
    assert reasons(report) == "lark-1, in the same list or table, gets the same successor"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", 'ask(model="{}")\nask(model="{}")\nask(model="lark-3")\n'),
        ("a.py", 'CONFIG = {{"fast_model": "{}", "smart_model": "{}", "max_cost": 2}}\n'),
        ("a.py", 'A_MODELS = ["{}", "lark-1o"]\nB_MODELS = ["{}"]\nC_MODELS = ["lark-3"]\n'),
        ("a.py", 'jobs = [\n{{"model": "{0}", "n": 1}},\n{{"model": "{0}", "n": 2}},\n]\n'),
        ("output_parser.yaml", "model: {}\n---\nmodel: {}\n"),
    ],
)
def test_calls_and_settings_may_share_a_successor(project, name, content):
    files = {name: content.format("lark-1", "lark-2")}
    applied(project, with_models(project, files, both_retired()))
    assert text(project, name) == content.format("lark-3", "lark-3")


def test_an_embedding_model_is_left(project):
    files = {"a.py": 'embed(model="lark-embed-1")\n'}
    report = applied(project, with_models(project, files, retired(model="lark-embed-1")))
    assert (report["patch"], "vectors" in reasons(report)) == ("", True)


def test_a_mention_that_is_no_call_is_named(project):
    files = {"a.py": 'ask(model="lark-1")\n', "b.py": 'x = 1\nif model == "lark-1":\n    pass\n'}
    line = with_models(project, files)
    assert "\n  b.py:2\n" in project.run(f"freshness fix {line}").stderr
    report = applied(project, line)
    assert [each["place"] for each in report["mentions"]] == [{"path": "b.py", "line": 2}]
    assert text(project, "b.py") == files["b.py"]


def test_a_link_is_patched_once_at_its_target(project):
    project.write("real.py", 'ask(model="lark-1")\n')
    (project.root / "link.py").symlink_to("real.py")
    applied(project, with_models(project, {}))
    assert text(project, "link.py") == 'ask(model="lark-3")\n'


def test_nothing_to_patch_is_not_called_fine_before_a_check(project):
    project.write("requirements.txt", "dash-wick==1.0.0\n")
    printed = project.run("freshness fix")
    assert printed.stdout == ""
    assert "1 item or file has no complete check" in printed.stderr
    assert "no watched item matches" in project.refuses("freshness fix oakpipe")


def test_after_a_check_it_does_not_ask_for_one_nor_count_what_is_muted(project):
    project.write("requirements.txt", "dash-wick==1.0.0\n")
    project.write("tests/test_a.py", 'ask(model="gpt-4o")\n')
    project.replay("freshness check", {})
    said = " ".join(project.run(f"freshness fix --as-of {DAY}").stderr.split())
    assert "1 item or file has no complete check" in said
    assert "freshness check" not in said


def test_a_pin_moves_to_the_smallest_fix(project):
    content = "Dash_Wick[a, b] == {} ; os_name != '1.0.0'  # 1.0.0 has no --hash\r\n"
    applied(project, with_requirements(project, content.format("1.0.0")))
    assert text(project, "requirements.txt") == content.format("1.0.1")


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("dash-wick==1.0.0 --hash=sha256:00\n", "hashes"),
        ("dash-wick==1.0.0 \\\r\n    --hash=sha256:00\r\n", "hashes"),
        ("# This file was autogenerated by uv\ndash-wick==1.0.0\n", "generated"),
        ("dash-wick==1.0.0\n    # via oakpipe\n", "other pins"),
    ],
)
def test_a_requirement_that_a_tool_wrote_is_left(project, content, why):
    report = applied(project, with_requirements(project, content))
    assert (report["patch"], why in reasons(report)) == ("", True)


@pytest.mark.parametrize(("limit", "moved_to"), [("<1.0.1", "1.0.0"), ("<2", "1.0.1")])
@pytest.mark.parametrize(
    ("pin", "name", "other"),
    [
        ("dash-wick=={},LIMIT\n", "notes.txt", ""),
        ("dash-wick=={}\n", "requirements-web.txt", "-c requirements.txt\ndash-wickLIMIT"),
        ("dash-wick=={}\n", "pyproject.toml", 'project.dependencies = ["dash-wickLIMIT"]'),
    ],
)
def test_a_pin_stays_within_the_projects_own_range(project, pin, name, other, limit, moved_to):
    project.write(name, other.replace("LIMIT", limit))
    pin = pin.replace("LIMIT", limit)
    report = applied(project, with_requirements(project, pin.format("1.0.0")))
    assert text(project, "requirements.txt") == pin.format(moved_to)
    where = f"change the range in {name if other else 'requirements.txt'}"
    assert (where in reasons(report)) == (moved_to == "1.0.0")


CONSTRAINED = '[tool.uv]\nworkspace.members = ["a"]\nconstraint-dependencies = [\n"{}"]'
NEEDS = 'project.dependencies = ["{}"]\n'


@pytest.mark.parametrize(("limit", "is_moved"), [("<1.0.1", False), ("<2", True)])
@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"requirements.txt": "RANGE\nPIN"}, "requirements.txt:1"),
        ({"pyproject.toml": NEEDS.format("RANGE") + CONSTRAINED.format("PIN")}, "pyproject.toml:1"),
        ({"pyproject.toml": NEEDS.format("PIN") + CONSTRAINED.format("RANGE")}, "pyproject.toml:5"),
        (
            {
                "pyproject.toml": CONSTRAINED.format("PIN"),
                "a/pyproject.toml": NEEDS.format("RANGE"),
            },
            "a/pyproject.toml:1",
        ),
    ],
)
def test_a_pin_stays_within_the_range_that_it_settles(project, files, place, limit, is_moved):
    for name, content in files.items():
        pinned = content.replace("PIN", "dash-wick==1.0.0")
        project.write(name, pinned.replace("RANGE", f"dash-wick{limit}"))
    project.replay("freshness check", vulnerable())
    report = applied(project, f"--as-of {DAY} pkg:pypi/dash-wick@1.0.0")
    assert bool(report["patch"]) == is_moved
    assert (f"change the range in {place}" in reasons(report)) != is_moved


def test_a_range_for_another_platform_holds_no_pin(project):
    content = 'dash-wick<1.0.1; os_name == "nt"\ndash-wick==1.0.0; os_name != "nt"\n'
    applied(project, with_requirements(project, content))
    assert "dash-wick==1.0.1" in text(project, "requirements.txt")


def test_a_constraint_that_moves_keeps_its_lockfiles_command(project):
    tables = NEEDS.format("dash-wick<2") + CONSTRAINED.format("dash-wick==1.0.0")
    project.write("pyproject.toml", tables)
    lock = """version = 1
    [[package]]
    name = "shop"
    version = "0"
    source = { editable = "." }
    dependencies = [{ name = "dash-wick" }]
    [[package]]
    name = "dash-wick"
    version = "1.0.0"
    source = { registry = "https://pypi.example/simple" }
    """
    project.write("uv.lock", lock)
    project.replay("freshness check", vulnerable())
    report = applied(project, f"--as-of {DAY}")
    assert report["patch"]
    assert report["commands"] == ["uv lock --upgrade-package dash-wick==1.0.1"]


def test_what_does_not_fail_is_patched_only_by_name(project):
    project.write("requirements.txt", "oakpipe==1.0\n")
    project.replay("freshness check", pypi("oakpipe", ["1.0", "1.1"]))
    assert "no recorded finding fails" in project.run(f"freshness fix --as-of {DAY}").stderr
    applied(project, f"oakpipe --as-of {DAY}")
    assert text(project, "requirements.txt") == "oakpipe==1.1\n"


def test_a_watch_table_is_left(project):
    project.configure(watch("pkg:pypi/dash-wick", "1.0.0"))
    project.replay("freshness check", vulnerable())
    assert "only declared" in reasons(applied(project, f"--as-of {DAY}"))


def test_a_package_with_a_successor_is_left_with_its_name(example):
    example.run("freshness check oakpipe --replay cassette.har --as-of 2026-12-01")
    assert "its successor, ashpipe," in reasons(applied(example, "--as-of 2026-12-01"))


def with_lockfile(project, fixed="1.0.1"):
    root = {"dependencies": {"aspen": "^1.0.0"}}
    locked = {"version": "1.0.0", "resolved": "https://npm.example/aspen/-/aspen-1.0.0.tgz"}
    project.write("package.json", root)
    packages = {"": root, "node_modules/aspen": locked}
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": packages})
    answers = npm("aspen", ["1.0.0", fixed]) | osv(
        ADVISORY, "npm", "aspen", "introduced:0 fixed:1.0.1"
    )
    answers |= deps_dev("npm", "aspen", ["1.0.0"], advisories={"1.0.0": [ADVISORY]})
    project.replay("freshness check", answers)
    return f"--as-of {DAY}"


def test_a_lockfile_gets_a_command(project):
    line = with_lockfile(project)
    report = applied(project, line)
    assert (report["patch"], report["commands"]) == ("", ["npm update aspen"])
    assert "\n  npm update aspen\n" in project.run(f"freshness fix {line}").stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("@v1.2.0", "@v1.3.0"),
        ("@v1.2.0 # not v1.2.0", "@v1.3.0 # not v1.2.0"),
        ("@OLD # v1.2.0", "@NEW # v1.3.0"),
        ("@OLD  # tag=v1.2.0, audited", "@NEW  # tag=v1.3.0, audited"),
        ("@OLD # audited", "@NEW # audited"),
        ("@OLD # held since 2024, see issue 12", "@NEW # held since 2024, see issue 12"),
        ("@OLD", "@NEW # v1.3.0"),
    ],
)
def test_an_action_moves_with_its_commit_and_comment(project, before, after):
    project.write(WORKFLOW, steps("uses: acme/tidy" + before.replace("OLD", commit("v1.2.0"))))
    project.replay("freshness check", on_github("acme/tidy", ["v1.2.0", "v1.3.0"]))
    applied(project, f"tidy --as-of {DAY}")
    assert text(project, WORKFLOW) == steps(
        "uses: acme/tidy" + after.replace("NEW", commit("v1.3.0"))
    )
    assert project.replay(f"freshness check {BEHIND}", {})["exit"] == 0


def test_a_commit_in_a_block_of_text_gets_no_comment(project):
    project.write(WORKFLOW, steps(f"uses: >-\n          acme/tidy@{commit('v1.2.0')}"))
    project.replay("freshness check", on_github("acme/tidy", ["v1.2.0", "v1.3.0"]))
    applied(project, f"tidy --as-of {DAY}")
    assert text(project, WORKFLOW).endswith(f"acme/tidy@{commit('v1.3.0')}\n")


def test_a_version_inside_a_yaml_string_gets_no_quotes(project):
    project.write("environment.yml", "dependencies:\n- pip:\n  - oakpipe == 1.9\n")
    project.replay("freshness check", pypi("oakpipe", ["1.9", "1.10"]))
    applied(project, f"oakpipe --as-of {DAY}")
    assert text(project, "environment.yml").endswith("- oakpipe == 1.10\n")


def test_a_hooks_rev_stays_text_in_yaml(project):
    config = "repos:\n- repo: https://github.com/acme/tidy\n  rev: {}\n"
    project.write(".pre-commit-config.yaml", config.format("1.9"))
    project.replay("freshness check", on_github("acme/tidy", ["1.9", "1.10"]))
    applied(project, f"tidy --as-of {DAY}")
    assert text(project, ".pre-commit-config.yaml") == config.format('"1.10"')


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("Dockerfile", "FROM acme/app:1.2 AS app-1.2\n", "FROM acme/app:1.3 AS app-1.2\n"),
        ("Dockerfile", f"FROM acme/app:1.2@{OLD}\n", f"FROM acme/app:1.3@{NEW}\n"),
        ("Dockerfile", f"FROM acme/app:1.3@{OLD}\n", f"FROM acme/app:1.3@{NEW}\n"),
        ("Dockerfile", "ARG TAG=1.2\nFROM acme/app:$TAG\n", None),
        ("compose.yml", "services:\n  a:\n    image: acme/app:${TAG:-1.2}\n", None),
        ("compose.yml", "services:\n  a:\n    image: &app acme/app:1.2\n", None),
    ],
)
def test_an_image_moves_with_its_digest(project, server, name, before, after):
    registry = Registry(server)
    registry.tags = {"1.2": OLD, "1.3": NEW}
    project.configure(registry.mirrors)
    project.write(name, before)
    project.run("freshness check")
    report = applied(project, BEHIND)
    assert (text(project, name), bool(report["left"])) == (after or before, not after)


def test_a_digest_is_never_kept_beside_a_new_tag(project, server):
    registry = Registry(server)
    registry.tags, registry.instead["/tags/1.3"] = {"1.2": OLD, "1.3": NEW}, Answer(status=404)
    project.configure(registry.mirrors)
    project.write("Dockerfile", f"FROM acme/app:1.2@{OLD}\n")
    assert project.json("freshness check")["items"][0]["check"] == "ok"
    report = applied(project, BEHIND)
    assert (report["patch"], "digest was not read" in reasons(report)) == ("", True)


def with_python(project, latest):
    cycles = [
        {"name": "3.13", "isEol": False, "latest": {"name": latest}},
        {"name": "3.7", "eolFrom": "2023-06-27", "latest": {"name": "3.7.17"}},
    ]
    url = "https://endoflife.date/api/v1/products/python"
    project.replay("freshness check", {url: {"result": {"releases": cycles}}})
    return f"--as-of {DAY}"


@pytest.mark.parametrize(("roll", "after"), [("latestFeature", "10.0.100"), ("Disable", "6.0.428")])
def test_the_dotnet_sdk_moves_to_the_first_of_the_new_cycle(project, roll, after):
    content = '\ufeff{{\r\n\t"sdk": {{"version": "{}", "rollForward": "{}"}} // ours\r\n}}'
    project.write("global.json", content.format("6.0.428", roll))
    cycles = [
        {"name": "10", "isEol": False, "latest": {"name": "10.0.3"}},
        {"name": "6", "eolFrom": "2024-11-12", "latest": {"name": "6.0.36"}},
    ]
    url = "https://endoflife.date/api/v1/products/dotnet"
    project.replay("freshness check", {url: {"result": {"releases": cycles}}})
    report = applied(project, f"--as-of {DAY}")
    assert text(project, "global.json") == content.format(after, roll)
    assert ("rollForward" in reasons(report)) == (roll == "Disable")


def test_version_files_keep_their_precision(project):
    project.write(".python-version", "3.7")
    project.write("a/.tool-versions", "python 3.7.2 # ours\n")
    project.write("b/runtime.txt", "python-3.7.2\r\n")
    applied(project, with_python(project, "3.13.2"))
    assert [text(project, e) for e in (".python-version", "a/.tool-versions", "b/runtime.txt")] == [
        "3.13",
        "python 3.13.2 # ours\n",
        "python-3.13.2\r\n",
    ]


@pytest.mark.parametrize(
    ("path", "purl", "content", "to"),
    [
        ("package.json", "npm/%40acme/ui", '"@acme/ui": "<1.2.0>", "ui-kit": "1.2.0"', "1.3.0"),
        ("package.json", "npm/ui", '{"ui":"<1.2.0>","@acme/ui":"1.2.0"}', "1.3.0"),
        ("package.json", "npm/ui", '"ui": "1.2.0"},\n"overrides": {\n"ui": "1.2.0"}', None),
        ("package.json", "npm/ui", '"ui": "<1.2.0>"},\n"overrides": {\n"ui": "$ui"}', "1.3.0"),
        ("package.json", "npm/pnpm", '"packageManager": "pnpm@1.2.0+sha512.00"', None),
        ("pyproject.toml", "pypi/oak", 'deps = ["big-oak==1.2.0", "oak==<1.2.0>"]', "1.3.0"),
        ("pyproject.toml", "pypi/oak", 'oak = { version = "<1.2.0>", optional = true }', "1.3.0"),
        ("environment.yml", "conda/oak", "  - oak=1.2.0=py39_0", None),
        ("a.csproj", "nuget/acme.oak", '<Ref Include="Acme.Oak" Version="<1.2.0>" />', "1.3.0"),
        ("a.csproj", "nuget/acme.oak", "<OakVersion>1.2.0</OakVersion>", None),
        ("build.gradle", OAK, "api 'acme:oak:<1.2.0>'", "1.3.0"),
        ("a.csproj", NUGET, '<Ref Include="Oak">\r\n<Version><1.2.0></Version>', "1.3.0"),
        ("a.csproj", NUGET, '<Ref Include="Oak" Pack="no"\n Version="<1.2.0>" />', "1.3.0"),
        ("a.csproj", NUGET, '<Ref Include="Oak" />\n<Ref Include="Elm" Version="1.2.0" />', None),
        ("dotnet-tools.json", NUGET, '"oak": {\n"version": "<1.2.0>"\n}', "1.3.0"),
        ("build.gradle", OAK, "api 'acme:oak:<1.2.0>:tests'", "1.3.0"),
        ("build.gradle", OAK, "def oak = '1.2.0'", None),
        ("build.gradle", OAK, "api group: 'acme', name: 'oak', version: '<1.2.0>'", "1.3.0"),
        ("a.kts", "maven/a.oak/a.oak.gradle.plugin", 'id("a.oak") version "<1.2.0>"', "1.3.0"),
        ("gradle.properties", OAK, "oak=1.2.0", None),
        ("libs.versions.toml", OAK, 'oak = "1.2.0"', None),
        ("libs.versions.toml", OAK, 'a = {module="acme:oak", version="<1.2.0>"}', "1.3.0"),
        ("pom.xml", OAK, ID + "\n<version><1.2.0></version>", "1.3.0"),
        ("pom.xml", OAK, ID + "<!--\n<version>1.2.0</version>-->\n<version>${v}</version>", None),
        ("pom.xml", OAK, ID + "<!--<version>1.2.0</version>--><version><1.2.0></version>", "1.3.0"),
        (".python-version", "generic/python", "1.2.0\n1.3.0\n", None),
        (".python-version", "generic/python", "<1.2.0>\n# or 1.3.0\n", "1.3.0"),
        (".tool-versions", "generic/python", "python 1.3.0 1.2.0", None),
        ("mise.toml", "generic/python", "python = ['1.2.0', '1.3.0']", None),
        ("pom.xml", OAK, ID + "\n<version>${v}</version>", None),
        ("pom.xml", OAK, ID + "</dependency>\n<version>1.2.0</version>", None),
        ("pom.xml", OAK, "<oak.version>1.2.0</oak.version>", None),
        ("ci.yml", "generic/nodejs", "  node-version: '<1.2.0>'", "1.3.0"),
        ("environment.yml", "generic/python", "  - python=<1.2.0>", "1.3.0"),
        ("main.tf", "terraform/acme/vpc/aws", '  version = "<1.2.0>"', "1.3.0"),
        ("main.tf", "terraform/acme/vpc/aws", '  vpc_version = "1.2.0"', None),
        ("ci.yml", "generic/nodejs", "  node-version: [1.2.0, 1.3.0]", None),
        ("ci.yml", "generic/nodejs", "  NODE_VERSION: 1.2.0", None),
    ],
)  # fmt: skip
def test_a_pin_is_edited_only_where_it_stands_alone(path, purl, content, to):
    file = TextFile(path, content.replace("<1.2.0>", "1.2.0").splitlines(keepends=True))
    item = Item(kind="package", identity=f"pkg:{purl}", pinned_version="1.2.0")
    locate = _runtime if item.purl_type == "generic" else _package
    if not to:
        with pytest.raises(Unsafe):
            locate(file, 1, item, "1.3.0")
        return
    line, start, end, new = locate(file, 1, item, "1.3.0")
    file.lines[line - 1] = file.lines[line - 1][:start] + new + file.lines[line - 1][end:]
    assert "".join(file.lines) == content.replace("<1.2.0>", to)


HOSTILE = ['");run("x', "$(x)", ";x", "'", "&&x", "\\", "#x", "${x}", "/../../x", "\u202ex", "*"]


@pytest.mark.parametrize("tail", HOSTILE)
def test_a_hostile_successor_or_tag_reaches_no_file(project, tail):
    files = {"a.py": 'ask(model="lark-1")\n', WORKFLOW: steps("uses: acme/tidy@v1.2.0-a")}
    answers = retired(f"lark-3{tail}") | on_github("acme/tidy", ["v1.2.0-a", f"v1.3.0-a{tail}"])
    report = applied(project, f"lark-1 tidy {with_models(project, files, answers)}")
    assert {each["new"] for each in report["changes"]} <= {"lark-3"}
    assert report["commands"] == []


@pytest.mark.parametrize("tail", [*HOSTILE, "\n+x", " --registry=x"])
def test_a_hostile_version_reaches_no_file_and_no_command(project, tail):
    project.write(".python-version", "3.7.2\n")
    with_python(project, f"3.13.2{tail}")
    report = applied(project, with_lockfile(project, f"1.0.1-a{tail}"))
    assert report["patch"] == ""
    assert all(shlex.split(each) == ["npm", "update", "aspen"] for each in report["commands"])


@pytest.mark.parametrize("kind", ["pypi/a", "docker/a", "github/a/b", "generic/a", None])
@pytest.mark.parametrize("tail", [*HOSTILE, "\n", " x", "`x`", "é", "x" * 200])
def test_only_a_plain_word_is_ever_written(kind, tail):
    kinds = {None: "model", "github/a/b": "repository"}
    item = Item(kind=kinds.get(kind, "package"), identity=f"pkg:{kind}" if kind else "a")
    assert is_plain(item, "v1.3")
    assert not is_plain(item, f"v1.3{tail}")
    assert not is_plain(item, "--v1.3")


@pytest.mark.parametrize(("rest", "verb"), [("", "fix"), (" --hash=sha256:" + "a" * 64, "show")])
def test_a_report_and_a_plan_propose_it_only_for_what_it_patches(project, rest, verb):
    line = with_requirements(project, f"dash-wick==1.0.0{rest}\n")
    for command in ("scan", "scan --since 2026-01-01", "check --replay cassette.har"):
        (action,) = project.json(f"freshness {command} {line}")["first"]
        assert action["command"] == f"freshness {verb} pkg:pypi/dash-wick@1.0.0"
    plan = project.run(f"freshness plan propose dash-wick {line}").stdout
    assert ("git apply" in plan) == bool(applied(project, line)["patch"]) == (verb == "fix")


def test_a_step_of_models_names_those_that_the_patch_moves(project):
    page = retired()[PAGE]
    row = "| `lark-embed-1` | Retired | January 5, 2024 | `lark-3` |\n"
    answers = {PAGE: page._replace(body=page.body + row)}
    source = 'ask(model="lark-1")\nembed(model="lark-embed-1")\n'
    line = with_models(project, {"app.py": source}, answers)
    (action,) = project.json(f"freshness scan {line}")["first"]
    assert (len(action["items"]), action["command"]) == (2, "freshness fix model:larkworks/lark-1")


def with_wren(project, advisories):
    project.write("package.json", '{"dependencies": {\n"wren": "1.0.0"\n}}\n')
    releases = ["1.0.0", "1.1.0", "1.2.0"]
    answers = npm("wren", releases) | deps_dev("npm", "wren", releases, advisories=advisories)
    answers["https://npm.example/wren"]["time"]["1.2.0"] = "2026-03-08T10:00:00Z"
    events = "introduced:0 fixed:1.2.0" if "1.0.0" in advisories else "introduced:1.2.0"
    project.replay("freshness check", answers | osv(ADVISORY, "npm", "wren", events))
    return f"--as-of {DAY}"


def test_a_routine_upgrade_waits_for_the_cooldown(project):
    line = f"{with_wren(project, {})} {BEHIND} --min-release-age-days"
    said = "min_release_age_days holds 1.2.0 back until 2026-03-11"
    assert said in project.json(f"freshness scan {line} 3")["items"][0]["note"]
    assert "-> 1.2.0, from 2026-03-11" in project.run(f"freshness scan {line} 3").stdout
    assert reasons(applied(project, f"{line} 3")) == said
    applied(project, f"{line} 2")
    assert '"1.2.0"' in text(project, "package.json")


def test_the_fix_of_an_advisory_does_not_wait(project):
    line = with_wren(project, {"1.0.0": [ADVISORY], "1.1.0": [ADVISORY]})
    applied(project, f"{line} --min-release-age-days 30")
    assert '"1.2.0"' in text(project, "package.json")


def test_an_npm_pin_that_is_merely_behind_does_not_move_to_an_advisory(project):
    line = with_wren(project, {"1.2.0": [ADVISORY]})
    assert "-> wait: 1.2.0 has an advisory" in project.run(f"freshness scan {line}").stdout
    report = applied(project, f"wren {line}")
    assert (report["patch"], reasons(report)) == ("", "the newest release, 1.2.0, has an advisory")
