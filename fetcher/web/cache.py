"""Earlier answers, to reuse or to ask about again. Disposable: on any trouble we go without."""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import diskcache
import msgspec
import platformdirs
from diskcache.core import DBNAME, MODE_RAW

from fetcher.web.messages import LANGUAGE, Hop

LONGEST_FRESH_SECONDS = 3600
_WAIT_SECONDS = 0.25
_SIZE_LIMIT = 2**30
_ENTRIES_A_WRITE = 100
_LARGE_BYTES = 2**18  # not held back, to bound the memory
# Each entry carries its own digest, so none needs to reach the disk safely.
_TUNING = {"sqlite_synchronous": 0, "sqlite_mmap_size": 0, "sqlite_cache_size": 256}
# Go's checksums forbid a change to a release's go.mod, and Maven Central never replaces a file.
_NEVER_CHANGES = re.compile(
    r".+/@v/v[^/]+\.mod|https://(?:repo\.maven\.apache|repo1\.maven)\.org/.+(?<!SNAPSHOT)\.pom"
)
_MAX_AGE = re.compile(r'(?:^|,)\s*+max-age=("?)([^,\s]*?)\1\s*+(?=,|$)')
_SECONDS = re.compile("[0-9]{1,18}")
_ANY_ERROR = Exception  # diskcache obeys the settings in its file, so damage can raise anything


class Entry(msgspec.Struct, frozen=True):
    headers: dict[str, str]
    raw: bytes  # as it came, so usually compressed
    sha256: str = ""  # of the body once it is decompressed
    retrieved_at: int = 0  # or last confirmed
    trusted: bool = True  # so it may have come from a private address
    status: int = 200

    def answers(self, hop: Hop) -> bool:
        """Whether it is still fresh. An address that must be public is told only by connecting."""
        is_fresh = 0 <= time.time() - self.retrieved_at < self.fresh_seconds
        return (is_fresh or self.is_final(hop)) and (hop.trusted or not self.trusted)

    def is_final(self, hop: Hop) -> bool:
        return self.status == 200 and _never_changes(hop)

    @property
    def fresh_seconds(self) -> int:
        """From its retrieval, by RFC 9111. Whatever is unclear counts as none."""
        control = self.headers.get("cache-control", "").lower()
        if "no-cache" in control or "no-store" in control or "*" in self.headers.get("vary", ""):
            return 0
        given = _MAX_AGE.findall(control)
        numbers = [*(text for _, text in given), self.headers.get("age", "0").strip()]
        if len(given) != 1 or not all(map(_SECONDS.fullmatch, numbers)):
            return 0
        return max(0, min(int(numbers[0]), LONGEST_FRESH_SECONDS) - int(numbers[1]))

    @property
    def validators(self) -> dict[str, str]:
        """The request headers that make a GET conditional."""
        if self.status != 200:
            return {}
        names = {"etag": "if-none-match", "last-modified": "if-modified-since"}
        found = {names[name]: self.headers[name] for name in names if name in self.headers}
        return {name: value for name, value in found.items() if value.isascii()}


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """diskcache's own Disk unpickles rows and trusts the file names in them."""

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: object, value: object, read: bool) -> object:
        return value if mode == MODE_RAW else None

    def get(self, key: object, raw: bool) -> object:
        return key

    def remove(self, file_path: str) -> None:
        """There are no files of ours, so a file name in a row is someone else's."""


class Cache:
    """The user's cache folder. Writes are batched, so it has to be closed."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._folder = Path(
            os.environ.get("FRESHNESS_CACHE_DIR") or platformdirs.user_cache_dir("freshness")
        )
        self._store: Any = None
        self._unwritten: dict[str, bytes] = {}
        self._was_empty = True  # then a run has nothing to look up, as it asks for nothing twice
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # On opening a locked database diskcache waits a minute, whatever its timeout.
            with closing(sqlite3.connect(self._folder / DBNAME, timeout=_WAIT_SECONDS)) as probe:
                probe.execute("BEGIN IMMEDIATE")
            self._store = diskcache.Cache(
                str(self._folder),
                _WAIT_SECONDS,
                _BytesOnly,
                size_limit=_SIZE_LIMIT,
                cull_limit=0,
                **_TUNING,
            )
            self._was_empty = not len(self._store)
        except _ANY_ERROR as error:
            self._disable(error)

    def get(self, hop: Hop) -> Entry | None:
        if self._store is None or self._was_empty:
            return None
        try:
            stored = self._store.get(_key(hop))
        except _ANY_ERROR as error:
            self._disable(error)
            return None
        # A damaged body must not pass for what upstream said.
        if isinstance(stored, bytes) and hashlib.sha256(stored[32:]).digest() == stored[:32]:
            with suppress(msgspec.DecodeError):
                return msgspec.msgpack.decode(stored[32:], type=Entry)
        return None

    def put(self, hop: Hop, entry: Entry) -> None:
        is_useful = entry.validators or entry.fresh_seconds or _never_changes(hop)
        may_keep = is_useful and "no-store" not in entry.headers.get("cache-control", "").lower()
        self._unwritten[_key(hop)] = msgspec.msgpack.encode(entry) if may_keep else b""
        if len(self._unwritten) >= _ENTRIES_A_WRITE or len(entry.raw) >= _LARGE_BYTES:
            self._write()

    def forget(self, hop: Hop) -> None:
        self._unwritten[_key(hop)] = b""
        self._write()

    def close(self) -> None:
        self._write()
        if self._store is not None:
            self._store.close()

    def _write(self) -> None:
        batch, self._unwritten = self._unwritten, {}
        if self._store is None or not batch:
            return
        try:
            with self._store.transact():
                for key, packed in batch.items():
                    if packed:
                        self._store.set(key, hashlib.sha256(packed).digest() + packed)
                    else:
                        self._store.delete(key)
            self._store.cull()
        except _ANY_ERROR as error:
            self._disable(error)

    def _disable(self, error: Exception) -> None:
        if self._store is not None:
            self._store.close()
        self._store = None
        cause = str(error) or "it is locked"
        self._warn(
            f"going on without the cache in {self._folder}, which is safe to delete: {cause}"
        )


def _never_changes(hop: Hop) -> bool:
    return hop.request.at_index and _NEVER_CHANGES.fullmatch(hop.url) is not None


def _key(hop: Hop) -> str:
    return f"{hop.request.accept} {LANGUAGE} {hop.target}"
