"""What an image's registry and its product's release cycles say together."""

from msgspec.structs import replace

from policies.items.facts import Facts, joined


def with_end_of_life(tag: str, tags: Facts, cycles: Facts) -> Facts:
    """A newer tag can be written in the file as it is, so it goes before a newer release."""
    is_unread = bool(cycles.silent)
    if not (is_unread or tags.gaps):
        # No later check would tell what the site does not publish, such as a tag's cycle.
        cycles = replace(cycles, gaps=(), remarks=cycles.gaps + cycles.remarks)
    tags_decide = tags.newer or (tags.listed and not cycles.newer) or not cycles.latest
    main, other = (tags, cycles) if tags_decide else (cycles, tags)
    in_cycle = tags.latest_in_cycle
    if in_cycle in (None, tag):
        in_cycle = cycles.latest_in_cycle or in_cycle
    facts = replace(
        joined(main, other),
        latest_in_cycle=in_cycle,
        later_cycles=() if tags.silent else cycles.later_cycles,
        listed=(tags.listed or cycles.listed) and not is_unread,
    )
    # With the registry unread, a tag that it offered before still stands.
    return replace(facts, latest=None) if tags.silent and not facts.newer else facts
