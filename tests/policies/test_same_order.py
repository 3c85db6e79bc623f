"""The short cuts in comparing versions give the answers of the long way."""

import random
from itertools import product

from univers.gem import GemVersion

from policies.versions import upgrades
from policies.versions.schemes import Release, gem


def test_gems_are_in_the_order_of_univers():
    chance = random.Random(1)
    parts = ["0", "0", "1", "10", "a", "rc1", "0b", "1-x"]
    texts = [".".join([chance.choice("01"), *chance.choices(parts, k=n % 5)]) for n in range(90)]
    for one, other in product(texts, texts):
        theirs = GemVersion(one), GemVersion(other)
        assert (gem(one) < gem(other)) == (theirs[0] < theirs[1]), (one, other)
        assert (gem(one) == gem(other)) == (theirs[0] == theirs[1]), (one, other)


def a_tag(chance, prefixes, suffixes):
    first = chance.choice([0, 1, 2, 3, 4, 5, 6, 2024, 2025, 1234567])
    numbers = [first, *chance.choices(range(3), k=chance.randrange(3))]
    return chance.choice(prefixes) + ".".join(map(str, numbers)) + chance.choice(suffixes)


def test_the_deciding_tags_give_the_answers_of_all():
    chance, left_out = random.Random(2), 0
    for _ in range(150):
        prefixes = chance.sample(["v", "", "release-", "tool/v", "other-"], 2)
        suffixes = ["", *chance.sample(["", "-rc1", "-nightly", "-1", "+k3s2", "-slim", "p1"], 2)]
        tags = list(dict.fromkeys(a_tag(chance, prefixes, suffixes) for _ in range(150)))
        tags = [t for t in tags if t.startswith(prefixes[0]) or chance.random() < 0.3]
        few = upgrades.deciding_tags(tags)
        left_out += len(tags) - len(few)
        for pin in chance.sample(tags, 6):
            of_few, of_all = (
                (
                    upgrades.newest_tag(pin, map(Release, each)),
                    upgrades.later_under_another_name(pin, each, ["tool"]),
                )
                for each in (few, tags)
            )
            assert of_few == of_all, (pin, tags)
    assert left_out > 1000
