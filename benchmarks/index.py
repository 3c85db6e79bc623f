"""A Python package index and advisory service, for the loopback server."""

import hashlib
import json
import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any, NamedTuple

import server
from server import Answer, answer

RELEASES = 100
PINNED = 50  # the pin's place among them
ONE_ADVISORY_IN = 25
PLATFORMS = ("manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "macosx_14_0_arm64", "win_amd64")
SIMPLE_JSON = "application/vnd.pypi.simple.v1+json"


class Package(NamedTuple):
    number: int
    name: str
    versions: list[str]

    @property
    def pin(self) -> str:
        return self.versions[PINNED]

    @property
    def advisories(self) -> list[str]:
        return [] if self.number % ONE_ADVISORY_IN else [f"BENCH-2026-{self.number}"]


def package(number: int) -> Package:
    """Each has version numbers of its own, so that no client gains from remembering them."""
    chance = random.Random(number)
    parts, versions = [chance.randrange(30), chance.randrange(30), 0], []
    for _ in range(RELEASES):
        (place,) = chance.choices((0, 1, 2), (1, 8, 24))
        parts = [*parts[:place], parts[place] + 1, 0, 0][:3]
        versions.append(".".join(map(str, parts)))
    return Package(number, f"bench{number:05}", versions)


def files_of(of: Package, version: str) -> list[dict[str, Any]]:
    day = date(2018, 1, 1) + timedelta(days=29 * of.versions.index(version))
    endings = [".tar.gz", *(f"-cp311-abi3-{platform}.whl" for platform in PLATFORMS)]
    names = [f"{of.name}-{version}{ending}" for ending in endings]
    return [
        {
            "filename": name,
            "url": f"/files/{name}",
            "hashes": {"sha256": hashlib.sha256(name.encode()).hexdigest()},
            "requires-python": ">=3.9",
            "size": 250_000,
            "upload-time": f"{day}T12:00:00.000000Z",
            "yanked": False,
        }
        for name in names
    ]


def simple_page(of: Package) -> dict[str, Any]:
    return {
        "meta": {"api-version": "1.4"},
        "name": of.name,
        "project-status": {"status": "active"},
        "versions": of.versions,
        "files": [file for version in of.versions for file in files_of(of, version)],
    }


def release_page(of: Package, version: str) -> dict[str, Any]:
    advisories = of.advisories if version == of.pin else []
    return {
        "info": {
            "name": of.name,
            "version": version,
            "license_expression": "MIT",
            "description": f"What {of.name} is for, and how to use it.\n" * 100,
        },
        "urls": files_of(of, version),
        "vulnerabilities": [{"id": id_, "fixed_in": [of.versions[-1]]} for id_ in advisories],
    }


def advisory(of: Package) -> dict[str, Any]:
    events = [{"introduced": "0"}, {"fixed": of.versions[-1]}]
    affected = {
        "package": {"ecosystem": "PyPI", "name": of.name},
        "ranges": [{"type": "ECOSYSTEM", "events": events}],
    }
    return {
        "schema_version": "1.6.0",
        "id": of.advisories[0],
        "modified": "2026-01-01T00:00:00Z",
        "summary": "An invented flaw.",
        "affected": [affected],
    }


class Index:
    """Every page is made beforehand, so that the server takes little from the client's cores."""

    def __init__(self, size: int) -> None:
        self.packages = {each.name: each for each in map(package, range(size))}
        self.pages: dict[str, Answer] = {}
        for name, each in self.packages.items():
            self.pages[f"/simple/{name}/"] = answer(simple_page(each), SIMPLE_JSON)
            for version in (each.pin, each.versions[-1]):
                self.pages[f"/pypi/{name}/{version}/json"] = answer(release_page(each, version))
            for id_ in each.advisories:
                self.pages[f"/v1/vulns/{id_}"] = answer(advisory(each))

    def __call__(self, path: str, headers: dict[bytes, bytes], body: bytes) -> Answer | None:
        return self.query(path, json.loads(body)) if body else self.pages.get(path)

    def query(self, path: str, asked: dict[str, Any]) -> Answer:
        """OSV's POST interface, which the peers use."""

        def vulns(query: dict[str, Any]) -> dict[str, Any]:
            of = self.packages[query["package"]["name"]]
            return {"vulns": [advisory(of)]} if of.advisories else {}

        is_batch = path.endswith("querybatch")
        return answer({"results": list(map(vulns, asked["queries"]))} if is_batch else vulns(asked))


@contextmanager
def serving(size: int) -> Iterator[str]:
    with server.serving({"pypi": Index(size)}) as urls:
        yield urls["pypi"]
