"""Which strings count as model ids, and in which files."""

import json
import time

import pytest

from tests.items.test_changes import commit
from tests.models.listing import listed, models
from tests.support.project import SHARED, corpus_index, needs_shared
from tests.support.upstream import watch


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "x = 1\nask(model='gpt-4o')  # not 'gpt-4'", {"openai/gpt-4o": [2]}),
        (
            "a.py",
            '"""Calls\n"gpt-4".\n"""\nM = ["claude-2.1", "ask gpt-4 now"]',
            {"anthropic/claude-2.1": [4]},
        ),
        (
            "a.ts",
            '/* "gpt-4" */ const m = fast ? `grok-3` : "o3-mini" // "gpt-5"',
            {"xai/grok-3": [1], "openai/o3-mini": [1]},
        ),
        ("a.go", 'u := "https://x.example"; m := "azure/gpt-4o"', {"azure/gpt-4o": [1]}),
        (
            "a.json",
            '{"gpt-4": 1,\n"m": "bedrock/us.amazon.nova-pro-v1:0"}',
            {"bedrock/us.amazon.nova-pro-v1:0": [2]},
        ),
        (
            "a.yml",
            "# m: gpt-4\nnote: we don't use gpt-4\nm: gpt-5 # it's new\nl: [o4-mini]",
            {"openai/gpt-5": [3], "openai/o4-mini": [4]},
        ),
        (
            "a.yaml",
            "env:\n  - MODEL=command\nmodel: groq/llama3-8b",
            {"cohere/command": [2], "groq/llama3-8b": [3]},
        ),
        (".env.example", "#M=gpt-4\nM=gemini-2.0-flash\n", {"gemini/gemini-2.0-flash": [2]}),
        (
            "Dockerfile",
            "FROM scratch\nENV M=mistral-large-latest",
            {"mistral/mistral-large-latest": [2]},
        ),
        (
            "a.toml",
            'agent = "openai:gpt-4o"\nmodel = "o3"',
            {"openai/gpt-4o": [1], "openai/o3": [2]},
        ),
        ("a.py", 'AzureOpenAI().ask(model="gpt-4o")', {"azure/gpt-4o": [1]}),
        ("a.py", "\ufeffm = 'gpt-4'\r\n".encode("utf-16-le"), {"openai/gpt-4": [1]}),
    ],
)
def test_ids_in_string_values(project, name, text, expected):
    assert models(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", 'model = "gpt-4"'),
        ("a.js", 'import x from "gpt-4-tokens"; m.startsWith("gpt-4"); open("gpt-4.json")'),
        ("a.py", 'model = 1; run("command", "claude-code", "o3", "gemini-cli", "aws/sdk-v2")'),
        ("a.yml", "uses: azure/setup-helm@v3"),
        ("node_modules/a/a.js", 'm = "gpt-4"'),
        ("static/main.0a1b2c3d.js", 'm = "gpt-4"'),
        ("a.json", json.dumps({"answer": "Long. " * 500 + "It chose `gpt-4` over 'gpt-5'."})),
        ("a.json", json.dumps({"reply": '{"model": "gpt-4"}'})),
        ("a.yml", "about: |\n  Set it so:\n  model: gpt-4\n"),
        ("a.py", 'if model == "gpt-4" or model in ("o1-mini", "o3"): pass'),
        ("a.ts", 'switch (model) { case "gpt-4": return 1 }'),
        ("a.py", 'tiktoken.encoding_for_model("gpt-4")'),
    ],
    ids=range(12),
)
def test_what_is_no_use_of_a_model(project, name, text):
    assert models(project, {name: text}) == {}


def test_a_users_provider_is_searched_for_and_a_watch_is_the_same_item(project):
    provider = '[[provider]]\nname = "lw"\nid_patterns = ["lark-*"]\ndeprecation_page = "https://l.example"'
    project.configure(watch("lark-2", kind="model"), provider)
    project.run("freshness list --format json --output report.json")
    assert models(project, {"a.py": "\nm = 'lark-2'"}) == {"lw/lark-2": [2, 1]}


@pytest.mark.parametrize("layout", [{"indent": 2}, {"sort_keys": True}, {"separators": ",:"}])
def test_a_saved_report_is_no_use_of_a_model(example, layout):
    report = example.json("freshness check --replay cassette.har")
    assert models(example, {"baseline.json": json.dumps(report, **layout)}) == {
        "larkworks/lark-2": [2]
    }


