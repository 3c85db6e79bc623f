"""Each acceptance check can fail."""

import shutil

import pytest
from msgspec.structs import replace

from policies import simulator
from policies.simulator import actions, rollouts, state
from policies.simulator.acceptance import number_faults


def fault(plan, verb):
    receipt, code = plan(verb, "receipt")
    assert (receipt["outcome"], receipt["checks"][0]["result"], code) == ("unknown", "fail", 1)
    return receipt["checks"][0]["evidence"]


def test_a_predictor_that_forgets_a_breach(plan, monkeypatch):
    monkeypatch.setattr(
        rollouts, "predict", lambda *given: replace(actions.predict(*given), broken=frozenset())
    )
    assert "reckless is marked feasible, though step 1 lacks the lease" in fault(plan, "simulate")


def test_weights_under_which_a_stolen_lease_goes_on(plan, bundle):
    bundle["grid"] = {"surprise_lease": 0.1}
    assert "anomaly 1 has a stolen lease, and is not rolled back" in fault(plan, "gate")
    bundle["anomaly_observations"] = []
    assert fault(plan, "gate") == "a stolen lease would not be rolled back"


def test_an_encoder_that_keeps_noise(plan, monkeypatch):
    monkeypatch.setattr(state, "_entry", lambda r: state.Entry(r.version, r.semantic_payload))
    assert "noise in the clean observation has an energy above 0" in fault(plan, "gate")


def test_a_receipt_that_is_not_reproduced(plan, bundle):
    bundle["expected_receipt"]["best_cumulative_risk_energy"] = 0.39
    assert fault(plan, "verify") == (
        "best_cumulative_risk_energy is 0.3925, and the bundle expects 0.39"
    )


def test_without_an_expected_receipt_nothing_is_verified(plan, bundle):
    del bundle["expected_receipt"]
    receipt, code = plan("verify", "receipt")
    assert (receipt["outcome"], receipt["artifacts"], code) == ("unknown", [], 3)
    assert receipt["checks"][0]["result"] == "not_run"
    report, code = plan("verify")
    assert (report["outcome"], code) == ("unknown", 3)
    bundle["expected_receipt"] = report
    assert plan("verify")[1] == 0


def test_a_number_in_the_simulators_source(plan, monkeypatch, tmp_path):
    copy = shutil.copytree(simulator.__path__[0], tmp_path / "copy")
    (copy / "surprise.py").write_text("def gate():\n    return 1.5\n")
    monkeypatch.setattr(simulator, "__path__", [str(copy)])
    assert fault(plan, "verify") == "policies/simulator/surprise.py:2: 1.5 inside a function"


@pytest.mark.parametrize(
    ("source", "faults"),
    [
        ("LIMIT = 7\ndef f(x=-1):\n    return x[0] + 1.0 + True, '7'", 0),
        ("def f(x=-2): ...", 1),
        ("f = lambda x: x**2", 1),
        ("class A:\n    async def f(self):\n        def g(): return 1e-9", 1),
    ],
)
def test_which_numbers_count(source, faults):
    assert len(list(number_faults({"a.py": source}))) == faults
