"""Which other names count as the id, and which only raise a doubt."""

import pytest

from tests.support.pages import said, statement, table


def retired(*names):
    rows = (f"{name} | 2031-05-01" for name in names)
    return "\n## Retirements\n\n" + table("Model | Retirement date", *rows)


def test_a_table_of_names_and_ids_links_them():
    page = table("Model | Model ID", "Songbird Pro | lark-2", "Songbird Max | lark-3")
    page += retired("Songbird Pro")
    assert (said(page), said(page, "lark-3")) == ("notice 2031-05-01", "nothing")


def test_a_name_that_two_ids_share_is_a_doubt_for_each():
    page = table("Model | Model ID", "Songbird Pro | lark-2", "Songbird Pro | lark-3")
    assert said(page + retired("Songbird Pro")) == "unclear"


def test_a_row_that_gives_its_own_id_is_not_for_others_of_that_name():
    page = table("Name | Model ID | Retirement date", "Lark 2 | sealed-lark-2 | 2031-05-01")
    assert said(page) == "nothing"


@pytest.mark.parametrize(
    "field",
    ["Model ID\n\n`lark-2`", "Model ID: `lark-2`", table("Key | Value", "Model ID | lark-2")],
)
def test_a_section_with_one_model_id_links_its_heading(field):
    page = f"## Lark Two\n\nLark Two will be shut down on May 1, 2031.\n\n{field}"
    assert said(page) == "notice 2031-05-01"


def test_a_section_with_two_model_ids_links_neither():
    page = "## Lark Two\n\nLark Two is deprecated.\n\nModel ID: `lark-2`\n\nModel ID: `lark-3`"
    assert said(page) == "unclear"


def test_an_id_in_parentheses_links_the_name_that_spells_it():
    page = "We launched Lark 2 Pro (`lark-2-pro`).\n\nLark 2 Pro is deprecated."
    assert said(page, "lark-2-pro") == "notice"


def test_a_row_for_a_display_name_and_its_snapshots_covers_the_id_that_the_name_spells():
    page = retired("Lark 2 mini (`lark-2-mini-2030-08-07`)")
    assert said(page, "lark-2-mini") == "notice 2031-05-01"
    assert said(page, "lark-2") == "nothing"


@pytest.mark.parametrize(
    "aliases",
    [
        table("Alias | Snapshot", "lark-latest | lark-2-0301"),
        table("Model | Points to", "lark-latest | lark-2-0301"),
        table("Model | Description", "lark-latest | Alias for `lark-2-0301`"),
    ],
)
def test_an_alias_takes_the_result_of_its_snapshot(aliases):
    found = statement(aliases + retired("lark-2-0301"), "lark-latest")
    assert (found.verdict, found.quote) == ("notice", "lark-2-0301 | 2031-05-01")


def test_a_snapshot_does_not_end_with_its_alias():
    page = table("Alias | Snapshot", "lark-latest | lark-2-0301") + retired("lark-latest")
    assert said(page, "lark-2-0301") == "nothing"


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("accounts/acme/models/lark-v2p5", "Lark 2.5"),
        ("acme/larkjs-20", "Lark.js 20"),
        ("acme/lark-2", "lark-2"),
        ("lark-2", "acme/lark-2"),
        ("lark-2:70b-cloud", "lark-2:70b"),
        ("lark-2@beta", "lark-2"),
        ("acme/Lark-2-8B", "acme-lark-2-8b"),
        ("acme.lark-pro-2-20300101-v1:0", "Lark 2 Pro"),
        ("lark-2-8b-instruct", "Lark 2 8B"),
        ("lark-2-mini", "Lark 2 family"),
    ],
)
def test_a_loose_spelling_in_a_notice_is_a_quoted_doubt(name, listed):
    for page in (retired(listed), f"The {listed} is deprecated."):
        found = statement(page, name)
        assert found.verdict == "unclear"
        assert listed in found.quote


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("lark-3-mini", "lark-3"),
        ("lark-3-mini", "Lark 3"),
        ("lark-3", "Lark 3 Mini"),
        ("lark-3.5-mini", "Lark 3 family"),
        ("lark-2-mini", "lark-2-mini-2030-08-07"),
        ("lark-1-latest", "lark-1-20290219"),
        ("lark-2-2030-08-07", "lark-2"),
        ("flock/v1", "v1"),
    ],
)
def test_another_id_is_no_spelling(name, listed):
    assert said(retired(listed), name) == "nothing"


