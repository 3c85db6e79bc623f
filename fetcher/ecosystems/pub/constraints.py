"""pub's version constraints: `any`, `^1.2.3` and `>=1.2.3 <2.0.0`."""

import re

from policies.versions import ranges
from policies.versions.schemes import pub

_BOUND = re.compile(r"([<>]=?|)\s*(\d[\w.+-]*+)\s*")


def parse(text: str) -> ranges.Range | None:
    if text == "any":
        return ranges.comparisons(pub, [])
    if text.startswith("^") and (lowest := pub(text[1:].strip())):
        major, minor, _ = lowest.numbers
        # Unlike npm, pub lets `^0.0.1` reach 0.1.0.
        above = f"{major + 1}.0.0" if major else f"0.{minor + 1}.0"
        bounds = [(">=", text[1:].strip()), ("<", above)]
    elif text and not _BOUND.sub("", text):
        bounds = [(sign or "=", version) for sign, version in _BOUND.findall(text)]
    else:
        return None
    if not (within := ranges.comparisons(pub, bounds)):
        return None
    # `<2.0.0` shuts out the pre-releases of 2.0.0, unless the range starts at one of them.
    shut = {v.numbers for sign, t in bounds if sign == "<" and (v := pub(t)) and not v.channel}
    shut -= {v.numbers for sign, t in bounds if sign != "<" and (v := pub(t))}
    # pub takes a pre-release only where no stable release will do.
    return ranges.Range(
        lambda text: within.allows(text) and bool((v := pub(text)) and v.numbers not in shut)
    )
