import errno
import json
from datetime import date
from pathlib import Path

import pytest

from fetcher.output.as_json import document

DAY = date(2026, 3, 10)


@pytest.mark.parametrize("items", [[], [1], [{"a": ["x\ny", {}], "b": None}, [[], "é"]]])
def test_a_list_that_comes_in_pieces_gives_the_same_text(items):
    whole = {"schema": 1, "as_of": "2026-03-10", "items": items, "inner": {"items": items}}
    expected = json.dumps(whole, indent=2, ensure_ascii=False) + "\n"
    assert document(DAY, items=iter(items), inner={"items": iter(items)}) == expected


def test_a_report_is_whole_in_a_file_that_is_mounted_by_itself(project, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    project.write("requirements.txt", "quillfen==1.0")
    monkeypatch.setattr(Path, "replace", refuse)
    project.run("freshness list --format json --output report.json")
    saved = (project.root / "report.json").read_text()
    assert saved == project.run("freshness list --format json").stdout
    assert not list(project.root.glob("*.partial"))
