"""How vendors and catalogues are weighed, in whole checks of invented documents."""

import csv
import io

import pytest

from fetcher.models.catalogues import CATALOGUES
from fetcher.models.providers import built_in
from tests.support.ecosystems import on_github
from tests.support.pages import PAGE, model_watch, table
from tests.support.project import by_id, unknowns
from tests.support.upstream import PYPI, Answer, pypi, watch

STATUSES, DATES, MODELS_DEV, LITELLM = (each.url for each in CATALOGUES)
NOTICES, MODELS = (page.url for _, page in built_in().named("anthropic").pages())
DAY, LATER = "2030-06-01", "2030-06-02"
DOWN = Answer(status=404)


def notices(*rows):
    header = "Model | Status | Retirement date | Replacement"
    return {NOTICES: table(header, "claude-wren-0 | Retired | 2020-01-05 |", *rows)}


def listed(*ids):
    return {MODELS: "# Models\n\n" + "\n".join(f"- `{each}`" for each in ("claude-wren-9", *ids))}


def statuses(model, status, **more):
    return {
        STATUSES: {"models": [{"provider": "anthropic", "model": model, "status": status, **more}]}
    }


def dates(model, shutdown_date):
    return {DATES: [{"provider": "Anthropic", "model_id": model, "shutdown_date": shutdown_date}]}


def models_dev(model, provider="anthropic", **more):
    return {MODELS_DEV: {provider: {"models": {model: {"id": model, **more}}}}}


def litellm(model, **more):
    sample = {"litellm_provider": "one of them", "max_input_tokens": "the most tokens"}
    return {LITELLM: {"sample_spec": sample, model: {"litellm_provider": "anthropic", **more}}}


@pytest.fixture
def check(project):
    def run(model, answers, day=DAY):
        project.configure(watch(model, kind="model"))
        return project.check(answers, day)

    return run


def result(item):
    return item["check"], item["flags"], item["ends_on"]


def test_the_vendor_outranks_every_catalogue(check):
    vendor = notices("claude-lark-2 | Deprecated | 2030-09-01 |")
    item = check("claude-lark-2", vendor | dates("claude-lark-2", "2030-01-01"))
    assert result(item) == ("ok", ["deprecated_upstream"], "2030-09-01")
    assert ["second_hand" in each for each in item["notices"]] == [False]
    assert item["named_by"] == [NOTICES, DATES]


@pytest.mark.parametrize(
    ("catalogue", "flag", "credit"),
    [
        (statuses("claude-lark-2", "retired"), "end_of_life", "modeldeprecations.dev"),
        (dates("claude-lark-2", "2030-01-01"), "end_of_life", "deprecations.info"),
        (models_dev("claude-lark-2", status="deprecated"), "deprecated_upstream", "models.dev"),
        (litellm("claude-lark-2", deprecation_date="2030-01-01"), "end_of_life", "LiteLLM"),
    ],
)
@pytest.mark.parametrize("vendor", [notices() | listed(), {}], ids=["silent", "unread"])
def test_a_catalogue_gives_a_second_hand_notice(project, check, vendor, catalogue, flag, credit):
    item = check("claude-lark-2", vendor | catalogue)
    ((notice,), (url,)) = item["notices"], catalogue
    assert (item["flags"], notice["second_hand"], notice["source_url"]) == ([flag], True, url)
    assert f"says {credit} (second-hand)" in item["note"]
    assert project.json("freshness ledger verify")["quotes"]["found"] == 1


def test_a_catalogues_future_date_only_sets_the_end(project, check):
    catalogues = litellm("claude-lark-2", deprecation_date="2030-09-01") | models_dev(
        "claude-lark-2"
    )
    assert result(check("claude-lark-2", notices() | catalogues)) == ("ok", [], "2030-09-01")
    assert "end_of_life" in project.json("freshness scan --as-of 2030-09-01")["items"][0]["flags"]


def test_against_a_live_status_a_catalogue_is_only_a_doubt_once_the_vendor_is_unread(check):
    ended = dates("claude-lark-2", "2030-01-01")
    first = check("claude-lark-2", notices("claude-lark-2 | Active | |") | ended)
    assert (first["flags"], first["ends_on"]) == ([], None)
    for day in (LATER, "2030-06-03"):
        item = check("claude-lark-2", {NOTICES: DOWN}, day)
        assert result(item) == ("partial", [], None)
        assert "the witnesses disagree" in unknowns(item)


