"""Commands that write the ledger, each set up so that it can be run again and again."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from fetcher.cli import freshness, scores
from tests.support.upstream import atom, board, feed_watch, pypi, watch

REPOSITORY = Path(__file__).parents[2]
EARLIER, DAY = "2026-03-09", "2026-03-10"
_SMALL_BATCHES = """
from fetcher.run import loop
from fetcher.web import run
loop._BATCH_SIZE = run._JOBS_AT_ONCE = 10"""
_ROWS = """
    SELECT kind, name, 'version', version, day, hex(sha256)
    FROM subjects s JOIN versions ON subject = s.id JOIN contents c ON c.id = content
    UNION ALL SELECT kind, name, 'check', turn, day, version || hex(retrieved)
    FROM subjects JOIN checks ON subject = id
    UNION ALL SELECT 'body', hex(sha256), 0, 0, 0, length(zlib) FROM bodies"""


def program(root, line, before=""):
    """The arguments that run a command as its installed script does."""
    name, *words = line.split()
    code = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # ignored, if we run in the background
sys.path.insert(0, {str(REPOSITORY)!r})
{before}
from fetcher.cli.start import {name}
{name}()"""
    return [sys.executable, "-c", code, "-C", str(root), *words]


def start(root, line, before="", **options):
    """In a process group of its own, as a shell would start it."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(program(root, line, before), text=True, process_group=0, **options)


class Job:
    """`cold` and `warm` are its two starting points: no ledger, and the day before's."""

    def __init__(self, folder, line, report, settings="", before=""):
        self.folder, self.line, self.report, self.before = folder, line, report, before
        self.root, self.cache = folder / "now/project", folder / "now/cache"
        self.ledger = self.root / ".freshness/ledger.sqlite"
        self.root.mkdir(parents=True)
        (self.root / "freshness.toml").write_text(settings)

    def run(self, line):
        name, *words = line.split()
        main = {"freshness": freshness.main, "scores": scores.main}[name]
        cache = {"FRESHNESS_CACHE_DIR": str(self.cache)}
        return CliRunner(env=cache, catch_exceptions=False).invoke(
            main, ["-C", str(self.root), *words]
        )

    def findings(self):
        result = self.run(f"{self.report} --as-of {DAY} --format json")
        assert result.exit_code != 2, result.stderr
        return re.sub(r"\d\d\d\d-\d\d-\d\dT[\d:]+Z", "", result.stdout)

    def rows(self):
        """Each row's content by its key, but for leases. It only reads, with no code of ours."""
        if not self.ledger.exists():
            return {}
        with closing(sqlite3.connect(f"{self.ledger.as_uri()}?mode=ro", 0, uri=True)) as reader:
            if not reader.execute("SELECT 1 FROM sqlite_master").fetchall():
                return {}
            return {row[:-1]: row[-1] for row in reader.execute(_ROWS) if row[0] != "lease"}

    def keep_starts(self, earlier_line):
        shutil.copytree(self.folder / "now", self.folder / "cold")
        assert self.run(earlier_line).exit_code == 0
        shutil.copytree(self.folder / "now", self.folder / "warm")

    def reset(self, to):
        shutil.rmtree(self.folder / "now")
        shutil.copytree(self.folder / to, self.folder / "now")


def check(folder, server, size):
    """Feeds, half of which change overnight, and yanked packages, whose bodies are kept."""
    feeds = (feed_watch(f"tool{n}", "1.0", f"{server.url}/feed{n % 20}") for n in range(size))
    packages = [f"quill{n}" for n in range(5)]
    settings = [*feeds, *(watch(f"pkg:pypi/{name}@1.0") for name in packages)]
    settings.append(f'[indexes]\npypi = "{server.url}"\n')
    line = "freshness check --max-fetches 9999 --fail-on incomplete --as-of"
    job = Job(folder, f"{line} {DAY}", "freshness scan", "\n".join(settings), _SMALL_BATCHES)
    for name in packages:
        server.serve(pypi(name, ["1.0", "2.0"], yanked={"1.0": "Broken."}, index=server.url))
    server.serve({f"/feed{n}": atom("1.0") for n in range(20)})
    job.keep_starts(f"{line} {EARLIER}")
    server.serve({f"/feed{n}": atom("1.1", "1.0") for n in range(10)})
    return job


def refresh(folder, server, size):
    def boards(numbers, step):
        rows = "".join(f"model{n},{n % 50 * step}\n" for n in range(size // 4))
        return {f"/board{n}.csv": f"model,score\n{rows}" for n in numbers}

    settings = "".join(board(f"{server.url}/board{n}.csv", name=f"kiln{n}") for n in range(4))
    job = Job(folder, f"scores refresh --as-of {DAY}", "scores flag", settings)
    server.serve(boards(range(4), 1))
    job.keep_starts(f"scores refresh --as-of {EARLIER}")
    server.serve(boards(range(2), 2))
    return job


def ledger_import(folder, server, size):
    source = check(folder / "source", server, size)
    settings = (source.root / "freshness.toml").read_text()
    job = Job(folder, "freshness ledger import later.jsonl", "freshness scan", settings)
    (job.root / "earlier.jsonl").write_text(source.run("freshness ledger export").stdout)
    source.run(source.line)
    (job.root / "later.jsonl").write_text(source.run("freshness ledger export").stdout)
    job.keep_starts("freshness ledger import earlier.jsonl")
    return job


def scores_import(folder, server, size):
    job = Job(folder, f"scores import later.json --as-of {DAY}", "scores flag")
    for name, mean in (("earlier", 1), ("later", 2)):
        results = [{"command": f"sort {n}", "mean": mean, "median": mean} for n in range(size // 2)]
        (job.root / f"{name}.json").write_text(json.dumps({"results": results}))
    job.keep_starts(f"scores import earlier.json --as-of {EARLIER}")
    return job


JOBS = {
    "freshness check": check,
    "scores refresh": refresh,
    "freshness ledger import": ledger_import,
    "scores import": scores_import,
}
