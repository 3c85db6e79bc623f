import json
import re

import jsonschema
import msgspec
import pytest

import policies
from policies.base.digests import digest
from policies.scores import worked_example
from tests.support.project import REPOSITORY, SHARED, needs_shared

TEMPLATES = {
    "watch-item": policies.WatchItem,
    "deprecation-notice": policies.DeprecationNotice,
    "freshness-report": policies.FreshnessReport,
    "tombstone": policies.Tombstone,
    "score": policies.Score,
    "benchmark": policies.Benchmark,
    "watch-list": policies.WatchList,
    "comparison": policies.Comparison,
    "staleness-report": policies.StalenessReport,
}
MATCHING = {"^[0-9]{4}": "2026-02-28", "^https://": "https://a.example", "^[0-9a-f]": "a" * 64}


def noun(slug):
    packs = ("freshness-checks", "benchmark-scores")
    nouns = [n for p in packs for n in json.loads((SHARED / f"spec/{p}.json").read_text())["nouns"]]
    return next(each["value"] for each in nouns if each["slug"] == slug)


def instances(schema):
    """A valid instance first; then others that each differ from it at one bound or key."""
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if "enum" in schema:
        return [*schema["enum"], "other"]
    if "pattern" in schema:
        return [MATCHING[schema["pattern"][:9]], "x"]
    if "object" in kinds:
        options = {name: instances(inner) for name, inner in schema["properties"].items()}
        valid = {name: each[0] for name, each in options.items()}
        changed = [valid | {name: one} for name, each in options.items() for one in each[1:]]
        lacking = [{k: v for k, v in valid.items() if k != name} for name in valid]
        return [valid, *changed, *lacking, valid | {"extra": 1}]
    if "array" in kinds:
        first, *others = instances(schema["items"])
        low, high = schema["minItems"], schema["maxItems"]
        sized = [[first] * size for size in (low, low - 1, high, high + 1)]
        return [*sized, *([one] * max(low, 1) for one in others)]
    if "string" in kinds:
        found = ["x", "", "x" * schema["maxLength"], "x" * (schema["maxLength"] + 1)]
    elif "boolean" in kinds:
        found = [True, "x"]
    else:
        low, high = schema.get("minimum", 0), schema.get("maximum", 999)
        found = [low, low - 1, high, high + 1, low + 0.5]
    return [*found, None]


@needs_shared
@pytest.mark.parametrize("name", TEMPLATES)
def test_a_record_accepts_what_its_template_accepts_and_nothing_else(name):
    template = jsonschema.Draft202012Validator(noun(f"template.{name}")["schema"])
    verdicts = set()
    for instance in instances(template.schema):
        verdicts.add(is_valid := template.is_valid(instance))
        try:
            record = msgspec.convert(instance, TEMPLATES[name])
        except msgspec.ValidationError:
            assert not is_valid, instance
        else:
            assert is_valid, instance
            template.validate(json.loads(msgspec.json.encode(record)))
    assert verdicts == {True, False}


@needs_shared
def test_what_the_commands_print_validates_against_the_templates(example):
    items = example.json("freshness check --replay cassette.har")["items"]
    notices = [notice for item in items for notice in item["notices"]]
    scores = [
        each["score"] for each in example.json("scores refresh --replay cassette.har")["scores"]
    ]
    assert (len(notices), len(scores)) == (3, 5)
    for name, records in (("deprecation-notice", notices), ("score", scores)):
        for record in records:
            jsonschema.validate(record, noun(f"template.{name}")["schema"])


@needs_shared
def test_the_default_policies_and_the_worked_example_are_the_specs():
    ages = noun("freshness-policy")["default_max_age_days"]
    assert {kind: policies.FreshnessPolicy().max_age(kind) for kind in ages} == ages
    ages = noun("staleness-policy")["max_age_days"]
    assert {who: policies.StalenessPolicy().max_age(who) for who in ages} == ages
    spec = noun("example.staleness")
    assert msgspec.convert(spec["scores"], tuple[policies.ScoreFacts, ...]) == worked_example.SCORES
    expected = {k: (tuple(v["flags"]), v["status"]) for k, v in spec["expected"].items()}
    assert expected == worked_example.EXPECTED


def test_a_record_is_frozen_and_validated_when_it_is_built():
    fields = {"subject": "a", "version": "1", "reason": "broken", "replacement": "none"}
    tombstone = policies.Tombstone(**fields, evidence=["seen"], recorded_at="2026-02-28")
    assert tombstone.evidence == ("seen",)
    with pytest.raises(AttributeError):
        tombstone.subject = "b"
    with pytest.raises(ValueError, match="evidence"):
        policies.Tombstone(**fields, evidence=[], recorded_at="2026-02-28")
    with pytest.raises(ValueError, match="recorded_at is not a real date"):
        policies.Tombstone(**fields, evidence=["seen"], recorded_at="2026-02-30")


def test_the_digest_of_a_value():
    found = digest({"b": 1.0, "a": ["é", 0.5, None]})
    assert (found[:8], found[-8:]) == ("d28242c0", "111dd266")


def test_every_export_is_documented():
    documented = re.findall(r"`(\w+)[`(]", (REPOSITORY / "docs/api.md").read_text())
    assert set(policies.__all__) <= set(documented)
