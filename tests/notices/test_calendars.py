"""An end that every release has is a date, and no notice."""

import pytest

from tests.support.pages import said, table


@pytest.mark.parametrize(
    "page",
    [
        "### v2.1\n- **Released:** 2030-06-27\n- **End of life:** 2031-05-01",
        "### LarkDB 2.1\n\nEnd of life on May 1, 2031.",
        "- LarkDB 2.1 (EOL May 1, 2031)\n- LarkDB 2.2 (EOL May 1, 2032)",
        "- v2.1: released 2030-01-01, supported until 2031-05-01",
        "LarkDB 2.1 will reach end of life on May 1, 2031.",
        "LarkDB 2.1 is the current release and reaches end of life on May 1, 2031.",
        "The end-of-life date for LarkDB 2.1 is May 1, 2031.",
        table("Version | Status", "2.1 | Supported (EOL May 1, 2031)", "2.0 | EOL"),
        table("Version | Notes", "2.1 | EOL on 2031-05-01"),
        table("Version | Released | EOL | Loom", "2.1 | 2030-01-01 | 2031-05-01 | 1.3 → 1.5"),
        table("Version | 2.1 | 2.2", "End of life | 2031-05-01 | 2032-05-01"),
    ],
)
def test_a_calendar_in_any_layout_gives_only_a_date(page):
    assert said(page, "larkdb", "2.1") == "scheduled 2031-05-01"


def test_an_upgrade_path_makes_no_notice_of_a_calendar():
    page = table("Version | Released | EOL | Upgrade path", "2.1 | 2030-01-01 | 2031-05-01 | 2.2")
    assert said(page, "larkdb", "2.1") == "scheduled 2031-05-01 -> 2.2"


@pytest.mark.parametrize(
    "page",
    [
        "LarkDB 2.1 is deprecated and reaches end of life on May 1, 2031.",
        "LarkDB 2.1 reaches end of life on May 1, 2031. Upgrade to LarkDB 2.2.",
        "## Deprecations\n\nLarkDB 2.1 reaches end of life on May 1, 2031.",
    ],
)
def test_a_word_of_deprecation_or_a_successor_makes_it_a_notice(page):
    assert said(page, "larkdb", "2.1").startswith("notice 2031-05-01")


@pytest.mark.parametrize(
    "page",
    [
        "- LarkDB 2.1 (EOL: TBD)",
        "## v2.1\n\n**Removed**\n\n- The `--fast` flag.",
        "# Guide\n\n## Removed APIs by release\n\n### v2.1\n\nSee below.",
        "# Guide\n\n## Deprecated features\n\n### LarkDB 2.1\n\n- `old_flag`",
        "## LarkDB 2.1 deprecations\n\n- `old_flag`",
        "LarkDB 2.1: Removed deprecated APIs",
        table("Release | Cherry pick deadline", "2.1 | 2020-06-12"),
    ],
)
def test_what_a_release_ends_is_not_its_own_end(page):
    assert said(page, "larkdb", "2.1") in ("nothing", "unclear")


@pytest.mark.parametrize(
    "page",
    [
        table("Version | GA | Sunset date", "2.1 | 2030-01-01 | 2031-05-01"),
        table("Version | Retirement date", "2.1 | 2031-05-01", "2.2 | 2032-05-01"),
        "## Scheduled end of life\n\n" + table("Version | EOL", "2.1 | 2031-05-01"),
    ],
)
def test_a_table_that_dates_every_release_is_a_calendar(page):
    assert said(page, "larkdb", "2.1") == "scheduled 2031-05-01"


def test_a_release_that_heads_its_own_fields():
    page = "## v1.3 (LTS)\n\n- End of Life: 2031-05-01\n- Patch Releases: v1.3.0, v1.3.1\n"
    assert said(page, "larkdb", "1.3") == "scheduled 2031-05-01"


def test_a_table_of_modules_that_names_the_product_does_not_hide_its_calendar():
    page = "## Modules\n\n" + table("Module | Status | LarkDB support", "Search | Planned | 4.x")
    page += "\n## Packages\n\n" + table("Release | End of life", "2.x | 2031-05-01")
    assert said(page, "larkdb", "2.18.1") == "scheduled 2031-05-01"


@pytest.mark.parametrize(
    ("version", "expected"), [("1.6", "unclear"), ("1.8", "nothing"), ("1.7.1", "unclear")]
)
def test_a_calendar_with_a_row_for_each_patch(version, expected):
    rows = ("1.8.2 | Supported", "1.7.1 | ⚠️ Recalled", "1.6.1 | Unsupported")
    page = "## Supported versions\n\n" + table("Runtime | Status", *rows)
    assert said(page, "larkdb", version) == expected


def test_a_calendar_dates_the_notice_for_a_version():
    page = table("LarkDB version | Released | End of support", "LarkDB 2.1 (old) | 1/1/20 | 5/1/31")
    assert said(f"{page}\nLarkDB 2.1 is deprecated.", "larkdb", "2.1") == "notice 2031-05-01"


def test_a_policy_for_every_version_is_no_doubt():
    page = "Once a version of LarkDB has reached its end of life, it is removed."
    assert said(page, "larkdb", "2.1") == "nothing"


def test_a_table_of_compatible_patches_does_not_hide_the_calendar():
    page = table("Release | Status | End of life", "1.6 | End of life | 2020-05-01")
    page += "\n" + table("Loom version | LarkDB version", "1.32 | 2.1.0+, 1.6.36+")
    assert said(f"# LarkDB\n\n{page}", "larkdb", "1.6.36") == "notice 2020-05-01"
