"""The CPU time and memory of `freshness check` at scale, against a loopback server.

python benchmarks/scale.py [pins] [versions] [refs] [models] [--pins N]
"""

import argparse
import gzip
import hashlib
import json
import multiprocessing
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import contenders
import index
import timing
from aiohttp import web

ECOSYSTEMS = {"pypi": "", "npm": "", "cargo": "", "gem": "", "golang": "go.example/"}
RELEASES = 40  # of each ordinary package
HUGE, HUGE_RELEASES = ("sound", "flawed"), 3_000  # only the last release clears the flaw
VERSIONS, REFS, REF_PINS, MODELS = 60, 100_000, 20, 300
DAY = "2026-06-01T12:00:00Z"


@lru_cache(maxsize=1024)
def versions_of(name: str) -> list[str]:
    if name in HUGE:
        return [numbered(each) for each in range(HUGE_RELEASES)]
    return index.package(int(name[-5:])).versions[:RELEASES]


def numbered(place: int) -> str:
    return f"{1 + place // 500}.{place // 10 % 50}.{place % 10}"


def sha(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def advisories(name: str, version: str) -> list[str]:
    has_one = name == "flawed" if name in HUGE else int(name[-5:]) % index.ONE_ADVISORY_IN == 0
    return [f"BENCH-{name}"] if has_one and version != versions_of(name)[-1] else []


def pypi_page(name: str) -> dict[str, Any]:
    endings = (".tar.gz", *(f"-cp311-abi3-{platform}.whl" for platform in index.PLATFORMS))
    files = [
        {"filename": file, "url": f"/{file}", "hashes": {"sha256": sha(file)}, "upload-time": DAY}
        for file in (f"{name}-{v}{ending}" for v in versions_of(name) for ending in endings)
    ]
    return {"name": name, "versions": versions_of(name), "files": files}


def pypi_release(name: str, version: str) -> dict[str, Any]:
    info = {"version": version, "license_expression": "MIT", "description": "Words. " * 500}
    fixed_in = versions_of(name)[-1:]
    flaws = [{"id": id_, "fixed_in": fixed_in} for id_ in advisories(name, version)]
    return {"info": info, "vulnerabilities": flaws}


def npm_document(name: str) -> dict[str, Any]:
    needs = {f"helper-{number}": "^1.2.3" for number in range(60)}
    manifests = {
        v: {"version": v, "license": "MIT", "devDependencies": needs, "dist": {"shasum": sha(v)}}
        for v in versions_of(name)
    }
    tags, times = {"latest": versions_of(name)[-1]}, dict.fromkeys(manifests, DAY)
    return {"name": name, "dist-tags": tags, "versions": manifests, "time": times}


def osv_record(name: str) -> dict[str, Any]:
    events = [{"introduced": "0"}, {"fixed": versions_of(name)[-1]}]
    systems = {"PyPI": "", "npm": "", "crates.io": "", "RubyGems": "", "Go": ECOSYSTEMS["golang"]}
    affected = [
        {
            "package": {"ecosystem": system, "name": prefix + name},
            "ranges": [{"type": "ECOSYSTEM", "events": events}],
        }
        for system, prefix in systems.items()
    ]
    return {"id": f"BENCH-{name}", "summary": "An invented flaw.", "affected": affected}


@cache
def refs() -> str:
    lines = ["# service=git-upload-pack\n", "", f"{sha('main')[:40]} refs/heads/main\n"]
    lines += [f"{sha(v)[:40]} refs/tags/v{v}\n" for v in map(numbered, range(REFS))]
    return "".join(f"{len(line) + 4:04x}{line}" if line else "0000" for line in [*lines, ""])


def model(number: int) -> str:
    return f"lark-{number // 10}.{number % 10}-{('mini', 'pro', 'audio')[number % 3]}"


def notices() -> str:
    """Sections of ten models: in turn a table, a list, and a sentence for each."""
    parts = ["# Deprecations"]
    for first in range(0, MODELS, 10):
        names, day = [*map(model, range(first, first + 10))], f"March {1 + first // 10}, 2027"
        parts += [f"## Notice {first // 10}", "We retire older models as newer ones come out."]
        table = "| Model | Shutdown date | Replacement |\n|---|---|---|\n"
        parts += [
            [table + "".join(f"| `{name}` | {day} | `wren-1` |\n" for name in names)],
            [f"These models will be shut down on {day}:", "".join(f"- `{n}`\n" for n in names)],
            [f"`{name}` will be shut down on {day}. Use `wren-1` instead." for name in names],
        ][first // 10 % 3]
    return "\n\n".join(parts)


def document(path: str) -> object:
    match path.strip("/").split("/"):
        case "pypi", "simple", name:
            return pypi_page(name)
        case "pypi", "pypi", name, version, "json":
            return pypi_release(name, version)
        case "npm", name:
            return npm_document(name)
        case "cargo", _, _, name:
            lines = ({"name": name, "vers": v, "cksum": sha(v)} for v in versions_of(name))
            return "\n".join(map(json.dumps, lines))
        case "gem", "api", "v1", "versions", file:
            builds = versions_of(file.removesuffix(".json"))
            return [{"number": v, "created_at": DAY, "licenses": ["MIT"]} for v in builds]
        case "golang", _, name, "@v", "list":
            return "".join(f"v{version}\n" for version in versions_of(name))
        case "golang", host, name, "@v", _:
            return f"module {host}/{name}\n\ngo 1.22\n"
        case "deps", *_, name, "versions", version:
            keys = [{"id": id_} for id_ in advisories(name, version.removeprefix("v"))]
            return {"advisoryKeys": keys, "licenses": ["MIT"]}
        case "osv", "v1", "vulns", id_:
            return osv_record(id_.removeprefix("BENCH-"))
        case "git", *_:
            return refs()
        case ["deprecations.md"]:
            return notices()
    raise web.HTTPNotFound


async def respond(request: web.Request) -> web.Response:
    found = document(request.path)
    text = found if isinstance(found, str) else json.dumps(found)
    body = gzip.compress(text.encode(), compresslevel=1, mtime=0)
    headers = {"content-encoding": "gzip", "etag": f'"{sha(request.path)}"'}
    return web.Response(body=body, headers=headers, content_type="text/plain", charset="utf-8")


def serve(listener: socket.socket) -> None:
    app = web.Application()
    app.router.add_get("/{path:.*}", respond)
    web.run_app(app, sock=listener, print=None, access_log=None)


@contextmanager
def serving() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        server = multiprocessing.Process(target=serve, args=(listener,))
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.kill()


class Case(NamedTuple):
    name: str
    entries: list[dict[str, str]]  # the `[[watch]]` tables
    flag: str = "newer_upstream_version"  # which every item must get, or its time does not count


def pin(purl_type: str, name: str, version: str) -> dict[str, str]:
    version = f"v{version}" if purl_type == "golang" else version
    identity = f"pkg:{purl_type}/{ECOSYSTEMS[purl_type]}{name}"
    return {"kind": "package", "identity": identity, "pinned_version": version}


def cases(url: str, pins: int) -> dict[str, list[Case]]:
    names = [f"bench{number:05}" for number in range(pins)]
    types = [*ECOSYSTEMS]
    mixed = [
        pin(types[number * len(types) // pins], name, versions_of(name)[RELEASES // 2])
        for number, name in enumerate(names)
    ]
    versions = {
        f"{name} {purl_type}": [pin(purl_type, name, numbered(n * 41)) for n in range(VERSIONS)]
        for name in HUGE
        for purl_type in ("npm", "pypi")
    }
    tags = [numbered(number * 4001) for number in range(REF_PINS)]
    repository = {"kind": "repository", "identity": f"{url}/git/large.git"}
    on_refs = [
        repository | {"pinned_version": sha(tag)[:40] if number % 2 else f"v{tag}"}
        for number, tag in enumerate(tags)
    ]
    page = {"kind": "model", "deprecation_page": f"{url}/deprecations.md"}
    ids = [page | {"identity": model(number)} for number in range(MODELS)]
    return {
        "pins": [Case(f"{pins:,} pins of five ecosystems", mixed)],
        "versions": [
            Case(f"{len(some)} of {HUGE_RELEASES:,} versions of one {which} package", some)
            for which, entries in versions.items()
            for some in (entries[:1], entries)
        ],
        "refs": [Case(f"{n} pinned on {REFS:,} refs", on_refs[:n]) for n in (1, REF_PINS)],
        "models": [Case(f"{MODELS} model ids on one page", ids, "deprecated_upstream")],
    }


def write_project(folder: Path, case: Case, url: str) -> None:
    indexes = "".join(f'{purl_type} = "{url}/{purl_type}"\n' for purl_type in ECOSYSTEMS)
    mirrors = f'"https://api.deps.dev" = "{url}/deps"\n"https://api.osv.dev" = "{url}/osv"\n'
    settings = f'public = ["pkg:*"]\n[indexes]\n{indexes}[mirrors]\n{mirrors}'
    for entry in case.entries:
        settings += "[[watch]]\n" + "".join(f'{key} = "{value}"\n' for key, value in entry.items())
    (folder / "freshness.toml").write_text(settings)


def measure(case: Case, url: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        project.mkdir()
        write_project(project, case, url)
        command = [contenders.FRESHNESS, "check", "--format", "json", "--output", "report.json"]
        command += ["--max-fetches", 10 * len(case.entries) + 10]
        run = timing.run(command, project, contenders.environment(Path(home), url))
        report = project / "report.json"
        items = json.loads(report.read_text())["items"] if report.exists() else []
    wrong = [each for each in items if each["check"] != "ok" or case.flag not in each["flags"]]
    if wrong or len(items) != len(case.entries):
        sys.exit(f"{case.name}: not every answer is right\n{wrong[:1]}\n{run.output[-2000:]}")
    print(f"| {case.name} | {run.cpu_seconds:.2f} s | {run.megabytes:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the measures to take; all by default")
    parser.add_argument("--pins", type=int, default=20_000)
    arguments = parser.parse_args()
    print("| Check | CPU | Memory |\n|---|---|---|")
    with serving() as url:
        by_name = cases(url, arguments.pins)
        for name in arguments.only or by_name:
            for case in by_name[name]:
                measure(case, url)


if __name__ == "__main__":
    main()
