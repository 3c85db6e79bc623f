"""Fuzzes our parsers: python benchmarks/fuzz.py FAMILY [FOLDER…] [--seconds 180] [--seed 0]

The samples are the files in each FOLDER and the bodies in its cassettes; by default, those in
fixtures and in fuzz.seeds.
A fault is an error that is not one of ours, a result that no report could print, a number or a
date that is misread, or too much CPU on one input. The first input of each kind is kept.
"""

import argparse
import asyncio
import io
import json
import os
import re
import signal
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from unittest import mock
from urllib.parse import quote, unquote
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from fetcher.base.errors import FetchFailed, FreshnessError
from fetcher.base.validation import convert
from fetcher.documents import numbers, pages
from fetcher.documents.base import UnexpectedDocument
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items.check import RUN, PendingCheck
from fetcher.items.views import as_json, as_table, view_for
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import Manifest, read_manifests
from fetcher.models.in_source.search import ModelSearch
from fetcher.models.providers import providers_of
from fetcher.notices.dates import DateParser
from fetcher.output.terminal import Layout
from fetcher.run.context import Context
from fetcher.run.loop import AtOnce, run_queue
from fetcher.scores.importers import criterion, mteb
from fetcher.scores.importers.additions import Additions, observation_of
from fetcher.scores.importers.files import read_results
from fetcher.scores.leaderboards.board import read_one, read_tables
from fetcher.scores.leaderboards.starter import mapping_for
from fetcher.scores.leaderboards.survey import survey
from fetcher.settings import Leaderboard, Settings, load_settings
from fetcher.sources.base import Get
from fetcher.sources.deprecation_page import facts_in
from fetcher.web import run
from fetcher.web.budget import Allowance
from fetcher.web.cassette import Replay
from fetcher.web.messages import Hop, Request, Response
from fetcher.web.options import FetchOptions
from policies.items.item import Item

