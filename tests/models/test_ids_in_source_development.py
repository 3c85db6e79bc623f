"""Ids that only tests, examples and generated results name."""

import pytest

from tests.models.listing import report

USE = 'model = "gpt-4"'


def is_development(project, files):
    (item,) = report(project, files)["items"]
    return item["development"]


@pytest.mark.parametrize(
    "name",
    [
        "tests/helpers.py",
        "shop/test_bot.py",
        "src/bot.spec.ts",
        "src/__mocks__/bot.ts",
        "bot_test.go",
        "src/test/java/Bot.java",
        "Shop.Tests/Bot.cs",
        "fixtures/settings.toml",
        "examples/chat/src/main.py",
        "docs/snippets/first.py",
        "evals/results/run.toml",
        "output/run.toml",
        "outputs/first/config.toml",
        "src/data/results.toml",
        "src/results/run1/config.toml",
        "src/eval_results/2024-01-01/config.toml",
        "src/logs/prompts.toml",
        "src/eval_results/confusion_matrix.toml",
        "site/_data/scores.toml",
    ],
)
def test_an_id_in_a_test_an_example_or_a_result_is_development(project, name):
    assert is_development(project, {"main.py": "", name: USE})


@pytest.mark.parametrize(
    "name",
    [
        "evals/judge.py",
        "shop/docs/summarize.py",
        "src/app/demo/page.tsx",
        "src/main/java/com/example/Bot.java",
        "results/render.py",
        "structured_output/settings.toml",
        "src/search_results/config.toml",
        "src/search_results/v2/config.toml",
        "shop/results_settings.toml",
        "contest/latest.py",
        ".env.example",
    ],
)
def test_shipped_code_is_production_whatever_its_folder_is_called(project, name):
    assert not is_development(project, {"main.py": "", "shop/__init__.py": "", name: USE})


@pytest.mark.parametrize(
    ("name", "is_saved"),
    [("config.toml", False), ("config/settings.toml", False), ("run1/config.toml", True)],
)
def test_a_results_folder_with_code_has_settings_of_its_own(project, name, is_saved):
    files = {"src/results/page.py": "", f"src/results/{name}": USE}
    assert is_development(project, files) == is_saved


def test_one_use_in_production_is_enough(project):
    assert not is_development(project, {"main.py": USE, "tests/test_main.py": USE})


def test_the_examples_of_a_project_that_has_nothing_else_are_its_product(project):
    files = {"examples/chat.py": USE, "scripts/lint.py": "", "tests/test_chat.py": ""}
    assert not is_development(project, files)


def test_a_rust_files_own_tests_are_development(project):
    text = "fn f<'a>(x: &'a str) {}\n#[cfg(test)]\nmod tests {\n  fn t() { ask(\"gpt-4\"); }\n}"
    assert is_development(project, {"src/lib.rs": text})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'MODEL_PRICING = ((("gpt-4",), 30.0, 60.0),)'),
        ("a.ts", 'const modelCosts = [{ model: "gpt-4", input: 30, output: 60 }]'),
        ("prices.json", '{"models": [{"id": "gpt-4", "input": 30}]}'),
        ("a.py", 'PRICES = {"gpt-4": {"model": "gpt-4", "input": 30}}'),
        *(
            ("a.py", f'PRICES = {{"{name}": {{"model": "{model}", "input": 30, "output": 60}}}}')
            for name, model in (
                ("openai/gpt-4-32k", "gpt-4-32k"),
                ("GPT-4 (0314)", "gpt-4-0314"),
                ("GPT4_VISION", "gpt-4-vision-preview"),
                ("gpt35", "gpt-3.5-turbo"),
                ("claude2", "claude-2.0"),
                ("Opus 3", "claude-3-opus-20240229"),
                ("openai/o1", "o1"),
            )
        ),
        ("a.py", 'NO_TEMPERATURE_MODELS = ["gpt-4"]'),
        ("a.py", 'DEPRECATED_MODELS = frozenset({"gpt-4"})'),
        ("a.py", 'vision_models = {"gpt-4"}\nif model in vision_models:\n    pass'),
        ("a.ts", 'const VISION_MODELS = ["gpt-4"]\nconst sees = VISION_MODELS.includes(model)'),
        ("a.ts", "const ALLOWED_PREFIXES = ['gpt-4']"),
    ],
)
def test_an_id_in_a_lookup_table_is_development(project, name, text):
    assert is_development(project, {name: text})


@pytest.mark.parametrize(
    "text",
    [
        'SUPPORTED_MODELS = ["gpt-4"]\nif model not in SUPPORTED_MODELS:\n    raise ValueError',
        'LOW_COST_MODELS = ["gpt-4"]',
        'VISION_MODELS = ["gpt-4"]',
        'VISION_MODELS = ["gpt-4"]\nfor model in VISION_MODELS:\n    ask(model)',
        'VISION_MODELS = ["gpt-4"]\nok = m in VISION_MODELS\nask(VISION_MODELS[0])',
        'DEPRECATED_MODELS = {"old": "gpt-4"}',
        'PRICING = {"pro": {"price": 20, "model": "gpt-4"}}',
        'PRICING = {"pro": {"price": 20, "models": ["gpt-4"]}}',
        'PRICING = {"pro": {"model": "gpt-4", "context": 8000}}',
        'PRICING = {"pro_1": {"model": "gemini-1.5-pro", "input": 1, "output": 5}}',
        'PRICING = {"claude": {"model": "claude-2.1", "input": 8, "output": 24}}',
        'PRICING = [{"plan": "pro", "model": "gpt-4", "max_output_tokens": 1000}]',
        'costs = [ask(model="gpt-4", input="Hello")]',
        'MODEL_PRICES = [("gpt-4", 30)]\nmodel = "gpt-4"',
    ],
)
def test_a_model_that_is_called_or_offered_is_production(project, text):
    assert not is_development(project, {"a.py": text})
