"""Runs a user's command under bubblewrap: no network, no environment and no home folder."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from msgspec import Struct

from fetcher import processes, programs
from fetcher.bubblewrap import Bubblewrap
from fetcher.errors import InputError

OUT_VARIABLE, OUT_PLACEHOLDER = "SCORES_OUT", "{out}"
_TAIL_BYTES = 4096


class Access(Struct, frozen=True, kw_only=True):
    """What the command may use. It is recorded, so it holds no value of the caller's variables."""

    sandboxed: bool = True
    gpu: bool = False
    ro_bind: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # NAME=VALUE, or NAME for the caller's value


class Finished(NamedTuple):
    last_line: str
    failure: str  # empty if the command exited with 0
    out: Path


class Sandbox:
    """Building one checks all that can be known before the first run."""

    def __init__(self, project: Path, access: Access, command: Sequence[str]) -> None:
        self._project = project.resolve()
        self._access = access
        self._command = command
        self.variables = dict(map(_variable, access.env))
        self._path = self.variables.get("PATH", os.environ.get("PATH", os.defpath))
        if not (program := programs.find(command[0], self._project, self._path)):
            raise InputError(f"{command[0]!r} is no program on PATH; put the command after --")
        self._wrapper: list[str] = []
        if access.sandboxed:
            box = Bubblewrap(self._project, access.ro_bind, access.gpu)
            self._wrapper = box.wrapper()
            box.require(command[0], program, self._path)
            folders = (each for each in self._path.split(os.pathsep) if box.shows(Path(each)))
            self._path = os.pathsep.join(folders)

    @contextmanager
    def run(self, seconds: float) -> Iterator[Finished]:
        """The output folder is new and empty for each run, and is removed on leaving."""
        with (
            tempfile.TemporaryDirectory(prefix="scores-", ignore_cleanup_errors=True) as folder,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            out, home = Path(folder).resolve() / "out", Path(folder).resolve() / "home"
            out.mkdir()
            home.mkdir()
            writable = ["--bind", str(out.parent), str(out.parent), "--"] if self._wrapper else []
            command = [word.replace(OUT_PLACEHOLDER, str(out)) for word in self._command]
            # Bubblewrap gets no more than the command does: /proc would show its environment too.
            with subprocess.Popen(
                [*self._wrapper, *writable, *command],
                cwd=self._project,
                env=self._environment(out, home),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            ) as process:
                failure = _failure(processes.finish(process, seconds), seconds)
            said = _last_line(stderr) if failure else ""
            yield Finished(_last_line(stdout), ": ".join(filter(None, (failure, said))), out)

    def _environment(self, out: Path, home: Path) -> dict[str, str]:
        # Even with no sandbox, a run that is recorded as the CPU's should not use a GPU.
        hidden = {} if self._access.gpu or self._wrapper else {"CUDA_VISIBLE_DEVICES": ""}
        given = {k: v.replace(OUT_PLACEHOLDER, str(out)) for k, v in self.variables.items()}
        own = {"PATH": self._path, OUT_VARIABLE: str(out)}
        return {"HOME": str(home), "USER": "scores", "LANG": "C.UTF-8"} | given | hidden | own


def _variable(given: str) -> tuple[str, str]:
    name, has_value, value = given.partition("=")
    if not name or not (has_value or name in os.environ):
        raise InputError(f"--env: {name!r} is not set; set it, or write --env NAME=VALUE")
    return name, value if has_value else os.environ[name]


def _failure(code: int | None, seconds: float) -> str:
    if code is None:
        return f"it passed the time limit of {seconds:g} s"
    return f"it exited with {code}" if code else ""


def _last_line(stream: IO[bytes]) -> str:
    start = stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
    text = ("…" if start else "") + stream.read().decode(errors="replace")
    return "".join(text.strip().splitlines()[-1:]).strip()
