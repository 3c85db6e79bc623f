"""Checks projects against a healthy upstream: python benchmarks/healthy.py VENDORS PROJECT...

The upstream is a loopback server. VENDORS is a folder of saved pages about models, as for
models.py; every other answer is invented. Each project is checked in a copy, with every host
mirrored, and its exit code is printed with all that left the run incomplete.
"""

import argparse
import json
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from contenders import environment
from invented import Invented, Json


def freshness(project: Path, home: Path, url: str, *arguments: str) -> tuple[int, Json]:
    """The exit code and the report. The server is also its proxy, and refuses to be one."""
    program = [sys.executable, "-c", "from fetcher.cli.freshness import main; main()"]
    done = subprocess.run(
        [*program, "-C", project, *arguments, "--format", "json"],
        cwd=Path(__file__).parents[1],
        env=environment(home, url),
        stdout=subprocess.PIPE,
    )
    return done.returncode, json.loads(done.stdout)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def serve(self, items: list[Json], vendors: Path, delay_seconds: float) -> None:
        index = json.loads((vendors / "index.json").read_text(encoding="utf-8"))
        saved = {url: each for each in index for url in each["urls"]}
        invented = Invented(items)

        @cache
        def answer(url: str) -> tuple[bytes | None, str]:
            if page := saved.get(url):
                return (vendors / page["file"]).read_bytes(), page["content_type"]
            return invented.answer(url), "text/plain"

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                body, media_type = answer(f"https:/{self.path}")
                time.sleep(delay_seconds)
                self.send_response_only(404 if body is None else 200)
                self.send_header("content-type", media_type)
                self.send_header("content-length", str(len(body or b"")))
                self.end_headers()
                self.wfile.write(body or b"")

        self.RequestHandlerClass = Handler
        self.serve_forever()


@contextmanager
def serving(project: Path, home: Path, vendors: Path, delay_seconds: float = 0) -> Iterator[str]:
    """Serves in a process of its own, and writes the project's freshness.toml to lead there."""
    with _Server(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        settings = project / "freshness.toml"
        settings.write_text("")
        items = freshness(project, home, url, "list")[1]["items"]
        hosts = freshness(project, home, url, "check", "--dry-run")[1]["hosts"]
        mirrors = "".join(f'"https://{host}" = "{url}/{host}"\n' for host in hosts)
        settings.write_text(f"[mirrors]\n{mirrors}")
        process = multiprocessing.get_context("fork").Process(
            target=server.serve, args=(items, vendors, delay_seconds)
        )
        process.start()
        try:
            yield url
        finally:
            process.kill()
            process.join()


def reasons(report: Json) -> Iterator[str]:
    """All that leaves the run incomplete."""
    for of in (report, *report["items"]):
        for unknown in of["unknowns"]:
            if unknown["kind"] != "remark":
                yield f"{of.get('id', 'run')}: {unknown['kind']}: {unknown['reason']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vendors", type=Path)
    parser.add_argument("projects", type=Path, nargs="+")
    arguments = parser.parse_args()
    for original in arguments.projects:
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            project = shutil.copytree(original, home / original.name, symlinks=True)
            with serving(project, home, arguments.vendors) as url:
                code, report = freshness(project, home, url, "check")
        fetches = report["fetches"]
        failing = sorted({rule for item in report["items"] for rule in item["fails"]})
        print(
            f"{original.name}: exit {code} {failing}, {len(report['items'])} items, "
            f"{fetches['made']} of {fetches['max']} fetches"
        )
        print("".join(f"  {each}\n" for each in reasons(report)), end="", flush=True)


if __name__ == "__main__":
    main()