def test_manifests_limits_the_search(project):
    project.configure('manifests = ["src/*.py"]')
    assert models(project, {"src/a.py": "'gpt-4'", "b.py": "'gpt-5'"}) == {"openai/gpt-4": [1]}


@needs_shared
def test_the_recorded_configuration(project):
    (entry,) = [each for each in corpus_index("manifests") if "models" in each["expect"]]
    text = (SHARED / "corpus/manifests" / entry["file"]).read_text()
    found = {name.partition("/")[2] for name in models(project, {entry["origin"]["path"]: text})}
    assert found == set(entry["expect"]["models"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"name": "gpt-4-wren", "keywords": [\n"gpt-4",\n"claude-3"]}'),
        ("a.yml", "tags:\n  - wren\n  - gpt-4\n"),
        ("a.py", 'm.startswith(("claude-3", "gemini-1.5")) or "gpt-4" in m'),
        ("a.ts", 'show({label: "GPT-4o", secret: "gpt-4-key"})'),
        ("a.rb", '=begin\n"gpt-4"\n=end'),
        ("a.vue", '<!-- "gpt-4" -->'),
        ("a.py", 'ChatOllama(\n    model="command-r")'),
        ("a.yml", "model: mistral-small:24b"),
    ],
)
def test_a_mention_or_a_local_copy_is_not_the_makers_model(project, name, text):
    assert models(project, {name: text}) == {}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.sh", "ask --model gpt-4o --fast", "openai/gpt-4o"),
        ("a.yml", "run: ask --model gpt-4o", "openai/gpt-4o"),
        ("a.sh", """curl -d '{"model": "claude-2.1"}'""", "anthropic/claude-2.1"),
        ("a.java", r"""post("{\"model\": \"gpt-4\"}")""", "openai/gpt-4"),
        ("a.py", '"https://g.example/models/gemini-1.5-pro:predict?k"', "gemini/gemini-1.5-pro"),
        ("a.tf", '"arn:aws:bedrock:x::foundation-model/ai21.j2-v1:0"', "bedrock/ai21.j2-v1:0"),
        ("a.tf", 'resource "azurerm_cognitive_deployment" "a" { name = "gpt-4" }', "azure/gpt-4"),
        ("a.py", 'MODELS = {"title": "gemini-pro"}', "gemini/gemini-pro"),
        ("a.tsx", """<p>Don't <Chat id="a" model="gpt-4" to='b' /></p>""", "openai/gpt-4"),
        ("a.js", 'f("a",1,"gpt-4")', "openai/gpt-4"),
        ("a.yml", "- id: openai:chat:gpt-4", "openai/gpt-4"),
        ("a.py", "'gpt-35-turbo'", "azure/gpt-35-turbo"),
        ("a.yml", "provider: azure\nmodel: gpt-4", "azure/gpt-4"),
        ("a.yml", "- provider: azure\n- provider: openai\n  model: gpt-4", "openai/gpt-4"),
        ("a.py", "# not AzureOpenAI\nask('gpt-4')", "openai/gpt-4"),
        ("a.py", "AnthropicVertex().ask('claude-opus-4')", "vertex/claude-opus-4"),
    ],
)
def test_an_id_and_its_host_in_other_spellings(project, name, text, expected):
    assert list(models(project, {name: text})) == [expected]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("ft:gpt-4o-2024-08-06:shop::a1", "openai/gpt-4o-2024-08-06"),
        ("openai/ft:gpt-4o:shop:v2:a1", "openai/gpt-4o"),
        ("ft:open-mistral-7b:5a:20240514:7e", "mistral/open-mistral-7b"),
        ("gpt-35-turbo-0613.ft-0b1c", "azure/gpt-35-turbo-0613"),
    ],
)
def test_a_fine_tuned_model_goes_by_its_base(project, written, expected):
    assert list(models(project, {"a.py": f"ask(model='{written}')"})) == [expected]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("bedrock/us-west-2/ai21.j2-v1", "bedrock/us-west-2/ai21.j2-v1"),
        ("bedrock/converse/us.ai21.j2-v1", "bedrock/converse/us.ai21.j2-v1"),
        ("arn:aws:bedrock:${region}:1:inference-profile/eu.ai21.j2-v1", "bedrock/eu.ai21.j2-v1"),
        ("https://bedrock-runtime.x.amazonaws.com/model/ai21.j2-v1/invoke", "bedrock/ai21.j2-v1"),
        ("projects/{p}/locations/l/publishers/google/models/gemini-9", "vertex/gemini-9"),
        ("https://r.openai.azure.com/openai/deployments/gpt-4/chat?v=1", "azure/gpt-4"),
        ("models/gemini-9", "gemini/models/gemini-9"),
        ("together_ai/wren/Wren-7B", "together/wren/Wren-7B"),
        ("google-vertex:gemini-9", "vertex/gemini-9"),
    ],
)
def test_a_gateways_spelling_leads_to_the_model(project, written, expected):
    assert list(models(project, {"a.py": f"ask(model='{written}')"})) == [expected]


