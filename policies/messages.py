"""What a package's deprecation message says, where only prose says it."""

import re

_LONGEST_MESSAGE = 2000
_NAME = (
    r"(?:the\s+)?(?:(?:latest|new)\s+(?:version\s+of\s+)?)?(?:(?:npm\s+)?(?:package|module)\s+)?"
    r"(?P<quote>[`'\"]?)(?P<name>(?:@[a-z0-9][\w.-]*/)?[a-z0-9](?:[\w.-]*[a-z0-9])?)"
    r"(?:@[\w.^~-]*\w)?(?P=quote)(?:\s+(?:package|module|library|fork))?"
)
# The name has to end a clause: "use your platform's own parser" names no package.
_CLAUSE_END = (
    r"(?=\s*$|[.,;:!](?:\s|$)|\s+[-(\u2013\u2014]|\s+v?\d|\)"
    r"|\s+(?:instead|or|and|for|which|as|from|if|with|going|moving|now|at|in|to)\b)"
)
_LEADS = (
    r"(?:renamed|moved|migrated|transferred|changed\s+its\s+name)\s+(?:to|as|into)",
    r"(?:replaced|superseded|superceded|succeeded)\s+(?:by|with)",
    r"in\s+favou?r\s+of",
    r"merged\s+(?:into|with)",
    r"now\s+(?:called|named|known\s+as|published\s+as|available\s+as|maintained\s+as)",
    r"(?:switch|migrate|move|upgrade|update|switching|migrating)\s+to",
    r"(?:use|using|install|try)",
)
_PATTERNS = [re.compile(rf"\b{lead}:?\s+{_NAME}{_CLAUSE_END}", re.IGNORECASE) for lead in _LEADS]
_NEGATION = re.compile(r"(?:not|n't|never|stop|avoid|you|may|longer|safe to)\s+$", re.IGNORECASE)
_VERSION = re.compile(r"v?\d+(?:\.[\dx*]+)*(?:-?[a-z]+\.?\d+)?", re.IGNORECASE)
_ORDINARY_WORD = re.compile(
    r"a|an|at|it|its|this|that|these|them|the|of|in|on|for|with|instead|one|another|other|others"
    r"|latest|newest|newer|new|next|stable|current|version|versions|release|native|builtin"
    r"|built-in|core|package|module|library|fork|something|alternatives?|caution|anymore|again"
    r"|monorepo|github|gitlab|npm|esm|es6|typescript|node|node\.js|nodejs|upstream|scoped|above"
)
_ONE_BAD_RELEASE = re.compile(
    r"accident|mistake|in error|broken|regression|downgrade|bad (?:publish|release|build)"
    r"|\bbugs?\b|this (?:version|release)|\b(?:use|to) v?\d+\.\d",
    re.IGNORECASE,
)


def named_replacement(message: str, own_name: str) -> str | None:
    """The other package that a message tells people to move to, if it clearly names one."""
    message = message[:_LONGEST_MESSAGE]
    for pattern in _PATTERNS:
        for match in pattern.finditer(message):
            name = match["name"]
            if (
                name.lower() != own_name.lower()
                and not _VERSION.fullmatch(name)
                and not _NEGATION.search(message[: match.start()])
                and (match["quote"] or _looks_like_a_package(name))
            ):
                return name
    return None


def _looks_like_a_package(word: str) -> bool:
    # Capitals mark a built-in or a product (`URLSearchParams`); a web address is no package.
    is_address = re.search(r"\.(?:com|org|net|dev)$", word)
    return word == word.lower() and not is_address and not _ORDINARY_WORD.fullmatch(word)


def is_about_one_release(message: str) -> bool:
    """Whether a message withdraws a faulty release, and leaves the package alive."""
    return bool(_ONE_BAD_RELEASE.search(message[:_LONGEST_MESSAGE]))