def test_catalogues_that_disagree_on_whether_it_lives_are_a_doubt(check):
    catalogues = statuses("claude-lark-2", "active") | dates("claude-lark-2", "2030-01-01")
    assert result(check("claude-lark-2", notices() | catalogues)) == ("partial", [], None)


def test_a_catalogues_one_row_does_not_end_a_later_snapshot(check):
    later = litellm("claude-lark-2-20300101", deprecation_date="2031-01-01")
    item = check("claude-lark-2", dates("claude-lark-2", "2030-01-01") | later)
    assert (item["check"], item["flags"]) == ("partial", [])


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        (notices() | listed("claude-lark-2"), "ok"),
        (notices() | litellm("claude-lark-2") | models_dev("claude-lark-2"), "ok"),
        (notices() | listed() | litellm("claude-lark-2"), "partial"),
        (
            listed("claude-lark-2") | litellm("claude-lark-2") | models_dev("claude-lark-2"),
            "partial",
        ),
        (notices("claude-lark-1 | Retired | 2020-01-05 | claude-lark-2") | listed(), "partial"),
        (notices() | litellm("claude-lark-2") | models_dev("claude-lark-2", "azure"), "partial"),
    ],
    ids=["vendor", "two", "one", "no notices", "old advice", "another provider"],
)
def test_what_it_takes_to_be_up_to_date(project, check, answers, status):
    assert result(check("claude-lark-2", answers)) == (status, [], None)
    printed = project.run(f"freshness scan --as-of {DAY}").stdout
    assert ("Up to date: 1 item" in printed) == (status == "ok")


def test_with_no_answer_at_all_the_source_is_unreachable(check):
    assert check("claude-lark-2", litellm("claude-lark-3"))["check"] == "source_unreachable"


def test_a_misspelt_id_is_told_the_nearest_live_one(check):
    vendor = notices("claude-sonata-4 | Retired | 2020-01-05 |", "claude-sonata-4-5 | Active | |")
    item = check("claude-sonata-45", vendor)
    assert (item["check"], item["named_by"]) == ("partial", [])
    assert "did you mean claude-sonata-4-5?" in unknowns(item)


def test_a_built_in_page_that_names_no_model_clears_nothing(check):
    policy = {NOTICES: "# Policy\n\nThe `v1/complete` endpoint was retired on 2020-01-05."}
    item = check("claude-lark-2", policy | listed("claude-lark-2"))
    assert (item["check"], "it has moved" in unknowns(item)) == ("partial", True)


@pytest.mark.parametrize("alias", ["claude-lark-2", "claude-lark-2-latest", "claude-lark-2-0"])
def test_an_alias_takes_the_result_of_the_snapshot_that_lasts_longest(project, check, alias):
    rows = (
        "claude-lark-2-20280101 | Retired | 2029-01-01 |",
        "claude-lark-2-20290101 | Retired | 2030-01-01 |",
    )
    item = check(alias, notices(*rows))
    assert result(item) == ("ok", ["end_of_life"], "2030-01-01")
    assert "(as claude-lark-2-20290101)" in item["note"]
    live = check(alias, notices(rows[0], "claude-lark-2-20290101 | Active | |"), LATER)
    assert result(live) == ("ok", [], None)


def test_an_alias_that_the_vendors_list_leaves_out_is_not_cleared_by_the_rule(check):
    vendor = notices("claude-lark-2-20290101 | Active | |") | listed("claude-lark-2")
    assert result(check("claude-lark-2-latest", vendor)) == ("partial", [], None)


def test_a_catalogue_can_link_an_alias_to_the_vendors_row(project, check):
    tie = statuses("claude-lark-2-r7", "active", aliases=["claude-lark"])
    item = check(
        "claude-lark", notices("claude-lark-2-r7 | Retired | 2020-02-05 |") | tie, "2026-03-10"
    )
    assert (item["flags"], item["notices"][0]["source_url"]) == (["end_of_life"], NOTICES)
    assert project.json("freshness tombstone claude-lark")["outcome"] == "tombstone_recorded"


