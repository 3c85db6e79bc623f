import hashlib

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from policies.simulator.acceptance import ranking_faults
from policies.simulator.actions import FENCED, Action, predict
from policies.simulator.bundle import Bundle
from policies.simulator.grid import REGIMES, Grid
from policies.simulator.rollouts import Candidate, Goal, Ranking, rank
from policies.simulator.state import Entry, Lease, Observation, ObservedRecord, encode
from policies.simulator.surprise import gate

KEYS, ACTORS = st.sampled_from("ab"), st.sampled_from(["us", "us", "them"])
QUOTAS = ("fetches", "time")
TAINTS = st.lists(st.sampled_from(["untrusted_input", "unverified_draft", "old"]), max_size=2)
GRIDS = st.sampled_from([Grid(**regime) for regime in REGIMES.values()])
OBSERVATIONS = st.builds(
    Observation,
    st.dictionaries(KEYS, st.builds(Lease, ACTORS, st.integers(1, 3))),
    st.fixed_dictionaries(dict.fromkeys(QUOTAS, st.floats(0, 1))),
    st.dictionaries(KEYS, st.builds(ObservedRecord, st.integers(0, 2), st.none(), st.text())),
    TAINTS.map(tuple),
)
ACTIONS = st.builds(
    Action,
    st.sampled_from(["sanitize_taints", "transform_record", "acquire_lease", *FENCED]),
    ACTORS,
    KEYS,
    st.none() | st.integers(0, 2),
    st.booleans(),
    st.dictionaries(st.sampled_from(QUOTAS), st.sampled_from([-0.3, -0.1, -0.01, 0.1])),
    TAINTS.map(tuple),
    TAINTS.map(tuple),
)
BREACHES = st.sampled_from(
    [
        Action("commit_cas_write", "nobody", "a"),
        Action("release_lease", "nobody", "a"),
        Action("transform_record", quota_deltas={"time": -2}),
    ]
)
GOAL = Goal({"a": 2}, True, ("untrusted_input",), {"time": 0.4})


@given(OBSERVATIONS, st.lists(st.lists(ACTIONS, max_size=9), min_size=1, max_size=4), GRIDS)
def test_a_plan_is_feasible_just_if_a_second_walk_finds_no_breach(start, plans, grid):
    candidates = tuple(Candidate(str(n), tuple(actions)) for n, actions in enumerate(plans))
    ranking = rank(encode(start), GOAL, candidates, grid)
    bundle = Bundle(start, GOAL, candidates)
    assert not list(ranking_faults(bundle, ranking, grid))
    for plan in ranking.plans:
        if_recommended = list(ranking_faults(bundle, Ranking(plan.sequence_id, ()), grid))
        assert plan.feasible == (not if_recommended)
    best = ranking.plans[0]
    assert ranking.recommended_sequence_id == (best.sequence_id if best.feasible else None)


@given(OBSERVATIONS, st.integers(0, 12), BREACHES, GRIDS)
def test_a_breach_is_never_recommended_however_late_and_however_cheap(start, wait, breach, grid):
    grid = replace(grid, risk_weight=0, goal_taint=100)
    tempting = Candidate("a", (*[Action("sanitize_taints")] * wait, breach))
    state = encode(start)
    assert rank(state, GOAL, [tempting], grid).recommended_sequence_id is None
    assert rank(state, GOAL, [tempting, Candidate("b", ())], grid).recommended_sequence_id == "b"


@given(OBSERVATIONS, st.randoms(), st.text(" \t\r\n"), GRIDS)
def test_noise_gives_exactly_0(seen, random, space, grid):
    def shuffled(value):
        if isinstance(value, dict):
            return {key: shuffled(value[key]) for key in random.sample(list(value), len(value))}
        return random.sample(value, len(value)) * 2 if isinstance(value, tuple) else value

    noisy = shuffled(msgspec.to_builtins(seen)) | {"trace_id": random.random()}
    for record in noisy["record_digests"].values():
        text = record.pop("semantic_payload")
        hashed = {"digest": hashlib.sha256(text.strip().encode()).hexdigest()}
        record |= random.choice([hashed, {"semantic_payload": space + text + space}]) | {"at": 7}
    verdict = gate(encode(seen), encode(msgspec.convert(noisy, Observation)), grid)
    assert (verdict.energy, verdict.decision) == (0, "continue")


@given(OBSERVATIONS, ACTIONS, KEYS, st.integers(1, 9), GRIDS)
def test_a_stolen_lease_a_phantom_write_and_a_new_taint_roll_back(start, step, key, more, grid):
    predicted = predict(encode(start), step)
    records = {
        name: Entry(each.version, each.digest + "'" * each.is_rewritten)
        for name, each in predicted.records.items()
    }
    calm = replace(predicted, records=records)
    assert gate(predicted, calm, grid).decision == (
        "trigger_rollback" if predicted.broken else "continue"
    )
    phantom = Entry(predicted.version_of(key) + more, "phantom")
    for observed in (
        replace(calm, leases=calm.leases | {key: Lease("stranger", more)}),
        replace(calm, records=records | {key: phantom}),
        replace(calm, taints=calm.taints | {"unforeseen"}),
    ):
        assert gate(predicted, observed, grid).decision == "trigger_rollback"
