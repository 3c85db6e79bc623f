"""What a module's go.mod says of the module itself: deprecation and retractions."""

import re
from typing import NamedTuple

from fetcher.documents.base import UnexpectedDocument
from fetcher.web.messages import Response
from policies.versions.schemes import semver

_DEPRECATED = re.compile(r"(?:^|\n\n)Deprecated: *(.*?)(?:\n\n|$)", re.DOTALL)
_TOKEN = re.compile(r"[()]|[^\s()\[\],\"`]+")


class Retraction(NamedTuple):
    low: str
    high: str
    reason: str

    def covers(self, text: str) -> bool:
        low, version, high = map(semver, (self.low, text, self.high))
        return bool(low and version and high and low <= version <= high)


class GoMod(NamedTuple):
    deprecation: str = ""
    retractions: tuple[Retraction, ...] = ()
    is_authored: bool = False  # for code that has no go.mod, a proxy makes up one of a single line

    def retraction_of(self, version: str) -> Retraction | None:
        return next((each for each in self.retractions if each.covers(version)), None)


class _Directive(NamedTuple):
    verb: str
    arguments: list[str]
    comment: str


def parse(response: Response) -> GoMod:
    directives = _directives(response.text())
    module = next((each for each in directives if each.verb == "module"), None)
    if not module or len(module.arguments) != 1:
        raise UnexpectedDocument("the answer is not a go.mod file")
    deprecated = _DEPRECATED.search(module.comment)
    return GoMod(
        deprecation=(" ".join(deprecated[1].split()) or "deprecated") if deprecated else "",
        retractions=tuple(
            Retraction(arguments[0], arguments[-1], " ".join(comment.split()))
            for verb, arguments, comment in directives
            if verb == "retract" and arguments
        ),
        is_authored=len(directives) > 1 or bool(module.comment),
    )


def _directives(text: str) -> list[_Directive]:
    """Each with the comment right above it and on its line, or else its block's."""
    directives = []
    block: _Directive | None = None
    comments: list[str] = []
    for line in text.splitlines():
        code, slashes, remark = line.partition("//")
        tokens = _TOKEN.findall(code)
        if slashes:
            comments.append(remark.strip())
            if not tokens:
                continue
        comment, comments = "\n".join(comments), []
        if tokens == [")"]:
            block = None
        elif tokens[1:] == ["("]:
            block = _Directive(tokens[0], [], comment)
        elif tokens and block:
            directives.append(_Directive(block.verb, tokens, comment or block.comment))
        elif tokens:
            directives.append(_Directive(tokens[0], tokens[1:], comment))
    if block:
        raise UnexpectedDocument("the go.mod file is cut short")
    return directives
