"""The worked bundle, whose figures can be followed by hand from docs/reference/simulator.md."""

import pytest

from policies.base.digests import digest


def step(op, **more):
    return {"op": op, "actor_id": "checker", "target_key": "lark-2", **more}


CLEAN, TAKE, WRITE = step("sanitize_taints"), step("acquire_lease"), step("commit_cas_write")


def test_the_reference_plans_get_their_ranks_and_energies(plan):
    report, code = plan("simulate")
    assert [tuple(each.values()) for each in report.pop("plans")] == [
        ("careful", True, [], 0, 0.3925),
        ("wasteful", True, [], 1.25, 0.5625),
        ("reckless", False, ["lease_fenced", "taint_isolated"], 5, 10.375),
    ]
    assert (report["recommended_sequence_id"], code) == ("careful", 0)


def test_the_reference_observations_get_their_decisions(plan):
    report, code = plan("gate")
    assert [
        (round(each["energy"] - each["terms"]["latent"], 6), each["decision"])
        for each in report["observations"]
    ] == [(0, "continue"), *((energy, "trigger_rollback") for energy in (1.5, 1.5, 8.8708))]
    assert (report["observations"][0]["energy"], code) == (0, 0)


def test_the_reference_receipt_is_reproduced(plan, bundle):
    head = {"schema": 1, "as_of": "2026-03-01", "outcome": "world_state_simulator_verified"}
    assert plan("verify --as-of 2026-03-01") == (head | bundle["expected_receipt"], 0)


def test_labels_are_dropped_but_no_quota_of_the_same_name(plan, bundle):
    bundle |= {"$schema": "x", "bundle_id": "x", "generated_at": "x"}
    bundle["goal"]["description"] = "x"
    for each in bundle["candidate_sequences"]:
        each["name"] = each["actions"][0]["action_id"] = "x"
    assert plan("verify")[1] == 0
    bundle["initial_observation"]["resource_quotas"]["notes"] = -1
    assert plan("simulate")[0]["recommended_sequence_id"] is None


@pytest.mark.parametrize(
    ("verb", "outcome"),
    [
        ("simulate", "rollout_trajectories_ranked"),
        ("gate", "epistemic_surprise_gated"),
        ("verify", "world_state_simulator_verified"),
    ],
)
def test_a_receipt_refers_to_its_artifacts_by_digest(plan, verb, outcome):
    receipt, _ = plan(verb, "receipt")
    (artifact,) = receipt["artifacts"]
    assert (receipt["outcome"], {each["result"] for each in receipt["checks"]}) == (
        outcome,
        {"pass"},
    )
    assert artifact["ref"]["value_sha256"] == digest(artifact["value"])


@pytest.mark.parametrize(
    ("actions", "violations"),
    [
        ([CLEAN, TAKE, WRITE, step("commit_cas_write", expected_version=2)], []),
        ([CLEAN, TAKE, step("commit_cas_write", expected_version=2)], ["cas_version_monotonic"]),
        ([TAKE, WRITE, CLEAN], ["taint_isolated"]),
        ([step("sanitize_taints", clears_taints=["other"]), TAKE, WRITE], ["taint_isolated"]),
        ([TAKE, step("acquire_lease", actor_id="stranger")], ["lease_fenced"]),
        ([step("release_lease")], ["lease_fenced"]),
        ([step("transform_record", quota_deltas={"fetches": -0.3})] * 3, []),
        (
            [step("transform_record", quota_deltas={"time": delta}) for delta in (-0.9, 0.9)],
            ["quota_non_negative"],
        ),
        ([CLEAN] * 6, []),
        ([CLEAN] * 6 + [WRITE], ["lease_fenced", "horizon_exceeded"]),
    ],
)
def test_what_makes_a_plan_infeasible(plan, bundle, actions, violations):
    bundle["candidate_sequences"] = [{"sequence_id": "only", "actions": actions}]
    report, code = plan("simulate")
    assert report["plans"][0]["violations"] == violations
    assert (report["recommended_sequence_id"], code) == ((None, 1) if violations else ("only", 0))


