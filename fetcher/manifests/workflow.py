"""GitHub workflows and actions: what they use, their runners and containers, and their runtimes."""

import re
from collections import ChainMap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from fetcher.base.errors import FileError
from fetcher.base.validation import convert
from fetcher.manifests import build_arguments, hosted
from fetcher.manifests.base import Project
from fetcher.manifests.found import UNRESOLVED, Found, skip
from fetcher.manifests.pins import image, repository, runtime
from fetcher.manifests.syntax.located_yaml import Text, line_at, parse_documents
from fetcher.manifests.workflow_values import Combination, Env, combinations, evaluate
from policies.items.coverage import Reason
from policies.items.item import Item, Place

_SAME_NAME = ("python", "ruby", "java", "dotnet", "php", "elixir", "deno", "bun", "terraform")
_RUNTIME_OF = {"node-version": "nodejs", "go-version": "golang", "otp-version": "erlang"}
_RUNTIME_OF |= {f"{name}-version": name for name in _SAME_NAME}
_RUNTIME_OF |= {"tofu-version": "opentofu", "gradle-version": "gradle", "pnpm-version": "pnpm"}
# Actions whose input is a bare `version`.
_SET_UP_BY = {"pnpm/action-setup": "pnpm", "azure/setup-kubectl": "kubectl"}
_KIND = re.compile(r"helm/kind-action@|engineerd/setup-kind@")  # their nodes run an image
_ACTION = re.compile(r"([\w.-]+/[\w.-]+)(/[^@]*)?@([^\s$]+)")
_LOSES_A_ZERO = re.compile(r"\d+\.\d*0")


class _Step(Struct):
    uses: Text | None = None
    inputs: Any = field(name="with", default=None)
    env: Any = None
    run: Any = None


class _Job(_Step):
    """Or the `runs` of an action."""

    steps: list[_Step] = field(default_factory=list)
    strategy: Any = None
    runs_on: Any = field(name="runs-on", default=None)
    container: Any = None
    services: Any = None
    image: Text | None = None


class _File(Struct):
    jobs: dict[str, _Job] = field(default_factory=dict)
    runs: _Job | None = None
    env: Any = None


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    if text.strip() and not re.search(r"(?m)^[ \t]*[^#\s]", text):
        yield skip(name, Reason("own", "a workflow that is commented out"), Place(name, 1))
        return
    documents, lines = parse_documents(text, name), text.split("\n")
    for document in documents:
        file = convert(document, _File, name)
        if not (file.jobs or file.runs):
            raise FileError(name, "has no `jobs`, so it is no workflow")
        env = _variables(file.env)
        for job in [file.runs] if file.runs else file.jobs.values():
            yield from _job(job, env, name, lines, project)


def _job(
    job: _Job, outer_env: dict[str, Any], file: str, lines: list[str], project: Project
) -> Iterator[Found]:
    strategy = job.strategy
    jobs = combinations(strategy.get("matrix") if isinstance(strategy, dict) else strategy)
    env = ChainMap(_variables(job.env), outer_env)
    yield from _runners(job.runs_on, jobs, file)
    for container in (job.container, *_table(job.services).values()):
        written = container.get("image") if isinstance(container, dict) else container
        for value, place in _values(written, jobs, env, file):
            yield image(str(written), value and value.removeprefix("docker://"), place)
    if job.image and job.image.startswith("docker://"):
        yield _used(job.image, file, lines)
    for step in (job, *job.steps):
        if step.uses:
            yield _used(step.uses, file, lines)
        step_env = env.new_child(_variables(step.env))
        chosen = build_arguments.of_step(_table(step.inputs), step.run, jobs, step_env, project)
        yield from (image(text, filled, Place(file, line)) for text, filled, line in chosen)
        vendors = _values(_table(step.inputs).get("distribution"), jobs, step_env, file)
        vendor = next((value for value, _ in vendors if value), None)
        for key, written in _table(step.inputs).items():
            if key in ("image", "node_image") and _KIND.match(step.uses or ""):
                for value, place in _values(written, jobs, step_env, file):
                    yield image(str(written), value, place)
            if not (name := _set_up_by(step.uses or "", key)):
                continue
            for text in written if isinstance(written, list) else [written]:
                for value, place in _values(text, jobs, step_env, file):
                    if value is None:
                        yield skip(f"{name} {text.strip()}", UNRESOLVED, place)
                    else:
                        found = _runtimes(name, value, place, project)
                        yield from (_with_vendor(each, vendor) for each in found)


def _runners(runs_on: Any, jobs: list[Combination], file: str) -> Iterator[Found]:
    written = runs_on.get("labels") if isinstance(runs_on, dict) else runs_on
    labels = written if isinstance(written, list) else [written]
    # GitHub's standard runners have one label and no group.
    is_own = len(labels) > 1 or "group" in _table(runs_on)
    for text in labels[:1]:
        for label, place in _values(text, jobs, {}, file):
            if is_own:
                yield skip(", ".join(map(str, labels)), hosted.OWN_RUNNER, place)
            elif label is None:
                yield skip(f"runs-on {text}", UNRESOLVED, place)
            else:
                yield hosted.runner(label, place)


def _set_up_by(action: str, key: str) -> str | None:
    """The runtime whose version an input of that action is."""
    if key == "toolchain" and re.search("rust|actions-rs", action):
        return "rust"
    if key == "version":
        return _SET_UP_BY.get(action.partition("@")[0].lower())
    return _RUNTIME_OF.get(key.lower().replace("_", "-"))


def _with_vendor(found: Found, vendor: str | None) -> Found:
    """Each vendor supports its build of Java for its own time."""
    return replace(found, provider=str(vendor)) if isinstance(found, Item) and vendor else found


def _table(value: Any) -> dict[str, Any]:
    """An expression may stand where a mapping does."""
    return value if isinstance(value, dict) else {}


def _variables(env: Any) -> dict[str, Any]:
    return {name.lower(): value for name, value in _table(env).items()}


def _values(
    written: Any, jobs: list[Combination], env: Env, file: str
) -> Iterator[tuple[str | None, Place]]:
    if isinstance(written, Text):
        values = (evaluate(written, job, env) for job in jobs)
        lines = {(each, each.line if isinstance(each, Text) else written.line) for each in values}
        for value, line in sorted(lines, key=lambda pair: (pair[1], pair[0] or "")):
            if value != "":
                yield value, Place(file, line)


def _used(uses: Text, file: str, lines: list[str]) -> Found:
    place, text = Place(file, uses.line), uses.strip()
    if text.startswith("docker://"):
        return image(text, None if "${{" in text else text.removeprefix("docker://"), place)
    if text.startswith((".", "$/")):
        return skip(text, Reason("own", "an action of this repository"), place)
    if action := _ACTION.fullmatch(text):
        name, inside, ref = action.groups("")
        return repository(f"https://github.com/{name}", ref, place, inside, line_at(lines, uses))
    malformed = Reason("unresolved", "not `owner/repository@ref`")
    return skip(text, UNRESOLVED if "${{" in text else malformed, place)


def _runtimes(name: str, value: str, place: Place, project: Project) -> Iterator[Found]:
    if isinstance(value, Text) and not value.is_quoted and _LOSES_A_ZERO.fullmatch(value):
        read_as = value.rstrip("0").rstrip(".")
        warning = f"GitHub reads the unquoted {value} as the number {read_as}; put it in quotes"
        project.remarks[str(place)] = warning
    for offset, line in enumerate(value.split("\n")):
        if version := line.partition("#")[0].strip():
            at = Place(place.path, (place.line or 1) + offset)
            yield runtime(name, version.removeprefix(f"{name}-"), at)
