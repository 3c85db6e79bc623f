import pytest

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.manifests.unsupported import unless_locked
from tests.cli.test_processes import spied
from tests.support.upstream import watch


@pytest.mark.parametrize("line", ["freshness list", "freshness scan"])
def test_only_the_readers_of_files_that_are_there_are_imported(project, line):
    project.write("Cargo.lock", "version = 3\npackage = []")
    modules = spied(project, line)[1]
    kinds = (kind for each in ECOSYSTEMS.values() for kind in each.kinds)
    readers = {kind.load().__module__ for kind in kinds if kind.role != "unsupported"}
    readers |= {each.read().__module__ for each in ECOSYSTEMS.values()}
    readers.remove(unless_locked.__module__)  # which loads a reader only for a file that needs it
    assert modules & {*readers, "httpx", "asyncio"} == {"fetcher.ecosystems.cargo.cargo_lock"}


@pytest.mark.parametrize("table", ["indexes", "index_aliases"])
def test_an_index_of_no_ecosystem_is_refused_at_its_line(project, table):
    value = '"https://corp.example"' if table == "indexes" else "[]"
    project.configure(indexes=f"[{table}]\r\n\r\npypy = {value}")
    message = project.refuses("freshness list")
    assert f"freshness.toml:3: {table}: unknown key 'pypy'; did you mean 'pypi'?" in message


def test_a_table_that_is_only_quoted_in_a_text_has_no_line(project):
    quoted = 'exclude = ["""\n[[watch]]\n"""]'
    project.write("freshness.toml", f"{quoted}\n{watch('pkg:cargo/wren@1.0.0').strip()}")
    (item,) = project.json("freshness list")["items"]
    assert item["used_in"] == [{"path": "freshness.toml", "line": 4}]
