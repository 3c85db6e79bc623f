"""A Gemfile or a gemspec, where no lockfile speaks for it. Neither is run."""

import re
from collections.abc import Iterator
from pathlib import Path

from fetcher.base.validation import limit_lines
from fetcher.ecosystems.rubygems.ruby import Call, calls, key_of, literal
from fetcher.manifests.base import Project
from fetcher.manifests.found import FROM_GIT, FROM_PATH, OWN, UNRESOLVED, Found, first_reason, skip
from policies.items.coverage import Reason

_FROM_GIT = {"git", "github", "gist", "bitbucket", "gitlab"}
_FOR_DEVELOPMENT = "add_development_dependency"
_ADDING = ("gem", "add_dependency", "add_runtime_dependency", _FOR_DEVELOPMENT)
_DEVELOPMENT_GROUPS = {"development", "dev", "test"}
_PUBLIC_SYMBOLS = (":rubygems", ":gemcutter", ":rubyforge")
_EXACT = re.compile(r"=?\s*(\d[\w.]*)")


def read(path: Path, project: Project) -> Iterator[Found]:
    every = list(_with_included(path, project, set()))
    # A gemspec's needs are installed from the sources of the Gemfile beside it.
    gemfile = path.with_name("Gemfile")
    is_beside = path.suffix == ".gemspec" and gemfile.is_file()
    settings = list(_with_included(gemfile, project, set())) if is_beside else every
    sources = [each for each in settings if each.method == "source" and not each.has_block]
    default = _index_reason([token for e in sources for token in _tokens(e)], path, project)
    of_git = _FROM_GIT | {
        word for each in settings if each.method == "git_source" for word in _words(_tokens(each))
    }
    origins = {
        name: reason
        for each in settings
        if each.method == "gem" and (name := _name(each))
        if (reason := _origin(each, of_git, None, path, project))
    }
    for call in every:
        if call.method in _ADDING and call.positional:
            otherwise = origins.get(_name(call) or "", default)
            yield _found(call, _origin(call, of_git, otherwise, path, project), project)


def _with_included(path: Path, project: Project, seen: set[Path]) -> Iterator[Call]:
    seen.add(path.resolve())
    file, text = project.read(path, errors="replace")
    limit_lines(text, file, mebibytes=1)
    for call in calls(text, file):
        yield call
        if call.method != "eval_gemfile":
            continue
        # One that is not there is usually a developer's own, and asked for only if it exists.
        names = [name for name in map(literal, _tokens(call)) if name]
        for target in (path.parent / name for name in names):
            if project.name_of(target) in project.files and target.resolve() not in seen:
                for each in _with_included(target, project, seen):
                    yield each._replace(inside=(*call.inside, *each.inside))


def _name(call: Call) -> str | None:
    first = next(iter(call.positional), [])
    return literal(first[0]) if len(first) == 1 else None


def _found(call: Call, reason: Reason | None, project: Project) -> Found:
    if not (name := _name(call)):
        return skip("".join(call.positional[0]), UNRESOLVED, call.place)
    if name in project.once(_own_gems):
        reason = OWN
    # After a symbol come the other members of an option's list.
    keyed = next((at for at, e in enumerate(call.arguments) if key_of(e)), None)
    clauses = [literal(each[0]) if len(each) == 1 else None for each in call.arguments[1:keyed]]
    if None in clauses:
        return project.pin("gem", name, None, call.place, reason or UNRESOLVED)
    written = ", ".join(filter(None, clauses))
    exact = _EXACT.fullmatch(written.strip())
    add, version = (project.pin, exact[1]) if exact else (project.ranged, written)
    return add("gem", name, version, call.place, reason, development=_is_for_development(call))


def _own_gems(project: Project) -> set[str]:
    return {Path(name).stem for name in project.files if name.endswith(".gemspec")}


def _is_for_development(call: Call) -> bool:
    groups = {w for e in call.inside if e.method == "group" for w in _words(_flat(e.positional))}
    named = next((e for e in call.arguments if e[0].strip(":") in ("group", "groups")), None)
    if named:
        rest = call.arguments[call.arguments.index(named) + 1 :]
        groups |= _words([*named[1:], *_flat([e for e in rest if not key_of(e)])])
    return call.method == _FOR_DEVELOPMENT or bool(groups and groups <= _DEVELOPMENT_GROUPS)


def _origin(
    call: Call, of_git: set[str], otherwise: Reason | None, path: Path, project: Project
) -> Reason | None:
    """The gem's own option decides, else the innermost block that gives an origin."""
    blocks = ((each.method, _tokens(each)) for each in reversed(call.inside))
    for key, value in (*call.options.items(), *blocks):
        if key in of_git or key == "path":
            return FROM_PATH if key == "path" else FROM_GIT
        if key == "source":
            return _index_reason(value, path, project)
    return otherwise


def _index_reason(tokens: list[str], path: Path, project: Project) -> Reason | None:
    index, file = project.indexes["gem"], project.name_of(path)
    urls = [token.strip("'\"") for token in tokens if "://" in token]
    urls += [index.public_url for token in tokens if token in _PUBLIC_SYMBOLS]
    if tokens and not urls:
        return index.skip_reason("an address that the file does not hold", file, True)
    has_public = any(index.skip_reason(url) is None for url in urls)
    return first_reason(index.skip_reason(url, file, has_public) for url in urls)


def _tokens(call: Call) -> list[str]:
    return _flat(call.arguments)


def _flat(arguments: list[list[str]]) -> list[str]:
    return [token for each in arguments for token in each]


def _words(tokens: list[str]) -> set[str]:
    """Those of symbols, strings and `%i[…]`."""
    return {word for token in tokens for word in re.findall(r"\w\w+", token)}
