"""What a sandboxed command can see, as the arguments of bubblewrap."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fetcher.base.errors import Blocked, InputError
from fetcher.sandbox import programs

_SYSTEM = (
    *("usr", "bin", "sbin", "lib*", "etc/alternatives", "etc/ld.so.*", "etc/localtime"),
    *("etc/java*", "etc/python3*", "sys/devices/system/cpu", "sys/devices/system/node"),
)
# For names and certificates; not the rest of etc/ssl and etc/pki, which holds private keys.
_NETWORK = (
    *("etc/resolv.conf", "etc/hosts", "etc/nsswitch.conf", "etc/services", "etc/protocols"),
    *("etc/ssl/certs", "etc/ssl/cert.pem", "etc/ssl/openssl.cnf", "etc/ca-certificates"),
    *("etc/pki/ca-trust", "etc/pki/tls/certs", "etc/pki/tls/cert.pem", "etc/crypto-policies"),
)
_GPU_DEVICES = ("dev/nvidia*", "dev/dri", "dev/kfd", "dev/dxg")
# Where a project keeps credentials; a CI checkout may leave its token in git's settings.
_SECRETS = (".env", ".env.*", ".envrc", ".netrc", ".npmrc", ".pypirc", ".git/config")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_WITHOUT = "or pass --no-sandbox, which the record will show"


class Bubblewrap:
    def __init__(self, project: Path, ro_bind: Sequence[str], gpu: bool, network: bool) -> None:
        self._project = project
        self._gpu = gpu
        self._isolation = [*_ISOLATION, *["--share-net"] * network]
        self._homes = _homes()
        binds = (project / Path(each).expanduser() for each in ro_bind)
        self._opened = [project, *(Path(os.path.normpath(each)) for each in binds)]
        self._shown = [*_existing([*_SYSTEM, *["sys"] * gpu, *_NETWORK * network]), *self._opened]

    def wrapper(self) -> list[str]:
        """The start of a command line, tried once so that a refusal is not taken for a run."""
        if not (bwrap := shutil.which("bwrap")):
            raise Blocked(
                "the sandbox needs bubblewrap, on Linux; install it (`apt install "
                f"bubblewrap`, `dnf install bubblewrap`), {_WITHOUT}"
            )
        if self._project in self._homes:
            raise Blocked("the project is your home folder; move it into its own folder")
        if missing := [path for path in self._opened if not path.exists()]:
            raise InputError(f"--ro-bind: {missing[0]} does not exist")
        wrapper = [bwrap, *self._isolation, *self._mounts(), "--chdir", str(self._project)]
        tried = subprocess.run([*wrapper, "true"], env={}, capture_output=True, check=False)
        if tried.returncode:
            raise Blocked(
                f"bubblewrap cannot start ({tried.stderr.decode(errors='replace').strip()}"
                f"); allow it to make user namespaces, {_WITHOUT}"
            )
        return wrapper

    def _mounts(self) -> list[str]:
        mounts = {Path("/proc"): ["--proc"], Path("/dev"): ["--dev"], Path("/tmp"): ["--tmpfs"]}
        for path in self._shown:
            is_alias = path.is_symlink() and path.parent == Path("/") and path not in self._opened
            mounts[path] = (
                ["--symlink", str(path.resolve())] if is_alias else ["--ro-bind", str(path)]
            )
        for path in _existing(_GPU_DEVICES if self._gpu else ()):
            mounts[path] = ["--dev-bind", str(path)]
        for path in self._secrets():
            mounts[path] = ["--dev-bind", os.devnull]
        for home in self._homes:
            if home not in mounts and any(home.is_relative_to(path) for path in self._shown):
                mounts[home] = ["--tmpfs"]
        # A folder comes before those inside it, so the innermost rule is the one that holds.
        return [word for path in sorted(mounts) for word in (*mounts[path], str(path))]

    def shows(self, path: Path) -> bool:
        lineage = (self._project / path, *(self._project / path).parents)
        return next((p in self._shown for p in lineage if p in (*self._shown, *self._homes)), False)

    def hidden_files_error(self, name: str, program: Path, search_path: str) -> Blocked | None:
        """If the program needs files that are hidden, an error that says how to show them."""
        files = programs.files_behind(program, self._project, search_path)
        hidden = {programs.installation(f, self._homes) for f in files if not self.shows(f)}
        if not (needed := sorted(path for path in hidden if hidden.isdisjoint(path.parents))):
            return None
        flags = shlex.join(word for path in needed for word in ("--ro-bind", str(path)))
        return Blocked(
            f"{name} needs files that the sandbox hides; to show them, read-only, add {flags}"
        )

    def _secrets(self) -> set[Path]:
        found = {f.resolve() for name in _SECRETS for f in self._project.glob(name) if f.is_file()}
        return set(filter(self.shows, found - {path.resolve() for path in self._opened}))


def _homes() -> set[Path]:
    named = [Path.home()]
    with suppress(ImportError, KeyError):
        import pwd

        named.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    return {
        each for home in named for each in (home, home.resolve()) if each.is_dir() and each.name
    }


def _existing(patterns: Sequence[str]) -> list[Path]:
    return [path for pattern in patterns for path in Path("/").glob(pattern) if path.exists()]