@pytest.mark.parametrize(
    ("model", "row"),
    [
        ("lark-2", "lark-2-2029-08-07"),
        ("lark-2-latest", "lark-2-20290807"),
        ("lark-2-0807", "lark-2"),
    ],
)
def test_an_alias_and_a_snapshot_that_nothing_links_are_a_doubt(project, model, row):
    project.configure(model_watch(model))
    item = project.check({PAGE: table("Retired model | Shutdown date", f"{row} | 2030-09-01")}, DAY)
    assert (result(item), f"{row} | 2030-09-01" in unknowns(item)) == (("partial", [], None), True)


def test_a_second_hand_notice_stands_when_dropped_and_goes_when_corrected(check):
    check("claude-lark-2", notices() | litellm("claude-lark-2", deprecation_date="2030-01-01"))
    assert result(check("claude-lark-2", litellm("claude-lark-3"), LATER))[:2] == (
        "ok",
        ["end_of_life"],
    )
    assert check("claude-lark-2", litellm("claude-lark-2"), "2030-06-03")["flags"] == []


def test_the_vendors_pruned_notice_outranks_a_catalogue(check):
    check("claude-lark-2", notices("claude-lark-2 | Retired | 2030-02-01 |"))
    item = check("claude-lark-2", notices() | dates("claude-lark-2", "2030-01-01"), LATER)
    assert [(each["source_url"], each["removal_date"]) for each in item["notices"]] == [
        (NOTICES, "2030-02-01")
    ]


def test_a_second_hand_notice_survives_a_merge_of_ledgers(project, check):
    for day in (DAY, LATER):
        check(
            "claude-lark-2",
            {} if day == LATER else notices() | dates("claude-lark-2", "2030-01-01"),
            day,
        )
    project.write("all.jsonl", project.run("freshness ledger export").stdout)
    project.ledger.unlink()
    check("claude-lark-2", {}, DAY)
    project.json("freshness ledger import all.jsonl")
    assert project.json(f"freshness scan --as-of {LATER}")["items"][0]["flags"] == ["end_of_life"]


@pytest.mark.parametrize("change", [{"page": "https://vendor.example/other"}, {"selector": "#b"}])
def test_a_notice_lapses_with_the_page_or_the_selector_that_the_user_replaces(project, change):
    page = (
        "<html><p id=a><code>lark-2</code> is deprecated.<p id=b><code>lark-1</code> is deprecated."
    )
    project.configure(model_watch())
    assert project.check({PAGE: page}, DAY)["flags"] == ["deprecated_upstream"]
    project.configure(model_watch(**change))
    assert project.json(f"freshness scan --as-of {DAY}")["items"][0]["flags"] == []
    assert project.check({}, LATER)["flags"] == []


def test_the_catalogues_are_asked_once_and_never_before_the_vendor(project):
    project.configure(*(watch(f"claude-lark-{n}", kind="model") for n in range(40)))
    answers = notices(*(f"claude-lark-{n} | Active | |" for n in range(40))) | listed()
    assert project.replay("freshness check", answers)["fetches"]["made"] == 3 + len(CATALOGUES)
    report = project.replay("freshness check --max-fetches 3", {})
    assert (report["exit"], report["fetches"]["made"]) == (0, 3)


def test_a_provider_of_ones_own_asks_no_catalogue(project):
    project.configure(model_watch())
    assert (
        project.replay("freshness check", {PAGE: "`lark-2` is deprecated."})["fetches"]["made"] == 2
    )


def test_a_vendor_that_is_down_leaves_fetches_for_the_catalogues(project, server):
    server.fallback = Answer(status=503)
    pages = [url for each in built_in().all for _, page in each.pages() for url in page.urls]
    hosts = {url.split("/")[2] for url in (*pages, *(each.url for each in CATALOGUES))}
    models = [watch("claude-lark-2", kind="model", provider=p.name) for p in built_in().all]
    mirrors = (f'"https://{host}" = "{server.url}/{host}"' for host in hosts)
    project.configure(*models, "[mirrors]", *mirrors)
    server.serve({"/robots.txt": ""} | {f"/{host}/robots.txt": "" for host in hosts})
    server.serve({DATES.replace("https:/", ""): dates("claude-lark-2", "2020-01-01")[DATES]})
    items = by_id(project.json("freshness check"))
    assert items["model:anthropic/claude-lark-2"]["flags"] == ["end_of_life"]


