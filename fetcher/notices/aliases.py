"""The other names that a page itself gives to an id: a display name, or an alias's snapshot."""

import re
from collections import defaultdict
from collections.abc import Iterator

from fetcher.documents.outline import Grid, Heading, Text
from fetcher.notices.names import Subject, ids_in, names_in, titles_in
from fetcher.notices.rows import LONGEST_CELL, Cell, Row
from fetcher.notices.sections import Page, paragraphs
from fetcher.notices.spellings import LONGEST_NAME, is_snapshot_of, is_spelt_alike, shares_a_word
from fetcher.notices.vocabulary import pattern, says

_MOST_NAMES = 6
_IN_PARENTHESES = re.compile(r" ?\( ?([\w@][\w.:/@-]{1,100}) ?[,)]")

Pairs = Iterator[tuple[str, str]]  # an id, and its other name


class Aliases:
    def __init__(self, page: Page, rows: list[Row], links: dict[str, str]) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)
        self._ids: dict[str, set[str]] = defaultdict(set)
        self._snapshots: dict[str, list[str]] = defaultdict(list)
        pairs = (*links.items(), *_by_row(rows), *_by_section(page), *_by_parentheses(page))
        for id_, name in pairs:
            if name.lower() != id_.lower():
                self._names[id_.lower()].append(name)
                self._ids[name.lower()].add(id_.lower())
        for alias, snapshot in _snapshot_aliases(rows):
            self._snapshots[alias.lower()].append(snapshot)

    def names_of(self, subject: Subject) -> list[str]:
        return _looked_up(self._names, subject)

    def snapshots_of(self, subject: Subject) -> list[str]:
        return _looked_up(self._snapshots, subject)

    def means_only(self, name: str, subject: Subject) -> bool:
        """Several ids may share a display name, and one word alone may be a whole family's."""

        def is_ours(other: str) -> bool:
            return any(is_spelt_alike(other, own) for own in subject.names)

        ids = self._ids.get(name.lower(), ())
        is_specific = re.search(r"[ \d]", name) is not None or is_ours(name)
        return is_specific and all(is_ours(id_) or is_snapshot_of(id_, subject) for id_ in ids)


def names_another_id(row: Row, name: str, subject: Subject) -> bool:
    """A row that gives an id beside the name speaks of that id."""
    cells = [cell.text.plain[:LONGEST_CELL] for cell in row.under("name", "id") if cell.header]
    own = [cell for cell in cells if name.lower() in cell.lower()]
    if not own or name.islower():
        return False
    beside = (cell for cell in cells if cell not in own)
    if any(_ids_apart(cell) or re.fullmatch(r"[a-z]{4,}", cell) for cell in beside):
        return " " in name
    explained = (cell for cell in own if f"{name.lower()} (" in cell.lower())
    others = (id_ for cell in explained for id_ in _ids_apart(cell) if id_ not in name)
    return not all(is_snapshot_of(id_, subject) for id_ in others)


def _ids_apart(text: str) -> list[str]:
    """Without the words of a display name, some of which look like ids."""
    titles = [title for title in titles_in(text) if " " in title]
    return [id_ for id_ in ids_in(text) if not any(id_ in title for title in titles)]


def _looked_up(index: dict[str, list[str]], subject: Subject) -> list[str]:
    found = (other for name in subject.names for other in index.get(name.lower(), ()))
    return [name for name in dict.fromkeys(found) if not subject.is_called(name)][:_MOST_NAMES]


def _by_row(rows: list[Row]) -> Pairs:
    for row in rows:
        cells = [cell for cell in row.under("name", "id") if cell.header]
        texts = [cell.text.plain for cell in cells if len(cell.text.plain) <= LONGEST_NAME]
        for text in texts if texts[1:] else ():
            title = re.split(r"[\n^*\u2197]", text)[0].strip()
            if title[:1].isupper() and not _ids_apart(title):
                others = (other for other in texts if other != text)
                ids = (id_ for other in others for id_ in _ids_apart(other))
                # A later column may hold something else, such as the endpoints that it serves.
                yield from ((i, title) for i in ids if text == texts[0] or shares_a_word(i, title))


def _by_section(page: Page) -> Pairs:
    """A section that gives a "Model ID" is about that model."""
    for at, id_ in _id_fields(page):
        headings = page.headings(at)
        own = [heading for heading in headings if shares_a_word(id_, heading.plain)]
        for heading in (own or headings)[:1]:
            names = names_in(heading)
            title = pattern(r"^(?:<maker> )+| [(\[]<ending>[)\]]$").sub("", heading.plain)
            if not says("<any_ending>", title):
                yield id_, title
            if own and len(names) == 1:
                yield id_, names[0]


def _id_fields(page: Page) -> Iterator[tuple[int, str]]:
    field = pattern(r"(?m)^<id_label>(?:: |:?\n)(\S+)$")
    for at, block in enumerate(page.blocks):
        if isinstance(block, Grid):
            lines = [f"{row[0].plain}: {row[1].plain}" for row in block.rows if len(row) == 2]
            lines += [": ".join(block.header)] if len(block.header) == 2 else []
        elif len(block.text.plain) < LONGEST_NAME and says("^<id_label>:?$", block.text.plain):
            below = paragraphs(page.after(at), 1)
            lines = [f"{block.text.plain}\n{value.text.plain}" for value in below]
        else:
            lines = [] if isinstance(block, Heading) or block.is_code else [block.text.plain]
        yield from ((at, id_) for line in lines for id_ in field.findall(line) if ids_in(id_))


def _by_parentheses(page: Page) -> Pairs:
    """ "Lark 2 mini (lark-2-mini-0301)" also names lark-2-mini, which it spells out."""
    for at, text in page.texts():
        for found in _IN_PARENTHESES.finditer(text.plain):
            before = text.plain[max(0, found.start() - LONGEST_NAME) : found.start()]
            words = next((t for t in titles_in(before) if before.endswith(t)), "").split()
            for name in (" ".join(words[start:]) for start in range(len(words))):
                spelt = "-".join(name.lower().split())
                if is_spelt_alike(name, found[1]):
                    yield found[1], name
                elif isinstance(page.blocks[at], Grid) and is_snapshot_of(found[1], Subject(spelt)):
                    yield spelt, name


def _snapshot_aliases(rows: list[Row]) -> Pairs:
    for row in rows:
        aliases = [cell for cell in row.cells if says("^(?:\\w+ ){0,2}alias(?:es)?$", cell.header)]
        targets = [cell.text for cell in row.cells if cell not in aliases and _is_a_target(cell)]
        if not aliases:
            aliases = row.under("name", "id")[:1]
            targets = [text for cell in row.under("other", None) for text in _aliased_in(cell)]
        for snapshot in (id_ for text in targets[:1] for id_ in ids_in(text.plain)):
            yield from ((alias, snapshot) for cell in aliases for alias in ids_in(cell.text.plain))


def _is_a_target(cell: Cell) -> bool:
    is_one_id = len(cell.text.plain) <= LONGEST_NAME and " " not in cell.text.plain
    is_headed = cell.kind in ("name", "id", "version") or says("<aliased_to>", cell.header)
    return is_one_id and is_headed and bool(ids_in(cell.text.plain))


def _aliased_in(cell: Cell) -> Iterator[Text]:
    if says("<aliased_to>", cell.header) and _is_a_target(cell):
        yield cell.text
    elif found := pattern(r"(?:an? |currently )?<aliased_to>:? (\S+)").match(cell.text.plain):
        yield Text(found[1])
