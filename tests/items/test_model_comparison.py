import pytest

from fetcher.items.model_comparison import PRESETS
from fetcher.models.catalogues import deprecations_info, litellm, modeldeprecations, models_dev
from tests.support.pages import PAGE, table
from tests.support.project import DAY
from tests.support.upstream import Answer

BOARD = "https://board.example/results.json"
PROVIDER = f"""[[provider]]
name = "larkworks"
id_patterns = ["lark-*"]
deprecation_page = "{PAGE}"
catalogue_names = ["larkworks"]
"""
KILN = f"""[[leaderboard]]
name = "kiln"
url = "{BOARD}"
benchmark = {{ name = "Kiln", metric = "pass rate", direction = "higher" }}
unit = "%"
subject = "{{model}}"
value = "{{score}}"
"""
# Its status on the vendor's page, kind, price and context.
MODELS = {
    "lark-2": ("Deprecated | 2026-06-01 | lark-3", "chat", 2, 100_000),
    "lark-3": ("Active | | ", "chat", 9, 400_000),
    "lark-3-swift": ("Active | | ", "chat", 2.5, 50_000),
    "lark-3-mini": ("Active | | ", "chat", 1, 200_000),
    "lark-3-nano": ("Active | | ", "chat", 0.2, 200_000),
    "lark-3-pico": ("Active | | ", "chat", 0.1, 200_000),
    "lark-embed-3": ("Active | | ", "embedding", 2, 200_000),
    "lark-guard-3": ("Active | | ", "chat", 2, 200_000),
    "lark-odd-3": ("Active | | ", None, 2, 200_000),
    "lark-2-pro": ("Deprecated | 2027-06-01 | lark-3", "chat", 2, 200_000),
    "lark-ghost-3": (None, "chat", 2, 200_000),
}
FAR = {name: MODELS[name] for name in ("lark-2", "lark-3", "lark-3-pico")} | {
    "lark-3-nano": ("Active | | ", "chat", 0.5, 200_000)
}
SCORES = {"Lark 2 (high)": 70, "lark-2-mini": 40, "lark-2 + lark-3-mini": 75, "lark-3-mini": 60}


def upstream(models=MODELS, scores=SCORES):
    rows = [f"{name} | {status}" for name, (status, *_) in models.items() if status]
    listed = {
        name: {
            "litellm_provider": "larkworks",
            "mode": kind,
            "input_cost_per_token": price / 1e6,
            "output_cost_per_token": 4 * price / 1e6,
            "max_input_tokens": context,
        }
        for name, (_, kind, price, context) in models.items()
    }
    promise = {"model": "lark-3", "status": "active", "earliest_shutdown_on": "2028-05-01"}
    return {
        PAGE: table("Model | Status | Shutdown date | Replacement", *rows),
        litellm.CATALOGUE.url: listed,
        modeldeprecations.CATALOGUE.url: {"models": [promise | {"provider": "larkworks"}]},
        models_dev.CATALOGUE.url: {"other": {"models": {"wren-1": {"id": "wren-1"}}}},
        deprecations_info.CATALOGUE.url: [
            {"provider": "other", "model_id": "wren-0", "shutdown_date": None}
        ],
        BOARD: [{"model": model, "score": score} for model, score in scores.items()],
    }


def compared(project, *settings, answers=None, collect=True):
    project.configure(PROVIDER, *settings)
    project.write("app.toml", 'model = "lark-2"')
    project.replay("freshness check", answers or upstream())
    if collect and any(KILN in each for each in settings):
        project.replay("scores collect", {})
    report = project.replay("freshness replacements", {})
    on_cards = [card["comparison"] for card in report["candidates"]]
    (comparison,) = on_cards + report["comparisons_without_replacement"]
    return comparison


def alternatives(comparison):
    return [each["name"] for each in comparison["models"] if each["role"] == "alternative"]


def printed(project, form="table"):
    line = f"freshness replacements --replay cassette.har --as-of {DAY} --format {form}"
    return project.run(line).stdout


def plan(project, day=DAY):
    return " ".join(project.run(f"freshness plan propose lark-2 --as-of {day}").stdout.split())


