"""An npm project and its registry, with what deps.dev and OSV say of it, for the loopback server.

The documents are invented. Most have a few dozen releases of about 2 KB, and four are as large as
those of the busiest real packages.
"""

import base64
import gzip
import json
import random
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from server import Answer, answer

Json = dict[str, Any]

DIRECT = 80
NEEDED_BY_EACH = 4
ONE_ADVISORY_IN = 25
ONE_SCOPED_IN = 5
LARGE = {101: 5, 302: 10, 603: 20, 904: 40}  # a package's number -> megabytes
_BYTES_A_LARGE_RELEASE = 11_500
_BRIEF = "application/vnd.npm.install-v1+json"
_IN_BRIEF = ("name", "version", "dependencies", "devDependencies", "engines", "dist")


class Package(NamedTuple):
    number: int
    name: str
    versions: list[str]

    @property
    def pin(self) -> str:
        return self.versions[len(self.versions) * 2 // 3 - 1]

    @property
    def advisories(self) -> list[str]:
        return [] if self.number % ONE_ADVISORY_IN else [f"GHSA-bnch-npm0-{self.number:04}"]


def package(number: int) -> Package:
    chance = random.Random(number)
    count = 3 + min(600, int(chance.lognormvariate(2.9, 1.1)))
    if number in LARGE:
        count = LARGE[number] * 10**6 // _BYTES_A_LARGE_RELEASE
    parts, versions = [chance.randrange(1, 9), 0, 0], []
    for _ in range(count):
        (place,) = chance.choices((0, 1, 2), (1, 8, 24))
        parts = [*parts[:place], parts[place] + 1, 0, 0][:3]
        versions.append(".".join(map(str, parts)))
    scope = "" if number % ONE_SCOPED_IN != 3 else "@bench/"
    return Package(number, f"{scope}bench{number:05}", versions)


def _needs(number: int, packages: list[Package]) -> dict[str, str]:
    first = DIRECT + number * NEEDED_BY_EACH
    return {each.name: f"^{each.pin}" for each in packages[first : first + NEEDED_BY_EACH]}


def _manifest(of: Package, version: str, needs: dict[str, str], chance: random.Random) -> Json:
    def noise(size: int) -> str:
        return base64.b64encode(chance.randbytes(size)).decode()

    tools = range(340 if of.number in LARGE else 20)
    return {
        "name": of.name,
        "version": version,
        "description": f"What {of.name} is for, and how to use it. " * 3,
        "license": "MIT",
        "scripts": {f"step{n}": f"run the step {n} of the build" for n in range(8)},
        "maintainers": [{"name": f"m{n}", "email": f"m{n}@mail.example"} for n in range(4)],
        "engines": {"node": ">=18"},
        "dependencies": needs,
        "devDependencies": {f"@tools/helper-{n}": f"^{n % 9}.{n % 31}.0" for n in tools},
        "gitHead": chance.randbytes(20).hex(),
        "dist": {
            "tarball": f"https://npm.example/{of.name}/-/{version}.tgz",
            "shasum": chance.randbytes(20).hex(),
            "integrity": f"sha512-{noise(64)}",
            "signatures": [{"keyid": "SHA256:bench", "sig": noise(71)}],
        },
    }


def _documents(of: Package, packages: list[Package]) -> tuple[Answer, Answer]:
    """The whole one, and the one for installers."""
    chance, needs = random.Random(of.name), _needs(of.number, packages)
    manifests = {each: _manifest(of, each, needs, chance) for each in of.versions}
    shared = {"name": of.name, "dist-tags": {"latest": of.versions[-1]}}
    days = (date(2015, 1, 1) + timedelta(days=n) for n in range(len(manifests)))
    times = {each: f"{day}T12:00:00.000Z" for each, day in zip(manifests, days, strict=True)}
    brief = {v: {key: each[key] for key in _IN_BRIEF} for v, each in manifests.items()}
    whole = shared | {"versions": manifests, "time": times, "readme": "How to use it.\n" * 300}
    return answer(whole), answer(shared | {"versions": brief}, _BRIEF)


def _record(of: Package) -> Json:
    events = [{"introduced": "0"}, {"fixed": of.versions[-1]}]
    affected = {
        "package": {"ecosystem": "npm", "name": of.name},
        "ranges": [{"type": "SEMVER", "events": events}],
    }
    return {"id": of.advisories[0], "summary": "An invented flaw.", "affected": [affected]}


class Registry:
    """Every document is made beforehand, so that the server takes little from the client."""

    def __init__(self, size: int) -> None:
        self.packages = list(map(package, range(size)))
        self._documents = {f"/{e.name}": _documents(e, self.packages) for e in self.packages}
        self._of_others: dict[str, Answer] = {}
        for each in self.packages:
            for version, ids in ((each.pin, each.advisories), (each.versions[-1], [])):
                path = f"/v3/systems/npm/packages/{quote(each.name, safe='')}/versions/{version}"
                keys = [{"id": id_} for id_ in ids]
                release = {"versionKey": {"version": version}, "advisoryKeys": keys}
                self._of_others[path.lower()] = answer(release | {"licenses": ["MIT"]})
            for id_ in each.advisories:
                self._of_others[f"/v1/vulns/{id_}".lower()] = answer(_record(each))

    def __call__(self, path: str, headers: dict[bytes, bytes], body: bytes) -> Answer | None:
        if path.endswith("/advisories/bulk"):
            return self._audit(json.loads(gzip.decompress(body)))
        if documents := self._documents.get(unquote(path)):
            return documents[_BRIEF.encode() in headers.get(b"accept", b"")]
        return self._of_others.get(path.lower())

    def _audit(self, asked: Json) -> Answer:
        def advisory(of: Package) -> Json:
            return {
                "id": of.number + 1,
                "url": f"https://advisories.example/{of.advisories[0]}",
                "title": "An invented flaw.",
                "severity": "high",
                "vulnerable_versions": f"<{of.versions[-1]}",
            }

        flawed = (each for each in self.packages if each.advisories and each.name in asked)
        return answer({each.name: [advisory(each)] for each in flawed})

    def write_project(self, folder: Path, url: str) -> None:
        """With a bare `node_modules`, without which npm calls nothing outdated."""
        direct = {each.name: f"^{each.pin}" for each in self.packages[:DIRECT]}
        root = {"name": "app", "version": "1.0.0", "dependencies": direct}
        locked = {"": root}
        for each in self.packages:
            entry = {"version": each.pin, "dependencies": _needs(each.number, self.packages)}
            place = f"node_modules/{each.name}"
            locked[place] = entry | {"resolved": f"{url}/{each.name}/-/{each.pin}.tgz"}
            (folder / place).mkdir(parents=True)
            (folder / place / "package.json").write_text(json.dumps(entry | {"name": each.name}))
        lock = {"name": "app", "version": "1.0.0", "lockfileVersion": 3, "packages": locked}
        (folder / "package.json").write_text(json.dumps(root, indent=2))
        (folder / "package-lock.json").write_text(json.dumps(lock, indent=2))
