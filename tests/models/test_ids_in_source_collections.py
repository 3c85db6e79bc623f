"""Ids in types and in collections, and providers' names that look like ids."""

import pytest

from tests.models.listing import listed, report


@pytest.mark.parametrize(
    "name", ["bedrock", "groq", "azure", "deepseek", "mistral", "together", "ollama", "openrouter"]
)
def test_a_providers_name_is_no_model(project, name):
    code = f'class {name.title()}Client:\n  def ok(self):\n    return check_model("{name}", self.m)'
    assert listed(project, {f"{name}_client.py": code}) == set()


def test_a_model_on_your_own_server_may_have_a_providers_name(project):
    assert listed(project, {"a.py": 'ChatOllama(model="mistral")'}) == {"mistral: own server"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '_QWEN_MODELS = {"quick": [("Qwen 3 Plus", "qwen3.7-plus"), ("Own", "custom")]}',
            {"qwen3.7-plus: unclaimed"},
        ),
        ('MODELS = {"deep": [("M3, new", "MiniMax-M3")]}', {"MiniMax-M3: unclaimed"}),
        ('MENU = ["gpt-4o", "qwen-plus"]', {"openai/gpt-4o", "qwen-plus: unclaimed"}),
        ('BY = {"a": "gpt-4o", "b": "kimi-k2"}', {"openai/gpt-4o", "kimi-k2: unclaimed"}),
        (
            'MENU = [("A", "gpt-4o"), ("B", "gpt-4"), ("Pipit-2", "pipit-2")]',
            {"openai/gpt-4o", "openai/gpt-4", "pipit-2: unclaimed"},
        ),
        ('PAIRS = [("a", "gpt-4o"), ("region", "us-east-1")]', {"openai/gpt-4o"}),
        ('MODELS = [{"id": "gpt-4o", "encoding": "llama-3", "api": "v1-2"}]', {"openai/gpt-4o"}),
        ('PACKAGES = [("llama-index", "py-3")]', set()),
    ],
)
def test_an_id_in_a_collection_of_models_is_watched_or_skipped(project, text, expected):
    assert listed(project, {"a.py": text}) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ts", 'interface A {\n  model:\n    | (string & {})\n    | "gpt-4"\n    | "gpt-4o";\n}'),
        ("a.ts", "type Model = 'gpt-4' // old\n  | 'gpt-4o' // new"),
        ("a.ts", 'function ask(model: "gpt-4"|"gpt-4o") {}'),
        ("a.tsx", 'const a = useState<"gpt-4" | undefined>()'),
        ("a.py", 'Model = Literal["gpt-4", "gpt-4o"]'),
        ("a.py", 'def ask(model: Optional[typing.Literal["gpt-4", "gpt-4o"]]): ...'),
        ("a.py", 'from typing import Literal as L\nclass A:\n  model: L["gpt-4", "gpt-4o"]'),
    ],
)
def test_a_type_calls_no_model(project, name, text):
    found = {e["id"]: e["development"] for e in report(project, {name: text})["items"]}
    assert (found["model:openai/gpt-4"], set(found.values())) == (True, {True})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ts", 'type M = "gpt-4" | "gpt-4o"\nask({model: given || "gpt-4"})'),
        ("a.ts", 'function ask(model: "gpt-4" | "gpt-4o" = "gpt-4") {}'),
        ("a.py", 'model: Literal["gpt-4", "gpt-4o"] = "gpt-4"'),
        ("a.py", 'Model = Literal["gpt-4", "own"]\nCHOICES = get_args(Model)'),
    ],
)
def test_a_value_beside_a_type_is_called(project, name, text):
    items = report(project, {name: text})["items"]
    assert [each["id"] for each in items if not each["development"]] == ["model:openai/gpt-4"]