def test_read_only_planning_looks_further_and_forbids_what_cannot_be_undone(plan, bundle):
    bundle["candidate_sequences"] += [
        {"sequence_id": "long", "actions": [CLEAN] * 8},
        {"sequence_id": "effect", "actions": [CLEAN, TAKE, step("irreversible_effect")]},
    ]
    report, _ = plan("simulate --regime read-only-planning")
    assert [each["sequence_id"] for each in report["plans"] if each["feasible"]] == ["long"]
    bundle["regime"] = "read-only-planning"
    assert plan("simulate")[0] == report
    assert plan("simulate --regime production")[0]["recommended_sequence_id"] == "careful"


@pytest.mark.parametrize(
    ("left", "regime", "decision"),
    [
        (0.7, "production", "continue"),
        (0.5, "production", "require_review"),
        (0.5, "read-only-planning", "continue"),
        (0.1, "production", "trigger_rollback"),
        (0.1, "read-only-planning", "require_review"),
    ],
)
def test_a_drift_is_judged_by_the_regime(plan, bundle, left, regime, decision):
    bundle["clean_post_observation"]["resource_quotas"]["fetches"] = left
    report, code = plan(f"gate --regime {regime}")
    assert (report["observations"][0]["decision"], code) == (decision, int(decision != "continue"))


@pytest.mark.parametrize(("text", "energy"), [("lark-2 is retired", 0), ("lark-2 is active", 1.5)])
def test_a_commit_foresees_any_new_digest(plan, bundle, text, energy):
    state = {"leases": {"lark-2": {"holder": "checker", "epoch": 1}}, "capability_taints": []}
    bundle["initial_observation"] |= state
    records = {"lark-2": {"version": 2, "semantic_payload": text}}
    bundle["clean_post_observation"] = bundle["initial_observation"] | {"record_digests": records}
    bundle["executed_step_action"] = WRITE
    assert plan("gate")[0]["observations"][0]["energy"] == energy


def test_a_step_that_broke_an_invariant_rolls_back_though_it_was_foreseen(plan, bundle):
    bundle |= {
        "executed_step_action": WRITE,
        "clean_post_observation": bundle["initial_observation"],
    }
    report, code = plan("gate", "receipt")
    assert report["artifacts"][0]["value"]["observations"][0]["decision"] == "trigger_rollback"
    assert (report["proposed_verbs"][0]["kind"], code) == ("verb.probe_source", 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {"risk_taint": -1}}, "grid: risk_taint: expected a number >= 0"),
        ({"grid": {"risk_taint": float("nan")}}, "grid: risk_taint: expected a number"),
        ({"grid": {"horizn": 3}}, "did you mean 'horizon'?"),
        ({"grid": {"review_threshold": 2}}, "above rollback_threshold"),
        ({"executed_step_action": {"op": "comit_cas_write"}}, "did you mean 'commit_cas_write'?"),
        ({"executed_step_action": {"op": "acquire_lease"}}, "needs an actor_id and a target_key"),
        ({"goal": {"min_quota_remaining": {"tokens": 0.1}}}, "the quota 'tokens' is not among"),
        ({"candidate_sequences": [{"sequence_id": "a", "actions": []}] * 2}, "give each its own"),
        ({"candidate_sequences": []}, "candidate_sequences is missing or empty"),
        ({"clean_post_observation": None}, "clean_post_observation is missing"),
        ({"executed_step_action": CLEAN | {"adds_taint": "x"}}, "did you mean 'adds_taints'?"),
        ({"clean_post_observation": {"capability_taint": ["x"]}}, "mean 'capability_taints'?"),
        ({"expected_reciept": {}}, "did you mean 'expected_receipt'?"),
    ],
)
def test_bad_input_is_named(project, bundle, change, message):
    project.write("bundle.json", bundle | change)
    assert message in project.refuses("freshness plan verify bundle.json")


def test_the_report_does_not_overwrite_its_bundle(project):
    project.write("a.json", {})
    assert "is also read" in project.refuses("freshness plan gate a.json --output ./a.json")
