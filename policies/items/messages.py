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
_SURE_LEADS = (
    r"(?:renamed|moved|migrated|transferred|changed\s+its\s+name)\s+(?:to|as|into)",
    r"(?:replaced|superseded|superceded|succeeded)\s+(?:by|with)",
    r"in\s+favou?r\s+of",
    r"merged\s+(?:into|with)",
    r"now\s+(?:called|named|known\s+as|published\s+as|available\s+(?:as|at|under)|maintained\s+as)",
    r"(?:switch|migrate|switching|migrating)\s+to",
    r"(?:^|(?<=[.!:;,-]\s)|please\s+|(?:recommend|consider)\s+(?:you\s+|to\s+)?)(?:use|using)",
)
# These also occur in ordinary prose, so the name has to stand out, or be followed by "instead".
_WEAK_LEADS = (r"(?:move|upgrade|update)\s+to", r"(?:use|using|install|try)", r"is\s+now")
# Compiled on first use: most runs meet no such message.
_PATTERNS = [
    (rf"(?i)\b{lead}:?\s+{_NAME}{_CLAUSE_END}", lead in _SURE_LEADS)
    for lead in (*_SURE_LEADS, *_WEAK_LEADS)
]
_MODULE_ADVICE = (
    rf"(?i)\b(?:{'|'.join((*_SURE_LEADS, *_WEAK_LEADS))}):?\s+(?:the\s+)?(?:(?:new|module)\s+)*"
    r"[`'\"]?(?P<path>(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[\w.~-]*[\w~])+)"
)
_NO_ADVICE = re.compile(
    r"(?:not|n't|never|stop|avoid|may|longer|safe to|when|while|(?:if|when) you(?: are)?)\s+$",
    re.IGNORECASE,
)
_VERSION = re.compile(r"v?\d+(?:\.[\dx*].*)?", re.IGNORECASE)
# A web address, or a function of the platform such as `fs.rm`.
_NO_PACKAGE = re.compile(
    r".*\.(?:com|org|net|dev)|(?:fs|util|os|path|url|crypto|process|stream|buffer|assert)\.\w+"
)
_ORDINARY_WORD = re.compile(
    r"a|an|at|it|its|this|that|these|them|the|of|in|on|for|with|instead|one|another|other|others"
    r"|latest|newest|newer|new|next|stable|current|version|versions|release|native|builtin"
    r"|built-in|core|package|module|library|fork|something|alternatives?|caution|anymore|again"
    r"|monorepo|github|gitlab|npm|esm|es6|typescript|node|node\.js|nodejs|upstream|scoped|above"
    r"|only|promises|fetch|maintenance|async|streams|deprecated|unsupported|unmaintained|obsolete"
)
_ONE_BAD_RELEASE = re.compile(
    r"accident|mistake|in error|broken|regression|downgrade|bad (?:publish|release|build)"
    r"|\bbugs?\b|this (?:version|release)|\b(?:use|to) v?\d+\.\d",
    re.IGNORECASE,
)
_THE_WHOLE_PACKAGE = re.compile(
    r"this (?:package|module|library|project)|no longer maintained|unmaintained|abandoned"
    r"|has moved|renamed|end.of.life",
    re.IGNORECASE,
)
_ENDED = re.compile(
    r"deprecated|no longer|not (?:supported|maintained)|unsupported|discontinued|archived|\bstub\b",
    re.IGNORECASE,
)


def named_replacement(message: str, own_name: str) -> str | None:
    """The other package that a message tells people to move to, if it clearly names one."""
    message = message[:_LONGEST_MESSAGE]
    own_names = {own_name.lower(), own_name.lower().partition("/")[0].lstrip("@")}
    for pattern, is_sure in _PATTERNS:
        for match in re.finditer(pattern, message):
            name, before, after = match["name"], message[: match.start()], message[match.end() :]
            if name.lower() in own_names or _VERSION.fullmatch(name) or _NO_PACKAGE.fullmatch(name):
                continue
            stands_out = match["quote"] or name.startswith("@")
            # Capitals mark a built-in or a product, such as `URLSearchParams`.
            is_advice = name == name.lower() and (is_sure or after.lstrip().startswith("instead"))
            is_doubtful = _ORDINARY_WORD.fullmatch(name) or _NO_ADVICE.search(before)
            if (stands_out or is_advice) and not is_doubtful:
                return name
    return None


def named_module(message: str, own_path: str) -> str | None:
    """As `named_replacement`, for Go, where a module's name is a path that starts with a host."""
    message = message[:_LONGEST_MESSAGE]
    for match in re.finditer(_MODULE_ADVICE, message):
        if match["path"] != own_path and not _NO_ADVICE.search(message[: match.start()]):
            return match["path"]
    return None


def ends_the_package(message: str, own_name: str) -> bool | None:
    """True if a message speaks of the package, False if of one faulty release, else None."""
    message = message[:_LONGEST_MESSAGE]
    if _THE_WHOLE_PACKAGE.search(message) or named_replacement(message, own_name):
        return True
    if _ONE_BAD_RELEASE.search(message):
        return False
    return True if _ENDED.search(message) else None