def test_alternatives_are_live_of_the_same_kind_and_near_in_price(project):
    comparison = compared(project)
    present, successor, *_ = comparison["models"]
    assert alternatives(comparison) == ["lark-3-swift", "lark-3-mini", "lark-3-nano"]
    assert (present["ends_on"], present["specs"]["input_price"]) == ("2026-06-01", 2)
    assert (successor["name"], successor["promised_until"]) == ("lark-3", "2028-05-01")
    assert {each["url"] for each in comparison["sources"]} >= {PAGE, litellm.CATALOGUE.url}
    assert "Replace lark-2 with lark-3 in" in plan(project)
    assert "do the same with lark-3-swift, then lark-3-mini, then lark-3-nano" in plan(project)


def test_a_model_that_takes_an_invitation_is_no_alternative(project):
    comparison = compared(project, 'invitation_only = ["*-swift"]')
    assert alternatives(comparison) == ["lark-3-mini", "lark-3-nano", "lark-3-pico"]


def test_a_score_does_not_lift_a_model_over_one_of_a_nearer_price_class(project):
    comparison = compared(project, KILN, answers=upstream(scores={"lark-3-pico": 1}, models=FAR))
    assert alternatives(comparison) == ["lark-3-nano", "lark-3-pico"]


def test_each_score_keeps_its_setting_and_its_doubt(project):
    comparison = compared(project, KILN)
    (board,) = comparison["boards"]
    assert [(r["model"], r["value"], r["setting"], bool(r["doubt"])) for r in board["rows"]] == [
        ("lark-2", 70, "high", False),
        ("lark-2", 75, "lark-3-mini", True),
        ("lark-3-mini", 60, "", False),
        ("lark-3-mini", 75, "lark-2", True),
    ]
    assert board["without_row"] == ["lark-3", "lark-3-swift", "lark-3-nano"]
    assert (alternatives(comparison)[0], comparison["suggested_presets"]) == ("lark-3-mini", [])
    for form in ("table", "markdown", "html"):
        text = printed(project, form)
        assert all(each in text for each in ("75%?", "not on this board", "400,000", BOARD))


def test_a_board_that_was_read_for_a_watch_list_shows_no_absence_and_is_not_quiet(project):
    wanted = {"benchmark": "Kiln", "subjects": ["lark-3-mini"], "why": "x", "max_age_days": 30}
    project.write("list.json", {"profile_ref": "ours", "items": [wanted]})
    compared(project, KILN + 'published_at = "2020-01-01"', collect=False)
    for options, is_whole in (("--watch list.json", False), ("", True)):
        project.replay(f"scores refresh {options}", {})
        assert ("not on this board" in printed(project)) is is_whole
        assert bool(project.json(f"scores flag --as-of {DAY}")["quiet_boards"]) is is_whole


def test_of_equals_the_one_that_is_promised_longer_comes_first(project):
    twin = ("Active | | ", "chat", 2, 200_000)
    answers = upstream({"lark-2": MODELS["lark-2"], "lark-4": twin, "lark-5": twin})
    answers[modeldeprecations.CATALOGUE.url] = {
        "models": [
            {
                "provider": "larkworks",
                "model": name,
                "status": "active",
                "earliest_shutdown_on": end,
            }
            for name, end in (("lark-4", "2028-01-01"), ("lark-5", "2029-01-01"))
        ]
    }
    assert alternatives(compared(project, answers=answers)) == ["lark-5", "lark-4"]


def test_the_users_name_for_a_model_finds_its_row(project):
    watch = '[[watch]]\nkind = "model"\nidentity = "lark-2"\nalso_known_as = ["Project X"]'
    comparison = compared(project, KILN, watch, answers=upstream(scores={"Project X (FC)": 5}))
    assert [(r["model"], r["setting"]) for r in comparison["boards"][0]["rows"]] == [
        ("lark-2", "FC")
    ]


@pytest.mark.parametrize(
    ("keys", "answers", "collect"),
    [
        ("", {}, False),
        ("", {BOARD: Answer(status=404)}, True),
        ('subjects = ["lark-3-mini"]', {}, True),
    ],
)
def test_a_board_that_is_not_whole_shows_no_absence(project, keys, answers, collect):
    comparison = compared(project, KILN + keys, answers=upstream() | answers, collect=collect)
    assert comparison["boards"][0]["problem"]
    assert "could not tell" in printed(project)
    assert "not on this board" not in printed(project) + plan(project)


