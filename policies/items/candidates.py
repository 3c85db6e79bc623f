"""Whether a replacement fits a project's profile, and is worth a trial."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from policies.base.records import Count, Text300
from policies.items.facts import Facts, Specs
from policies.licences import licences

Result = Literal["pass", "fail", "unknown"]
_Price = Annotated[float, Meta(ge=0, le=1e9)]  # US dollars for a million tokens


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The hard constraints that a project puts on anything that it takes in."""

    allowed_licenses: tuple[Text300, ...] | None = None
    allow_gated: bool = True
    min_support_days: Count | None = None
    max_input_price: _Price | None = None
    max_output_price: _Price | None = None
    min_context: Count | None = None


class Constraint(Struct, frozen=True):
    constraint: str
    result: Result
    detail: str


def constraints(
    profile: Profile, facts: Facts | None, as_of: date, is_hosted_model: bool
) -> Iterator[Constraint]:
    """`facts` is None for a candidate that could not be read."""
    known = facts or Facts()
    if profile.allowed_licenses is not None:
        licence = known.license or known.latest_license
        allowed = licences.is_allowed(licence, profile.allowed_licenses)
        yield Constraint("allowed_licenses", _result(allowed), licence or "no licence was read")
    if not profile.allow_gated:
        details = {True: "access has to be asked for", False: "open", None: "upstream does not say"}
        is_open = None if known.gated is None else not known.gated
        yield Constraint("allow_gated", _result(is_open), details[known.gated])
    if profile.min_support_days:
        yield Constraint("min_support_days", *_support(profile.min_support_days, known, as_of))
    if is_hosted_model:
        yield from model_constraints(profile, known.specs)


def model_constraints(profile: Profile, specs: Specs | None) -> Iterator[Constraint]:
    known = specs or Specs(source_url="")
    for name, ceiling, price in (
        ("max_input_price", profile.max_input_price, known.input_price),
        ("max_output_price", profile.max_output_price, known.output_price),
    ):
        if ceiling is not None and price is None:
            yield Constraint(name, "unknown", "no catalogue gives its price")
        elif ceiling is not None and price is not None:
            detail = f"{dollars(price)} for a million tokens"
            yield Constraint(name, _result(price <= ceiling), detail)
    if profile.min_context and known.context:
        is_enough = known.context >= profile.min_context
        yield Constraint("min_context", _result(is_enough), f"{known.context:,} tokens")
    elif profile.min_context:
        yield Constraint("min_context", "unknown", "no catalogue gives its context")


def dollars(price: float | None) -> str:
    return "unknown" if price is None else f"${price:g}"


def _support(least_days: int, facts: Facts, as_of: date) -> tuple[Result, str]:
    if ends := [notice.removal_date for notice in facts.notices if notice.removal_date]:
        return _result((min(ends) - as_of).days >= least_days), f"it ends on {min(ends)}"
    if any(notice.has_ended(as_of) for notice in facts.notices):
        return "fail", "it has ended"
    if facts.notices or facts.gaps or facts.doubts or not (facts.listed or facts.is_offered):
        return "unknown", "upstream neither gives it an end nor lists it as live"
    if promised := facts.promised_until:
        if (promised - as_of).days < least_days:
            return "unknown", f"the vendor promises it only until {promised}"
        return "pass", f"the vendor promises it until {promised}"
    return "pass", "upstream lists it, and announces no end"


def _result(holds: bool | None) -> Result:
    return "unknown" if holds is None else "pass" if holds else "fail"
