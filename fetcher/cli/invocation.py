"""One run of a command: its options as typed values, its output and its exit code."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Set
from copy import copy
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
from msgspec.structs import replace

from fetcher.base.errors import Blocked, InputError
from fetcher.base.saving import save
from fetcher.cli import app
from fetcher.cli.progress import TerminalProgress
from fetcher.cli.streams import print_report
from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items.baseline import with_baseline
from fetcher.ledger import PATH as LEDGER
from fetcher.manifests.walk import repository_of
from fetcher.output.terminal import Layout, View
from fetcher.run.context import Context
from fetcher.settings import FILE_NAME, load_settings
from fetcher.settings.fail_on import FRESHNESS, FailOn
from fetcher.settings.file import for_a_subfolder, project_of
from fetcher.web.options import FetchOptions
from policies.items.fail_rules import INCOMPLETE, Rules

if TYPE_CHECKING:
    from fetcher.run.dry_run import DryRun
    from fetcher.sandbox.run import Access
    from policies.receipts.envelope import Task

T = TypeVar("T")

_WIDTHS = (60, 80, 120)  # least, off a terminal, most
_LIMITS = ("--max-fetches", "--deadline")


class Invocation:
    def __init__(self, ctx: click.Context) -> None:
        self.options = options = ctx.params
        self.progress = TerminalProgress()
        self.has_failed_check = False
        if options.get("failing") and options["output_format"] != "json":
            raise click.UsageError("--failing goes with --format json")
        self._typed: list[str] = ctx.meta[app.ARGUMENTS]
        self._root: Path = options["directory"] or ctx.find_root().params["directory"] or Path()
        self.guard_output([Path()])

    def guard_output(self, projects: Iterable[Path]) -> None:
        if output := self.path("output"):
            for folder in projects:
                _check_output(output, self._root / folder / LEDGER)

    @property
    def as_of(self) -> date:
        return self.options.get("as_of") or datetime.now(UTC).date()

    @property
    def root(self) -> Path:
        return self._root

    @cached_property
    def context(self) -> Context:
        options, today = self.options, datetime.now(UTC).date()
        settings = load_settings(self._root, ECOSYSTEMS)
        if outer := self._outer_project:
            settings = for_a_subfolder(load_settings(outer, ECOSYSTEMS))
        return Context(
            root=self._root,
            settings=settings,
            as_of=options.get("as_of") or today,
            today=today,
            watch_file=self.path("watch"),
            only_direct=options.get("direct", False),
            only_production=options.get("production", False),
            is_dated=options.get("as_of") is not None,
        )

    @property
    def _outer_project(self) -> Path | None:
        """The one in the same repository around this folder, if it has no settings of its own."""
        root = self._root.resolve()
        outer = project_of(root) if repository_of(root) else None
        return outer if outer != root else None

    def context_in(self, folder: Path, baseline: Path | None = None) -> Context:
        """`with_rules` for the project in that folder, as its files stand now."""
        there = copy(self)
        there._root = folder
        vars(there).pop("context", None)
        return there._ruled(baseline or there.path("baseline"))

    def path(self, option: str) -> Path | None:
        given = self.options.get(option)
        return self._root / given if given else None

    def fail_on(self, names: FailOn, configured: str | tuple[str, ...] | None) -> frozenset[str]:
        given = self.options.get("fail_on")
        try:
            return names.parse(configured if given is None else given)
        except ValueError as error:
            raise InputError(f"--fail-on: {error}") from error

    @staticmethod
    def exit_code(findings: Set[str]) -> int:
        """Findings outrank an incomplete run."""
        return app.FINDINGS if findings - {INCOMPLETE} else app.INCOMPLETE if findings else 0

    @property
    def with_rules(self) -> Context:
        """The context, with the rules on what fails a run of `freshness`."""
        return self._ruled(self.path("baseline"))

    def with_rules_of_base(self, revision: str) -> Context:
        """The same, by the settings, tombstones and baseline of a git revision."""
        from fetcher.items.changes import SETTINGS_FILES, in_base, under_settings_of
        from fetcher.manifests.revision import files_at

        baseline = self.path("baseline")
        names = [*SETTINGS_FILES, *([os.path.relpath(baseline, self._root)] if baseline else [])]
        with files_at(self._root, revision, names) as base:
            self.context = under_settings_of(base, self.context)
            if (outer := self._outer_project) and not (base / FILE_NAME).exists():
                with files_at(outer, revision, [FILE_NAME]) as around:
                    settings = for_a_subfolder(under_settings_of(around, self.context).settings)
                self.context = replace(self.context, settings=settings)
            # One that the base lacks comes with the job that names it.
            return self._ruled(baseline and (in_base(base, self.context, baseline) or baseline))

    def _ruled(self, baseline: Path | None) -> Context:
        settings = self.context.settings
        keys = ("fail_within", "min_release_age_days", "min_severity", "include_development")
        chosen = {key: getattr(settings.check, key) for key in keys}
        chosen |= {key: self.options[key] for key in keys if self.options.get(key) is not None}
        fail_on = self.fail_on(FRESHNESS, settings.check.fail_on)
        rules = Rules(fail_on=fail_on, ignores=settings.ignore, **chosen)
        return replace(self.context, rules=with_baseline(rules, baseline) if baseline else rules)

    @property
    def fetching(self) -> FetchOptions:
        if self.options["record"] and self.options["replay"]:
            raise InputError("--record and --replay do not go together; give one")
        limits = {name: self.options[name] for name in ("max_fetches", "timeout", "deadline")}
        return FetchOptions(
            progress=self.progress,
            record=self.path("record"),
            replay=self.path("replay"),
            refresh=self.options["refresh"],
            **{name: value for name, value in limits.items() if value},
        )

    @property
    def access(self) -> "Access":
        """What the sandbox opens to a user's program."""
        from fetcher.sandbox.run import Access

        opened = {name: self.options[name] for name in ("gpu", "ro_bind", "env")}
        return Access(sandboxed=not self.options["no_sandbox"], **opened)

    @property
    def layout(self) -> Layout:
        least, width, most = _WIDTHS
        if sys.stdout.isatty() and not self.path("output"):
            width = max(least, min(shutil.get_terminal_size().columns, most))
        kept = [
            word
            for before, word in pairwise(["", *self._typed])
            if before not in _LIMITS and word.partition("=")[0] not in (*_LIMITS, "--window")
        ]
        return Layout(width, self.options.get("show_all", False), shlex.join(kept), self._root)

    def report(
        self,
        result: T,
        as_table: View[T],
        as_json: Callable[[T], str | Iterator[str]],
        view_for: Callable[[str, Context], View[T]] | None = None,
        *,
        tasks: Callable[[Context, T], Iterable["Task"]] | None = None,
    ) -> None:
        """Prints the result in the chosen format; `view_for` gives any that is not named here."""
        output_format = self.options["output_format"]
        if output_format == "json":
            self.write(as_json(result))
        elif output_format == "receipt" and tasks:
            self._write_receipts(list(tasks(self.context, result)))
        elif output_format != "table" and view_for:
            self.write(view_for(output_format, self.context)(result, self.layout))
        else:
            self.write(as_table(result, self.layout))

    def report_dry_run(self, preview: Callable[[FetchOptions], "DryRun"]) -> int:
        from fetcher.output import dry_run

        if (chosen := self.options["output_format"]) not in ("table", "json"):
            raise click.UsageError(
                f"--dry-run has no findings to print as {chosen}; use --format table or json"
            )
        self.report(preview(self.fetching), dry_run.table, dry_run.as_json)
        return 0

    def report_blocked(self, error: Blocked) -> None:
        if self.options.get("output_format") == "receipt":
            from policies.receipts.envelope import blocked

            self._write_receipts([blocked(str(error))])

    def _write_receipts(self, tasks: list["Task"]) -> None:
        from fetcher.output.tasks import render

        self.has_failed_check = any(task.failed for task in tasks)
        self.write(render(tasks))

    def write(self, text: str | Iterator[str]) -> None:
        self.progress.close()  # a bar stands in for stdout
        pieces = [text] if isinstance(text, str) else text
        if output := self.path("output"):
            save(output, str(output), lambda file: file.writelines(map(click.unstyle, pieces)))
        else:
            for piece in pieces:
                print_report(piece)


def _check_output(output: Path, ledger: Path) -> None:
    """Before anything is recorded."""
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(
            f"--output: {output} cannot be written; name a file in a folder that exists"
        )
    if output.exists() and ledger.exists() and output.samefile(ledger):
        raise InputError(f"--output: {output} is the ledger itself; name another file")