def test_the_ids_own_live_row_outweighs_a_loose_spelling():
    page = "## Current models\n\n" + table("Model | Size", "acme/lark-2 | 8B") + retired("lark-2")
    assert said(page, "acme/lark-2") == "live"


def test_a_successor_is_not_doubted_for_the_name_of_what_it_replaces():
    page = table("Model | Retirement | Successor", "Lark R | 2031-05-01 | lark-r-08-2030")
    assert said(page, "lark-r-08-2030") == "nothing"


def test_a_dated_version_ends_with_its_model_unless_it_has_a_row():
    assert said(retired("lark-2"), "lark-2@20300101") == "notice 2031-05-01"
    own = table("Model | Status", "lark-2@20300101 | Active")
    assert said(own + retired("lark-2"), "lark-2@20300101") == "live"


@pytest.mark.parametrize(
    ("page", "version"),
    [
        (retired("Lark Two"), None),
        ("Lark Two will be retired on May 1, 2031.", None),
        ("Lark Two 1.4 will be retired on May 1, 2031.", "1.4"),
        (table("Model | Version | Retirement", "Lark Two | 1.4 | 2031-05-01"), "1.4"),
        (table("Version | Retirement", "Lark Two 1.4 | 2031-05-01"), "1.4.2"),
        (table("Model | Retirement | Successor", "Lark Two | 2031-05-01 | Lark Two"), None),
        (table("Alias | Snapshot", "lark-two | tern-1") + retired("tern-1"), None),
        (table("Model | Version | Retirement", "lark | two | 2031-05-01"), None),
    ],
)
def test_a_name_that_the_user_gives_counts_as_the_id(page, version):
    assert said(page, "house-model", version, also=("Lark Two", "lark-two")) == "notice 2031-05-01"


def test_a_row_whose_name_is_the_id_letter_for_letter_is_the_ids():
    assert said(retired("Lark.js 20"), "larkjs-20") == "notice 2031-05-01"
    assert said(retired("Lark 3.11"), "lark-31.1") == "unclear"


HABIT = "".join(f"[Tern {n}.5](/models/tern-{n}p5) is out.\n\n" for n in range(3))


def test_a_page_that_makes_its_ids_from_display_names_links_them_all():
    assert said(HABIT + "Lark 2.5 is deprecated.", "acme/lark-2p5") == "notice"


def test_a_display_name_that_may_mean_a_longer_id_is_not_linked():
    page = HABIT + "Lark 2.5 is deprecated.\n\nWe added `lark-2p5-0301`."
    assert said(page, "acme/lark-2p5") == "unclear"


def test_a_display_name_may_leave_out_the_brand():
    assert said("Larkworks retired Turbo v2.5.", "lark_turbo_v2_5") == "unclear"


def test_a_product_is_known_by_its_usual_names():
    page = table("Version | End of life", "Node.js 18 | 2031-05-01")
    assert said(page, "node", "18.2.0") == "scheduled 2031-05-01"


def test_what_a_row_says_a_model_serves_is_not_its_name():
    page = table("Model | Status | Endpoints", "lark-2 | Live | Chat", "lark-1 | Retired | Chat")
    assert said(page) == "live"


def test_a_display_name_with_the_ids_words_counts_unless_it_may_mean_a_longer_id():
    page = "These are retired:\n\n- Lark Pro 2.1 → Lark Pro 3"
    assert said(page, "lark-2-1-pro") == "notice gone -> Lark Pro 3"
    assert said(page + "\n\nWe added `lark-pro-2-1-0301`.", "lark-pro-2-1") == "unclear"


def test_a_series_includes_the_ids_that_the_page_lists_under_its_stem():
    page = "The `lark-2` series is deprecated.\n\n## Sizes\n\n"
    page += table("Model | Context", "lark-2-8k | 8k")
    assert said(page, "lark-2-8k") == "notice"
    assert said(page + retired("lark-2-4k"), "lark-2-8k") == "unclear"


def test_a_wildcard_includes_every_id_unless_it_has_exceptions():
    assert said("All `lark-2-*` models are deprecated.", "lark-2-8k") == "notice"
    assert said("`lark-2-*` is deprecated, except `lark-2-8k`.", "lark-2-8k") == "unclear"


def test_a_successors_display_name_gives_way_to_the_id_that_the_page_prints():
    page = "We added `wren-3.5`.\n\n`lark-2` is deprecated. Migrate to Wren 3.5."
    assert said(page) == "notice -> wren-3.5"
