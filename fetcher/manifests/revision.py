"""The git repository that holds a project: where its files lie, and what they were earlier."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fetcher.base.errors import InputError
from fetcher.manifests.kinds import Kinds
from fetcher.manifests.outlines.languages import language_of, size_limit
from fetcher.manifests.walk import VENDORED, repository_of

_SMALL_BYTES = 2**18  # as settings and includes are, and as pictures and data often are not
_LINK, _SUBMODULE = b"120", b"160"


@contextmanager
def files_at(
    root: Path, revision: str, named: Collection[str], kinds: Kinds | None = None
) -> Iterator[Path]:
    """A temporary folder with the named files and, given `kinds`, all that may hold pins.

    It is written from git's objects, so no filter or hook runs.
    """
    with tempfile.TemporaryDirectory() as folder:
        links = _write(root, revision, Path(folder), named, kinds)
        for link, leads_to in links.items():  # last, so that nothing is written through one
            with suppress(OSError, ValueError):
                link.symlink_to(leads_to)
        yield Path(folder)


def _write(
    root: Path, revision: str, folder: Path, named: Collection[str], kinds: Kinds | None
) -> dict[Path, str]:
    """Writes the files, and returns the links."""
    links: dict[Path, str] = {}
    tree = _git(root, revision, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    wanted = {}
    for entry in _git(root, revision, "ls-tree", "-rlz", tree.decode().strip()).split(b"\0")[:-1]:
        about, _, path = entry.partition(b"\t")
        (mode, _, blob, size), name = about.split(), os.fsdecode(path)
        parts = name.split("/")
        # Everything here is tracked, so no ignore file may hide it.
        is_own = {*VENDORED, "..", ".gitignore"}.isdisjoint(parts)
        most = size_limit(language) if (language := language_of(name)) else _SMALL_BYTES
        if ".." in parts:
            continue
        if mode.startswith(_SUBMODULE):
            if is_own and kinds and (root / name / ".git").exists():
                with suppress(InputError):
                    links |= _write(root / name, blob.decode(), folder / name, (), kinds)
        elif name in named or (is_own and kinds and (int(size) <= most or kinds.may_be_one(name))):
            wanted[name] = blob, int(size), mode.startswith(_LINK)
    asked = b"".join(blob + b"\n" for blob, _, _ in wanted.values())
    contents, at = _git(root, revision, "cat-file", "--batch", given=asked), 0
    for name, (_, length, is_link) in wanted.items():
        start = contents.index(b"\n", at) + 1
        at = start + length + 1
        (target := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if is_link:
            links[target] = os.fsdecode(contents[start : start + length])
        else:
            target.write_bytes(contents[start : start + length])
    return links


def fork_point(root: Path, revision: str) -> str | None:
    """Where HEAD left that revision, so that what the base did since is no part of the change."""
    with suppress(InputError):
        found = _git(root, revision, "merge-base", "--end-of-options", revision, "HEAD")
        return found.decode().strip()
    return None


def _git(root: Path, revision: str, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            ["git", "-C", root, *arguments],
            input=given,
            capture_output=True,
            env=os.environ | {"GIT_NO_LAZY_FETCH": "1"},
            check=False,
        )
    except OSError as error:
        raise InputError(f"--changed-since: git cannot be run: {error.strerror}") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        advice = "name a revision that this clone has; a shallow one has to fetch it first"
        raise InputError(f"--changed-since: {revision} cannot be read ({said}); {advice}")
    return done.stdout


class Checkout:
    """Where a project's files lie in its repository."""

    def __init__(self, project: Path) -> None:
        self._project = project.resolve()
        # On a runner with no git, actions/checkout unpacks an archive, which has no `.git`.
        workspace = Path(os.environ.get("GITHUB_WORKSPACE") or self._project).resolve()
        fallback = workspace if self._project.is_relative_to(workspace) else self._project
        self._root = repository_of(self._project) or fallback

    def path_of(self, name: str) -> str:
        """From the repository's root, and through any link that stays in the repository."""
        written = Path(os.path.normpath(self._project / name))
        for path in (Path(os.path.realpath(self._project / name)), written):
            if path.is_relative_to(self._root):
                return path.relative_to(self._root).as_posix()
        return name
