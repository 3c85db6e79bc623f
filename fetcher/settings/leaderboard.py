"""A `[[leaderboard]]` table: where a board is, and how its rows become scores."""

import re
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import tomli
from msgspec import Meta, field, to_builtins
from msgspec.structs import astuple

from fetcher.base.validation import suggest
from fetcher.settings.base import Table, check_url
from policies.base.records import MaxAge
from policies.scores.records import Direction, Reporter, SubjectKind

Template = Annotated[str, Meta(min_length=1)]
Cell = str | int | float | bool
Format = Literal["json", "jsonl", "yaml", "csv", "parquet", "javascript", "html", "markdown"]
PAGE_FORMATS = ("html", "markdown")

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_MERGED_KEY_BY_KEY = ("benchmark", "setup", "columns", "where")
_DIGESTED_IF_SET = ("files", "member", "embedded", "mean_over")


def columns_in(template: object) -> list[str]:
    return list(filter(None, PLACEHOLDER.findall(str(template))))


class DerivedColumn(Table, frozen=True):
    source: str = field(name="from")
    regex: str = "(.*)"
    map: dict[str, str] | None = None

    def __post_init__(self) -> None:
        try:
            re.compile(self.regex)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"regex is not valid: {error}") from None


class BenchmarkTemplates(Table, frozen=True, kw_only=True):
    name: Template
    version: Template = "unknown"
    split: str = ""
    metric: Template
    direction: Template


class SetupTemplates(Table, frozen=True):
    hardware: str = ""
    accelerator_memory_gb: str | int | float = ""
    cpu: str = ""
    ram_gb: str | int | float = ""
    os: str = ""
    precision: str = ""
    batch_size: str | int = ""
    harness: str = ""
    settings: str = ""


class Leaderboard(Table, frozen=True, kw_only=True):
    preset: str = ""
    name: str = ""
    url: str
    format: Format | None = None
    files: Template | None = None
    member: Template | None = None
    embedded: Template | None = None
    rows: Template | None = None
    table: Annotated[int, Meta(ge=0)] | Template | None = None
    fill_down: tuple[str, ...] = ()
    transpose: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    columns: dict[str, DerivedColumn] = field(default_factory=dict)
    where: dict[str, Cell | tuple[Cell, ...]] = field(default_factory=dict)
    benchmark: BenchmarkTemplates
    unit: Template
    subject: Template
    value: Template
    key: tuple[str, ...] = ()
    mean_over: tuple[str, ...] = ()
    setup: SetupTemplates = SetupTemplates()
    required_setup_fields: tuple[str, ...] | None = None  # None: the board does not say
    subjects: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    subject_version: str = ""
    subject_kind: Template = "model"
    upstream: str = ""
    published_at: str = ""
    sample_size: str | int = ""
    reported_by: Template = "leaderboard"
    method: str = ""
    why: str = ""
    max_age_days: MaxAge | None = None
    null_values: tuple[Cell, ...] = ()
    decimal: Literal[".", ","] | None = None
    scale: Annotated[float, Meta(ge=-1e100, le=1e100)] = 1

    def __post_init__(self) -> None:
        check_url("url", self.url)
        if not columns_in(self.value):
            raise ValueError(f'value must name a column in braces, such as "{{{self.value}}}"')
        for key, template, choices in (
            ("benchmark.direction", self.benchmark.direction, get_args(Direction)),
            ("subject_kind", self.subject_kind, get_args(SubjectKind)),
            ("reported_by", self.reported_by, get_args(Reporter)),
        ):
            if not columns_in(template) and template not in choices:
                raise ValueError(f"{key} cannot be {template!r}; {suggest(template, choices)}")
        wanted = (each if isinstance(each, tuple) else (each,) for each in self.where.values())
        for cell in chain(self.null_values, astuple(self.setup), *wanted):
            if isinstance(cell, float) and not isfinite(cell):
                raise ValueError(f'{cell} is no number that a score can hold; write it as "{cell}"')
        if self.embedded and self.table is not None:
            raise ValueError("`embedded` is for a page's scripts, `table` for its tables; keep one")
        is_page = self.format in PAGE_FORMATS and not self.embedded
        if self.rows and (self.table is not None or is_page):
            raise ValueError("`rows` is for JSON and YAML, `table` for HTML and Markdown; keep one")
        derived_from = [column.source for column in self.columns.values()]
        if self.transpose and "_value" not in (*columns_in(self.value), *derived_from):
            raise ValueError('with `transpose`, the number is in "{_value}"; set value to that')
        for key, expression in (("rows", self.rows), ("files", self.files)):
            if expression:
                _check_jmespath(key, expression)

    @property
    def digested(self) -> dict[str, Any]:
        """What the ledger knows this mapping by, which a release's new keys must not change."""
        keys = to_builtins(self)
        del keys["required_setup_fields"]
        return {key: value for key, value in keys.items() if value or key not in _DIGESTED_IF_SET}

    @property
    def title(self) -> str:
        """The name that is part of each score's identity."""
        return self.name or self.url

    @property
    def source_columns(self) -> list[str]:
        """The columns that the document itself has to have."""
        templates = (
            *(self.subject, self.value, self.unit, self.subject_version, self.subject_kind),
            *(self.published_at, self.sample_size, self.reported_by, self.method, self.upstream),
            *astuple(self.benchmark),
            *astuple(self.setup),
        )
        used = [name for template in templates for name in columns_in(template)]
        used += (*self.key, *self.where, *self.mean_over)
        needed = [name for name in used if name not in self.columns]
        derived: set[str] = set()
        for name, column in self.columns.items():
            if column.source not in derived:
                needed.append(column.source)
            derived.add(name)
        made = ("_column", "_value") if self.transpose else ()
        needed += (*self.fill_down, *(self.transpose or ()))
        return [name for name in dict.fromkeys(needed) if name not in made]


def _check_jmespath(key: str, expression: str) -> None:
    import jmespath

    try:
        jmespath.compile(expression)
    except (ValueError, RecursionError) as error:
        problem = str(error).partition("\n")[0].rstrip(":")
        raise ValueError(f"{key} is not valid JMESPath: {problem}") from None


def presets() -> dict[str, dict[str, Any]]:
    return tomli.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))


def with_preset(table: Any) -> Any:
    """A `[[leaderboard]]`'s own keys laid over its preset's. What is malformed passes as it is."""
    if not isinstance(table, dict) or "preset" not in table:
        return table
    name, known = str(table["preset"]), presets()
    if name not in known:
        raise ValueError(f"unknown preset {name!r}; {suggest(name, known)}")
    preset = known[name]
    joined = {
        key: preset.get(key, {}) | table[key]
        for key in _MERGED_KEY_BY_KEY
        if isinstance(table.get(key), dict)
    }
    return {"name": name} | preset | table | joined
