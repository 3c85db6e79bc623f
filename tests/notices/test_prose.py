import pytest

from tests.support.pages import said, statement, table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`lark-2` is deprecated.", "notice"),
        ("`lark-2` is deprecated, but won't be removed.", "notice"),
        ("`lark-2` is deprecated. Don\u2019t use `lark-3`.", "notice"),
        ("Deprecated `lark-1` and `lark-2`", "notice"),
        ("The lark-2 model has been retired.", "notice gone"),
        ("Lark Two (`lark-2`) is being retired.", "notice"),
        ("`lark-2` is no longer available to new customers.", "notice"),
        ("The `lark-2` API version of CronJob is no longer served.", "notice gone"),
        ("Support for lark-2 will be removed on 2031-05-01.", "notice 2031-05-01"),
        ("On May 1, 2031, we will shut down lark-1, lark-2 and lark-2-mini.", "notice 2031-05-01"),
        (
            "lark-2 is deprecated as of 2030-01-02 and will be shut down on 2031-05-01.",
            "notice 2031-05-01",
        ),
        (
            "On 2030-01-02, we announced the deprecation of `lark-2` in favor of `lark-3`.",
            "notice -> lark-3",
        ),
        (
            "We are retiring lark-1 and lark-2 in favor of tern-1 and tern-2 respectively.",
            "notice -> tern-2",
        ),
        (
            "`lark-2` is deprecated. It shuts down on 2031-05-01. Use `lark-3`.",
            "notice 2031-05-01 -> lark-3",
        ),
        ("`lark-2` is deprecated. `tern-1` will be removed on 2031-05-01. Use `tern-2`.", "notice"),
        (
            "Some models will be retired on May 1, 2031, including `lark-1` and `lark-2`.",
            "notice 2031-05-01",
        ),
        ("`lark-2` is supported until May 1, 2031.", "scheduled 2031-05-01"),
        ("### lark-2\n\nThis model will be retired on May 1, 2031.", "notice 2031-05-01"),
        ("`lark-2` is deprecated and will be removed no earlier than May 1, 2031.", "notice"),
        ("Support for `lark-2` ends on May 1, 2031.", "scheduled 2031-05-01"),
        ("From May 1, 2031, requests to `lark-2` will return a 404 error.", "notice 2031-05-01"),
        ("Please migrate off `lark-2` by May 1, 2031.", "notice 2031-05-01"),
        ("We launched `lark-2` in 2024. It will be retired on May 1, 2031.", "notice 2031-05-01"),
        ("`lark-2` will be retired on ~~October 1, 2030~~ May 1, 2031.", "notice 2031-05-01"),
        (
            "The removal of `lark-2` is postponed to May 1, 2031.\n\n`lark-2` was retired.",
            "notice 2031-05-01",
        ),
        ("`lark-2` is deprecated. `lark-3` is half price until May 1, 2020.", "notice"),
        (
            "lark-2 and lark-1 retire on May 1, 2031 and May 1, 2032, respectively.",
            "notice 2031-05-01",
        ),
        ("<Warning>\n    `lark-2` is deprecated.\n</Warning>", "notice"),
        ("[Lark 2 Pro](/models/lark-2) is deprecated.", "notice"),
    ],
)
def test_a_notice_in_a_sentence(text, expected):
    assert said(f"Changes\n\n{text}") == expected


@pytest.mark.parametrize(
    "text",
    [
        "`lark-1` is deprecated in favor of `lark-2`.",
        "`lark-1` has been retired; migrate to `lark-2`.",
        "Released `lark-2`. `lark-2-preview` will be deprecated.",
        "Released `lark-2` and deprecated `lark-1`.",
        "`lark-2` is not deprecated.",
        "We have no plans to retire `lark-2`.",
        "We won't retire `lark-2`.",
        "We aren\u2019t deprecating `lark-2`.",
        "We do not intend to retire `lark-2`.",
        "We have no intention of retiring `lark-2`.",
        "We decided against retiring `lark-2`.",
        "Neither `lark-1` nor `lark-2` is deprecated.",
        "All models but `lark-2` are deprecated.",
        "All models besides `lark-2` are deprecated.",
        "`lark-2` will not be retired before May 1, 2020.",
        "Fine-tuning for `lark-1` and `lark-2` is being retired.",
        "The `top_k` parameter of `lark-2` is deprecated.",
        "`lark-2` snapshots are deprecated.",
        "All models are deprecated except `lark-2`.",
        "Preview models, such as `lark-2`, may be retired at short notice.",
        "`lark-2` remains available while `lark-1` is shut down.",
        "### lark-2 deprecations\n\n" + table("Model | Shutdown date", "lark-2-0301 | 2031-05-01"),
    ],
)
def test_a_sentence_that_does_not_end_the_id_is_no_notice(text):
    assert said(f"Changes\n\n{text}") == "nothing"


