import json

import pytest

from tests.support.pages import said, statement, table

RETIRING = table(
    "Shutdown date | Model | Recommended replacement",
    "2031-03-04 | `lark-2-0301` \\| `lark-2`, lark-2-chat^1 | `lark-3` or `lark-4`",
    "2031-05-06 | Lark Vision 2 | Lark Vision 3",
    "2031-07-08 | Fine-tuning on `heron-1` | `heron-2`",
    "2031-09-10 | acme/tern-1:0 (including tern-latest) | ---",
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lark-2", "notice 2031-03-04 -> lark-3"),
        ("LARK-2-chat", "notice 2031-03-04 -> lark-3"),
        ("Lark Vision 2", "notice 2031-05-06 -> Lark Vision 3"),
        ("acme/tern-1:0", "notice 2031-09-10"),
        ("tern-latest", "notice 2031-09-10"),
        ("lark-vision-2", "notice 2031-05-06 -> Lark Vision 3"),
        ("tern-1:0", "unclear"),
        *((name, "nothing") for name in ("lark", "lark-3", "lark-2-mini", "Lark Vision")),
        *((name, "nothing") for name in ("heron-1", "acme/tern-1", "Vision 2")),
    ],
)
def test_ids_match_whole_and_only_in_their_column(name, expected):
    assert said(RETIRING, name) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (("Model | Status", "lark-2 | Deprecated"), "notice"),
        (("Model | Status", "lark-2 | Retired"), "notice gone"),
        (("Model | Status", "lark-2 | Active"), "live"),
        (("Model | Status", "lark-2 | Not deprecated"), "unclear"),
        (("Model | Status | Retirement date", "lark-2 | Won't be retired | -"), "live"),
        (("Model | Status | Retirement date", "lark-2 | Deprecated, not removed | -"), "notice"),
        (("Model | Status | Retirement date", "lark-2 | Inactive | -"), "unclear"),
        (("Model | Status | Retirement date", "lark-2 | Not available | -"), "unclear"),
        (("Model | Deprecated", "lark-2 | Yes"), "notice"),
        (("Model | Deprecated", "lark-2 | No"), "live"),
        (("Model | Size", "lark-2 (deprecated) | 8B"), "notice"),
        (("Model | Notes", "lark-2 | [Deprecated] Move to lark-3."), "notice -> lark-3"),
        (("Model | Notes", "lark-2 | Replaces the deprecated lark-1."), "nothing"),
        (("Model | Retirement date (not sooner than)", "lark-2 | 2020-01-02"), "live"),
        (("Model | Announced | Status", "lark-2 | 2020-01-02 | Active"), "live"),
        (("Model | Free quota | Expiration date", "lark-2 | 1M | 2020-01-02"), "nothing"),
        (("Legacy model | Current model | Removal", "lark-1 | lark-2 | 2020-01-02"), "nothing"),
        (("Feature | Affected models | Sunset", "JSON mode | lark-2 | 2020-01-02"), "nothing"),
        (("Model | Vision", "lark-2 | Unsupported"), "nothing"),
        (("Model | Status", "lark-2 | Not available"), "unclear"),
        (("Model | Sunset | Notes", "lark-2 | 2020-01-02 | Retirement cancelled"), "unclear"),
        (("Deprecated | Replacement", "lark-2 | Coming soon"), "notice"),
        (("Date | Change", "2031-01-02 | lark-2 retired"), "notice 2031-01-02"),
        (("Model | Sunset", "lark-* | 2031-01-02"), "notice 2031-01-02"),
        (("Model | Retirement date", "lark-2 | Not sooner than May 1, 2020"), "live"),
        (("Model | Retirement date", "lark-2 | May 1, 2020 or later"), "live"),
        (("Model | Retirement date", "lark-2 | After the summer"), "unclear"),
        (("Model | Shutdown | Successor", "lark-2 | No date announced | lark-3"), "live"),
        (
            ("Model | Release date | Retirement date", "lark-2 | 1/2/30 | 1/2/31"),
            "scheduled 2031-01-02",
        ),
        (("Model | Status | End of life", "lark-2 | Active | 2031-01-02"), "scheduled 2031-01-02"),
        (("Model | Sunset", "lark-2 | 2031-01-02 (US), 2031-02-03 (EU)"), "notice 2031-02-03"),
        (("Model | Sunset", "lark-2 | 2031-01-02", "lark-2 | 2031-02-03"), "notice 2031-02-03"),
        (("Model ID | lark-2", "Discontinuation date | 2031-01-02"), "notice 2031-01-02"),
        (("Image | Base | Status", "tern-1 | lark-2 | Deprecated"), "nothing"),
    ],
)
def test_a_row_by_its_cells(rows, expected):
    assert said(table(*rows)) == expected


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ("## Deprecated models", "notice"),
        ("## Retired models\n\n### Chat", "notice gone"),
        ("## Supported models", "live"),
        ("## Legacy models", "unclear"),
        ("## Current and retired models", "unclear"),
        ("## Deprecated models\n\n### Alternatives", "nothing"),
        ("## Deprecated models\n\n### Sizes\n\nEach of our models has its own size.", "unclear"),
        ("## Retired fine-tuned models", "nothing"),
        ("These models will be removed on May 1, 2031:", "notice 2031-05-01"),
        ("JSON mode will be removed from the following models:", "nothing"),
    ],
)
def test_a_row_by_the_words_above_it(above, expected):
    assert said(f"{above}\n\n" + table("Model | Size", "lark-2 | 8B")) == expected


