"""The goal that a scanned item's findings call for. The worst finding decides."""

import re
from datetime import timedelta
from typing import Any

from fetcher.items.candidate_cards import candidate_for
from fetcher.plans.item_cases import Candidate, ItemCase
from policies.plans.goals import TESTS_PASS, Brief, Goal, Step, holding

CHECK = "freshness-checks.check-deprecations"
_TRIAL = "tool-discovery.run-trial"
_WITHDRAWN = ("advisory", "tombstoned", "end_of_life", "deprecated_upstream")


def item_goal(case: ItemCase) -> Goal:
    reasons, notices, successor = case.verdict.reasons, case.verdict.notices, case.candidate
    is_relicensed = "license_changed" in reasons
    can_upgrade = case.upgrade and not is_relicensed
    if "advisory" in reasons and case.upgrade:  # which keeps the pin's licence
        return _repair(case, "advisory")
    if successor and not successor.unfit_because:
        return _switch(case, successor)
    if case.alternatives:
        return _switch(case, Candidate(case.alternatives[0]))
    if can_upgrade and all(each.scope == "release" for each in notices):
        if "end_of_life" in reasons:
            return _upgrade_cycle(case)
        if "tombstoned" in reasons:
            return _repair(case, "tombstoned")
        if notices or case.check != "source_unreachable":
            return _upgrade(case)
    tombstone = case.tombstone
    # In the tombstone file, the word "none" with a reason means no replacement.
    if tombstone and not is_relicensed and not re.match(r"none\b", tombstone.replacement):
        outcome = f"Replace {case.pin} with {tombstone.replacement} in {case.where}."
        why = "Its tombstone names a replacement."
        return _goal(case, "tombstoned", outcome, case.unlisted_criterion, TESTS_PASS, why=why)
    if is_relicensed or set(reasons) & set(_WITHDRAWN):
        return _decide(case)
    if case.check == "source_unreachable":
        return _find_source(case)
    if case.facts.newer and case.facts.text:
        return _accept_text(case)
    if case.facts.newer:
        return _decide(case)
    return _read(case)


def _goal(case: ItemCase, family: str, outcome: str, *checks: str, **more: Any) -> Goal:
    deadline = case.verdict.ends_on
    brief = Brief(
        outcome=outcome, task_family=family, deadline=deadline, facts=(*case.background(),)
    )
    return Goal(ref=case.item.id, brief=brief, checks=checks, **more)


def _upgrading(case: ItemCase, family: str, *checks: str, **more: Any) -> Goal:
    excluded = f", whose range {case.item.range} excludes it" if case.item.range else ""
    outcome = f"Upgrade {case.pin} to {case.upgrade} in {case.where}{excluded}."
    return _goal(case, family, outcome, *checks, how=case.how(case.upgrade), **more)


def _repair(case: ItemCase, reason: str) -> Goal:
    # `tombstone` finds only what is still pinned, so it goes before the upgrade.
    result = f"{case.run('freshness tombstone', case.id)} exits 0."
    reproduce = Step(
        f"Show that {case.pin} fails the check, and keep that version from coming back.",
        (f"{case.check_command(reason)} exits 1.", result),
    )
    why = f"{case.pin} must not be used, and {case.upgrade} fixes that."
    if any(each.scope == "project" for each in case.verdict.notices):
        why += " The project's own notice will remain: propose again afterwards."
    checks = case.upgraded_criteria("advisory", "tombstoned")
    traits = holding("reported_failure", "reproducible")
    steps = {"reproduce": (reproduce,)}
    return _upgrading(case, reason, *checks, why=why, traits=traits, steps=steps)


def _switch(case: ItemCase, successor: Candidate) -> Goal:
    new = " ".join(filter(None, (successor.name, successor.version)))
    ends_on = case.verdict.ends_on
    by = f" before {ends_on}" if ends_on and ends_on > case.as_of else ""
    watchable = candidate_for(case.item, successor.name)
    still_live = (
        [case.clean_criterion(*_WITHDRAWN, identity=watchable.identity)] if watchable else []
    )
    is_called = case.item.kind in ("model", "api")
    on = "a fixed sample of real inputs" if is_called else "the tests and benchmarks that use it"
    others = ", then ".join(each for each in case.alternatives if each != successor.name)
    fallback = f" If it falls short, do the same with {others}." if others else ""
    if case.compared:
        fallback += f" If {'none will' if others else 'it will not'} do, look at other providers."
    steps = {
        "baseline": (
            Step(f"Measure {case.pin} on {on}: results, time and cost.", template_id=_TRIAL),
        ),
        "variant": (
            Step(f"Measure {new} in its place, in the same way.{fallback}", template_id=_TRIAL),
        ),
        "probe": (Step(f"Find out: can {new} do what {case.pin} does in {case.where}?{fallback}"),),
    }
    choice = f"its successor is {new}"
    if (named := case.candidate) != successor:
        unfit = named and f"its successor {named.name} will not do ({named.unfit_because})"
        choice = f"{unfit or 'no successor is named'}, but {new} is live"
    if "end_of_life" in case.verdict.flags:
        family, traits = "end_of_life", holding("key_unknown", "cheap_probe")
        why = f"{case.pin} has ended, so it gives no baseline; {choice}."
    else:
        family, traits = "replace", holding("measurable_claim", "key_unknown")
        why = f"{case.pin} is being retired, and {choice}."
    outcome = f"Replace {case.pin} with {new} in {case.where}{by}."
    checks = (case.unlisted_criterion, *still_live, TESTS_PASS)
    how = case.how(successor.name)
    return _goal(case, family, outcome, *checks, why=why, how=how, traits=traits, steps=steps)


