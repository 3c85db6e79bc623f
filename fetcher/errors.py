"""Every error of our own."""


class FreshnessError(Exception):
    """Stops the command with exit code 2. The message names the file, the place and the fix."""


class InputError(FreshnessError):
    """An argument or a file of the user's is wrong."""


class UnknownFormat(InputError):
    """A lockfile is of a version that we do not understand."""


class MappingError(InputError):
    """A `[[leaderboard]]` does not fit the document that it points at."""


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
    """The body passed the size limit."""


class NotRecorded(FetchFailed):
    """The cassette has no answer for the address."""


class Deferred(Exception):
    """The run has no fetches or no time left for an item. Upstream did not fail."""
