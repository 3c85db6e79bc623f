"""Parsing in a process of its own, because only a process can be stopped."""

import os
import subprocess
import sys

_MAX_SECONDS = 15


def run(module: str, task: bytes, **environment: str) -> bytes | None:
    """What the module writes to stdout; None if it was stopped."""
    path = os.pathsep.join(filter(None, sys.path))
    try:
        return subprocess.run(
            # -P keeps modules in the scanned project's folder from being imported.
            [sys.executable, "-P", "-m", module],
            input=task,
            capture_output=True,
            timeout=_MAX_SECONDS,
            env=os.environ | environment | {"PYTHONPATH": path},
            check=True,
        ).stdout
    except subprocess.SubprocessError:
        return None


def limit_self(cpu_seconds: int, memory_bytes: int, heap_only: bool = False) -> None:
    """`heap_only` leaves out the address space that large libraries are mapped into."""
    if sys.platform == "linux":
        import resource

        memory = resource.RLIMIT_DATA if heap_only else resource.RLIMIT_AS
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        resource.setrlimit(memory, (memory_bytes, memory_bytes))