def test_a_row_that_left_the_board_is_doubtful(project):
    compared(project, KILN)
    project.replay("scores refresh", upstream(scores={"lark-3-mini": 60}), "2026-04-20")
    (card,) = project.replay("freshness replacements", {}, "2026-04-20")["candidates"]
    row = next(each for each in card["comparison"]["boards"][0]["rows"] if each["value"] == 70)
    assert row["doubt"] == "it has left the board"


def test_the_profile_rules_out_the_successor_and_alternatives(project):
    comparison = compared(project, "[profile]\nmax_output_price = 10\nmin_context = 200000")
    held = {c["constraint"]: c["result"] for c in comparison["models"][1]["hard_constraints"]}
    assert held == {"max_output_price": "fail", "min_context": "pass"}
    assert alternatives(comparison) == ["lark-3-mini", "lark-3-nano", "lark-3-pico"]
    assert "No trial: it fails max_output_price. Try lark-3-mini" in printed(project)
    assert "Replace lark-2 with lark-3-mini in" in plan(project)
    assert "its successor lark-3 will not do" in plan(project)


def test_with_no_catalogue_nothing_passes_and_nothing_is_offered(project):
    answers = upstream() | {litellm.CATALOGUE.url: Answer(status=404)}
    comparison = compared(project, "[profile]\nmax_input_price = 99", answers=answers)
    assert [c["result"] for c in comparison["models"][1]["hard_constraints"]] == ["unknown"]
    assert alternatives(comparison) == []
    assert "A catalogue was not read" in printed(project)


def test_a_model_with_no_named_successor_gets_alternatives(project):
    models = MODELS | {"lark-2": ("Deprecated | 2026-06-01 | ", "embedding", 2, 1000)}
    assert alternatives(compared(project, answers=upstream(models))) == ["lark-embed-3"]
    assert "The vendor names no successor. Try lark-embed-3." in printed(project)
    assert "Replace lark-2 with lark-embed-3 in" in plan(project)


def test_a_plan_drops_a_comparison_that_the_notice_has_outdated(project):
    compared(project)
    models = MODELS | {"lark-2": ("Deprecated | 2026-06-01 | lark-3-pico", "chat", 2, 1000)}
    project.replay("freshness check", upstream(models), "2026-04-20")
    text = plan(project, "2026-04-20")
    assert "Replace lark-2 with lark-3-pico in" in text
    assert "lark-3-swift" not in text


def test_an_excluded_model_is_not_offered(project):
    project.write("app.toml", 'model = "lark-2"')
    project.configure('exclude = ["*lark-3-swift"]', PROVIDER)
    project.replay("freshness check", upstream())
    (card,) = project.replay("freshness replacements", {})["candidates"]
    assert alternatives(card["comparison"]) == ["lark-3-mini", "lark-3-nano", "lark-3-pico"]


@pytest.mark.parametrize(("outputs", "is_offered"), [(None, False), (["text"], True)])
def test_a_model_that_speaks_is_of_another_kind(project, outputs, is_offered):
    answers = upstream()
    speaks = {"supports_audio_output": True, "supported_output_modalities": outputs}
    answers[litellm.CATALOGUE.url]["lark-3-swift"] |= speaks
    assert ("lark-3-swift" in alternatives(compared(project, answers=answers))) == is_offered


def test_the_suggested_presets_exist(project):
    assert "bfcl" in compared(project)["suggested_presets"]
    names = {name for each in PRESETS.values() for name in each}
    project.configure(*(f'[[leaderboard]]\npreset = "{name}"' for name in names))
    assert {each["item"] for each in project.json("scores flag")["unknowns"]} == names


def test_a_boards_text_stays_text(project):
    compared(project, KILN, answers=upstream(scores={"lark-2 (<img src=x>|\x1b*a*)": 1}))
    for form in ("markdown", "html"):
        assert "&lt;img" in printed(project, form)
        assert "<img" not in printed(project, form)
    assert "\x1b" not in printed(project)


@pytest.mark.parametrize("line", ["max_input_price = -1", 'min_context = "200k"'])
def test_a_bad_limit_is_refused(project, line):
    project.configure(f"[profile]\n{line}")
    assert line.split()[0] in project.refuses("freshness replacements")