def notebook(*cells, indent=1):
    keys = ("cell_type", "source", "outputs")
    return json.dumps({"cells": [dict(zip(keys, c, strict=False)) for c in cells]}, indent=indent)


def test_only_a_notebooks_code_counts_and_the_line_is_the_files(project):
    output = {"data": {"image/png": "A" * 5 * 2**20, "source": ['"gpt-5"']}, "text": ['"gpt-4"']}
    text = notebook(
        ("markdown", ['`model="gpt-4o"`']),
        ("code", ["!pip install groq\n", "client = Groq()"], [output]),
        ("code", ["x = 1\n", 'client.chat.completions.create(model="wren-9")']),
    )
    line = text[: text.index("wren-9")].count("\n") + 1
    assert models(project, {"a.ipynb": text}) == {"groq/wren-9": [line]}


def test_a_notebook_on_one_line_or_cut_short_is_searched(project):
    text = notebook(("code", 'x = 1\nask(model="gpt-4")'), ("code", "y"), indent=None)
    assert models(project, {"a.ipynb": text[:-9]}) == {"openai/gpt-4": [1]}


def test_an_id_that_moves_out_of_a_large_notebook_is_no_change(project):
    project.write("a.ipynb", notebook(("code", ['ask("gpt-4")'], ["A" * 2**19])))
    commit(project.root)
    (project.root / "a.ipynb").unlink()
    project.write("a.py", 'ask("gpt-4"); Groq().chat.completions.create(model="wren-9")')
    report = project.replay("freshness check --changed-since HEAD", {})
    assert [item["id"] for item in report["items"]] == ["model:groq/wren-9"]


def test_a_long_source_file_is_searched(project):
    text = 'ask(model="gpt-4")\n' + "# padding\n" * 120_000
    assert models(project, {"a.py": text}) == {"openai/gpt-4": [1]}


def test_a_file_too_large_to_search_is_listed_until_manifests_names_it(project):
    files = {"a.py": 'ask(model="gpt-4")' + " " * 2**22}
    assert listed(project, files) == {"a.py: too large"}
    project.configure('manifests = ["a.py"]')
    assert listed(project, files) == {"openai/gpt-4"}


@pytest.mark.parametrize("ending", ["py", "ts", "rb", "go", "yml", "sh", "toml", "ipynb"])
def test_no_text_makes_the_search_slow(project, ending):
    pieces = ["(", "[{", "'", '\\"', "`${", "/*", "=/[", "a.", "a=a\n", "model ", "'{", " ", "x,"]
    pieces += ['f(model="a-1",base_url=b)\n', 'b="a-1";c=b;b=c\n', "import a from ", '"gpt-4"+']
    files = {
        f"a{number}.{ending}": 'model = "gpt-4"\n' + piece * (20_000 // len(piece))
        for number, piece in enumerate(pieces)
    }
    start = time.process_time()
    models(project, files)
    assert time.process_time() - start < 10


@pytest.mark.parametrize(
    ("name", "before"),
    [("a.js", "/* a\n" * 100_000), ("a.sh", "--" * 200_000), ("a.py", "model" * 100_000)],
    ids=["open comments", "dashes", "one word"],
)
def test_a_model_is_found_behind_long_repeats(project, name, before):
    assert listed(project, {name: f'{before}\nmodel="gpt-4o"\n'}) == {"openai/gpt-4o"}
