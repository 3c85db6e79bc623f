"""A kind of record that nobody declared would be merged as plain JSON, and never verified."""

import ast
import importlib
from operator import attrgetter

from fetcher.cli.ledger import _kinds
from fetcher.ledger import lease
from tests.support.project import REPOSITORY

WRITES = ("ledger.append", "ledger.add_check")


def stored_kinds():
    """The first argument of each write to a ledger, which has to be a module's constant."""
    for path in (REPOSITORY / "fetcher").rglob("*.py"):
        text = path.read_text("utf-8")
        if any(write in text for write in WRITES):
            module = ".".join(path.relative_to(REPOSITORY).with_suffix("").parts)
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(WRITES):
                    yield attrgetter(ast.unparse(node.args[0]))(importlib.import_module(module))


def test_the_kinds_that_commands_store_are_the_declared_ones():
    # A lease is never exported.
    assert set(stored_kinds()) - {lease.KIND} == set(_kinds())