def test_a_forecast_is_no_notice_even_when_its_date_has_passed():
    lead = "## Supported runtimes\n\nThe table gives projected deprecation dates.\n\n"
    assert said(lead + table("Runtime | Deprecation date", "lark-2 | 2020-01-01")) == "live"


def test_a_heading_that_names_end_of_life_does_not_end_every_row():
    page = "## Database EOL\n\n" + table("Version | EOL", "1.2 | 2020-01-01", "1.3 | N/A")
    assert said(page, "burrow", "1.3.4") == "live"
    assert said(page, "burrow", "1.2.9") == "scheduled 2020-01-01"


def test_the_replacement_may_stand_in_another_table():
    page = table("Model | State | Retirement date", "lark-2 | Retired | 2030-01-02")
    page += "\n## History\n\n" + table("Deprecated model | Replacement", "lark-2 | lark-3")
    assert said(page) == "notice 2030-01-02 -> lark-3"


def test_a_date_for_a_heading_under_retirements_is_the_day_of_one():
    page = "## Past retirements\n\n### June 16, 2030\n\n" + table(
        "Model | Alternative", "lark-2 | "
    )
    assert said(page) == "notice 2030-06-16"


BY_VERSION = table(
    "Model | Version | Retirement date | Replacement",
    "lark | 2029-01-01 | 2031-03-04 | tern-1",
    "lark | 2030-01-01 | No earlier than 2032-01-01 | ",
)


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        (("lark", "2029-01-01"), "notice 2031-03-04 -> tern-1"),
        (("lark-2029-01-01",), "notice 2031-03-04 -> tern-1"),
        (("lark", "2030-01-01"), "live"),
        (("lark", "2028-01-01"), "unclear"),
        (("lark",), "unclear"),
    ],
)
def test_name_and_version_together_pick_the_row(subject, expected):
    assert said(BY_VERSION, *subject) == expected


def test_another_products_version_is_not_ours():
    page = "## Retired\n\n" + table(
        "Runtime version | Size", "Kiln 2.6, 2.7 | 1", "Loom 5.4-5.6 | 2"
    )
    assert said(page, "Loom", "2.7") == "nothing"
    assert said(page, "Kiln", "2.7") == said(page, "Loom", "5.5.1") == "notice gone"


def test_dates_belong_to_a_provider_and_an_id_together():
    page = table(
        "Provider | Model | Shutdown date",
        "Larkworks | lark-2 | 2030-03-01",
        "CloudCo | lark-2 | 2031-02-01",
    )
    assert said(page, "lark-2", None, "larkworks") == "notice 2030-03-01"


