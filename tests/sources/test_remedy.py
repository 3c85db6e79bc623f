"""The smallest fix, against a search of every release."""

import asyncio
import random
from collections import Counter
from datetime import date

from msgspec.structs import replace

from fetcher.sources.listing import Package, PackageSystem, listed_facts
from fetcher.sources.remedy import MOST_RELEASES, with_remedy
from policies.items.facts import Advisory, Notice
from policies.items.fixes import fix_for
from policies.items.freshness import ItemFacts, judge_item
from policies.items.item import Item
from policies.items.remedies import Examined, until_fixed
from policies.items.tombstones import TombstoneIndex
from policies.versions.schemes import Release, semver

DAY = date(2026, 12, 1)
SYSTEM = PackageSystem(purl_type="npm", scheme=semver)
VERSIONS = [f"{a}.{b}.{c}" for a in (1, 2, 10) for b in (0, 2, 10) for c in (0, 1)]  # ascending


class World:
    def __init__(self, chance):
        self.versions = [v for v in VERSIONS if chance.random() < 0.7]
        self.pin = chance.choice(self.versions[:5])
        self.withdrawn = {v for v in self.versions if chance.random() < 0.15}
        self.licences, licence = {}, "MIT"
        for version in self.versions:
            if chance.random() < 0.1:
                licence = "BUSL-1.1" if licence == "MIT" else "MIT"
            self.licences[version] = licence
        starts = [chance.randrange(len(VERSIONS)) // 2 for _ in range(chance.randrange(7))]
        self.spans = [(start, start + chance.choice((1, 2, 3, 5, 30))) for start in starts]
        self.examined = []

    def advisories(self, version):
        return tuple(
            Advisory(id=f"A-{number}", fixed_in=tuple(VERSIONS[end : end + 1]))
            for number, (start, end) in enumerate(self.spans)
            if start <= VERSIONS.index(version) < end
        )

    def would_do(self):
        return [
            version
            for version in self.versions[self.versions.index(self.pin) + 1 :]
            if version not in self.withdrawn and not self.advisories(version)
            if self.licences[version] == self.licences[self.pin]
        ]

    async def examine(self, version):
        self.examined.append(version)
        faults = [until_fixed(semver, each) for each in self.advisories(version)]
        return Examined(faults, self.licences[version])

    async def facts(self, chance, known):
        releases = [Release(v, v not in self.withdrawn) for v in self.versions]
        releases += [Release(f"{v}-rc.1") for v in VERSIONS[1::3]]
        chance.shuffle(releases)
        package = Package(SYSTEM, "aspen", self.pin, releases)
        yank = Notice(what="yanked", scope="release", source_url="https://npm.example")
        facts = listed_facts(package, [yank] * (self.pin in self.withdrawn))
        facts = replace(
            facts,
            advisories=self.advisories(self.pin),
            license=self.licences[self.pin],
            latest_license=self.licences.get(facts.latest),
        )
        return await with_remedy(facts, package, self.examine, known, at_hand=())


def test_the_fix_is_the_lowest_release_that_would_do():
    seen = Counter()

    async def one(seed):
        chance = random.Random(seed)
        world = World(chance)
        are_licences_free = seed % 2
        facts = await world.facts(chance, world.licences if are_licences_free else None)
        if not facts.is_faulty_release:
            assert world.examined == [], seed
            return
        item = Item(kind="package", identity="pkg:npm/aspen", pinned_version=world.pin)
        verdict = judge_item(ItemFacts(kind="package", upstream=facts), DAY)
        fix, would_do = fix_for(item, facts, verdict, DAY, TombstoneIndex([])), world.would_do()
        assert len(world.examined) <= 1 + MOST_RELEASES, seed
        if fix:
            assert [fix.to] == would_do[:1], seed
        elif would_do:  # only a limit may hide it, and then the report says so
            is_relicensed = not are_licences_free and facts.remedy and facts.remedy.license
            assert is_relicensed or "cannot tell the smallest fix" in facts.remarks[0], seed
        seen["fix" if fix else "relicensed" if facts.remedy else "none"] += 1
        seen["past an advisory of its own"] += bool(fix and world.examined[2:])

    async def every():
        for seed in range(1500):
            await one(seed)

    asyncio.run(every())
    assert len(seen) == 4
    assert min(seen.values()) > 20, seen
