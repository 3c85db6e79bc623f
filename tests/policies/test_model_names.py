import pytest

from policies.items.model_names import Match, ModelNames, same_model
from policies.items.providers import Provider, Providers

PROVIDERS = Providers([Provider(name="larkworks", id_patterns=("lark-*", "wren-*"))])


def match(label, model, *also):
    return next(iter(ModelNames({model: also}, PROVIDERS).matches(label)), None)


@pytest.mark.parametrize(
    ("label", "setting"),
    [
        ("lark-3", ""),
        ("Lark3 (high)", "high"),
        ("Lark-3-2026-04-16 (FC)", "FC"),
        ("mini-agent + Lark 3 (2026-04-16)", "mini-agent"),
        ("Lark 3 (0416) (medium reasoning)", "medium reasoning"),
        ("Lark CLI + lark-3", "Lark CLI"),
        ("larkworks/lark-3", ""),
        ("Larkworks Lark 3 [32k]", "32k"),
        ("lark-3-2026-04-16_high", "high"),
        ("lark-3-20260416-thinking-16k", "thinking-16k"),
        ("lark-3_32K", "32K"),
        ("lark-3_max", "max"),
        ("lark-3-2026-04-16_none", "none"),
        ("lark-3-max-effort", "max-effort"),
        ("lark-3-thinking-auto-high-effort", "thinking-auto-high-effort"),
        ("Agent + Lark 3 w/ Review", "Agent, Review"),
    ],
)
def test_one_model_under_many_setups(label, setting):
    model = "lark-3-2026-04-16"
    assert match(label, model, "lark-3") == Match(model, setting)


@pytest.mark.parametrize(
    "label",
    [
        *("lark-3-mini", "Lark 3 mini (high)", "Lark 3 (mini)", "lark-3-pro", "lark-3.1"),
        *("lark-30", "lark-3o", "skylark-3", "lark-3-2026-08-06", "Lark 3+", "lark-3-distill-7b"),
        *("", "()", "+", "Agent (2026-04-16)", "lark-3-32k", "lark-3-mini_32K"),
    ],
)
def test_another_model_is_no_match(label):
    assert match(label, "lark-3-2026-04-16", "lark-3") is None


@pytest.mark.parametrize(
    ("label", "model", "doubt"),
    [
        ("lark-3", "lark-3-2026-04-16", "which snapshot"),
        ("lark-3-2026-04-16", "lark-3", "another snapshot"),
        ("lark-3 (high) + wren-4.1", "lark-3", "shared with wren-4.1"),
        ("lark-3 (high) + wren-4.1", "wren-4.1", "shared with lark-3"),
        ("lark-3 + Unheard Of", "lark-3", "shared with Unheard Of"),
        ("Tuned (lark-3)", "lark-3", "only in brackets"),
        ("Lark 3 (Experimental)", "lark-3", "another release"),
        ("lark-3-thinking", "lark-3", "another model"),
        ("lark-3-max", "lark-3", "another model"),
    ],
)
def test_a_doubtful_match_says_why(label, model, doubt):
    assert doubt in match(label, model).doubt


@pytest.mark.parametrize(
    ("label", "model"),
    [
        ("Lark 4.5 Swift (20260929)", "lark-swift-4-5-20260929"),
        ("lark-swift-4-20260929", "eu.larkworks.lark-swift-4-20260929-v2:0"),
        ("lark-swift-4-20260929", "lark-swift-4@20260929"),
        ("Lark 2.5 Pro (2026-05-06)", "lark-2.5-pro-preview-05-06"),
        ("Lark R+ (08-2026)", "lark-r-plus-08-2026"),
        ("Lark 25.01", "lark-2501"),
    ],
)
def test_spellings_of_hosts_and_boards(label, model):
    assert match(label, model) == Match(model)


def test_what_looks_like_a_setting_may_be_a_name():
    assert match("lark-medium", "lark") is None
    assert match("Agent + TTS(Bo8)", "tts") is None
    assert match("Lark 5.4", "lark-4.5") is None
    assert match("Lark 3 (2026-08-06)", "lark-3-2026-04-16") is None


def test_the_users_name_is_taken_as_it_is():
    assert match("Project X + tools", "lark-3", "project x + tools") == Match("lark-3")


def test_an_alias_is_the_same_model_only_if_it_never_moved():
    one, other = "lark-3-2026-04-16", "lark-3-2026-08-06"
    assert same_model(one, ["lark-3"], {one, "lark-3", "lark-3-mini-2026-01-31"}) == ("lark-3",)
    assert same_model("lark-3", [one], {one, "lark-3"}) == (one,)
    assert same_model(one, ["lark-3"], {one, other, "lark-3"}) == ()


def test_a_name_without_its_date_is_the_same_model_unless_it_is_an_id_too():
    assert same_model("lark-3-0528", [], {"lark-3-0528"}) == ("lark-3",)
    assert same_model("lark-3-0528", [], {"lark-3-0528", "lark-3"}) == ()
