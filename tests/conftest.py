import os
import re
import shutil
import signal
import socket

import pytest
from hypothesis import settings

from fetcher.sources import deprecation_page
from fetcher.web import hosts, live
from tests.support.project import REPOSITORY, Project
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
# A shell ignores it for a job in the background, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    def guarded(real, host_of):
        def call(*args, **kwargs):
            host = host_of(args)
            if host not in ("127.0.0.1", b"127.0.0.1"):
                pytest.fail(f"a test tried to reach {host!r}")
            return real(*args, **kwargs)

        return call

    for name in ("connect", "connect_ex"):
        real = getattr(socket.socket, name)
        monkeypatch.setattr(socket.socket, name, guarded(real, lambda args: args[1][0]))
    monkeypatch.setattr(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda args: args[0]))


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if re.match(
            r"(?i)pip_|uv_|npm_config_|.*_proxy$|no_color|hf_endpoint|condarc|gradle_user_home"
            r"|tf_cli_config_file|terraform_config",
            name,
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("FRESHNESS_CACHE_DIR", str(tmp_path / "cache"))
    deprecation_page.parsed_page.cache_clear()
    monkeypatch.setattr(live, "BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(hosts, "FIRST_PAUSE_SECONDS", 0.01)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    made = Project(tmp_path / "project")
    made.configure()
    return made


@pytest.fixture
def example(tmp_path):
    ignore = shutil.ignore_patterns(".freshness")
    return Project(shutil.copytree(REPOSITORY / "fixtures/example", tmp_path / "it", ignore=ignore))


@pytest.fixture
def start_server():
    servers = []

    def start(tls=None):
        servers.append(Server(tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def server(start_server):
    return start_server()