@pytest.mark.parametrize(
    "text",
    [
        "`lark-2` may be deprecated next year.",
        "If `lark-2` is retired, we will tell you.",
        "Streaming on `lark-2` is deprecated.",
        "The `lark-2` mailing list has been shut down.",
        "`lark-2` removes background noise from calls.",
        "`lark-2` was removed from the Playground.",
        "`lark-2` will be retired in the `eu-west` region on May 1, 2031.",
        "We are no longer planning to retire `lark-2` on May 1, 2020.",
        "We have restored `lark-2`.\n\n`lark-2` has been removed.",
        "## Is lark-2 being deprecated?\n\nNo.",
        "`lark-2` removes the old length limit.",
        table("Model | Status", "lark-2 | Active") + "\n`lark-2` is deprecated.",
    ],
)
def test_near_the_wording_but_undecided(text):
    found = statement(f"Changes\n\n{text}")
    assert found.verdict == "unclear"
    assert found.quote in text.replace("`", "")


def test_an_id_that_is_an_ordinary_word_has_to_be_set_apart():
    assert said("The old command is deprecated.", "command") == "nothing"
    assert said("The old `command` is deprecated.", "command") == "notice"


LISTS = """
Effective May 1, 2031, the following models will be retired:

- Chat:
  - `lark-2` (and the alias `lark`)
  - `tern-1` -> `tern-2`
- `heron-1`

Please migrate to one of these before May 1, 2031:

- `lark-3`
- `lark-4` - Recommended replacement for `lark-2`
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, "notice 2031-05-01 -> lark-3") for name in ("lark-2", "lark", "heron-1")),
        ("tern-1", "notice 2031-05-01 -> tern-2"),
        *((name, "nothing") for name in ("tern-2", "lark-3", "lark-4")),
    ],
)
def test_a_list_says_what_its_lead_says(name, expected):
    assert said("## Deprecated models\n" + LISTS, name) == expected


def test_a_heading_does_not_reach_past_unrelated_text():
    page = "## Upcoming deprecations\n\n### Voices\n\nThe voices get an update in place.\n\n"
    assert said(page + "Models affected:\n\n- `lark-2`") == "unclear"


def test_an_alias_that_points_somewhere_is_not_retiring():
    page = "# Deprecations\n\n## Aliases\n\nThese point to the recommended default:\n\n"
    assert said(page + "- `lark-2` → currently routes to `lark-2-0301`") == "nothing"


def test_a_range_of_versions_is_a_doubt():
    page = "API versions before v1.44 are deprecated."
    assert (said(page, "engine", "1.43"), said(page, "engine", "1.45")) == ("unclear", "nothing")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<h2>lark-2<span class=badge>Deprecated</span></h2>", "notice"),
        ("<span data-as=p>News</span><span data-as=p>lark-2 is deprecated</span>", "notice"),
        ("<details><summary>Retired models</summary>lark-1</details><ul><li>lark-2", "nothing"),
        (
            "<b role=tab>Current</b><b role=tab>Deprecated</b><div role=tabpanel><li>lark-3</div>"
            "<div role=tabpanel><li>lark-2</div>",
            "notice",
        ),
    ],
)
def test_markup_that_carries_meaning(body, expected):
    assert said(f"<html>{body}<h1>Earlier</h1><p>wren-0 was retired.") == expected


@pytest.mark.parametrize(
    ("text", "subject", "expected"),
    [
        ("The Debian 9 Stretch image was retired.", ("debian", "9"), "notice gone"),
        ("The Lark 2 Opus model was retired.", ("Lark", "2"), "nothing"),
        ("`lark-1` and `lark-2` are gone.", (), "unclear"),
        ("`lark-2` is deprecated. Move to a newer model, like `lark-3`.", (), "notice -> lark-3"),
        (
            "`lark-2` is deprecated. After May 1, 2031, the deprecated models will be shut down.",
            (),
            "notice 2031-05-01",
        ),
        (
            "- These are deprecated:\n  - `lark-2`\n- On May 1, 2031, these models shut down.",
            (),
            "notice 2031-05-01",
        ),
        ("These are deprecated:\n\n- Grant access (POST /v1/grant)", ("/v1/grant",), "unclear"),
        (
            "These are deprecated, and will be removed on or after May 1, 2031:\n\n- `lark-2`",
            (),
            "notice",
        ),
        ("These will be removed no sooner than May 1, 2031:\n\n- `lark-2`", (), "unclear"),
        (
            "The following models are deprecated. Please move to newer ones:\n\n"
            "- lark-2 users should move to lark-3.",
            (),
            "notice -> lark-3",
        ),
        ("The following are deprecated: lark-1. Please move to:\n\n- lark-2", (), "nothing"),
        ("The following models are deprecated. Use the following:\n\n- lark-2", (), "nothing"),
        ("These are retired:\n\n- For `acme`, `lark-2`: May 1, 2020", (), "unclear"),
        ("Support for Kiln 1.2 ends on May 1, 2031.", ("Kiln", "1.2"), "scheduled 2031-05-01"),
        ("Kiln 1.x is deprecated.", ("Kiln", "1.x"), "notice"),
        ("Kiln 1.2 is deprecated.", ("Kiln", "1.2 LTS"), "notice"),
        ("/v1/a is deprecated. Use GET /v2/a instead.", ("/v1/a",), "notice -> /v2/a"),
        ("These endpoints are deprecated: GET /v1/a and GET /v1/b.", ("/v1/b",), "notice"),
        ("Deprecated API:\nPOST /v1/grant and so on", ("/v1/grant",), "unclear"),
        (
            "# Deprecations\n\n## Recommended migrations\n\n- `lark-2` - move to your own host",
            (),
            "unclear",
        ),
    ],
)
def test_wording_that_stands_apart_from_the_id(text, subject, expected):
    assert said(text, *subject) == expected


def test_a_list_of_migrations_makes_a_page_readable():
    page = "<h1>Deprecations</h1><p>Migrate as follows:</p><ul><li>lark-1 → lark-3</li></ul>"
    assert [said(page, name) for name in ("lark-1", "lark-3")] == ["notice -> lark-3", "nothing"]


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("These aren't deprecated:", "live"),
        ("These are not deprecated or retired:", "live"),
        ("None of the following will be retired:", "live"),
        ("We have no plans to retire these:", "live"),
        ("These are deprecated, but will not be removed:", "notice"),
        ("These are deprecated but won't be removed:", "notice"),
        ("These have not been removed yet, but will be retired on May 1, 2031:", "unclear"),
        ("Unlike deprecated models, these won't be removed:", "unclear"),
    ],
)
def test_a_denial_in_the_lead_of_a_list(lead, expected):
    assert said(f"Changes\n\n{lead}\n\n- `lark-2`\n- `lark-3`") == expected


def test_the_ids_that_a_family_includes_end_with_it():
    page = "The Lark 2 family (including `lark-2-a` and `lark-2-b`) shuts down on May 1, 2031."
    assert said(page, "lark-2-a") == said(page, "lark-2-b") == "notice 2031-05-01"


def test_one_date_may_serve_both_the_deprecation_and_the_removal():
    assert said("As of May 1, 2031, `lark-2` is deprecated and removed.") == "notice 2031-05-01"


def test_a_sentence_that_borrows_its_verb_is_a_doubt():
    assert said("We removed `lark-1` in March. `lark-2` followed a week later.") == "unclear"


def test_a_setting_stays_with_the_successor_in_a_sentence():
    page = "`lark-2` is deprecated. Use `lark-3` with `effort` set to `low`, or ask us."
    assert statement(page).replacement_needs == "with effort set to low"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The `lark-2` reasoning model is deprecated.", "notice"),
        ("`lark-2`, our first vision model, is deprecated.", "notice"),
        ("We retired the Lark 1 model (`lark-1`) and the Lark 2 model (`lark-2`).", "notice gone"),
    ],
)
def test_words_that_describe_the_id_do_not_part_it_from_its_verb(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`lark-2` is marked for deprecation.", "notice"),
        ("`lark-2` is nearing retirement.", "notice"),
        ("`lark-2` stopped being published in the spring.", "notice gone"),
        ("`lark-2` support ends on May 1, 2031.", "scheduled 2031-05-01"),
        ("The retirement date for `lark-2` is May 1, 2031.", "notice 2031-05-01"),
        ("After May 1, 2031, you will no longer be able to use `lark-2`.", "notice 2031-05-01"),
    ],
)
def test_an_ending_in_a_roundabout_phrase(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    "text", ["`lark-2` (deprecated)", "[Deprecated] `lark-2`", "- `lark-2`: Deprecated chat model."]
)
def test_a_tag_beside_the_id_is_a_notice(text):
    assert said(text) == "notice"


@pytest.mark.parametrize(
    "text",
    [
        "Removed `lark-2` from the free tier.",
        "`lark-2` preview is deprecated.",
        "`lark-2` drops support for images.",
        "Fixed a bug where `lark-2` was removed from the menu.",
    ],
)
def test_the_end_of_something_beside_the_id_is_no_notice(text):
    assert said(text) == "unclear"


@pytest.mark.parametrize(
    "text",
    [
        "`lark-2` is no longer maintained.",
        "Calls to `lark-2` are now redirected to `lark-3`.",
        "Switch from `lark-2` to `lark-3` before May 1, 2031.",
        "We are removing older models, such as `lark-2`.",
    ],
)
def test_a_hint_of_an_ending_is_a_doubt(text):
    assert said(text) == "unclear"


@pytest.mark.parametrize(
    "rest",
    [
        "We suggest these replacements:\n\n**Search tasks**\n\n- `tern-1`\n\n**Chat tasks**",
        "**Improvements**",
    ],
)
def test_a_later_list_does_not_share_the_lead_of_the_ended_ids(rest):
    page = f"The following have been retired.\n\n**Removed**\n\n- `lark-1`\n\n{rest}\n\n- `lark-2`"
    assert said(page) == "nothing"


def test_a_heading_for_both_new_and_old_ends_nothing():
    assert said("## New models and deprecations\n\n- `lark-2`") == "unclear"


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("- `lark-2` (May 1, 2031)", "notice 2031-05-01"),
        ("- **Lark Two**: `lark-2`", "notice gone"),
        ("```\nlark-1\nlark-2\n```", "notice gone"),
    ],
)
def test_a_list_of_ended_ids_is_read_in_any_layout(items, expected):
    assert said(f"## Retired models\n\n{items}") == expected


def test_a_list_of_bare_versions_is_of_the_product_that_its_lead_names():
    page = "These Kiln versions are deprecated:\n\n- 3.8\n- 3.9"
    assert (said(page, "kiln", "3.9.1"), said(page, "loom", "3.9")) == ("notice", "unclear")


@pytest.mark.parametrize("versions", ["3.7 through 3.10", "3.7-3.10", "<= 3.9", "< 3.10"])
def test_a_range_ends_the_versions_of_the_product_that_it_follows(versions):
    page = f"Kiln {versions} will be retired."
    assert (said(page, "kiln", "3.9.2"), said(page, "loom", "3.9.2")) == ("notice", "unclear")
    assert said(page, "kiln", "3.11") != "notice"


def test_some_releases_of_a_product_are_not_ours():
    assert said("These `kiln` releases are no longer supported.", "kiln", "2.1") == "nothing"


def test_a_version_after_another_name_is_only_a_doubt():
    assert said("So Loom v8.0 is retired.", "kiln", "8.0") == "unclear"


def test_this_model_is_the_one_that_heads_the_section():
    page = "## lark-2\n\nFast. Small. Cheap. Good.\n\n{}This model will be removed on May 1, 2031."
    assert said(page.format("")) == "notice 2031-05-01"
    assert not said(page.format("`lark-1` came first. ")).startswith("notice")


def test_a_list_below_a_dated_ending_is_a_doubt_unless_the_lead_points_at_it():
    page = "We are retiring some models on May 1, 2031.{}\n\n- `lark-2`"
    assert said(page.format("")) == "unclear"
    assert said(page.format(" Here is the list:")) == "notice 2031-05-01"


@pytest.mark.parametrize(
    "text",
    [
        "The free speech APIs (Lark-2, Lark-1, wren-cover-free) will be discontinued.",
        "`lark-2` is a legacy model and will be removed.",
        "- `lark-2`: Our first model. Deprecated.",
        "`lark-2` support is deprecated.",
    ],
)
def test_words_between_the_id_and_its_ending(text):
    assert said(text) == "notice"


SUNSET = """# Lark {}

Requests switch to Wren on May 1, 2031.

## Your code

You are affected if you pass `lark-1` or `lark-2`. You are not affected if you pass `lark-3`.
"""


def test_a_title_is_the_notice_for_the_ids_that_the_page_calls_affected():
    page = SUNSET.format("sunset")
    assert said(page) == "notice 2031-05-01 -> Wren"
    assert not said(page, "lark-3").startswith("notice")
    assert not said(SUNSET.format("streaming sunset")).startswith("notice")


def test_a_list_of_plain_words_makes_a_page_readable():
    assert said("<p>These voices were retired:</p><ul><li>Robin<li>Finch</ul>") == "nothing"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`lark-2` is deprecated and is unavailable from 2031-05-01.", "notice 2031-05-01"),
        (
            "Remove deprecated models `lark-1` (retirement date: 2031-06-01) and `lark-2` "
            "(retirement date: 2031-05-01).",
            "notice 2031-05-01",
        ),
        ("# Acme SDK\n\n`lark-2` is deprecated in the Acme SDK.", "notice"),
        ("# Acme\n\n`lark-2` is deprecated in the Acme SDK.", "unclear"),
    ],
)
def test_a_changelogs_entries(text, expected):
    assert said(text) == expected
