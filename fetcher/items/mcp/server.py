"""The three tools, on the SDK of the Model Context Protocol."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec.structs import replace
from pydantic import Field

from fetcher import __version__
from fetcher.base.errors import FreshnessError, InputError
from fetcher.items.ask import ask
from fetcher.items.check import Selection, check
from fetcher.items.fix.run import fix
from fetcher.items.mcp import answers
from fetcher.output.terminal import plain
from fetcher.run.context import Context
from fetcher.settings.file import project_of
from fetcher.web.options import FetchOptions

_INSTRUCTIONS = f"""\
Freshness tells whether packages, images and AI models are vulnerable, deprecated or retired. \
Call `ask` before you write a version or a model id from memory. \
"incomplete" and "could_not_tell" never mean fine. {answers.DATA}"""

Names = Annotated[list[str], Field(max_length=answers.MOST_ITEMS)]
Ids = Annotated[Names | None, Field(description="Only these items: names, or parts of ids.")]
Folder = Annotated[str, Field(description="The project, inside the server's own folder.")]


class _Unseen:
    """Nobody watches a server's progress, and a bar would take over its stdout."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn

    def start(self, jobs: int, cap: int) -> None: ...

    def advance(self, jobs_done: int, fetches: int) -> None: ...

    def warn(self, message: str) -> None:
        self._warn(message)


def server(root: Path, context_in: Callable[[Path], Context], options: FetchOptions) -> MCPServer:
    root, options = root.resolve(), replace(options, progress=_Unseen(options.progress.warn))
    served = MCPServer(
        "freshness", version=__version__, instructions=_INSTRUCTIONS, log_level="WARNING"
    )
    one_at_a_time = threading.Lock()  # or calls would multiply the load on each host

    @contextmanager
    def call(path: str) -> Iterator[Path]:
        try:
            with one_at_a_time:
                yield _folder_at(root, path)
        except (FreshnessError, OSError) as error:
            raise ToolError(plain(str(error))) from error

    def project(folder: Path) -> Context:
        """The one around the folder, whose settings may keep its names private."""
        top = project_of(folder) or folder
        return context_in(top if top.is_relative_to(root) else root)

    def name_of(folder: Path) -> str:
        return folder.relative_to(root).as_posix()

    @served.tool("ask", annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    def ask_tool(things: Names, path: Folder = ".") -> str:
        """Is this safe to use? Each thing is name==1.2.3 (PyPI), name@1.2.3 (npm), a purl such as
        pkg:cargo/serde@1.0.0, image:tag, or a model's id such as gpt-4o or azure/gpt-4o. A purl
        with no version gives the newest release. It records nothing."""
        with call(path) as folder:
            result = ask(context_in(project_of(folder) or folder), options, things, folder)
            return answers.of_scan(result, name_of(folder), lists_all=True)

    records = ToolAnnotations(read_only_hint=False, destructive_hint=False)

    @served.tool("check", annotations=records, structured_output=False)
    def check_tool(path: Folder = ".", ids: Ids = None) -> str:
        """Check what a project pins against upstream, and list the most urgent findings. It writes
        only its own record, in .freshness."""
        with call(path) as folder:
            context = project(folder)
            result = check(context, options, Selection(ids or ()))
            return answers.of_scan(result, name_of(context.root), lists_all=bool(ids))

    offline = ToolAnnotations(read_only_hint=True, open_world_hint=False)

    @served.tool("fix", annotations=offline, structured_output=False)
    def fix_tool(path: Folder = ".", ids: Ids = None) -> str:
        """After `check`: a patch for `git apply`, and package managers' commands, for what fails
        the check or for the given items. It edits and runs nothing."""
        with call(path) as folder:
            context = project(folder)
            return answers.of_patch(fix(context, ids or ()), name_of(context.root))

    return served


def _folder_at(root: Path, path: str) -> Path:
    folder = Path(os.path.realpath(root / path)) if path.isprintable() else None
    if not (folder and folder.is_relative_to(root) and folder.is_dir()):
        raise InputError(f"path: {path[:200]!r} is not a folder inside the server's own")
    return folder
