"""What the readers of result files share."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct, field

from fetcher.documents import numbers
from policies.base.digests import digest
from policies.base.records import timestamp
from policies.scores.records import Direction, Reporter, SubjectKind
from policies.scores.staleness import exact

FRACTION = "fraction"
_LONGEST_SETTING = 60
_MOST_LABELS = 4
_NOT_STATED = numbers.NO_VALUE - {"oom"} | {"could not collect"}
_LOWER_IS_BETTER = re.compile(
    r"(?i)(?<![a-z])(?:[wcp]er|loss|perplexity|ppl|bits_per_byte|bpb|r?mse|mae|mape|ter|der|eer"
    r"|fid|errors?|brier|latency|likelihood_difference|pct_stereotype|nll|ece|lpips|rtf|ttft)(?![a-z])"
)
_COST = re.compile(
    r"(?i)(?<![a-z])(?:time|runtime|duration|cost|price|memory|energy|hallucinations?|toxicity)"
    r"(?![a-z])"
)
_HIGHER_IS_BETTER = re.compile(
    r"(?i)(?<![a-z])(?:acc|accuracy|exact.?match|em|pass|mc[12]|f1|precision|recall|auc|auroc|mcc"
    r"|(?:sacre)?bleu|rouge\w*|chrf|meteor|m?ap|ndcg|mrr|m?iou|pearsonr?|spearmanr?|correlation"
    r"|psnr|ssim|reward|win.?rate|resolved|throughput|rtfx|v_measure)(?![a-z])"
)
_SHARE_OF_ANSWERS = re.compile(r"(?i)(?<![a-z])(?:acc|accuracy|exact_match|pass(?:@|_at_)|mc[12])")
_UNCERTAINTY = re.compile(r"(?i)(?:^|_)(?:stderr|std|stddev|var)(?:_|$)")


class Result(Struct, frozen=True, kw_only=True):
    """One number as a file states it, with no text cut. None means that the file does not say."""

    benchmark: str
    version: str | None = None
    split: str = ""
    metric: str
    direction: Direction | None
    subject: str | None
    subject_version: str | None = None
    kind: SubjectKind = "model"
    value: float | None
    unit: str | None = None
    reported_by: Reporter = "community"
    source: Mapping[str, str] = field(default_factory=dict)  # fields of a `ScoreSource`
    setup: Mapping[str, Any] = field(default_factory=dict)  # fields of a `Setup`
    method: str
    sample_size: int | None = None
    why_null: str = ""

    @property
    def label(self) -> str:
        return " / ".join(filter(None, (self.subject, self.benchmark, self.split, self.metric)))

    @property
    def is_record(self) -> bool:
        """A score record has a source and a date of its own. A tool's output has the file's."""
        return "ref" in self.source


def picked(results: Sequence[Result], text: str) -> list[Result]:
    """Those whose label is `text`, or else ends with it as a whole part, or else holds it."""
    return (
        [each for each in results if each.label == text]
        or [each for each in results if each.label.endswith(f" / {text}")]
        or [each for each in results if text in each.label]
    )


def labels(results: Sequence[Result]) -> str:
    return ", ".join(repr(each.label) for each in results[:_MOST_LABELS])


def scaled(value: float, factor: float) -> float | None:
    """As in decimals, so that 0.798 gives 79.8. None if it is too large."""
    return None if finite(value * factor) is None else float(exact(value) * exact(factor))


def known(value: object) -> str | None:
    """The text, or None where it only says that it is not known."""
    text = "" if value is None else " ".join(str(value).split())
    return None if text.lower() in _NOT_STATED else text


def finite(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) <= 1e308 else None  # false of NaN too


def written_number(value: object) -> float | None:
    """A number as people type it into YAML: `0.9`, `91.4%` or `20.0 ± 1.2`."""
    with suppress(numbers.AmbiguousNumber):
        number = numbers.number(str(value), None)
        return None if number is None else finite(float(number))
    return None


def written_unit(value: object) -> str | None:
    return "%" if "%" in str(value) else None


def positive(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"[1-9][0-9]{0,14}", str(value)) else None


def published(when: object) -> dict[str, str]:
    """The source's date, from a date or from Unix seconds."""
    text = known(when) or ""
    if re.fullmatch(r"\d{9,10}(?:\.\d*)?", text):
        text = timestamp(int(float(text)))
    return {"published_at": text} if text else {}


def harness(name: str, version: object) -> str:
    return " ".join(filter(None, (name, known(version))))


def settings(*groups: Mapping[str, object]) -> str | None:
    """`name=value; …`. A long value, such as a prompt, is replaced by its digest."""
    parts = []
    merged = {str(name): value for group in groups for name, value in group.items()}
    for name, value in sorted(merged.items()):
        if value not in (None, "", [], {}):
            text = value if isinstance(value, str) else json.dumps(value, default=str)
            is_plain = len(text) <= _LONGEST_SETTING and text.isprintable() and ";" not in text
            parts.append(f"{name}={text if is_plain else '#' + digest(ascii(text))[:12]}")
    return "; ".join(parts) or None


def hardware(accelerators: Iterable[str], cpu: str | None) -> str | None:
    cards = [name if n == 1 else f"{n} x {name}" for name, n in Counter(accelerators).items()]
    return "; ".join(filter(None, [*cards, cpu])) or None


def usual_direction(metric: str) -> Direction | None:
    """For a file that does not say which way is better. None if the name does not tell either."""
    is_lower = _LOWER_IS_BETTER.search(metric) or _COST.search(metric)
    is_higher = _HIGHER_IS_BETTER.search(metric)
    return None if bool(is_lower) == bool(is_higher) else "lower" if is_lower else "higher"


def direction_of_task(task: str) -> Direction | None:
    """A task may be about time or memory without measuring it."""
    return usual_direction(_COST.sub("", task))


def harness_unit(metric: str, value: float | None) -> str | None:
    """The harnesses give accuracies as fractions. Their other metrics may be on any scale."""
    return FRACTION if _SHARE_OF_ANSWERS.search(metric) and 0 <= (value or 0) <= 1 else None


def is_uncertainty(metric: str) -> bool:
    return bool(_UNCERTAINTY.search(metric))