def test_price_and_context_are_kept(check):
    costs = {
        "input_cost_per_token": 3e-06,
        "output_cost_per_token": 1.5e-05,
        "max_input_tokens": 2e5,
    }
    item = check("claude-lark-2", notices() | litellm("claude-lark-2", **costs))
    assert item["specs"] == {
        "input_price": 3,
        "output_price": 15,
        "context": 200_000,
        "source_url": LITELLM,
    }
    priced = models_dev("claude-lark-2", cost={"input": 2, "output": 8}, limit={"context": 1000})
    assert check("claude-lark-2", priced, LATER)["specs"]["output_price"] == 8


def test_the_advice_follows_the_chain_to_a_model_that_is_live_on_the_day(project):
    project.configure(model_watch("lark-1"))
    page = table(
        "Model | Status | Retirement date | Replacement",
        "lark-1 | Retired | 2020-01-05 | `lark-2`",
        "lark-2 | Deprecated | 2031-01-05 | `lark-3` (`effort: high`)",
        "lark-3 | Active | |",
    )
    item = project.check({PAGE: page}, "2026-03-10")
    assert (item["fix"]["to"], item["fix"]["needs"]) == ("lark-3", "effort: high")
    assert "move to lark-3 (effort: high). Upstream names lark-2" in item["note"]
    assert "Replace lark-1 with lark-3" in project.run("freshness plan propose lark-1").stdout
    (card,) = project.replay("freshness replacements", {})["candidates"]
    assert (card["name"], card["needs"]) == ("lark-3", "effort: high")
    assert project.json("freshness tombstone lark-1")["tombstone"]["replacement"] == "lark-3"


@pytest.mark.parametrize(
    ("ids", "successor"),
    [
        (["claude-lark-2604"], "claude-lark-2604"),
        (["claude-lark-2604", "claude-lark-latest"], "claude-lark-2604"),
        (["claude-lark-2604", "claude-lark-2605"], "Claude Lark 3.5"),
    ],
)
def test_a_catalogue_gives_the_one_id_of_a_successors_display_name(check, ids, successor):
    models = {each: {"id": each, "name": "Claude Lark 3.5"} for each in ids}
    vendor = notices("claude-lark-2 | Deprecated | 2030-09-01 | Claude Lark 3.5")
    item = check("claude-lark-2", vendor | {MODELS_DEV: {"anthropic": {"models": models}}})
    assert item["notices"][0]["replacement"] == successor


def test_a_chain_with_no_live_end_recommends_nothing(project):
    project.configure(model_watch("lark-1"))
    header = "Retired model | Shutdown date | Replacement"
    page = table(header, "lark-1 | 2020-01-05 | lark-2", "lark-2 | 2020-02-05 | lark-1")
    item = project.check({PAGE: page})
    assert (item["fix"], "move to" in item["note"]) == (None, False)


@pytest.mark.parametrize("form", ["table", "markdown", "html", "sarif", "csv", "ics", "receipt"])
def test_no_notice_is_a_group_of_its_own_in_every_format(project, form):
    project.configure(model_watch("lark-9"))
    item = project.check({PAGE: "`lark-1` is deprecated."}, DAY)
    assert (item["check"], item["named_by"]) == ("ok", [])
    result = project.run(f"freshness scan --as-of {DAY} --format {form}")
    assert (result.exit_code, "no notice" in result.stdout.lower()) == (0, True)
    assert "Up to date: 1" not in result.stdout


def test_other_kinds_of_item_name_their_witness(project):
    project.configure(watch("pkg:pypi/wren@1.0"), watch("pkg:github/acme/wren@v1"))
    refs = {url: each for url, each in on_github("acme/wren", ["v1"]).items() if "refs" in url}
    items = by_id(project.replay("freshness check", pypi("wren", ["1.0"]) | refs, DAY))
    assert items["pkg:pypi/wren@1.0"]["named_by"] == [f"{PYPI}/simple/wren/"]
    repository = items["pkg:github/acme/wren@v1"]
    assert (repository["check"], repository["named_by"]) == ("ok", list(refs))
    # Whether the repository is archived went unread.
    assert "Up to date: 1 item" in project.run(f"freshness scan --as-of {DAY}").stdout
    rows = csv.DictReader(
        io.StringIO(project.run(f"freshness scan --as-of {DAY} --format csv").stdout)
    )
    assert all(row["named_by"] for row in rows)


