"""A mention that no rule reads is a doubt, if an ending is near."""

import pytest

from tests.support.pages import said, table


@pytest.mark.parametrize(
    "page",
    [
        table("Date | Type | Description", "2031-05-01 | Deprecation | `lark-2`"),
        "# Deprecations\n\n" + table("Name | Shutdown | Notes", "Chat | 2031-05-01 | lark-2"),
        table("Model | Note", "lark-2 | Use lark-3 instead"),
        table("Old | New", "lark-2 | lark-3"),
        table("Trait | lark-2 | lark-3", "Context | 8k | 9k", "Deprecated in 2031 | yes | no"),
        '# Deprecated models\n\n```json\n{"models": ["lark-2", "lark-1"]}\n```',
        "We are retiring three older models on May 1, 2031. Customers on lark-2 have had an email.",
        "We are retiring older models next month.\n\nIf you call `lark-2`, act now.",
        "# Supported models\n\n- lark-2\n\nWe are retiring older models. Those on lark-2 must act.",
        "`lark-2`/`lark-1` will be retired on May 1, 2031.",
        "Requests with `model=lark-2` are deprecated.",
        "`lark-2` cannot be used after May 1, 2031.",
        "```\nlark-2 is deprecated\n```",
        "`lark-2` is being wound down.",
        "Please migrate from `lark-2` to `lark-3`.",
        "`lark-2` → `lark-3`",
        "`lark-3` replaces `lark-2`.",
        "Fine-tuning and inference for `lark-2` are deprecated.",
        "Older models (e.g. `lark-2`) will be removed on May 1.",
        "# Fine-tuned and base models being retired\n\n- lark-2\n- lark-1",
        "We recommend that you migrate away from the following models:\n\n- lark-2\n- lark-1",
        "# lark-2 deprecation\n\n" + table("Phase | Status | Date", "One | Planned | 2031-05-01"),
    ],
)
def test_an_id_near_an_ending_is_never_passed_over(page):
    assert said(page).split()[0] in ("unclear", "notice")


@pytest.mark.parametrize(
    "page",
    [
        "# Deprecations\n\n`lark-1` is deprecated. Use `lark-2`. Customers love lark-2.",
        "# Deprecations\n\n" + table("Model | Replacement", "lark-1 | lark-2"),
        "# Deprecations\n\nNot affected: `lark-3`, and the newer `lark-2`.",
        "# Deprecations\n\n" + table("Category | Model | Shutdown", "lark-2 | lark-2-01 | 1/5/31"),
        "# Models\n\n" + table("Model | Context", "lark-2 | 8k"),
        "# Models\n\nSee also the deprecated models.\n\n- lark-2: Our small model",
        "# Models\n\nCustomers love lark-2.",
    ],
)
def test_a_successor_or_an_id_far_from_any_ending_is_no_doubt(page):
    assert said(page) == "nothing"


@pytest.mark.parametrize(
    ("page", "name"),
    [
        ("Deprecated `skip_hosts` and `only_hosts` parameters when using search.", "skip_hosts"),
        (table("Endpoint | After", "`POST /v1/voice-clone/*` | → use `/v2/a`"), "/v1/voice-clone"),
    ],
)
def test_an_option_or_a_path_near_an_ending_is_a_doubt(page, name):
    assert said(page, name) == "unclear"