def test_html_spans_stacked_headers_and_dividers():
    page = """<html><table>
      <tr><th rowspan=2>Model<th colspan=2>Dates<th rowspan=2>Successor
      <tr><th>Release date<th>Shutdown
      <tr><td colspan=999>Preview models
      <tr><td>lark-1<td>May 1, 2029<td rowspan=2>May 1, 2031<td rowspan=2><code>lark-3</code>
      <tr><td><code>lark\u20112</code><sup>1</sup><td>June 1, 2029
    </table>"""
    assert said(page) == "notice 2031-05-01 -> lark-3"
    assert statement(page).quote == "lark-2^1 | June 1, 2029 | May 1, 2031 | lark-3"


@pytest.mark.parametrize(
    "document",
    [
        {"data": [{"id": "lark-2", "shutdownDate": "2031-05-01", "replaced_by": "lark-3"}]},
        {"lark-2": {"deprecated": True, "sunset": "2031-05-01T00:00:00Z", "successor": "lark-3"}},
    ],
)
def test_json_records_are_rows(document):
    assert said(json.dumps(document)) == "notice 2031-05-01 -> lark-3"


def test_fields_are_a_row():
    page = "### lark-2\n\n- Status: Deprecated\n- Shutdown date: 1 May 2031\n- Replacement: lark-3"
    assert said(page) == "notice 2031-05-01 -> lark-3"


def test_an_unrendered_table_in_a_feed():
    entry = "<p>Move before May 1, 2031.</p><p>| Discontinued endpoints | Migrate to |\n"
    entry += "| --- | --- |\n| <code>lark-2</code> | <code>lark-3</code> |</p>"
    feed = "<rss version='2.0'><channel><item><title>News</title>"
    feed += f"<description><![CDATA[{entry}]]></description></item></channel></rss>"
    assert said(feed) == "notice 2031-05-01 -> lark-3"


LEAVERS = table("Deprecated model | Auto-switch model", "lark-2 | lark-3")
CALENDAR = table(
    "Model | Release date | Retirement date", "lark-2-pro-001 | 2029-01-02 | 2031-05-01"
)


@pytest.mark.parametrize(
    ("page", "name", "expected"),
    [
        (f"- An item\nThese too\n{LEAVERS}", "lark-2", "notice -> lark-3"),
        (
            f"## July\n\nThe following models retire on May 1, 2031.\n\n## Moves\n\n{LEAVERS}",
            "lark-2",
            "notice 2031-05-01 -> lark-3",
        ),
        (
            f"## A\n\nThe following models retire on May 1, 2031.\n- tern-1\n\n## X\n\n{LEAVERS}",
            "lark-2",
            "notice -> lark-3",
        ),
        (f"{LEAVERS}| - | - |\n| tern-1 | tern-2 |\n", "tern-1", "notice -> tern-2"),
        (CALENDAR, "lark-2-pro-001", "scheduled 2031-05-01"),
        (
            f"Lark 2 Pro will be retired on May 1, 2031.\n\n{CALENDAR}",
            "lark-2-pro-001",
            "notice 2031-05-01",
        ),
        (
            f"Lark 2 Pro will be retired on May 1, 2030.\n\n{CALENDAR}",
            "lark-2-pro-001",
            "scheduled 2031-05-01",
        ),
        (
            "# Deprecation\n\nThese versions remain available until that day.\n\n"
            + table("Retirement item | Retirement date", "Lark Pack | 2031-05-01"),
            "Lark Pack",
            "notice 2031-05-01",
        ),
    ],
)
def test_what_the_words_around_a_table_add(page, name, expected):
    assert said(page, name) == expected


def test_a_column_of_release_dates_names_nothing():
    page = table(
        "Kiln version | Upstream release | End of life | Platform support",
        "1.8 | Dec 2029 | Mar 2031 | Until 1.12 ships",
    )
    assert said(page, "kiln", "1.8") == "scheduled 2031-03-31"


def test_a_row_that_only_names_the_product_does_not_hide_the_row_of_its_version():
    page = table("Version | End of life", "1.8 | 2031-03-04")
    page += "\n## Supported extras\n\n" + table("Service | Plan", "kiln backups | All")
    assert said(page, "kiln", "1.8") == "scheduled 2031-03-04"


