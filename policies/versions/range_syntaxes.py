"""How the installers write their ranges. Each function is a `RangeSyntax`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from policies.versions import schemes
from policies.versions.ranges import ANY, Range, any_of, comparisons

_remembered = lru_cache(maxsize=1024)  # a project repeats its ranges
_SIGN_AND_SPACE = re.compile(r"(?<=[<>=!~^])\s+")


def _clauses(text: str) -> list[list[str]]:
    """Alternatives, parted by bars, of clauses, parted by commas or spaces."""
    alternatives = re.split(r"\|\|?", _SIGN_AND_SPACE.sub("", text))
    return [re.split(r"[,\s]+", each.strip(", ")) for each in alternatives]


def _numbers(version: str) -> list[int]:
    start = re.match(r"v?([0-9]+(?:\.[0-9]+)*)", version)
    return [int(each) for each in start[1].split(".")] if start else [0]


def _raised(numbers: list[int]) -> str:
    """The first version that does not start with those numbers."""
    return ".".join(map(str, [*numbers[:-1], numbers[-1] + 1]))


def _after_caret(version: str) -> str:
    numbers = _numbers(version)[:3]
    return _raised(numbers[: next((at + 1 for at, each in enumerate(numbers) if each), 3)])


def _after_pessimistic(version: str) -> str:
    """Only the last number that is written may grow."""
    numbers = _numbers(version)
    return _raised(numbers[:-1] or numbers)


@_remembered
def python(text: str) -> Range | None:
    """PEP 440's specifiers, and Poetry's carets, tildes and alternatives."""
    return any_of(map(_pep440, _clauses(text)))


def _pep440(clauses: list[str]) -> Range | None:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet  # slow to import

    try:
        specifiers = SpecifierSet(",".join(map(_from_poetry, clauses)))
    except InvalidSpecifier:
        return None
    return Range(
        lambda version: bool(schemes.pep440(version)) and specifiers.contains(version, True),
        bool(specifiers.prereleases),
    )


def _from_poetry(clause: str) -> str:
    if clause == ANY:
        return ""
    if clause.startswith("^"):
        return f">={clause[1:]},<{_after_caret(clause[1:])}"
    if re.match(r"~(?!=)", clause):
        return f">={clause[1:]},<{_raised(_numbers(clause[1:])[:2])}"
    return re.sub(r"^=?(?=v?\d)", "==", re.sub(r"\.[xX]$", ".*", clause))


_NPM_CLAUSE = re.compile(
    r"(?:[<>]=?|~>?|\^|)[v=]*(?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2}(?:[-+a-z][\w.+-]*)?|-|", re.ASCII
)


@_remembered
def npm(text: str) -> Range | None:
    """node-semver's ranges, and the tag `latest`."""
    if text == "latest":
        return Range(lambda version: True)
    # The library passes over a clause that it cannot read, which would widen the range.
    if "," in text or not all(_NPM_CLAUSE.fullmatch(c) for each in _clauses(text) for c in each):
        return None
    from nodesemver import make_range  # slow to import

    try:
        parsed = make_range(text, loose=True)
    except ValueError:
        return None

    def allows(version: str) -> bool:
        try:
            return bool(parsed.test(version))
        except ValueError:
            return False

    return Range(allows, takes_prereleases=True)  # it allows only those that the range asks for


def cargo(text: str) -> Range | None:
    """As npm's, but commas part the clauses, and a bare version has a caret."""
    clauses = [each.replace(" ", "") for each in text.split(",")]
    if not all(re.fullmatch(r"[<>=~^]*[\d*][\w.*+-]*", each) for each in clauses):
        return None
    is_bare = re.compile(r"\d+(?:\.\d+)*(?:[-+].*)?").fullmatch
    return npm(" ".join(f"^{each}" if is_bare(each) else each for each in clauses))


@_remembered
def gem(text: str) -> Range | None:
    """RubyGems' requirements, parted by commas."""
    bounds = []
    for clause in text.split(","):
        if not (match := re.fullmatch(r"\s*(~>|[<>!]=|[<>=]|)\s*(\d[\w.-]*)\s*", clause)):
            return None
        sign, version = match.groups()
        bounds.append((">=" if sign == "~>" else sign or "=", version))
        if sign == "~>":
            bounds.append(("<", f"{_after_pessimistic(version)}.A"))  # below its pre-releases
    found = comparisons(schemes.gem, bounds)
    return found and found._replace(takes_prereleases=bool(re.search("[A-Za-z-]", text)))


@_remembered
def composer(text: str) -> Range | None:
    """Composer's constraints. A stable release is preferred unless one asks for another."""
    wants_unstable = bool(re.search(r"(?i)@(?:dev|alpha|beta|rc)|\d[-.]?(?:alpha|beta|rc)", text))
    text = re.sub(r"(?i)(?<![^\s,|])(?=@)", ANY, text)
    text = re.sub(r"(?i)@(?:dev|alpha|beta|rc|stable)", "", text)
    text = re.sub(r"(\S+) - (\S+)", lambda ends: f">={ends[1]} {_up_to(ends[2])}", text)
    found = any_of(
        comparisons(schemes.composer, (bound for c in clauses for bound in _composer_bounds(c)))
        for clauses in _clauses(text)
    )
    return found and found._replace(takes_prereleases=wants_unstable)


def _up_to(version: str) -> str:
    numbers = _numbers(version)
    return f"<={version}" if len(numbers) > 2 else f"<{_raised(numbers)}"


def _composer_bounds(clause: str) -> Iterator[tuple[str, str]]:
    sign, version = re.findall(r"(<>|[<>!=]=|[<>=~^]|)(.*)", clause)[0]
    if clause == ANY:
        bounds = [(">=", "0")]
    elif not sign and (stem := re.fullmatch(r"(v?\d+(?:\.\d+)*)(?:\.[*xX])+", version)):
        bounds = [(">=", stem[1]), ("<", _raised(_numbers(stem[1])))]
    elif sign in ("^", "~"):
        ceiling = _after_caret(version) if sign == "^" else _after_pessimistic(version)
        bounds = [(">=", version), ("<", ceiling)]
    else:
        bounds = [({"": "=", "<>": "!="}.get(sign, sign), version)]
    for sign, version in bounds:
        # `<2.0` leaves out the pre-releases of 2.0, and `>=2.0` takes them in.
        is_an_edge = sign in ("<", ">=") and re.fullmatch(r"v?[\d.]+", version)
        yield sign, f"{version}-dev" if is_an_edge else version
