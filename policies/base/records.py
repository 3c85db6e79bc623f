"""What every record shares: validation on construction, and the common field types."""

from datetime import UTC, date, datetime
from functools import cache, lru_cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta, inspect

Text40 = Annotated[str, Meta(min_length=1, max_length=40)]
Text60 = Annotated[str, Meta(min_length=1, max_length=60)]
Text120 = Annotated[str, Meta(min_length=1, max_length=120)]
Text160 = Annotated[str, Meta(min_length=1, max_length=160)]
Text300 = Annotated[str, Meta(min_length=1, max_length=300)]
Text400 = Annotated[str, Meta(min_length=1, max_length=400)]
Text600 = Annotated[str, Meta(min_length=1, max_length=600)]
Dated = Annotated[str, Meta(pattern="^[0-9]{4}-[0-9]{2}-[0-9]{2}", max_length=40)]
Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}$", max_length=64)]
MaxAge = Annotated[int, Meta(ge=1, le=365)]
Count = Annotated[int, Meta(ge=1)]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A frozen value that raises `ValueError` if it is built with a field out of bounds."""

    def __post_init__(self) -> None:
        twin, dated = _rules(type(self))
        try:
            checked = msgspec.convert(self, twin, from_attributes=True)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None
        for name in self.__struct_fields__:
            # Takes the converted value, so that a list given for a tuple cannot change later.
            msgspec.structs.force_setattr(self, name, getattr(checked, name))
        for name in dated:
            text = getattr(self, name)
            try:
                day_of(text)
            except ValueError:
                raise ValueError(f"{name} is not a real date: {text}") from None


@cache
def _rules(record: type[Record]) -> tuple[Any, list[str]]:
    """msgspec checks bounds only when it converts, so each record gets a plain twin to become."""
    fields = [(field.name, field.type) for field in msgspec.structs.fields(record)]
    dated = [name for name, kind in fields if kind == Dated]
    return msgspec.defstruct(record.__name__, fields), dated


def day_of(dated: str) -> date:
    return date.fromisoformat(dated[:10])


@lru_cache(maxsize=256)  # a run reads thousands of answers in a few seconds
def timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def cut(text: str, limit: int) -> str:
    """Fit text into a template's limit, marking the cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def fitted(fields: dict[str, Any], record: type[Record]) -> dict[str, Any]:
    """A record's fields, with each text cut to its limit."""
    limits = _limits(record)
    result = dict(fields)
    for name, value in fields.items():
        limit = limits.get(name)
        if isinstance(limit, int) and isinstance(value, str):
            result[name] = cut(value, limit)
        elif isinstance(limit, type) and isinstance(value, dict):
            result[name] = fitted(value, limit)
    return result


@cache
def _limits(record: type[Record]) -> dict[str, int | type | None]:
    """For each field, the longest text that it holds, or the record that is nested in it."""
    limits: dict[str, int | type | None] = {}
    for field in msgspec.structs.fields(record):
        found = inspect.type_info(field.type)
        for kind in found.types if isinstance(found, inspect.UnionType) else [found]:
            if isinstance(kind, inspect.StrType):
                limits[field.name] = kind.max_length
            elif isinstance(kind, inspect.StructType):
                limits[field.name] = kind.cls
    return limits
