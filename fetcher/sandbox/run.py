"""Runs a user's command under bubblewrap: by default no network, environment or home folder."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from fetcher.base.errors import Blocked, InputError
from fetcher.sandbox import programs
from fetcher.sandbox.bubblewrap import Bubblewrap

OUT_VARIABLE, OUT_PLACEHOLDER = "SCORES_OUT", "{out}"
SANDBOX_HINT = (
    "In the sandbox there is no network and the project is read-only. Write to {out}, "
    "and open what else the command needs with --ro-bind DIR and --env NAME."
)
_INPUT_PLACEHOLDER = "{input}"
_TAIL_BYTES = 4096
# By the variable's name, or by a password in an address.
_SECRET = re.compile(
    r"(?i)[^=]*(?:token|key|secret|password|passwd|credential|auth)s?(?:_[^=]*)?="
    r"|.*://[^/@]*:[^/@]*@"
)
_SHORTEST_SECRET = 8  # a shorter value could be part of any number


class Access(Struct, frozen=True, kw_only=True):
    """What the command may use."""

    sandboxed: bool = True
    gpu: bool = False
    ro_bind: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # NAME=VALUE, or NAME for the caller's value
    network: bool | UnsetType = UNSET  # unset, and so not stored, unless it is allowed

    @property
    def where(self) -> str:
        if not self.sandboxed:
            return "with no sandbox"
        return "in a sandbox" + " with the network open (--allow-network)" * bool(self.network)

    @property
    def for_the_record(self) -> "Access":
        """With no secret's value."""
        env = (each.partition("=")[0] if _is_secret(each) else each for each in self.env)
        return replace(self, env=tuple(env))

    @property
    def opened(self) -> list[tuple[str, ...]]:
        """As options of the command line."""
        return [
            *[("--allow-network",)] * bool(self.network),
            *[("--gpu",)] * self.gpu,
            *(("--ro-bind", path) for path in self.ro_bind),
            *(("--env", variable) for variable in self.env),
        ]


class Input(NamedTuple):
    """A file that the command gets on stdin, and by its path in place of `{input}`."""

    name: str
    content: bytes


class Finished(NamedTuple):
    code: int | None  # None at the time limit
    stdout: Path
    last_line: str
    last_error: str  # the last line of stderr
    failure: str  # empty if the command exited with 0
    out: Path


class Sandbox:
    """Building one checks all that can be known before the first run."""

    def __init__(self, project: Path, access: Access, command: Sequence[str]) -> None:
        self._project = project.resolve()
        self._access = access
        self._command = command
        self.variables = dict(map(_variable, access.env))
        path = self.variables.get("PATH", os.environ.get("PATH", os.defpath))
        if not (program := programs.find(command[0], self._project, path)):
            raise InputError(f"{command[0]!r} is no program on PATH; put the command after --")
        self._path = path
        self._wrapper: list[str] = []
        self._hidden_programs: dict[str, Blocked] = {}
        if access.sandboxed:
            box = Bubblewrap(self._project, access.ro_bind, access.gpu, bool(access.network))
            self._wrapper = box.wrapper()
            if error := box.hidden_files_error(command[0], program, path):
                raise error
            shown = [each for each in path.split(os.pathsep) if box.shows(Path(each))]
            self._path = os.pathsep.join(shown)
            # Where `python` is hidden, a script that calls it must not get the system's instead.
            self._hidden_programs = {
                name: error
                for name, first in programs.shadowing(self._project, path, shown).items()
                if (error := box.hidden_files_error(name, first, path))
            }

    @contextmanager
    def run(self, seconds: float, given: Input | None = None) -> Iterator[Finished]:
        """The output folder is new and empty for each run, and is removed on leaving."""
        with tempfile.TemporaryDirectory(prefix="scores-", ignore_cleanup_errors=True) as name:
            folder = Path(name).resolve()
            # What it prints is kept where it cannot put a link in the file's place.
            shared, stdout, stderr = folder / "run", folder / "stdout", folder / "stderr"
            out, home, stubs = shared / "out", shared / "home", shared / "hidden"
            for each in (shared, out, home):
                each.mkdir()
            command = [word.replace(OUT_PLACEHOLDER, str(out)) for word in self._command]
            stdin = shared / given.name if given else Path(os.devnull)
            if given:
                stdin.write_bytes(given.content)
                command = [word.replace(_INPUT_PLACEHOLDER, str(stdin)) for word in command]
            if self._wrapper:
                command = [*self._wrapper, "--bind", str(shared), str(shared), "--", *command]
            environment = self._environment(out, home)
            if self._hidden_programs:
                programs.write_stubs(stubs, self._hidden_programs)
                environment["PATH"] = f"{stubs}{os.pathsep}{self._path}"
            code = _finish(self._start(command, environment, stdin, stdout, stderr), seconds)
            for called in programs.called_stubs(stubs, self._hidden_programs):
                raise self._hidden_programs[called]
            said = self._last_line(stderr)
            failure = "" if code == 0 else ": ".join(filter(None, (_ending(code, seconds), said)))
            yield Finished(code, stdout, self._last_line(stdout), said, failure, out)

    def _start(
        self, command: list[str], env: dict[str, str], stdin: Path, stdout: Path, stderr: Path
    ) -> subprocess.Popen[bytes]:
        with stdin.open("rb") as given, stdout.open("wb") as printed, stderr.open("wb") as errors:
            try:
                return subprocess.Popen(
                    command,
                    cwd=self._project,
                    env=env,
                    stdin=given,
                    stdout=printed,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise InputError(f"{command[0]}: cannot be run: {error.strerror}") from error

    def _last_line(self, file: Path) -> str:
        """It may be recorded, so it holds no secret that we passed on."""
        with file.open("rb") as stream:
            start = stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
            text = ("…" if start else "") + stream.read().decode(errors="replace")
        for name, value in self.variables.items():
            if _is_secret(f"{name}={value}"):
                text = text.replace(value, f"${name}")
        return "".join(text.strip().splitlines()[-1:]).strip()

    def _environment(self, out: Path, home: Path) -> dict[str, str]:
        """Bubblewrap gets no more than the command does: /proc would show its environment too."""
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


def _is_secret(variable: str) -> bool:
    return bool(_SECRET.match(variable)) and len(variable.partition("=")[2]) >= _SHORTEST_SECRET


def _ending(code: int | None, seconds: float) -> str:
    return (
        f"it passed the time limit of {seconds:g} s" if code is None else f"it exited with {code}"
    )


def _finish(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    """The exit code, or None at the time limit. Nothing of the command is left running."""
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):  # all of them have ended already
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
