"""Real result files, against their model-labelled cases."""

import re

import pytest

from tests.support.project import SHARED, corpus_index, needs_shared

ENTRIES = [entry for entry in corpus_index("results") if entry["cases"]]
# Where a case is not about a score's value: what every score of its subject must then show.
STATED = {
    r"/effective|/completed_samples": lambda score, value: score["sample_size"] == value,
    r"/num_fewshot": lambda score, value: f"num_fewshot={value}" in score["setup"]["settings"],
    r"/dataset/samples": lambda score, value: f"of {value}" in score["setup"]["settings"],
    r"/scored_samples": lambda score, _: score["value"] is not None,
    r"/dataset/revision": lambda score, _: score["benchmark"]["version"] == "unknown",
    r"/eval_library/version": lambda score, _: "unknown" not in score["setup"]["harness"],
    r"/evaluation_timestamp": lambda score, _: "published_at" not in score["source"],
}
NO_SCORE = re.compile(r"stderr|stddev|user|iterations|size_billions|_cv ")


@needs_shared
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry["file"])
def test_a_real_result_file_gives_its_labelled_scores(project, entry):
    named = [] if entry["cases"][0]["subject"] else ["--subject", "given"]
    arguments = ["scores import", SHARED / "corpus/results" / entry["file"], *named]
    scores = [each["score"] for each in project.json(*arguments)["scores"]]
    for case in entry["cases"]:
        subject = re.sub("_(mean|cv)$", "", case["subject"] or "given")
        own = [score for score in scores if score["subject"]["name"] == subject]
        values, value = [score["value"] for score in own], case["value"]
        assert own, case
        if holds := next((f for p, f in STATED.items() if re.search(p, case["pointer"])), None):
            assert all(holds(score, value) for score in own), case
        elif NO_SCORE.search(f"{case['subject']} {case['column_or_field']}"):
            assert value not in values, case
        elif value is None or "where" in case:  # an absent key, a failure, or one repetition
            assert (value in values) == (value is None and "where" in case), case
        else:
            hardware = {score["setup"]["hardware"] for score in own if score["value"] == value}
            assert hardware == {case["hardware"]}, case
    before = project.ledger.read_bytes()
    assert project.json(*arguments)["changes"]["confirmed"] == len(scores)
    assert project.ledger.read_bytes() == before
