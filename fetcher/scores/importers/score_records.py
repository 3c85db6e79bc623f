"""`template.score` records: in JSON one or a list, in CSV one a row."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

from fetcher.base.errors import InputError, MappingError
from fetcher.base.validation import convert, suggest
from fetcher.documents import delimited, numbers
from fetcher.documents.base import MISALIGNED, Table
from fetcher.scores.importers.base import Result, known
from policies.base.records import fitted
from policies.scores.comparability import UNKNOWN
from policies.scores.records import Claim, ScoreBenchmark, ScoreSource, Setup, Subject

DERIVED = ("status", "checked_at")  # a report works these out for its own date
_PARTS = {"benchmark": ScoreBenchmark, "subject": Subject, "source": ScoreSource, "setup": Setup}
_FIELDS = [
    *(f"{part}.{name}" for part, record in _PARTS.items() for name in record.__struct_fields__),
    *("value", "unit", "reported_by", "method", "sample_size", *DERIVED),
]
_REQUIRED = (
    *("benchmark.name", "benchmark.metric", "benchmark.direction", "subject.name"),
    *("value", "unit", "reported_by", "source.ref", "source.retrieved_at"),
)
_COUNTS = ("sample_size", "setup.batch_size")
_NUMBERS = ("value", "setup.accelerator_memory_gb", "setup.ram_gb", *_COUNTS)
_CHOICES = ("benchmark.direction", "subject.kind", "reported_by")
# `setup.hardware` may also be headed `setup_hardware`, `Setup hardware` or `hardware`.
_FIELD_OF = {
    spelling: field
    for field in _FIELDS
    for name in (field, field.removesuffix(".name").removesuffix(".ref").rpartition(".")[2])
    for dot, underscore in product("._ ", "_ ")
    for spelling in [name.replace("_", underscore).replace(".", dot)]
}


def read_json(data: object, name: str) -> Iterator[Result]:
    for number, record in enumerate(data if isinstance(data, list) else [data], 1):
        place = f"{name}: record {number}" if isinstance(data, list) else name
        yield result_of(convert(record, dict[str, Any], place), place)


def result_of(record: dict[str, Any], place: str) -> Result:
    whole = {key: value for key, value in record.items() if key not in DERIVED}
    claim = convert(fitted(whole, Claim), Claim, place)
    benchmark, subject = whole["benchmark"], whole["subject"]
    return Result(
        benchmark=benchmark["name"],
        version=None if benchmark["version"] == UNKNOWN else benchmark["version"],
        split=benchmark.get("split", ""),
        metric=benchmark["metric"],
        direction=claim.benchmark.direction,
        subject=subject["name"],
        subject_version=subject["exact_version"],
        kind=claim.subject.kind,
        value=claim.value,
        unit=None if claim.unit == UNKNOWN else whole["unit"],
        reported_by=claim.reported_by,
        source=whole["source"],
        setup=whole["setup"],
        method=whole["method"],
        sample_size=claim.sample_size,
    )


def read_csv(text: str, name: str) -> Iterator[Result]:
    try:
        table = delimited.table_of(text, _FIELD_OF)
    except MappingError as error:
        raise InputError(f"{name}: {error}") from error
    fields = _fields(table, name)
    rows = [{field: row.get(column, "") for column, field in fields.items()} for row in table.rows]
    mark = numbers.decimal_mark(row.get(field, "") for row in rows for field in _NUMBERS)
    for number, row in enumerate(rows, 1):
        place = f"{name}: row {number} under the header"
        if problem := table.rows[number - 1].get(MISALIGNED):
            raise InputError(f"{place}: it {problem}; give each blank cell its separator")
        if "%" in row["value"] and row["unit"] != "%":
            raise InputError(f"{place}: the value {row['value']!r} is not in {row['unit']!r}")
        cells: dict[str, Any] = {}
        for field, cell in row.items():
            if field in _NUMBERS:
                cells[field] = _number(cell, field, mark, table.likely_mark, place)
            elif field.startswith("setup."):
                cells[field] = known(cell)
            elif cell:
                cells[field] = cell.lower() if field in _CHOICES else " ".join(cell.split())
        if blank := [field for field in _REQUIRED if field not in cells]:
            raise InputError(f"{place}: {blank[0]} is blank; fill it in, or remove the row")
        yield result_of(_record(cells), place)


def _fields(table: Table, name: str) -> dict[str, str]:
    columns = [column for column in table.columns if column != "_index"]
    fields = {c: _FIELD_OF[c.casefold()] for c in columns if c.casefold() in _FIELD_OF}
    # Passing over a column could make unlike setups look alike.
    if fields and (unknown := [column for column in columns if column not in fields]):
        hint = suggest(unknown[0], _FIELDS)
        raise InputError(f"{name}: rename or remove the column {unknown[0]!r}; {hint}")
    if missing := [field for field in _REQUIRED if field not in fields.values()]:
        raise InputError(f"{name}: add these columns to the header: {', '.join(missing)}")
    uses = Counter(fields[column] for column in columns)
    if twice := [field for field, times in uses.items() if times > 1]:
        raise InputError(f"{name}: two columns give {twice[0]}; remove one")
    return fields


def _number(cell: str, field: str, mark: str | None, likely: str, place: str) -> float | None:
    if cell.lower() in numbers.NO_VALUE:
        return None
    readings = {n for point in mark or ".," if (n := numbers.number(cell, point)) is not None}
    if field in _COUNTS:
        readings = {n for n in readings if n == int(n)}
    if len(readings) > 1 and likely == "." and "," not in cell:
        readings = {n for n in readings if n == numbers.number(cell, ".")}
    if len(readings) > 1:
        raise InputError(
            f"{place}: {field} {cell!r} may have a decimal mark or a thousands separator; add a "
            "0 to the decimals, or remove the separator"
        )
    if not readings:
        kind = "a whole number" if field in _COUNTS else "a number"
        raise InputError(f"{place}: {field} {cell[:60]!r} is not {kind}; correct or clear it")
    return int(readings.pop()) if field in _COUNTS else float(readings.pop())


def _record(cells: dict[str, Any]) -> dict[str, Any]:
    record: dict[str, Any] = {
        "benchmark": {"version": UNKNOWN},
        "subject": {"exact_version": cells["subject.name"], "kind": "model"},
        "source": {},
        "setup": {"hardware": None},
        "method": "Not stated by the source.",
    }
    for field, cell in cells.items():
        part, _, leaf = field.rpartition(".")
        (record[part] if part else record)[leaf] = cell
    return record
