"""An id that is struck through, written with braces, or beside a date that nothing explains."""

import pytest

from tests.support.pages import said, statement, table

SUPPORTED = "# Supported models\n\n"


@pytest.mark.parametrize(
    "page",
    [
        "# Models\n\n- ~~lark-2~~\n- lark-3",
        SUPPORTED + "- ~~`lark-2`~~\n- lark-3",
        SUPPORTED + table("Model | Context", "~~lark-2~~ | 8k"),
        table("Model | Status", "~~lark-2~~ | Active"),
        "Choose <del>lark-2</del> or lark-3.",
        "Choose <s>lark-<b>2</b></s> or lark-3.",
        "Choose <code><strike>lark-2</strike></code> or lark-3.",
        "# Models\n\n<div><del><ul><li>lark-1</li><li>lark-2</li></ul></del></div>",
        'Ours:\n<table><tr><th>Model<tr style="text-decoration:line-through"><td>lark-2</table>',
    ],
)
def test_a_struck_id_is_a_doubt(page):
    assert said(page) == "unclear"


def test_a_struck_version_is_a_doubt_for_that_version_alone():
    page = "# larkdb\n\n" + table("Version | Status", "~~16~~ | Supported", "17 | Supported")
    assert [said(page, "larkdb", version) for version in ("16", "17")] == ["unclear", "live"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("# Models\n\n- ~~lark-1~~ lark-2\n- ~~lark-2-mini~~", "nothing"),
        ("# Models\n\n<s>lark-1</s> lark-2", "nothing"),
        (SUPPORTED + table("Model | Price", "lark-2 | ~~$2~~ $1"), "live"),
        ("Try ~~lark-2~~ lark-3.\n\n" + table("Model | Status", "lark-2 | Active"), "live"),
        (table("Model | Shutdown date", "~~lark-2~~ | 2031-05-01"), "notice 2031-05-01"),
    ],
)
def test_a_line_through_other_text_or_beside_a_plain_answer_changes_nothing(page, expected):
    assert said(page) == expected


@pytest.mark.parametrize(
    "written", ["lark-{1,2}", "lark-{1, 2}", "lark-{1..3}", "lark-2{,-mini}", "{lark,wren}-{1,2}"]
)
@pytest.mark.parametrize(
    "page",
    [
        "`ID` will be retired on May 1, 2031.",
        "ID will be retired on May 1, 2031.",
        "# Deprecated models\n\n- ID",
        table("Model | Shutdown date", "ID | 2031-05-01"),
        table("Model | Shutdown date", "`ID` | 2031-05-01"),
    ],
)
def test_an_id_in_braces_is_flagged_in_the_pages_own_words(page, written):
    found = statement(page.replace("ID", written))
    assert found.verdict in ("notice", "unclear")
    assert written in found.quote


@pytest.mark.parametrize(
    "page",
    [
        "`lark-{1,3}` will be retired on May 1, 2031.",
        "`lark-{1,2}-mini` will be retired on May 1, 2031.",
        "`lark-2-{mini,pro}` will be retired on May 1, 2031.",
        table("Model | Shutdown date", "lark-2{-mini,-pro} | 2031-05-01"),
        table("Model | Shutdown date | Replacement", "lark-1 | 2031-05-01 | lark-{2,3}"),
        "`lark-1` is deprecated. Use `lark-{2,3}`.",
        "# Models\n\nCustomers love lark-{1,2}.",
    ],
)
def test_braces_that_end_only_other_ids_raise_nothing(page):
    assert said(page) == "nothing"


@pytest.mark.parametrize(
    "page",
    [
        table("Model | Lights out", "lark-2 | 2031-05-01"),
        table("Model | Released | Lights out", "lark-2 | 2029-01-01 | May 1, 2031"),
        table("Model | Status | Lights out", "lark-2 | Active | 2031-05-01"),
        table("Team | Offering | Lights out", "Chat | lark-2 | 2031-05-01"),
        SUPPORTED + table("Model | Lights out", "lark-2 | 2031-05-01"),
        SUPPORTED + "- lark-2\n\n# Plans\n\n" + table("Model | Cutover", "lark-2 | 2031-05-01"),
        "# Spring cleaning\n\n" + table("Model | Date", "lark-2 | 2031-05-01"),
    ],
)
def test_a_date_under_an_unknown_heading_is_a_doubt(page):
    assert said(page) == "unclear"


@pytest.mark.parametrize(
    "page",
    [
        *(
            "# Models\n\n" + table(f"Model | {heading}", "lark-2 | 2029-05-01")
            for heading in (
                *("Release date", "Released", "Launched", "Added", "Date added", "Created"),
                *("Available since", "Available from", "Last updated", "Knowledge cutoff", "GA"),
            )
        ),
        SUPPORTED + table("Model | Lights out", "lark-2 | No sooner than 2031-05-01"),
        "# Release history\n\n" + table("Model | Date", "lark-2 | 2029-05-01"),
        "# Models\n\n" + table("Model | Date | Event", "lark-2 | 2029-05-01 | Launch"),
        "# Models\n\n" + table("Model | Milestone", "lark-2 | Launched 2029-05-01"),
        "# Models\n\n" + table("Model | Lights out", "lark-1 | 2031-05-01", "lark-2 | -"),
        "# Models\n\n" + table("Model | Lights out | Use", "lark-1 | 2031-05-01 | lark-2"),
    ],
)
def test_a_date_that_is_no_end_of_the_id_raises_nothing(page):
    assert said(page) in ("nothing", "live")
