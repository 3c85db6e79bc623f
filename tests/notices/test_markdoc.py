from html import escape

import pytest

from tests.support.pages import said, statement

PAGE = """# Models {% id="models" %}

{% table %}
  * Model
  * Shutdown date {% align="right" %}
  * Replacement

  ---

  * `lark-2` | `lark-2-chat`
  * May 1, 2031
  * `lark-3` (requests go
    there by themselves)

  ---

  * `lark-3`
  * No shutdown date announced
  *
{% /table %}
"""
SHELL = "<html><body><noscript>{}</noscript><x-app></x-app></body></html>"


@pytest.mark.parametrize("page", [PAGE, SHELL.format(f"<pre>{escape(PAGE)}</pre>")])
def test_each_list_of_a_table_is_a_row(page):
    assert said(page) == said(page, "lark-2-chat") == "notice 2031-05-01 -> lark-3"
    assert statement(page, "lark-3").by_status


def test_the_tag_may_wrap_a_markdown_table():
    page = "{% table %}\n| Model | Sunset |\n|---|---|\n| lark-2 | 2031-05-01 |\n{% /table %}"
    assert said(page) == "notice 2031-05-01"


def test_a_noscript_element_may_hold_an_html_table():
    page = SHELL.format("<table><tr><th>Model<th>Sunset<tr><td>lark-2<td>2031-05-01</table>")
    assert said(page) == "notice 2031-05-01"