def test_long_term_support_does_not_put_off_the_ordinary_end():
    page = table("Version | End of life | LTS end of life", "2.6 | 2031-02-03 | 2032-02-03")
    assert said(page, "kiln", "2.6") == "scheduled 2031-02-03"


@pytest.mark.parametrize(
    ("version", "expected"),
    [("0301", "notice 2031-02-13"), ("0925", "nothing"), ("0101", "unclear")],
)
def test_a_version_after_the_name_narrows_the_row(version, expected):
    page = table("Model | Retirement | Successor", "`lark-2` - 0301 | 2031-02-13 | `lark-2` (0925)")
    assert said(page, "lark-2", version) == expected


def test_a_version_beside_a_date_narrows_the_row():
    page = table("Service | End of life | Preferred version", "Kiln | v8.0, 2 May 2031 | v8.4")
    assert said(page, "kiln", "8.0").startswith("notice 2031-05-02")
    assert said(page, "kiln", "8.4") == "unclear"


def test_an_estimated_end_is_still_an_end():
    lead = "## Supported meshes\n\nThe dates are estimated.\n\n"
    page = lead + table("Identifier | End of life", "lark-2 | ~Jan 2020")
    assert said(page) == "scheduled 2020-01-31"


def test_a_row_without_the_mark_that_others_have_is_no_notice():
    page = "These engines have reached end of life where marked:\n\n"
    page += table("Engine | EOL", "lark-1 | EOL", "lark-2 | ")
    assert (said(page, "lark-1"), said(page, "lark-2")) == ("notice gone", "live")


@pytest.mark.parametrize(
    ("heading", "expected"), [("Supported runtimes", "scheduled"), ("Deprecated", "notice")]
)
def test_the_end_of_another_thing_above_a_table_ends_no_row(heading, expected):
    page = f"## {heading}\n\n###### Note\n\nBurrow OS 2 will be retired on May 1, 2031.\n\n"
    assert said(page + table("Runtime | Deprecation date", "lark-2 | 2030-01-02")) == expected


def test_the_end_of_a_family_above_a_table_dates_its_rows():
    page = "## Deprecated\n\nLark 2 will be retired on May 1, 2031.\n\n"
    assert said(page + table("Model | Size", "lark-2-8b | 8B"), "lark-2-8b") == "notice 2031-05-01"


@pytest.mark.parametrize(("status", "expected"), [("GA", "scheduled"), ("Preview", "notice")])
def test_a_successor_makes_no_notice_of_a_generally_available_row(status, expected):
    page = table(
        "Model | Lifecycle | Retirement | Successor", f"lark-2 | {status} | 2031-01-02 | t-3"
    )
    assert said(page) == f"{expected} 2031-01-02 -> t-3"


@pytest.mark.parametrize("status", ["Live", "GA", "Active"])
def test_a_live_status_says_so(status):
    assert statement(table("Model | Status", f"lark-2 | {status}")).by_status


def test_a_remark_in_parentheses_on_another_id_is_not_about_the_successor():
    page = table(
        "Model | Shutdown | Successor",
        "lark-1 | N/A | `lark-2` (`lark-1` is no longer available in the studio)",
    )
    assert said(page) == "nothing"


def test_an_item_with_dates_for_each_group_of_regions_ends_on_the_last():
    page = """## Retiring models

- Larkworks
  - Model ID: lark-2
  - Regions: north / Legacy date: May 1, 2030 / EOL date: May 1, 2031
  - Regions: south / Legacy date: May 1, 2030 / EOL date: June 1, 2031
- Larkworks
  - Model ID: lark-3
  - EOL date: May 1, 2035
"""
    assert said(page) == "notice 2031-06-01"


DEPRECATED_ON = [
    table("Deprecated model | Notice date | Deprecation date", "lark-2 | 2030-01-02 | 2031-05-01"),
    "`lark-2` will be deprecated on May 1, 2031.",
    "These will be deprecated on May 1, 2031:\n\n- `lark-2`",
]


