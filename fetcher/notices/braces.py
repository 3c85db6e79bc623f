"""Several ids written as one, as in a shell: lark-{1,2}, lark-2{,-mini} and lark-{1..3}."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, product

CHOICES = r"\{(?:[\w.-]{0,40}+(?: ?[,|] ?[\w.-]{0,40}+){1,30}+|\d{1,3}\.\.\d{1,3})}"

_MOST_IDS = 100  # for one spelling
_PLAIN = r"[\w./:@-]{0,100}"
_SPELLING = re.compile(rf"(?<![\w./:@$-])(?:{_PLAIN}+{CHOICES}){{1,4}}(?:{_PLAIN}\w)?")


def spellings_by_id(lines: Iterable[str]) -> dict[str, list[str]]:
    """The ids are in lower case."""
    found = defaultdict(list)
    spellings = (each for line in lines if "{" in line for each in _SPELLING.findall(line))
    for spelling in dict.fromkeys(spellings):
        parts = re.split(r"[{}]", spelling.lower())
        if any(parts[::2]):  # braces alone are a set, or code
            choices = (_choices(part) if at % 2 else [part] for at, part in enumerate(parts))
            for pieces in islice(product(*choices), _MOST_IDS):
                found["".join(pieces)].append(spelling)
    return dict(found)


def _choices(inside: str) -> list[str]:
    if span := re.fullmatch(r"(\d+)\.\.(\d+)", inside):
        return [str(n).zfill(len(span[1])) for n in range(int(span[1]), int(span[2]) + 1)]
    return re.split(r" ?[,|] ?", inside)
