"""What can be said of a goal. The patterns ask about nothing else."""

from collections.abc import Mapping
from typing import Literal

Trait = Literal[
    "fits_one_worker",
    "one_permission",
    "key_unknown",
    "cheap_probe",
    "independent_parts",
    "parallel_saves_time",
    "approach_unclear",
    "cheap_attempts",
    "external_effects",
    "needs_reviewer",
    "shared_result",
    "settled_by_checks",
    "reported_failure",
    "reproducible",
    "measurable_claim",
    "many_sources",
    "cheap_collection",
    "needs_authority",
    "comparable_options",
]

MEANING: Mapping[Trait, str] = {
    "fits_one_worker": "one worker has the room and the time for all of it",
    "one_permission": "every step runs under the same permissions",
    "key_unknown": "the whole approach hangs on one open question",
    "cheap_probe": "answering it costs far less than the work",
    "independent_parts": "its parts can be done and checked apart",
    "parallel_saves_time": "doing them side by side is much quicker",
    "approach_unclear": "nobody knows which approach is best",
    "cheap_attempts": "trying several costs less than choosing wrongly",
    "external_effects": "an attempt would change something outside the project",
    "needs_reviewer": "someone other than the author has to approve it",
    "shared_result": "others will rely on the result",
    "settled_by_checks": "automatic checks leave nothing to judge",
    "reported_failure": "something is known to be broken",
    "reproducible": "the fault can be shown here",
    "measurable_claim": "a change is said to be as good or better, and that can be measured",
    "many_sources": "there are many sources to read, whose news overlaps",
    "cheap_collection": "reading one is mechanical and cheap",
    "needs_authority": "the choice is a person's, by taste, policy or authority",
    "comparable_options": "the options can be laid out side by side",
}
