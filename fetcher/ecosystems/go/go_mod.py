"""go.mod, under the go.work that it belongs to."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.base.errors import FileError
from fetcher.base.validation import limit_lines
from fetcher.ecosystems.go.directives import Directive, parse
from fetcher.ecosystems.go.installer import go_skip_reason
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_PATH, OWN, Found, skip
from fetcher.manifests.graph import linked
from fetcher.manifests.pins import runtime
from fetcher.manifests.version_files import sets_up_go
from policies.items.coverage import Reason

_VERBS = frozenset(
    {"module", "go", "toolchain", "godebug", "require", "exclude", "replace", "retract"}
    | {"tool", "ignore", "use"}
)
_SHAPES = {
    "module": (re.compile(r"\S+"), "module path"),
    "go": (re.compile(r"\S+"), "go 1.2.3"),
    "toolchain": (re.compile(r"\S+"), "toolchain go1.2.3"),
    "use": (re.compile(r".+"), "use folder"),
    "require": (re.compile(r"\S+ v\d\S*"), "require path v1.2.3"),
    "replace": (re.compile(r"\S+(?: v\S+)? => .+"), "replace path => path v1.2.3"),
}

_Directives = dict[str, list[Directive]]


def read(path: Path, project: Project) -> Iterator[Found]:
    own = project.once(_load, path)
    if not any(own.values()):
        raise FileError(project.name_of(path), "has no `module` line")
    workspace, members = _workspace(path, project)
    replacements = _replacements(own), _replacements(workspace)
    for required in own["require"]:
        module, version = required.words
        place, skip_reason = required.place, OWN if module in members else None
        # The workspace's word wins, and in each file that on one version.
        keys = (module, version), (module,)
        matches = [table[key] for table in reversed(replacements) for key in keys if key in table]
        if matches and not skip_reason:
            target = matches[0].words[matches[0].words.index("=>") + 1 :]
            if len(target) == 2:
                (module, version), place = target, matches[0].place
            else:
                skip_reason = FROM_PATH
        direct = required.comment.partition(";")[0] != "indirect"
        skip_reason = skip_reason or go_skip_reason(module, project)
        pin = project.pin("golang", module, version, place, skip_reason, direct=direct)
        # The file has no graph, and `go get` does not move a replacement.
        yield from linked([(module, pin)], [], None if matches else "go")
    if toolchains := workspace["toolchain"] or own["toolchain"]:
        yield runtime("golang", toolchains[0].words[0].removeprefix("go"), toolchains[0].place)
    elif own["go"] and sets_up_go(path, project):
        yield runtime("golang", own["go"][0].words[0], own["go"][0].place)
    elif own["go"]:
        reason = "the `go` line is a minimum; a `toolchain` line names the version in use"
        yield skip("golang", Reason("unresolved", reason), own["go"][0].place)


def _load(path: Path, project: Project) -> _Directives:
    name, text = project.read(path, errors="replace")
    limit_lines(text, name, mebibytes=1)
    found: _Directives = {verb: [] for verb in _SHAPES}
    for directive in parse(text, name, _VERBS):
        if directive.verb in _SHAPES:
            shape, example = _SHAPES[directive.verb]
            if not shape.fullmatch(" ".join(directive.words)):
                raise FileError(directive.place, f"cannot be read; write it as `{example}`")
            found[directive.verb].append(directive)
    return found


def _replacements(directives: _Directives) -> dict[tuple[str, ...], Directive]:
    return {tuple(each.words[: each.words.index("=>")]): each for each in directives["replace"]}


def _workspace(path: Path, project: Project) -> tuple[_Directives, set[str]]:
    """The directives of the nearest go.work, if that uses this module, and its modules."""
    files = [folder / "go.work" for folder in reversed(project.down_to(path.parent))]
    if file := next(filter(Path.is_file, files), None):
        members = project.once(_members, file)
        if path.resolve() in members:
            return project.once(_load, file), set(members.values())
    return {verb: [] for verb in _SHAPES}, set()


def _members(work: Path, project: Project) -> dict[Path, str]:
    files = [
        project.included(work.parent / used.words[0] / "go.mod", used.place)
        for used in project.once(_load, work)["use"]
    ]
    return {file: each.words[0] for file in files for each in project.once(_load, file)["module"]}
