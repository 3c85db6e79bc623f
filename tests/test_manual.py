"""The manual's links resolve, and its guides show what the commands print."""

import os
import re
import subprocess

import pytest
from markdown_it import MarkdownIt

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
