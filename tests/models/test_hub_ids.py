import json
from textwrap import dedent

import pytest

from tests.models.listing import report

IMPORTS = "from transformers import pipeline\nfrom datasets import load_dataset\n"


def on_hub(project, files):
    items = report(project, {name: dedent(text) for name, text in files.items()})["items"]
    return {
        item["id"].replace("pkg:huggingface/", "data:" * (item["kind"] == "dataset"))
        for item in items
    }


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ('AutoModel.from_pretrained("acme/lark")', "acme/lark"),
        ('BertModel.from_pretrained("bert-base-uncased")', "bert-base-uncased"),
        ('A.from_pretrained("acme/lark", revision="v1")', "acme/lark@v1"),
        ('A.from_pretrained("acme/lark", revision="main")', "acme/lark"),
        ('R = "a1b2c3d"\nN = "acme/lark"\nA.from_pretrained(N, revision=R)', "acme/lark@a1b2c3d"),
        ('def load(v="acme/lark"):\n    return A.from_pretrained(v)', "acme/lark"),
        ('def load(v):\n    return A.from_pretrained(v)\nload("acme/lark")', "acme/lark"),
        ('p.add_argument("--net", default="acme/lark")\nA.from_pretrained(args.net)', "acme/lark"),
        ('A.from_pretrained(os.getenv("NET", "acme/lark"))', "acme/lark"),
        ('A.from_pretrained(chosen or "acme/lark")', "acme/lark"),
        ('A.from_pretrained("acme/lark" if size == "acme/wren" else net)', "acme/lark"),
        ('for net in ["acme/lark"]:\n    A.from_pretrained(net)', "acme/lark"),
        ('PeftModel.from_pretrained(base, "acme/lark")', "acme/lark"),
        ('pipeline("summarization", model="acme/lark")', "acme/lark"),
        ('pipeline("summarization", "acme/lark")', "acme/lark"),
        ('load_dataset("glue", "mrpc")', "data:glue"),
        ('load_dataset(path="acme/songs", revision="v2")', "data:acme/songs@v2"),
        ('hf_hub_download("acme/songs", "a/b", repo_type="dataset")', "data:acme/songs"),
        ('snapshot_download(repo_id="acme/lark", local_dir="acme/lark")', "acme/lark"),
        ('SentenceTransformer("all-lark-v2")', "sentence-transformers/all-lark-v2"),
        ('HuggingFaceEmbeddings(model_name="acme/lark")', "acme/lark"),
        ('from vllm import LLM\nLLM(model="openai/gpt-oss-20b")', "openai/gpt-oss-20b"),
        ('load_pretrained_model("acme/lark-7b")', "acme/lark-7b"),
        ('MODELS = {"small": "acme/lark"}', "acme/lark"),
        ('get("https://huggingface.co/acme/lark/resolve/v1/w.bin")', "acme/lark@v1"),
    ],
)
def test_a_repository_is_found(project, code, found):
    assert on_hub(project, {"train.py": IMPORTS + code}) == {found}


@pytest.mark.parametrize(
    "code",
    [
        'A.from_pretrained("./acme/lark")',
        'A.from_pretrained("/srv/lark")',
        'A.from_pretrained("acme/lark/final")',
        'A.from_pretrained("checkpoints/lark")',
        'A.from_pretrained("acme/checkpoint-500")',
        'A.from_pretrained("bert-base-uncased-finetuned-birds")',
        'A.from_pretrained("lark")',
        'A.from_pretrained("nest/lark")',
        'A.from_pretrained("acme/lark.bin")',
        'A.from_pretrained("acme/lark" + size)',
        'A.from_pretrained(f"acme/lark-{size}")',
        'A.from_pretrained(os.path.join(root, "acme/lark"))',
        'm.save_pretrained("acme/lark")\nA.from_pretrained("acme/lark")',
        '# A.from_pretrained("acme/lark")',
        '"""Call A.from_pretrained("acme/lark")."""',
        'load_dataset("json", data_files="acme/songs")',
        'import seaborn as sns\nsns.load_dataset("iris")',
        'from crew import LLM\nLLM("acme/lark")',
        'from modelscope import snapshot_download\nsnapshot_download("acme/lark")',
        'snapshot_download("acme/lark", endpoint="https://hub.corp.example")',
        'snapshot_download("acme/lark", repo_type="space")',
        'clip_model = "ViT-B/32"',
        'api.upload_folder(repo_id="acme/lark-7b")',
        'OpenAI(base_url="https://openrouter.ai/api/v1").chat.create(model="acme/lark-7b")',
    ],
)
def test_what_is_not_on_the_hub_is_not_sent_there(project, code):
    assert on_hub(project, {"train.py": IMPORTS + code, "nest/notes.md": ""}) == set()


def test_settings_name_what_other_files_load(project):
    files = {
        "a.yaml": "model_name_or_path: acme/lark\nmodel_revision: v1\ndataset_name: acme/songs",
        "run.sh": "python train.py --base_model acme/wren --output_dir acme/mine",
    }
    assert on_hub(project, files) == {"acme/lark@v1"}
    assert on_hub(project, {"train.py": IMPORTS}) == {
        "acme/lark@v1",
        "data:acme/songs",
        "acme/wren",
    }


def test_what_the_file_does_not_hold_is_unresolved(project):
    code = """\
        A.from_pretrained(config.net)
        A.from_pretrained("acme/lark", revision=config.commit)
        def load(revision=None):
            A.from_pretrained("acme/wren", revision=revision)
        Arguments(hub_model_id="acme/mine")
    """
    found = report(project, {"train.py": dedent(code)})
    assert [each["pinned_version"] for each in found["items"]] == [None, None]
    assert {(e["name"], e["kind"], e["used_in"][0]["line"]) for e in found["skipped"]} == {
        ("from_pretrained(…)", "unresolved", 1),
        ("the revision of acme/lark", "unresolved", 2),
        ("acme/mine", "own", 5),
    }


def test_a_notebook_and_javascript(project):
    cell = {"cell_type": "code", "source": ["!ls\n", 'load_dataset("acme/songs")']}
    script = """import {pipeline} from "@huggingface/transformers";
        await pipeline("translation", "acme/lark", {revision: "v1"});"""
    files = {"a.ipynb": json.dumps({"cells": [cell]}, indent=1), "a.js": script}
    items = report(project, files)["items"]
    assert {item["id"]: item["used_in"][0]["line"] for item in items} == {
        "pkg:huggingface/acme/lark@v1": 2,
        "pkg:huggingface/acme/songs": 7,
    }


def test_an_id_in_tests_alone_is_development(project):
    files = {
        "train.py": '\ufeffA.from_pretrained(\r\n"acme/lark")\r\n',
        "tests/test_it.py": 'A.from_pretrained("acme/lark")\nA.from_pretrained("acme/tiny")',
    }
    assert [item["development"] for item in report(project, files)["items"]] == [False, True]