def _upgrade_cycle(case: ItemCase) -> Goal:
    probe = Step(
        f"Find out: does the project build and start with {case.item.name} {case.upgrade}?"
    )
    checks = case.upgraded_criteria(*_WITHDRAWN)
    why = f"{case.pin} has reached its end of life."
    return _upgrading(case, "end_of_life", *checks, why=why).with_probe(probe)


def _upgrade(case: ItemCase) -> Goal:
    checks = case.upgraded_criteria("newer_upstream_version", "deprecated_upstream")
    why = "A newer release is out" + (", free of the notice." if case.verdict.notices else ".")
    return _upgrading(case, "refresh", *checks, why=why)


def _decide(case: ItemCase) -> Goal:
    facts, successor = case.facts, case.candidate
    reasons = [each for each in (*_WITHDRAWN, "license_changed") if each in case.verdict.reasons]
    reasons = reasons or ["newer_upstream_version"]
    keep = f"keep {case.pin} for now, under an [[ignore]] with a reason and an end date"
    options = [f"replace {case.item.name} with something else, or do without it", keep]
    if "license_changed" in reasons:
        why = f"Its licence changed from {case.verdict.recorded_license} to {facts.latest_license}."
        upgrade = f", and upgrade to {facts.latest}" if facts.newer else ""
        watch = " (set `license` in its [[watch]])" if case.item.license or not upgrade else ""
        options.insert(0, f"accept {facts.latest_license}{watch}{upgrade}")
    elif successor:
        why = f"Its successor {successor.name} will not do: {successor.unfit_because}."
    else:
        why = "It should be dropped, but no successor or release is known to fix that."
        if "newer_upstream_version" in reasons:
            why = "A newer release is out, but it is not known to be a safe move."
        if facts.latest and facts.latest != case.judged.pinned_version:
            options.insert(0, f"move to {facts.latest}, and see what remains")
    laid_out = ("It states the work, the cost and the risk.",)
    prepare = tuple(Step(f"Lay out this option: {each}.", laid_out) for each in options)
    return _goal(
        case,
        reasons[0],
        f"Decide what to do with {case.pin} in {case.where}.",
        f"{case.check_command(*reasons, 'incomplete')} exits 0, or it is no longer watched.",
        why=why,
        traits=holding("needs_authority", "comparable_options"),
        steps={"prepare": prepare},
    )


def _find_source(case: ItemCase) -> Goal:
    probe = Step(
        f"Find out: does the source of {case.pin} answer again, or at another address?",
        (
            f"{case.check_command('incomplete')} was run.",
            "The answer is yes, with the address, or no.",
        ),
        CHECK,
    )
    outcome = (
        f"Check {case.pin} again; if its source has moved, give the address in freshness.toml."
    )
    why = "Its source did not answer the last check."
    return _goal(case, "source_unreachable", outcome, case.clean_criterion(), why=why).with_probe(
        probe
    )


def _accept_text(case: ItemCase) -> Goal:
    outcome = (
        f"Read the change in {case.run('freshness show', case.id)}, act on it, and set "
        f'pinned_version = "{case.facts.latest}" in {case.where}.'
    )
    check = case.clean_criterion("newer_upstream_version")
    return _goal(case, "refresh", outcome, check, why="The page's text has changed.")


def _read(case: ItemCase) -> Goal:
    outcome = f"Read upstream for {case.pin}, and propose again if that finds anything."
    if case.usual_fetches is None:
        why, outcome = "No source reads it.", f"Give {case.pin} a source in freshness.toml."
    elif case.check == "never":
        why = "It has never been checked."
    elif case.is_incomplete or not case.last_checked:
        why = f"Its last check, of {case.last_checked}, is too old or was not complete."
    else:
        due = case.last_checked + timedelta(days=case.verdict.max_age_days)
        why, outcome = "Nothing is wrong with it.", f"Check {case.pin} again by {due}."
        why += f" Its support ends on {case.verdict.ends_on}." if case.verdict.ends_on else ""
    return _goal(case, "check", outcome, case.clean_criterion(), why=why)
