"""A project's files as a git revision has them."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fetcher.base.errors import InputError
from fetcher.manifests.kinds import has_a_manifests_name
from fetcher.manifests.outlines.languages import language_of, size_limit
from fetcher.manifests.walk import VENDORED

_SMALL_BYTES = 2**18  # as settings and includes are, and as pictures and data often are not
_LINK, _SUBMODULE = b"120", b"160"


@contextmanager
def files_at(
    root: Path, revision: str, named: Collection[str], only_named: bool = False
) -> Iterator[Path]:
    """A temporary folder. It is written from git's objects, so no filter or hook runs."""
    with tempfile.TemporaryDirectory() as folder:
        links = _write(root, revision, Path(folder), named, only_named)
        for link, leads_to in links.items():  # last, so that nothing is written through one
            with suppress(OSError, ValueError):
                link.symlink_to(leads_to)
        yield Path(folder)


def _write(
    root: Path, revision: str, folder: Path, named: Collection[str], only_named: bool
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
            if is_own and not only_named and (root / name / ".git").exists():
                with suppress(InputError):
                    links |= _write(root / name, blob.decode(), folder / name, (), False)
        elif name in named or (
            is_own and not only_named and (int(size) <= most or has_a_manifests_name(name))
        ):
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