def at_azure(model, **more):
    return {LITELLM: {f"azure/{model}": {"litellm_provider": "azure", **more}}}


def test_no_catalogue_clears_an_id_that_a_complete_list_leaves_out(check):
    schedule, retired = (page.url for _, page in built_in().named("azure").pages())
    pages = {
        schedule: table("Model | Status | Retirement date", "gpt-5-wren | GA | 2033-01-01"),
        retired: table("Retired model | Retirement date", "gpt-4-wren | 2020-01-01"),
    }
    catalogues = at_azure("gpt-4-lark") | models_dev("gpt-4-lark", "azure")
    assert result(check("azure/gpt-4-lark", pages | catalogues)) == ("partial", [], None)


def test_one_catalogues_routine_date_is_a_doubt_while_the_vendor_is_unread(check):
    item = check("azure/gpt-4-lark", at_azure("gpt-4-lark", deprecation_date="2030-01-01"))
    assert (item["flags"], "may have moved the date" in unknowns(item)) == ([], True)


def test_a_listed_alias_whose_only_snapshot_has_ended_is_a_doubt(check):
    pages = dict.fromkeys(page.url for _, page in built_in().named("openai").pages())
    ended = table("Retired model | Shutdown date", "gpt-5-lark-2029-03-11 | 2030-01-01")
    vendor = dict(zip(pages, (ended, "Use `gpt-5-lark`."), strict=True))
    assert check("gpt-5-lark", vendor)["check"] == "ok"
    catalogues = statuses("c", "active") | dates("c", "") | models_dev("c") | litellm("c")
    assert result(check("gpt-5-lark", catalogues, LATER)) == ("partial", [], None)


def test_a_snapshot_is_found_in_a_row_of_name_and_version(project):
    project.configure(model_watch("lark-2-0613"))
    header = "Retired model | Version | Retirement date"
    page = table(header, "`lark-2`, `lark-2-32k` | 0613 | 2020-01-05")
    assert result(project.check({PAGE: page})) == ("ok", ["end_of_life"], "2020-01-05")


@pytest.mark.parametrize(
    ("catalogue", "status"), [("gpt-5-lark-2029-03-11", "ok"), ("c", "partial")]
)
def test_one_catalogue_clears_a_snapshot_of_a_model_that_the_vendor_lists(check, catalogue, status):
    notices_, models = (page.url for _, page in built_in().named("openai").pages())
    vendor = {notices_: "`gpt-4-wren` is deprecated.", models: "Use `gpt-5-lark`."}
    item = check("gpt-5-lark-2029-03-11", vendor | models_dev(catalogue, "openai"))
    assert result(item) == (status, [], None)


def test_the_makers_page_lists_a_resellers_id_and_gives_it_no_date(check):
    model = "anthropic.claude-lark-2-v1:0"
    reseller = built_in().named("bedrock").pages()[0][1].url
    answers = {
        reseller: "`amazon.nova-wren-v1:0` is deprecated.",
        MODELS: table("Model | Retirement date", f"{model} | 2020-01-05"),
    }
    assert result(check(model, answers)) == ("ok", [], None)


def test_the_commonest_date_counts_and_any_catalogue_may_name_the_successor(check):
    successor = [{"provider": "anthropic", "model": "claude-lark-3", "recommended": True}]
    odd = statuses("claude-lark-2", "retired", shutdown_on="2030-03-01", replacements=successor)
    two = dates("claude-lark-2", "2030-01-01") | litellm(
        "claude-lark-2", deprecation_date="2030-01-01"
    )
    item = check("claude-lark-2", odd | two)
    assert (item["ends_on"], item["fix"]["to"]) == ("2030-01-01", "claude-lark-3")


def test_a_model_is_shown_where_the_product_uses_it(project):
    for name in ("examples/a.py", "shop/b.py"):
        project.write(name, 'ask(model="claude-lark-2")')
    (item,) = project.json("freshness list")["items"]
    assert [each["path"] for each in item["used_in"]] == ["shop/b.py", "examples/a.py"]
