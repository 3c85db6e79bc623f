"""Runs a verb for its receipts, and holds every line to our schema and to the spec's."""

import hashlib
import json
from collections import Counter
from functools import cache

from jsonschema import Draft202012Validator

from tests.support.project import SHARED, schema

VERBS = {
    "freshness scan": "scan-staleness",
    "freshness list": "scan-staleness",
    "freshness check": "check-deprecations",
    "freshness replacements": "propose-replacements",
    "freshness tombstone": "record-tombstone",
    "scores collect": "collect-scores",
    "scores import": "collect-scores",
    "scores refresh": "refresh-scores",
    "scores flag": "flag-stale",
    "scores situate": "situate-score",
    "scores compare": "compare-on-profile",
}


class Run(list):
    """The lines of one run."""

    exit_code = 0

    @property
    def outcomes(self):
        return [line["outcome"] for line in self]

    def all(self, field):
        return [each for line in self for each in line.get(field, [])]

    def values(self, role):
        return [each["value"] for each in self.all("artifacts") if each["role"] == role]

    def follow_ups(self, slug):
        return [each for each in self.all("proposed_verbs") if each["template_id"].endswith(slug)]

    @property
    def pins(self):
        return [each["ref"] for each in self.all("artifacts")]

    @property
    def failed(self):
        return {each["id"] for each in self.all("checks") if each["result"] == "fail"}


def receipts(project, line, *command):
    result = project.run(f"{line} --format receipt", *command)
    run = Run(map(json.loads, result.stdout.splitlines()))
    run.exit_code = result.exit_code
    assert run, result.stderr
    for envelope in run:
        schema("receipt").validate(envelope)
        assert all(
            each["ref"]["value_sha256"] == sha256(each["value"]) for each in envelope["artifacts"]
        )
        if SHARED.is_dir():
            _hold_to_spec(envelope, " ".join(line.split()[:2]))
    return run


def sha256(value):
    whole = json.loads(
        json.dumps(value), parse_float=lambda t: int(float(t)) if float(t) % 1 == 0 else float(t)
    )
    text = json.dumps(whole, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def spec(name):
    return json.loads((SHARED / "spec" / f"{name}.json").read_text())


@cache
def _by_slug(section):
    packs = ("freshness-checks", "benchmark-scores")
    return {each["slug"]: each | {"pack": pack} for pack in packs for each in spec(pack)[section]}


def _hold_to_spec(envelope, command):
    verb = _by_slug("verbs").get(VERBS.get(command))
    shape = spec("world-state-simulator")["tasks"][0]["brief"]["output_schema"]
    ready = verb["ready_outcome"] if verb else envelope["outcome"]
    own = {
        "outcome": {"enum": [ready, "no_change", "unknown", "blocked"]},
        "artifacts": shape["properties"]["artifacts"] | {"maxItems": 100},
    }
    Draft202012Validator(shape | {"properties": shape["properties"] | own}).validate(envelope)
    for follow_up in envelope.get("proposed_verbs", []):
        pack, slug = follow_up["template_id"].split(".")
        if pack != "tool-discovery":
            named = _by_slug("verbs")[slug]
            assert (pack, follow_up["kind"]) == (named["pack"], named["kind"])
    if verb and envelope["checks"]:
        _hold_artifacts(envelope["artifacts"], verb, is_valid=envelope["outcome"] != "unknown")
        wanted = {each["id"]: each["method"] for each in verb["acceptance"]}
        if command == "scores import":
            del wanted["within-allowance"]
        results = {each["id"]: each["result"] for each in envelope["checks"]}
        assert results.keys() == wanted.keys()
        if envelope["outcome"] == ready:
            assert results == {
                n: "not_run" if m == "judgment" else "pass" for n, m in wanted.items()
            }


def _hold_artifacts(artifacts, verb, is_valid):
    roles = {each["name"]: each for each in verb["produces"]}
    for role, number in Counter(each["role"] for each in artifacts).items():
        assert number <= roles[role].get("max", 1)
    for each in artifacts:
        if is_valid and (template := _by_slug("nouns").get(roles[each["role"]]["template"])):
            Draft202012Validator(template["value"]["schema"]).validate(each["value"])
        assert len(each["value"].get("items", ())) <= verb["slots"][0].get("max", 1)
