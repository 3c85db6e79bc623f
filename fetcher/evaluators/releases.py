"""`scores evaluator add`, `list` and `withdraw`: the life of a release."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.errors import Blocked, InputError
from fetcher.evaluators import bundle, state
from fetcher.evaluators.bundle import Bundle, fixtures_in
from fetcher.evaluators.files import Artifact, read_release
from fetcher.evaluators.state import RELEASE, Evaluator, EvaluatorReport, ReleaseVersion
from fetcher.ledger import Ledger
from fetcher.run.context import Context
from policies.evaluators.records import Release
from policies.evaluators.rules import RANGE, changed_fields, declared_range, title


def add(context: Context, path: Path, bundle_path: Path | None) -> EvaluatorReport:
    release, artifact = read_release(path)
    sha256, source = _bundle(path, artifact, bundle_path)
    offered = ReleaseVersion(release=release, bundle_sha256=sha256)
    with Ledger.open(context.root) as ledger, ledger.transaction():
        others = state.recorded(ledger, date.max)
        if frozen := others.pop(release.ref, None):
            _require_same(frozen.now, offered, path)
        else:
            ledger.append(RELEASE, release.ref, offered, context.as_of, expected=0)
        if source:
            bundle.keep(ledger, source, context.as_of)
        report = state.report_on(context, ledger, release.ref, "no_change" if frozen else "added")
        try:
            fixtures_in(source.files if source else bundle.frozen_files(ledger, offered), release)
            unpublishable = []
        except (Blocked, InputError) as error:
            unpublishable = [f"it cannot be published as it is: {error}"]
        copies = bundle.documents_in(ledger, offered)
    unread = (each.url for each in report.evaluators[0].documents if not each.frozen_sha256)
    return replace(
        report,
        warnings=(*report.warnings, *unpublishable, *_warnings(release, others)),
        unfrozen=tuple(url for url in unread if url not in copies),
    )


def _bundle(path: Path, artifact: Artifact, given: Path | None) -> tuple[str, Bundle | None]:
    place = given or (path.parent / artifact.path if artifact.path else None)
    if place and (place.is_dir() or place.is_file()):
        source = bundle.read(place)
        if artifact.sha256 not in (None, source.sha256):
            raise InputError(
                f"{path}: source_bundle_artifact: {place} has the digest {source.sha256}, not "
                f"{artifact.sha256}; get the bundle that the release names"
            )
        return source.sha256, source
    if given:
        raise InputError(f"--bundle: {given} is not a folder or a file")
    if not artifact.sha256:
        raise InputError(
            f"{path}: source_bundle_artifact: no bundle is at {artifact.path or 'any path'}; give "
            "its path from this file's folder, or pass a copy with --bundle"
        )
    return artifact.sha256, None


def _require_same(frozen: ReleaseVersion, offered: ReleaseVersion, path: Path) -> None:
    changed = changed_fields(frozen.release, offered.release)
    if frozen.bundle_sha256 != offered.bundle_sha256:
        changed.append("source_bundle_artifact")
    if changed:
        raise InputError(
            f"{path}: {frozen.release.ref} is frozen with other content ({', '.join(changed)}); "
            "give this release a new version"
        )


def _warnings(release: Release, others: dict[str, Evaluator]) -> Iterator[str]:
    for each in release.score_definitions:
        if RANGE in each.parameters and not declared_range(each):
            yield f"the {RANGE} of {title(each)} is not [least, most], so it is not applied"
    contracts = {release.input_contract_url, release.summary_contract_url}
    for ref, other in others.items():
        if shared := sorted(contracts.intersection(other.now.release.urls)):
            yield f"a contract belongs to one release, and {ref} also names {' and '.join(shared)}"


def list_releases(context: Context, part: str | None) -> EvaluatorReport:
    with Ledger.open(context.root) as ledger, ledger.snapshot():
        evaluators = state.recorded(ledger, context.as_of)
    refs = list(evaluators) if part is None else state.select(part, evaluators)
    return EvaluatorReport(as_of=context.as_of, evaluators=tuple(evaluators[ref] for ref in refs))


def withdraw(context: Context, part: str, reason: str | None) -> EvaluatorReport:
    with Ledger.open(context.root) as ledger:
        ref = state.select_one(part, ledger).ref
        with state.changing(context, ledger, ref) as evaluator:
            if evaluator.now.state == "withdrawn":
                return state.report_on(context, ledger, ref, "no_change")
            withdrawn = replace(evaluator.now, state="withdrawn", note=reason)
            ledger.append(RELEASE, ref, withdrawn, context.as_of, len(evaluator.history))
            return state.report_on(context, ledger, ref, "withdrawn")
