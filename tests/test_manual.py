"""The manual's links resolve, its list of files is whole, and its samples are real output."""

import os
import re
import subprocess
from collections import Counter

import pytest
from markdown_it import MarkdownIt

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.manifests.base import Kind
from fetcher.manifests.kinds import Kinds
from tests.support.project import REPOSITORY
from tests.support.results import needs_sandbox

README = REPOSITORY / "README.md"
DOCS = sorted(REPOSITORY.glob("docs/**/*.md"))
GIT_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "A"), ("EMAIL", "a@mail.example"))
}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    titles = [found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each relative link, as its file and its anchor."""
    for token in tokens(page):
        for child in token.children or ():
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and "://" not in target:
                path, _, anchor = target.partition("#")
                yield (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [
        (path.name, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


@pytest.mark.parametrize("page", [README, REPOSITORY / "CHANGELOG.md", *DOCS], ids=lambda p: p.name)
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `--cap`\n\n[a](#the---cap) [b](a.md#cap) [c](b.md)")
    assert broken_links(page) == [("a.md", "cap"), ("b.md", "")]


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS} <= {path for path, _ in links(README)}


def test_the_pages_that_the_source_cites_exist():
    cited = {
        path
        for pattern in ("fetcher/**/*.py", "fetcher/**/*.toml", "policies/**/*.py")
        for source in REPOSITORY.glob(pattern)
        for path in re.findall(r"(?<![/\w])docs/[\w/.-]+\.(?:md|json)", source.read_text("utf-8"))
    }
    assert cited
    assert [path for path in cited if not (REPOSITORY / path).exists()] == []


def rows_of_what_is_read():
    """Each row's code spans, in lower case as the globs are."""
    section = README.read_text("utf-8").split("\n## What it reads\n")[1].split("\n## ")[0]
    return [re.findall(r"`(.+?)`", row.lower()) for row in re.findall(r"(?m)^\|.*", section)]


def kinds_that_are_read():
    kinds = Kinds(ECOSYSTEMS.values())._kinds
    return [each for each in kinds if each.role != "unsupported" and not each.only_if_named]


def without_a_row(kinds):
    """Each kind needs its first glob once, in the row of its ecosystem if it has one."""
    listed = Counter(
        (next((span[4:] for span in row if span.startswith("pkg:")), ""), glob)
        for row in rows_of_what_is_read()
        for glob in row
    )
    return list(Counter((each.purl_type, each.globs.split()[0]) for each in kinds) - listed)


def test_the_readme_lists_every_kind_of_manifest():
    assert without_a_row(kinds_that_are_read()) == []


@pytest.mark.parametrize("glob", ["unlisted.lock", "*.yaml", "uv.lock"])
def test_a_new_kind_with_no_row_is_noticed(glob):
    assert without_a_row([*kinds_that_are_read(), Kind(glob, None)]) == [("", glob)]


def test_the_readme_lists_every_ecosystem_and_nothing_that_is_not_read():
    listed = {span for row in rows_of_what_is_read() for span in row}
    globs = {glob for kind in kinds_that_are_read() for glob in kind.globs.split()}
    assert listed - globs == {f"pkg:{name}" for name in ECOSYSTEMS}


def test_the_readme_shows_what_the_demo_prints(example):
    (sample,) = [each.content for each in tokens(README) if each.type == "fence" and not each.info]
    assert sample in example.run("freshness check --replay cassette.har --as-of 2026-12-01").stdout


def write_file(project, block):
    """The block's first line is `# NAME` or `# Add to NAME`."""
    heading = block.splitlines()[0]
    mode = "a" if heading.startswith("# Add to ") else "w"
    with (project.root / heading.split()[-1]).open(mode) as file:
        file.write(block)


def run_session(project, block):
    """A line that is only `…` stands for any lines."""
    code = None
    for line, shown in re.findall(r"(?ms)^\$ ([^\n]*)\n(.*?)(?=^\$ |\Z)", block):
        if line == "echo $?":
            printed = f"{code}\n"
        elif line.startswith(("freshness ", "scores ")):
            result = project.run(line)
            code, printed = result.exit_code, result.stdout
            assert code != 2, result.stderr
        else:
            printed = subprocess.check_output(
                line, shell=True, cwd=project.root, env=os.environ | GIT_IDENTITY, text=True
            )
        pattern = r"(?:.*\n)*".join(map(re.escape, shown.split("…\n")))
        assert re.fullmatch(pattern, printed), f"$ {line}\n{printed}"


@pytest.mark.parametrize(
    "guide", ["start", "ci", "plans", pytest.param("choosing-a-model", marks=needs_sandbox)]
)
def test_a_guide_shows_what_its_commands_print(example, guide):
    blocks = [each for each in tokens(REPOSITORY / f"docs/guides/{guide}.md") if each.info]
    assert "console" in {block.info for block in blocks}
    for block in blocks:
        if block.info == "toml":
            write_file(example, block.content)
        elif block.info == "console":
            run_session(example, block.content)


def undocumented(names):
    manual = "".join(page.read_text("utf-8") for page in DOCS)
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", manual))
    return sorted(names - set(re.findall(r"[\w-]+", code)))


def surface(prefix):
    lines = (REPOSITORY / "tests/compatibility/surface.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line.startswith(prefix)]


def test_every_option_and_setting_is_documented():
    options = set(re.findall(r"--[a-z-]+", " ".join(surface("command ")))) - {"--version"}
    tables = [line for line in surface("freshness.toml ") if " is one of: " not in line]
    keys = {key for line in tables for key in line.split(": ")[1].split()}
    assert {"--fail-on", "exclude_paths"} <= options | keys
    assert undocumented(options | keys | {"--no-such-option"}) == ["--no-such-option"]


SETTINGS = [
    pytest.param(block.content, id=page.stem)
    for page in DOCS
    if page.parent.name == "reference" and page.stem != "plans"
    for block in tokens(page)
    if block.info == "toml"
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_sample_of_settings_is_accepted(example, settings):
    example.write("freshness.toml", settings)
    result = example.run("freshness list")
    assert result.exit_code == 0, result.stderr
