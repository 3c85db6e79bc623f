import os

import pytest

from tests.support.project import by_id, unknowns

PIN = "pkg:pypi/quillfen@1.9.0"


def listed(project, text):
    project.write("requirements.txt", text)
    return project.json("freshness list")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp1252"])
def test_as_windows_saves_it(project, encoding):
    report = listed(project, "# café\r\nquillfen==1.9.0\r\n".encode(encoding))
    assert by_id(report)[PIN]["used_in"] == [{"path": "requirements.txt", "line": 2}]


def test_one_pin_for_each_version_and_a_range_is_no_pin(project):
    report = listed(
        project,
        'dashwick==2.7.1 ; python_version >= "3.8"\ndashwick[zip]==2.7.1\nreedly>=1.4\nwren==1.*',
    )
    versions = [(each["pinned_version"], each["range"]) for each in report["items"]]
    assert versions == [("2.7.1", None), (None, ">=1.4"), (None, "==1.*")]


def test_continuations_hashes_and_comments(project):
    report = listed(
        project, "\nQuillfen == 1.9.0 \\\n  --hash=sha256:ab \\\n  --hash=sha256:cd\n # via x"
    )
    assert by_id(report)[PIN]["used_in"][0]["line"] == 2


def test_paths_and_addresses_are_skipped_without_their_passwords(project):
    lines = (
        "-e .[dev]\n./wheel.whl\nlib @ git+https://g.example/l\ngit+https://u:secret@g.example/m"
    )
    report = listed(project, lines)
    assert (report["items"], len(report["skipped"]), report["exit"]) == ([], 4, 0)
    assert "secret" not in str(report)


def test_includes_are_followed_once(project):
    project.write("deps/base.txt", "quillfen==1.9.0\n-r ../requirements.txt")
    report = listed(project, "-r deps/base.txt")
    assert by_id(report)[PIN]["used_in"] == [{"path": "deps/base.txt", "line": 1}]


def test_an_include_cannot_leave_the_project(project):
    project.write("../outside.txt", "quillfen==1.9.0")
    report = listed(project, "-r ../outside.txt")
    assert (report["items"], report["exit"]) == ([], 3)
    assert "requirements.txt:1: the included file is outside" in unknowns(report)


def test_a_private_index_covers_the_included_files_too(project):
    project.write("requirements-base.txt", "quillfen==1.9.0")
    report = listed(project, "-r requirements-base.txt\n-i https://u:secret@corp.example/simple")
    assert report["items"] == []
    assert "[index_aliases]" in report["skipped"][0]["reason"]
    assert "secret" not in str(report)


def test_a_broken_file_does_not_free_what_it_includes_from_its_index(project):
    project.write("requirements-base.txt", "quillfen==1.9.0")
    report = listed(project, "-i https://corp.example/simple\n-r requirements-base.txt\nwren=1")
    assert (report["items"], report["exit"]) == ([], 3)


def test_files_that_include_each_other_still_count(project):
    project.write("requirements-dev.txt", "-r requirements.txt")
    assert list(by_id(listed(project, "-r requirements-dev.txt\nquillfen==1.9.0"))) == [PIN]


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX"])
def test_the_environments_index_counts_until_it_is_declared(project, monkeypatch, variable):
    monkeypatch.setenv(variable, "https://corp.example/pypi/simple/")
    assert variable in listed(project, "quillfen==1.9.0")["skipped"][0]["reason"]
    project.configure(indexes='[indexes]\npypi = "https://corp.example/pypi"')
    assert list(by_id(project.json("freshness list"))) == [PIN]


def test_pips_configuration_counts(project, monkeypatch):
    project.write("pip.conf", "[global]\nindex_url = https://corp.example/simple")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(project.root / "pip.conf"))
    assert listed(project, "quillfen==1.9.0")["items"] == []


def test_uvs_settings_count_unless_the_index_is_explicit(project):
    index = '[[tool.uv.index]]\nurl = "https://corp.example/simple"\n'
    project.write("pyproject.toml", index + "default = true")
    assert listed(project, "quillfen==1.9.0")["items"] == []
    project.write("pyproject.toml", index + "explicit = true")
    assert list(by_id(project.json("freshness list"))) == [PIN]


def test_a_variable_skips_its_line_alone(project):
    report = listed(project, "wren==${WREN}\nquillfen==1.9.0")
    assert (list(by_id(report)), len(report["skipped"])) == ([PIN], 1)


@pytest.mark.parametrize("line", ["-r https://u:secret@x.example/r.txt", "--requirment base.txt"])
def test_an_include_that_is_not_read_makes_the_run_incomplete(project, line):
    report = listed(project, f"--pre\nquillfen==1.9.0\n{line}")
    assert (list(by_id(report)), report["exit"]) == ([PIN], 3)
    assert [each["item"] for each in report["unknowns"]] == ["requirements.txt:3"]
    assert "secret" not in str(report)


def test_a_folder_that_cannot_be_searched_makes_the_run_incomplete(project, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    project.write("locked/requirements.txt", "wren==1.0")
    monkeypatch.setattr(os, "scandir", scandir)
    report = listed(project, "quillfen==1.9.0")
    assert (report["exit"], unknowns(report)) == (
        3,
        "locked: cannot be searched: Permission denied",
    )