@pytest.mark.parametrize("page", DEPRECATED_ON)
def test_a_deprecation_date_is_the_end_by_the_providers_rule_or_the_pages_words(page):
    rule = "\n\n# Policy\n\nA model stops working on the day it is deprecated."
    assert said(page) == "notice"
    assert said(page, deprecation_is_removal=True) == said(page + rule) == "notice 2031-05-01"


def test_the_day_of_an_announcement_is_never_the_end():
    page = "On 2030-01-02, we announced the deprecation of `lark-2`."
    assert said(page, deprecation_is_removal=True) == "notice"


@pytest.mark.parametrize(
    ("cell", "needs"),
    [
        ("`lark-3` (`reasoning.mode: pro`)", "reasoning.mode: pro"),
        ("`lark-3` with `low` reasoning effort", "with low reasoning effort"),
        ("`lark-3` (disable thinking) or `lark-4`", "disable thinking"),
        ("`lark-3` or `lark-4` (`effort=high`)", None),
        ("`lark-3` with improved reasoning", None),
        *((f"`lark-3` ({aside})", None) for aside in ("version: 0925", "May 1, 2031", "reasoning")),
        ("`lark-3`<sup>1</sup>", None),
    ],
)
def test_a_setting_stays_with_the_successor(cell, needs):
    found = statement(table("Model | Shutdown | Successor", f"lark-2 | 2031-01-02 | {cell}"))
    assert (found.replacement, found.replacement_needs) == ("lark-3", needs)


def test_a_column_of_compatible_versions_is_of_another_product():
    page = table("Release | EOL | Compatible Loom versions", "1.2 | 2020-01-02 | 1.9")
    assert said(page, "kiln", "1.9") == "nothing"


def test_a_version_in_the_row_of_another_product_is_only_a_doubt():
    page = table("Service | Version | Shutdown", "Loom | v8.0 | 2020-01-02")
    assert said(page, "kiln", "8.0") == "unclear"


def test_each_line_of_a_cell_may_date_its_own_versions():
    page = table("Service | Shutdown", "Kiln | v1.1, v1.2, 2 May 2031<br>v2.0, 3 May 2032")
    assert said(page, "kiln", "1.2") == "notice 2031-05-02"


def test_the_end_of_security_fixes_is_the_end():
    page = table(
        "Version | Release | Bug fixes until | Security fixes until",
        "4 | May 1, 2029 | May 1, 2030 | May 1, 2031",
    )
    assert said(page, "kiln", "4.2.1") == "scheduled 2031-05-01"


def test_a_routine_deprecation_before_an_end_of_life_is_a_calendar():
    page = "## Deprecation\n\n" + table(
        "Runtime | Deprecation | EOL", "lark-2 | 2030-01-02 | 2031-01-02"
    )
    assert said(page) == "scheduled 2031-01-02"


def test_a_deprecation_at_a_set_hour_is_a_shutdown():
    page = table("Deprecated model | Deprecation time", "lark-2 | May 1, 2031, 00:00:00")
    assert said(page) == "notice 2031-05-01"


@pytest.mark.parametrize(
    "rows",
    [
        ("Model | Retirement date", "lark-2 | Q2 2031"),
        ("Model | Covered through", "lark-2 | May 1, 2031"),
    ],
)
def test_an_end_that_cannot_be_read_is_a_doubt(rows):
    assert said(table(*rows)) == "unclear"


def test_a_badge_in_one_row_makes_a_page_readable():
    page = "<html><table><tr><th>Model<th>Size<tr><td>lark-1 (deprecated)<td>8B</table>"
    assert said(page) == "nothing"


def test_advice_between_a_notice_and_what_it_affects_changes_nothing():
    page = "Old parsers shut down on May 1, 2031. We recommend moving to new ones.\n\n"
    page += "The affected versions are:\n\n" + table("Type | Version", "Forms | lark-2")
    assert said(page) == "notice 2031-05-01"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("lark-2 | Our first model. Will be retired on May 1, 2031.", "notice 2031-05-01"),
        ("lark-2 | Our first model (deprecated)", "notice"),
        ("(Deprecated) lark-2 | Our first model", "notice"),
        ("lark-2 | Fast, and to be removed soon", "unclear"),
        ("lark-2 | Fast, though its JSON mode is deprecated", "nothing"),
    ],
)
def test_a_remark_or_a_badge_may_give_the_state(cells, expected):
    assert said(table("Model | Description", cells)) == expected


