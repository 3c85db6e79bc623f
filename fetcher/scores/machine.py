"""This machine's hardware, as the fields of a setup."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from fetcher.scores.importers.base import hardware, known, written_number

MEASURED = ("hardware", "accelerator_memory_gb", "cpu", "ram_gb", "os")


def this_machine(gpu: bool, visible_cards: str | None = None) -> dict[str, Any]:
    """With `gpu`, the hardware is unknown unless nvidia-smi names the cards."""
    cpu = _cpu()
    cards = _cards(visible_cards) if gpu else []
    mebibytes = written_number(cards[0][1]) if cards else None
    return {
        "hardware": None if gpu and not cards else hardware((name for name, _ in cards), cpu),
        "accelerator_memory_gb": round(mebibytes / 1024) if mebibytes else None,
        "cpu": cpu,
        "ram_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "os": f"{platform.system()} {platform.release()}",
    }


def _cpu() -> str | None:
    if platform.system() == "Darwin":
        return known(_ask("sysctl", "-n", "machdep.cpu.brand_string"))
    with suppress(OSError):
        if found := re.search(r"(?m)^model name\s*:(.*)", Path("/proc/cpuinfo").read_text()):
            return known(found[1])
    # On Arm the kernel gives only part numbers, which lscpu can name.
    found = re.search(r"(?m)^Model name:(.*)", _ask("lscpu"))
    return known(found[1]) if found else None


def _cards(visible: str | None) -> list[tuple[str, str]]:
    query = ["--query-gpu=name,memory.total", "--format=csv,noheader,nounits"]
    listed = _ask("nvidia-smi", *query, *([] if visible is None else [f"--id={visible}"]))
    return re.findall(r"(?m)^(.+), (.*)$", listed)


def _ask(*command: str) -> str:
    """What a program prints; nothing if it is not there or fails."""
    with suppress(OSError, subprocess.SubprocessError):
        english = os.environ | {"LC_ALL": "C"}
        return subprocess.check_output(
            command, env=english, stderr=subprocess.DEVNULL, text=True, timeout=20
        )
    return ""
