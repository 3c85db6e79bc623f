"""One pass over a project's folders, leaving out what is ignored or is somebody else's."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.base.validation import MAX_TYPED_BYTES, read_text

_AT_ANY_DEPTH = "^(?:.+/)?"
# What stands between two stars is matched at its first place, or each star multiplies the time.
_BETWEEN_STARS = re.compile(r"\[\^/]\*((?:\\[^/]|[\w-]|\[[^]]*](?!\*))*+)(?=\[\^/]\*)")
VENDORED = frozenset(
    {"node_modules", "bower_components", "jspm_packages", "site-packages", "__pycache__", "Pods"}
    | {"vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty"}
)
# Other hidden folders are tools' caches.
_OWN_HIDDEN = frozenset(
    {".github", ".gitlab", ".devcontainer", ".docker", ".ci", ".circleci", ".buildkite", ".config"}
    | {".mvn"}
)


class IgnoreFile:
    """The rules of one `.gitignore`.

    pathspec translates each rule, and we apply it to one entry at a time, as git does. Its own
    matching lets `!folder` take back files inside that another rule ignores.
    """

    def __init__(self, folder: str, text: str) -> None:
        self._folder = folder
        self._rules: list[tuple[re.Pattern[str], bool]] = []
        for line in reversed(text.splitlines()):
            with suppress(ValueError, re.error):  # git passes over a malformed line too
                self._add(line)
        self._any_rule = _union(rule.pattern for rule, _ in self._rules)

    def _add(self, line: str) -> None:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern  # slow to import

        # `folder/**` is what the folder holds, and not the folder.
        line = re.sub(r"/\*\*(?=/? *$)", "/**/*", line)
        expression, ignores = GitIgnoreBasicPattern.pattern_to_regex(line)
        if isinstance(expression, str):
            whole = expression if expression.startswith("^") else f".*{expression}"
            whole = _BETWEEN_STARS.sub(r"(?>[^/]*?\1)", whole)
            self._rules.append((re.compile(whole), bool(ignores)))

    def verdict(self, path: str) -> bool | None:
        """None where no rule speaks of the path."""
        path = path.removeprefix(self._folder)
        if not self._any_rule.fullmatch(path):
            return None
        return next((ignores for rule, ignores in self._rules if rule.fullmatch(path)), None)

    def covers(self, file: str) -> bool:
        """Whether it leaves out the file, or a folder above it."""
        folders = (file[: slash.end()] for slash in re.finditer("/", file))
        return any(map(self.verdict, (*folders, file)))


def _is_ignored(path: str, nearest_first: Iterable[IgnoreFile]) -> bool:
    """A folder's path ends in a slash."""
    for ignore_file in nearest_first:
        if (verdict := ignore_file.verdict(path)) is not None:
            return verdict
    return False


def _union(expressions: Iterable[str]) -> re.Pattern[str]:
    """Most paths match no rule, and one expression tells that much faster than many."""
    floating = ["(?!)"]
    others: list[str] = []
    for expression in expressions:
        rest = expression.removeprefix(_AT_ANY_DEPTH)
        (others if rest == expression else floating).append(rest)
    return re.compile("|".join([f"{_AT_ANY_DEPTH}(?:{'|'.join(floating)})", *others]))


class Tree(NamedTuple):
    files: list[str]
    stray_links: list[str]  # they lead nowhere, or out of the project
    problems: dict[str, str]  # folders that could not be searched -> why


def walk(root: Path) -> Tree:
    tree = Tree([], [], {})
    waiting: list[tuple[str, tuple[IgnoreFile, ...]]] = [("", ())]
    while waiting:
        folder, ignore_files = waiting.pop()
        try:
            with os.scandir(root / folder) as listing:
                entries = {entry.name: entry for entry in listing}
            # Like git, follow no link to an ignore file.
            if (own := entries.get(".gitignore")) and own.is_file(follow_symlinks=False):
                text = read_text(Path(own), folder + own.name, "replace", MAX_TYPED_BYTES)
                ignore_files = (IgnoreFile(folder, text), *ignore_files)
        except (OSError, InputError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            tree.problems[folder.rstrip("/") or "."] = f"cannot be searched: {cause}"
            continue
        if folder and _is_a_virtual_environment(entries):
            continue
        installed = _installed_by_pip(root / folder, entries) if folder else ()
        for name, entry in entries.items():
            path = folder + name
            if entry.is_dir(follow_symlinks=False):
                is_own = _is_own_folder(name) and name not in installed
                if is_own and not _is_ignored(f"{path}/", ignore_files):
                    waiting.append((f"{path}/", ignore_files))
            elif _is_ignored(path, ignore_files):
                continue
            elif entry.is_file(follow_symlinks=False):
                tree.files.append(path)
            elif entry.is_symlink():
                target = Path(os.path.realpath(entry))
                is_own = target.is_relative_to(root) and target.is_file()
                (tree.files if is_own else tree.stray_links).append(path)
    files = {*tree.files, *_tracked_but_ignored(root)}
    tree.files[:] = sorted(files, key=lambda path: path.rpartition("/")[::2])
    tree.stray_links.sort()
    return tree


def _is_a_virtual_environment(names: Collection[str]) -> bool:
    """The marker alone does not make one, or a change could hide any folder by adding it."""
    return "pyvenv.cfg" in names and any(each in names for each in ("bin", "Scripts"))


def _installed_by_pip(folder: Path, names: Collection[str]) -> set[str]:
    """`pip install --target` puts packages among the project's own files, and records which."""
    installed: set[str] = set()
    for name in names:
        if name.endswith(".dist-info") and (record := folder / name / "RECORD").is_file():
            with suppress(InputError):
                installed.update(re.findall(r"(?m)^(\w+)/", read_text(record, name, "replace")))
    return installed


def repository_of(folder: Path) -> Path | None:
    return next((e for e in (folder, *folder.parents) if os.path.lexists(e / ".git")), None)


def _tracked_but_ignored(root: Path) -> Iterator[str]:
    """A committed file is the project's, whatever `.gitignore` says of it."""
    if not repository_of(root):
        return
    import subprocess  # slow to import

    # With the monitor off, listing runs no program that the repository's settings name.
    git = ["git", "-c", "core.fsmonitor=false", "-C", str(root)]
    command = [*git, "ls-files", "-ciz", "--exclude-per-directory=.gitignore"]
    try:
        listed = subprocess.run(command, capture_output=True, check=False).stdout
    except OSError:
        return
    for path in map(os.fsdecode, listed.split(b"\0")[:-1]):
        is_file = (root / path).is_file() and not (root / path).is_symlink()
        if is_file and all(map(_is_own_folder, path.split("/")[:-1])):
            yield path


def _is_own_folder(name: str) -> bool:
    return name not in VENDORED and (name in _OWN_HIDDEN or not name.startswith("."))