@pytest.mark.parametrize("mark", ["\\*", "<sup>1</sup>", "[^1]"])
def test_a_footnote_speaks_for_the_rows_that_carry_its_mark(mark):
    page = table("Model | Size", f"lark-2{mark} | 8B", "lark-3 | 8B")
    page += f"\n{mark} This model will be removed on May 1, 2031."
    assert (said(page), said(page, "lark-3")) == ("notice 2031-05-01", "nothing")


def test_a_version_that_is_marked_as_not_supported_has_ended():
    page = table("Version | Supported", "2.0 | ✅", "1.9 | ❌", "< 1.9 | ❌")
    found = [said(page, "kiln", version) for version in ("2.0.1", "1.9", "1.2")]
    assert found == ["live", "notice gone", "notice gone"]
    assert said(table("Model | Supported", "lark-2 | No")) == "nothing"


@pytest.mark.parametrize(
    "page",
    [
        table(" | lark-1 | lark-2", "Status | Active | Deprecated"),
        "## lark-2\n\n" + table("Property | Value", "Status | Deprecated"),
    ],
)
def test_a_transposed_table_may_give_a_status(page):
    assert said(page) == "notice"


def test_a_table_of_successors_below_a_dated_ending_lists_what_ends():
    page = "On May 1, 2031 we will retire a few models.\n\n"
    assert (
        said(page + table("Model | Use instead", "lark-2 | lark-3"))
        == "notice 2031-05-01 -> lark-3"
    )


@pytest.mark.parametrize(
    "lead",
    [
        "The following table gives the deprecation and end of life dates:",
        "Below is the end of life of each runtime:",
        "The following table shows end of support by runtime:",
        "Each runtime is retired after a year, as shown below:",
    ],
)
def test_a_lead_that_points_at_ends_of_life_ends_nothing(lead):
    page = f"{lead}\n\n" + table("Runtime | End of life", "lark-2 | 2031-01-02")
    assert said(page) == "scheduled 2031-01-02"


FEATURES = table(
    "Deprecated feature | Announced in",
    "The `fast-start` feature flag is deprecated in favour of the `warm-up` feature flag. | v2.1",
    "Old runs are removed, along with the feature flags `old-runs` and `run-version`. | v2.0",
    "v1beta1 Jobs and Queues are deprecated in favor of v1, which has the same fields. | v1.9",
    "The `lark-2` fine-tuning option is deprecated, and so is caching on `lark-3`. | v1.8",
)


@pytest.mark.parametrize("name", ["fast-start", "run-version", "shop.example/v1beta1"])
def test_a_sentence_in_a_row_is_never_passed_over(name):
    assert said(FEATURES, name) in ("unclear", "notice")


@pytest.mark.parametrize("name", ["warm-up", "lark-2", "lark-3", "shop.example/v1"])
def test_a_sentence_in_a_row_does_not_end_a_successor_or_the_owner_of_a_part(name):
    assert said(FEATURES, name) == "nothing"


def test_a_path_whose_routes_answer_with_an_error_of_retirement():
    page = table("Call | Before | Now", "`POST /v1/larks/*` | 200 | 410 `MODEL_RETIRED`")
    assert said(page, "/v1/larks") == "unclear"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (("Version | Release date | Security support", "2.1 | 2030-01-01 | Yes"), "live"),
        (("Version - Release date | End of life", "2.1 - May 2029 | 2031-03-04"), "scheduled"),
        (("Version | Support model | EOL date", "Loom 2.1 | LTS | 2031-03-04"), "scheduled"),
    ],
)
def test_more_headings_of_calendars(rows, expected):
    assert said(table(*rows), "loom", "2.1").partition(" ")[0] == expected
