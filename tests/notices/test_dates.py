from datetime import date

import pytest

from fetcher.notices.dates import DateParser
from tests.support.pages import said, table


@pytest.mark.parametrize(
    "text",
    [
        "2031-03-04",
        "2031/03/04",
        "2031-03-04T00:00:00Z",
        "March 4, 2031",
        "Mar. 4th 2031 (all regions)",
        "March 4,2031",
        "4 March 2031",
        "4th of March, 2031",
        "04-Mar-2031",
        "3/4/31",
        "03/04/2031",
        "4.3.2031",
    ],
)
def test_each_date_format_is_read(text):
    assert DateParser().days(text) == [date(2031, 3, 4)]


@pytest.mark.parametrize("text", ["2031-02", "February 2031", "Feb, 2031"])
def test_a_month_is_its_last_day(text):
    assert DateParser().days(text) == [date(2031, 2, 28)]


@pytest.mark.parametrize(
    "text", ["lark-2031-03-04", "2031-03-04-preview", "3.11", "2031-09-31", "it may 2x", "May 4"]
)
def test_what_is_no_date(text):
    assert DateParser().days(text) == []


def test_a_missing_year_comes_from_the_heading():
    page = "## December 20, 2030\n\n`lark-2` will be shut down on January 5th."
    assert said(page) == "notice 2031-01-05"


def test_one_date_that_must_be_day_first_settles_the_page():
    rows = ("Model | Shutdown date", "lark-2 | 04/03/2031")
    assert said(table(*rows)) == "notice 2031-04-03"
    assert said(table(*rows, "lark-1 | 25/03/2030")) == "notice 2031-03-04"
