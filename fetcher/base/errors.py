"""Every error of our own."""

import errno
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from policies.items.item import Place

FREE_SPACE = "free some space, and run again"
MAKE_WRITABLE = "make it and its folder writable"
_FIXES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), FREE_SPACE),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), MAKE_WRITABLE),
    errno.EPIPE: "its reader stopped early; read to the end, or give --output FILE",
}


class FreshnessError(Exception):
    """Stops the command with exit code 2. The message names the file, the place and the fix."""


class InputError(FreshnessError):
    """An argument or a file of the user's is wrong."""


class FileError(InputError):
    """A fault in one file. `position` is a line, and perhaps a column."""

    def __init__(self, where: "str | Place", problem: str, *position: int) -> None:
        super().__init__(":".join(map(str, (where, *position))) + f": {problem}")
        self.file = where if isinstance(where, str) else where.path


class UnknownFormat(FileError):
    """A lockfile is of a version that we do not understand."""


class MappingError(InputError):
    """A `[[leaderboard]]` does not fit the document that it points at."""


class WriteError(FreshnessError):
    """The system refused to write a file."""

    def __init__(self, name: str, cause: OSError, fix: str = "") -> None:
        fix = fix or _FIXES.get(cause.errno or 0, "see to that, and run again")
        super().__init__(f"{name}: cannot be written: {cause.strerror}; {fix}")


class LedgerError(FreshnessError):
    """The ledger cannot be read or written."""


class Conflict(LedgerError):
    """Another writer got there first: a record is not at the expected version."""


class Blocked(FreshnessError):
    """A verb's precondition does not hold."""


class FetchFailed(Exception):
    """One address gave no usable answer. That is a result for one item, never for the run."""

    def __init__(self, url: str, reason: str, status: int | None = None) -> None:
        super().__init__(f"{reason} ({url})")
        self.url = url
        self.reason = reason
        self.status = status


class TooLarge(FetchFailed):
    """The body passed the size limit, or is too large to arrive in time."""


class NotRecorded(FetchFailed):
    """The cassette has no answer for the address."""


class Deferred(Exception):
    """The run has no fetches or no time left for an item. Upstream did not fail."""


class RateLimited(Deferred):
    """A host wants fewer requests. `status` is how it said so, if this address was asked."""

    def __init__(self, host: str, status: int | None = None) -> None:
        super().__init__(f"the rate limit of {host} was reached")
        self.status = status


class MaybeRateLimited(RateLimited):
    """The host refuses in the same way what is missing or private."""
