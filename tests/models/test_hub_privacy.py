"""Which Hub ids an upload or an offline switch holds back, and which it leaves watched."""

import json

import pytest

from tests.models.listing import report

OURS, BASE = "acme/lark-7b", "Qwen/Qwen2.5-7B"
IMPORTS = "from transformers import AutoModel\n"
LOADS_OURS = f'{IMPORTS}AutoModel.from_pretrained("{OURS}")\n'
TRAINS = f'{IMPORTS}BASE = "{BASE}"\nm = AutoModel.from_pretrained(BASE)\n'
OPTION = 'p.add_argument("--repo_id")\nargs = p.parse_args()\n'
SETS = 'os.environ["HF_HUB_OFFLINE"] = "1"\n'


def watched(project, files):
    return {each["id"].removeprefix("pkg:huggingface/") for each in report(project, files)["items"]}


def pushes(name, before=""):
    return {"train.py": f"{TRAINS}{before}\nm.push_to_hub({name}, private=True)"}


def notebook(code):
    return {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": [code]}]})}


@pytest.mark.parametrize(
    "files",
    [
        *(
            {"train.py": TRAINS + each}
            for each in (
                f'm.push_to_hub_merged("{OURS}", m, private=True)',
                f'm.save_to_hub("{OURS}", private=True)',
                f'push_to_hf_hub(m, "{OURS}", private=True)',
                f'HfApi().update_repo_settings("{OURS}", private=True)',
                f'm.save_pretrained("out", repo_id="{OURS}", private=True)',
                f'create_repo(repo_id="{OURS}", **{{"private": True}})',
                f'options = dict(private=True)\ncreate_repo("{OURS}", **options)',
                'TrainingArguments(output_dir="./lark-7b", hub_private_repo=True)',
                f'def push(base, to="{OURS}", private=True):\n  m.push_to_hub(to, private=private)',
            )
        ),
        pushes('"lark-7b"'),
        pushes('TO.split("/")[-1]', f'TO = "{OURS}"'),
        pushes('f"{ORG}/{NAME}"', 'ORG = "acme"\nNAME = "lark-7b"'),
        pushes('f"{whoami()}/lark-7b"'),
        pushes('f"acme/{args.run}"'),
        pushes('ORG + "/lark-7b"', 'ORG = os.getenv("ORG", "other")'),
        pushes('"{}/{}".format("acme", "lark-7b")'),
        pushes('"/".join(["acme", "lark-7b"])'),
        pushes('args.to or f"{ORG}/lark-7b"'),
        pushes('BASE.replace("Qwen/Qwen2.5-7B", "acme/lark-7b")'),
        pushes("each", f'for each in ["{OURS}"]: pass'),
        pushes('c["to"]', f'c = {{"base": BASE, "to": "{OURS}"}}'),
        pushes("c.to", f'c = Config(base=BASE, to="{OURS}")'),
        pushes("t.args.to", f't = Trainer(model=m, args=Options(to="{OURS}"))'),
        pushes('f"{ORG}/{NAME}"', "from c import *") | {"c.py": 'ORG = "acme"\nNAME = "lark-7b"'},
        pushes("TO", "from c import TO") | {"c.py": f'TO = "{OURS}"\nprint(TO)'},
        pushes("args.repo_id", OPTION) | {"a.sh": f"python train.py --repo_id {OURS}"},
        pushes("c.repo_id") | {"a.yaml": f"repo_id: {OURS}"},
        {
            "up.py": "def publish(base, to):\n    create_repo(to, private=True)",
            "train.py": f'{TRAINS}publish(BASE, "{OURS}")',
        },
        {"up.ts": f'await createRepo({{repo: "{OURS}", private: true}})'},
        {"up.ts": f'createRepo({{repo: {{type: "model", name: `{OURS}`}}, private: true}})'},
        {"up.ts": f'createRepo({{repo: live ? "{OURS}" : "acme/b", private: true}})'},
        {"up.sh": f"huggingface-cli upload {OURS} . --private"},
        {"up.sh": f"hf repo create --repo-type model \\\n  --private {OURS}"},
        {"up.sh": 'ORG=acme\nNAME=lark-7b\nhf upload "${ORG}/$NAME" --private'},
        {"up.sh": f"python train.py --model {BASE} --hub_model_id={OURS} --hub_private_repo"},
        {"Makefile": f"TO := {OURS}\nup:\n\thf upload $(TO) --private"},
        {"ci.yml": f"env:\n  TO: {OURS}\nrun: hf upload ${{{{ env.TO }}}} . --private"},
        notebook(f"!hf upload {OURS} out --private"),
    ],
)
def test_a_private_upload_is_held_back_and_its_base_is_not(project, files):
    assert watched(project, {"app.py": LOADS_OURS, "train.py": TRAINS, **files}) == {BASE}


@pytest.mark.parametrize(
    ("name", "loaded"),
    [
        ('BASE.split("/")[-1] + "-ft"', "acme/Qwen2.5-7B-ft"),
        ('os.path.basename(BASE) + "-ft"', "acme/Qwen2.5-7B-ft"),
        ('Path(BASE).name + "-ft"', "acme/Qwen2.5-7B-ft"),
        ("f\"{user}/{BASE.split('/')[-1]}-ft\"", "acme/Qwen2.5-7B-ft"),
        ('BASE + "-ft"', f"{BASE}-ft"),
    ],
)
def test_an_upload_may_be_named_after_a_public_model(project, name, loaded):
    files = {"app.py": LOADS_OURS.replace(OURS, loaded), **pushes("new", f"new = {name}")}
    assert watched(project, files) == {BASE}


@pytest.mark.parametrize(
    "sign",
    [
        OPTION + "create_repo(repo_id=args.repo_id, private=True)",
        "create_repo(settings.repo_id, private=True)",
        IMPORTS + "AutoModel.from_pretrained(settings.repo_id, local_files_only=True)",
    ],
)
@pytest.mark.parametrize(
    "load",
    [
        f'snapshot_download(repo_id="{BASE}")',
        f'REPO_ID = "{BASE}"\nsnapshot_download(REPO_ID)',
        f'def get():\n    repo_id = "{BASE}"\n    snapshot_download(repo_id)',
        f'def get(repo_id="{BASE}"):\n    snapshot_download(repo_id)',
    ],
)
def test_a_name_that_stays_in_its_file_reaches_no_other(project, sign, load):
    assert watched(project, {"up.py": sign, "app.py": load}) == {BASE}


@pytest.mark.parametrize(
    "files",
    [
        pushes('f"{user}/{name}-7b"'),
        pushes('f"{ORG}/lark-7b"', 'ORG = "other"'),
        pushes("a", "a = b + a\nb = a + b"),
        pushes("args.repo_id", OPTION) | {"b.py": f'Settings(repo_id="{OURS}")'},
        {"up.py": f'tune("{OURS}", model="{OURS}", private=True)'},
        {"up.py": f'private = True\nrepo_id = "{OURS}"'},
        {"up.py": f'o = {{"private": True}}\nm.push_to_hub("{OURS}", o, private=False)'},
        {"up.sh": f"# hf upload {OURS} --private\nhf upload {OURS} && hf upload a/b --private"},
        {"up.sh": f"gh repo create {OURS} --private"},
        {"up.sh": f"python train.py --hub_model_id {OURS} --hub_private_repo False"},
        {"app.py": f"# {SETS}{LOADS_OURS}"},
        {"app.py": f'"""Set HF_HUB_OFFLINE=1 to skip the network."""\n{LOADS_OURS}'},
        {"app.py": SETS.replace("1", "0") + LOADS_OURS},
        {"tests/test_a.py": f'monkeypatch.setenv("HF_HUB_OFFLINE", "1")\n{LOADS_OURS}'},
    ],
)
def test_what_only_looks_like_a_sign_hides_nothing(project, files):
    assert OURS in watched(project, {"app.py": LOADS_OURS, **files})


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": 'os.environ.update({"HF_HUB_OFFLINE": "1"})\n' + LOADS_OURS},
        {"a.py": 'os.environ.update(TRANSFORMERS_OFFLINE="true")\n' + LOADS_OURS},
        {"a.py": 'os.environ.setdefault("HF_HUB_OFFLINE", "1")\n' + LOADS_OURS},
        {"a.py": "constants.HF_HUB_OFFLINE = True\n" + LOADS_OURS},
        notebook("%env HF_HUB_OFFLINE=1\n" + LOADS_OURS),
        {"tests/test_a.py": SETS + LOADS_OURS},
    ],
)
def test_a_file_that_turns_downloads_off_holds_its_ids_back(project, files):
    assert watched(project, {"train.py": TRAINS, **files}) == {BASE}