_OURS = (FreshnessError, FetchFailed, UnexpectedDocument, numbers.AmbiguousNumber)
_FIXTURES = Path(__file__).parents[1] / "fixtures"
_SEEDS = Path(__file__).with_suffix(".seeds")
_ANSWERS = "node_modules"  # where no manifest is looked for
_PACKED = {".zip": "board.csv", ".eval": "header.json"}  # the name of the one member
# A pattern that is quadratic takes some seconds on a repeated piece. A page's rules may take 5.
_CPU_SECONDS = {"notices": 10}
_LARGEST_SAMPLE = 2**16
_PIECES = [
    *"\0\r\n\t \"'\\#,;:|@/{}[]()<>$*&!=%-.^`~\x1b\x85\xa0\u2028\ufeff²٣\u0130\u017f\u0131😀",
    *(r"\ud800", r"\u0000", "%00", "%ED%A0%80", "${", "${{", "}}", "*a", "&a", "<<:", "---"),
    *("../", "<!--", "/*", "<td", "<table>", "'''", "```"),
    *("!!binary ", "!!set ", "!!pairs ", "? ", '"""', " colspan=99", " rowspan=0"),
]
_VALUES: list[Any] = [
    *(None, True, 0, -1, 1.5, 1e308, 10**400, float("nan"), float("inf"), [], {}, [[]], [None]),
    *({"": {}}, "", " ", "\0", "\ud800", "x" * 5000, "9" * 5000, "1e999", "1e-999", "²", "\n"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2026-02-30", "http://[", "../"),
]
_TOKEN = re.compile(r'"[^"\n]*"|[\w.+-]+')


class Hang(Exception):
    pass


class Sample(NamedTuple):
    name: str
    text: str
    beside: tuple[tuple[str, str], ...] = ()  # the names and texts of the files that it needs


def mutated(text: str, random: Random) -> str:
    with suppress(ValueError, RecursionError):
        if random.random() < 0.7:
            return json.dumps(_with_odd_value(json.loads(text), random))
    start = random.randint(0, len(text))
    end = start + random.choice((0, 1, 3, 20, 200))
    if random.random() < 0.6 and (token := _TOKEN.search(text, start)):
        start, end = token.span()
    part, piece, value = text[start:end], random.choice(_PIECES), random.choice(_VALUES)
    if random.random() < 0.15:
        repeated = random.choice((part, piece, part + piece, text[start : end + 3])) or " "
        return text[:start] + repeated * (40_000 // len(repeated)) + text[start:]
    elsewhere = text[random.randint(0, len(text)) :][: random.choice((5, 50, 500))]
    inside = part[: len(part) // 2] + piece + part[len(part) // 2 :]
    put = random.choice(("", piece, inside, part * 2, elsewhere, str(value), json.dumps(value)))
    return text[:start] + put + (text[end:] if random.random() < 0.97 else "")


def _with_odd_value(value: Any, random: Random) -> Any:
    if isinstance(value, str) and random.random() < 0.5:
        return mutated(value, random)
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice(_VALUES)
    key: Any = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.9:
        value[key] = _with_odd_value(value[key], random)
    elif isinstance(value, dict):
        value[mutated(key, random)] = value.pop(key)
    else:
        value.append(value[key])
    return value


def _found(root: Path, loaded: Settings) -> list[Manifest]:
    project = Project(root, loaded, ECOSYSTEMS)
    search = ModelSearch(project, providers_of(loaded))
    return read_manifests(project, search.read).manifests


def manifests(path: Path, root: Path, _: Random) -> object:
    read = _found(root, Settings())
    found = [(each, getattr(each, "id", None)) for m in read for each in m.found]
    msgspec.json.encode(found, enc_hook=str)
    return found and not any(m.problem for m in read)


def settings(path: Path, root: Path, _: Random) -> object:
    loaded = load_settings(root, ECOSYSTEMS)
    return loaded.text and (loaded, _found(root, loaded))


def results(path: Path, root: Path, _: Random) -> object:
    companions = (mteb.MODEL_FILE, criterion.NAME_FILE)  # read through the file beside them
    path = next((each for each in path.parent.iterdir() if each.name not in companions), path)
    file, added = {"ref": path.name, "retrieved_at": "2026-01-01"}, Additions(subject="lark")
    return [observation_of(each, file, added) for each in read_results(path, path.name)]


def tables(path: Path, root: Path, random: Random) -> object:
    def read(response: Response) -> object:
        _, found = survey(response)
        chosen = random.choice(found)
        keys = {"url": response.url, **chosen.locator}
        board = convert(keys | mapping_for(chosen.table, "Kiln"), Leaderboard, path.name)
        return read_one(board, response)

    return _served(path, read)


def notices(path: Path, root: Path, random: Random) -> object:
    names = re.findall(rb"\b[a-z]{3,20}-[\w.-]{0,30}\d", path.read_bytes()) or [b"lark-2"]
    item = Item(kind="model", identity=random.choice(names).decode())
    return _served(path, lambda response: facts_in(item, response))


class _Upstream:
    """Stands in for a cassette: it answers with the seed's `GET` file whose glob fits best."""

    def __init__(self, root: Path, *_: object) -> None:
        files = {unquote(each.name): each for each in (root / _ANSWERS).iterdir()}
        self._files = sorted(files.items(), key=lambda each: -len(each[0]))

    async def fetch(self, request: Request) -> Response:
        fitting = (path for glob, path in self._files if fnmatchcase(request.url, glob))
        if not (path := next(fitting, None)):
            raise FetchFailed(request.url, "HTTP 404", 404)
        body, headers = path.read_bytes(), {}
        while header := re.match(rb"< ([a-z-]+): (.*)\n", body):
            headers[header[1].decode()], body = header[2].decode("latin-1"), body[header.end() :]
        return Response(request.url, 200, headers, body, 1767225600)

    async def send(self, hop: Hop, allowance: Allowance) -> Response:
        allowance.spend(hop.request.is_extra)
        return await self.fetch(Request(hop.url))

    def forget(self, hop: Hop) -> None:
        """Nothing is cached."""

    async def close(self) -> None:
        """Nothing is open."""


def answers(path: Path, root: Path, random: Random) -> object:
    """A whole check and its report, since what a reader lets through may trip a policy."""
    day, options = date(2026, 3, 10), FetchOptions(progress=mock.Mock(), replay=root)
    context = Context(root=root, settings=load_settings(root, ECOSYSTEMS), as_of=day, today=day)
    with Ledger.in_memory() as ledger, mock.patch.object(run, "Replay", _Upstream):
        writer = AtOnce(context, ledger, RUN, False)
        pending = PendingCheck.of_all(writer, options, watched_items(context))
        scan = pending.result(run_queue(pending.queue, day))
    others = (view_for(each, context) for each in ("markdown", "sarif", "csv", "ics", "html"))
    report = "".join(as_json.scan(scan)), random.choice([as_table.render, *others])(scan, Layout())
    return {each.check for each in scan.items} == {"ok"} and report


def boards(path: Path, root: Path, _: Random) -> object:
    mapped = load_settings(root, ECOSYSTEMS).leaderboard
    reading = asyncio.run(read_tables(mapped, Get(_Upstream(root).fetch), {}))
    return not reading.problems and reading.scores


def cassettes(path: Path, root: Path, _: Random) -> object:
    replay = Replay(path, date.max)

    async def replayed() -> list[Response]:
        found = []
        for url in re.findall(r'"url": "([^"]*)"', path.read_text(errors="replace")):
            with suppress(FetchFailed):
                found.append(await replay.send(Hop(url, url, False, Request(url)), mock.Mock()))
        return found

    return asyncio.run(replayed())


def figures(path: Path, root: Path, random: Random) -> object:
    """Numbers and dates whose value is known are read rightly, and then mutated."""
    number = Decimal(random.randint(-(10**8), 10**8)).scaleb(-random.randint(0, 6))
    mark, group = random.choice((".,", ",.", ". ", ", ", ".'"))
    cell = f"{number:,f}".translate({ord("."): mark, ord(","): group})
    cell += random.choice(("", "%", " ± 0.3", "*", " (+1.2)"))
    assert numbers.number(cell, mark) == number, cell
    day = date.fromordinal(random.randint(730120, 766644))
    spelt = day.strftime(random.choice(("%F", "%B %d, %Y", "%d %b %Y", "%m/%d/%Y", "%d.%m.%Y")))
    assert DateParser().days(f"Ends on {spelt}.") == [day], spelt
    text = mutated(mutated(random.choice((cell, spelt)), random), random)
    return DateParser(written_on=day).days(text), numbers.number(text, random.choice((mark, None)))


def _served(path: Path, parse: Callable[[Response], object]) -> object:
    with suppress(UnicodeDecodeError, RecursionError):  # `Get` makes a failed fetch of these
        return parse(Response(f"https://board.example/{path.name}", 200, {}, path.read_bytes(), 0))
    return None


def _in_this_process(task: pages.Task) -> object:
    """Far quicker than the worker, whose own limits make a hang a refusal."""
    try:
        return pages.outline_of(task)
    except Hang:
        return "past the worker's limits"


FAMILIES = {
    each.__name__: each
    for each in (manifests, settings, results, tables, boards, answers, notices, cassettes, figures)
}


def _files(folders: list[Path]) -> Iterator[Sample]:
    for path in sorted(path for folder in folders for path in folder.rglob("*") if path.is_file()):
        text = path.read_text(errors="replace")
        yield Sample(".github/workflows/" * (path.parent.name == "workflows") + path.name, text)
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            for entry in json.loads(text)["log"]["entries"]:
                ending = Path(entry["request"]["url"]).suffix[:5]
                yield Sample(f"body{ending}", entry["response"]["content"]["text"])


def seeds(family: str) -> Iterator[Sample]:
    for folder in re.split(r"(?m)^=== ", _SEEDS.read_text(encoding="utf-8"))[1:]:
        own, *parts = re.split(r"(?m)^>>> (.*)\n", folder)
        files = tuple(zip(parts[::2], parts[1::2], strict=True))
        if own.strip() == family:
            yield from (Sample(*each, tuple(e for e in files if e != each)) for each in files)


def _content(name: str, text: str, damage: Random | None) -> bytes:
    """A binary format is packed from the text, and may then have some bytes changed."""
    content, packed, ending = text.encode(errors="surrogatepass"), io.BytesIO(), Path(name).suffix
    if ending in _PACKED:
        with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
            archive.writestr(_PACKED[ending], content)
    elif ending == ".parquet":
        from pyarrow import csv, parquet

        with suppress(ValueError):
            parquet.write_table(csv.read_csv(io.BytesIO(content)), packed)
    if not (body := bytearray(packed.getvalue())):
        return content
    while damage and damage.random() < 0.6:
        body[damage.randrange(len(body))] = damage.randrange(256)
    return bytes(body)


def _write(sample: Sample, folder: str, damage: Random | None) -> Path:
    for name, text in (*sample.beside, (sample.name, sample.text)):
        if name.startswith("GET "):
            name = f"{_ANSWERS}/{quote(name.removeprefix('GET '), safe='')}"
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_content(name, text, damage))
    return path


def outcome_of(family: str, sample: Sample, random: Random, damage: Random | None = None) -> str:
    """ "read", "refused", or the kind of fault."""
    with tempfile.TemporaryDirectory() as folder:
        path = _write(sample, folder, damage)
        signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS.get(family, 2))
        try:
            result = FAMILIES[family](path, Path(folder), random)
            msgspec.json.encode(result, enc_hook=str)
        except _OURS:
            return "refused"
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = (each for each in frames if re.search("/fetcher/|/policies/", each.filename))
            last = [frames[0], *ours][-1]
            return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return "read" if result else "refused"


def _cpu_seconds() -> float:
    """With those of the workers."""
    return sum(os.times()[:4])


def _hang(*_: object) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--seconds", type=float, default=180, help="of CPU")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    family, random = arguments.family, Random(arguments.seed)
    signal.signal(signal.SIGVTALRM, _hang)
    samples: dict[str, list[Sample]] = {}  # by name, so that a rare kind of file has its turn
    is_seeded_only = family in ("answers", "boards")  # they need several files that fit together
    for each in () if is_seeded_only else dict.fromkeys(_files(arguments.folders or [_FIXTURES])):
        if len(each.text) < _LARGEST_SAMPLE and outcome_of(family, each, random) == "read":
            samples.setdefault(each.name, []).append(each)
    for each in () if arguments.folders else seeds(family):
        samples.setdefault(each.name, []).append(each)
    if not samples:
        parser.error(f"no file there is read as {family}")
    outcomes: Counter[str] = Counter()
    until = _cpu_seconds() + arguments.seconds
    while _cpu_seconds() < until:
        drawn = [random.choice(samples[name]) for name in random.choices([*samples], k=3)]
        sample = min(drawn[: random.randint(1, 3)], key=lambda each: len(each.text) // 2000)
        for _ in range(random.choice((1, 1, 2, 4))):
            sample = sample._replace(text=mutated(sample.text, random))
        damage = random.random()
        outcome = outcome_of(family, sample, random, Random(damage))
        if outcome not in ("read", "refused", *outcomes):
            kept = _write(sample, tempfile.mkdtemp(prefix="fuzz-"), Random(damage))
            print(f"{outcome}: {kept}", flush=True)
        outcomes[outcome] += 1
    print(f"{outcomes.total()} inputs from {sum(map(len, samples.values()))} samples")
    print(*(f"{times:>9} {outcome}" for outcome, times in outcomes.most_common()), sep="\n")
    sys.exit(bool(outcomes.keys() - {"read", "refused"}))


if __name__ == "__main__":
    with mock.patch.object(pages, "_in_worker", _in_this_process):
        main()
