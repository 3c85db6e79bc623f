"""An advisory's severity in four words, from a database's own word or from a CVSS vector."""

from collections.abc import Container

_WORST_FIRST = ("critical", "high", "medium", "low")
_WORDS = {word: word for word in _WORST_FIRST} | {"moderate": "medium"}


def severity(rating: str) -> str | None:
    return _WORDS.get((_band(rating) if "/" in rating else rating).lower())


def worst(severities: Container[str | None]) -> str | None:
    return next((word for word in _WORST_FIRST if word in severities), None)


def _band(vector: str) -> str:
    from cvss import CVSS2, CVSS3, CVSS4, CVSSError

    # A vector of version 2 does not name its version.
    calculator = {"CVSS:4": CVSS4, "CVSS:3": CVSS3}.get(vector.partition(".")[0], CVSS2)
    try:
        return str(calculator(vector).severities()[0])
    except CVSSError:
        return ""
