"""`local_files_only` keeps an id private, however the loader is given it."""

import pytest

from tests.models.listing import report

LOAD = 'AutoModel.from_pretrained("acme/secret-7b", **options)'
ON = '{"local_files_only": True}'


def watched_and_skipped(project, code):
    found = report(project, {"a.py": f"from transformers import AutoModel\n{code}\n"})
    return ["secret-7b" in str(found[part]) for part in ("items", "skipped")]


@pytest.mark.parametrize(
    "code",
    [
        f"options = {ON}\n{LOAD}",
        f"options = dict(local_files_only=True)\n{LOAD}",
        f'options = {{}}\nif offline:\n    options["local_files_only"] = True\n{LOAD}',
        f"options = {{}}\noptions.update(local_files_only=True)\n{LOAD}",
        f"options = {{}}\noptions.update({ON})\n{LOAD}",
        f"options = {{}}\noptions |= {ON}\n{LOAD}",
        f'def load(**options):\n    options.setdefault("local_files_only", True)\n    {LOAD}',
        f'BASE = {ON}\noptions = {{**BASE, "a": 1}}\n{LOAD}',
        f"BASE = {ON}\noptions = BASE.copy()\n{LOAD}",
        f"def common():\n    return {ON}\noptions = common()\n{LOAD}",
        f"def load(**options):\n    {LOAD}\nload(local_files_only=True)",
        f"class A:\n  def __init__(self):\n    self.options = {ON}\n  def load(self):\n    "
        + LOAD.replace("**", "**self."),
        pytest.param(
            "options = {}\n" + "options.update(a=1)\n" * 500 + f"options.update({ON})\n{LOAD}",
            id="more options than are followed",
        ),
        f"options = {ON}\n" + LOAD.replace("**", "model_kwargs="),
        'options = {"pretrained_model_name_or_path": "acme/secret-7b", "local_files_only": True}\n'
        "AutoModel.from_pretrained(**options)",
    ],
)
def test_an_id_that_is_only_loaded_from_disk_is_held_back(project, code):
    assert watched_and_skipped(project, code) == [False, True]


@pytest.mark.parametrize(
    "code",
    [
        f'options = {{"local_files_only": False}}\n{LOAD}',
        f"other = {ON}\noptions = {{}}\n{LOAD}",
        'def a():\n    options = {}\n    options["local_files_only"] = True\n'
        f"def b():\n    options = {{}}\n    {LOAD}",
        'base = AutoModel.from_pretrained("acme/base-7b", local_files_only=True)\n'
        'PeftModel.from_pretrained(base, "acme/secret-7b")',
    ],
)
def test_the_options_of_another_call_hold_nothing_back(project, code):
    assert watched_and_skipped(project, code) == [True, False]
