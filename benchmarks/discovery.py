"""Times `freshness list` in a repository of 20,000 files with a 3,000-package lockfile.

Run it from the root of a checkout: python benchmarks/discovery.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

FILES = 20_000
PACKAGES = 3_000
IGNORE_RULES = 150
RUNS = 3
ENDINGS = (".py", ".ts", ".ts", ".tsx", ".go", ".md", ".css", ".png", ".yml", ".json")
NAMES = [f"package-{number}" for number in range(PACKAGES)]
DIGEST = "0123456789abcdef" * 4
INDEXES = '[indexes]\npypi = "https://pypi.example"\nnpm = "https://npm.example"\n'


def needs(number: int) -> list[str]:
    """The names that this package depends on."""
    return NAMES[number * 3 + 1 : number * 3 + 4]


def package_lock() -> str:
    packages = {
        f"node_modules/{name}": {
            "version": "1.2.3",
            "resolved": f"https://npm.example/{name}/-/{name}-1.2.3.tgz",
            "integrity": f"sha512-{DIGEST}",
            "dependencies": dict.fromkeys(needs(number), "^1.0.0"),
        }
        for number, name in enumerate(NAMES)
    }
    return json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2)


def pnpm_lock() -> str:
    lines = ["lockfileVersion: '9.0'", "packages:"]
    for name in NAMES:
        lines += [f"  {name}@1.2.3:", f"    resolution: {{integrity: sha512-{DIGEST}}}"]
    lines.append("snapshots:")
    for number, name in enumerate(NAMES):
        lines += [f"  {name}@1.2.3:", "    dependencies:"]
        lines += [f"      {other}: 1.2.3" for other in needs(number)]
    return "\n".join(lines)


def uv_lock() -> str:
    lines = ["version = 1"]
    for number, name in enumerate(NAMES):
        file = f'{{ url = "https://pypi.example/{DIGEST}/{name}", hash = "sha256:{DIGEST}" }}'
        others = ", ".join(f'{{ name = "{other}" }}' for other in needs(number))
        lines += ["[[package]]", f'name = "{name}"', 'version = "1.2.3"']
        lines += ['source = { registry = "https://pypi.example/simple" }']
        lines += [f"dependencies = [{others}]", f"sdist = {file}", f"wheels = [{file}, {file}]"]
    return "\n".join(lines)


LOCKFILES: dict[str, Callable[[], str]] = {
    "package-lock.json": package_lock,
    "pnpm-lock.yaml": pnpm_lock,
    "uv.lock": uv_lock,
}


def write_tree(root: Path) -> None:
    shapes = ("*.out{}", "build{}/", "/cache{}", "docs/**/draft{}.*", "scratch{}*")
    rules = [shapes[number % len(shapes)].format(number) for number in range(IGNORE_RULES)]
    (root / ".gitignore").write_text("\n".join(rules))
    (root / "freshness.toml").write_text(INDEXES)
    for number in range(FILES):
        folder = root / "src" / f"area{number // 1000}" / f"part{number // 20}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{number}{ENDINGS[number % len(ENDINGS)]}").write_text('{"a": "b"}\n' * 100)


def seconds_to_list(root: Path) -> float:
    program = "from fetcher.cli.freshness import main; main()"
    command = [sys.executable, "-c", program, "-C", str(root), "list", "--format", "json"]
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    elapsed = time.perf_counter() - start
    if (found := len(json.loads(output)["items"])) != PACKAGES:
        sys.exit(f"{found} pins were found, not {PACKAGES}")
    return elapsed


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_tree(root)
        for name, content in LOCKFILES.items():
            (root / name).write_text(content())
            median = statistics.median(seconds_to_list(root) for _ in range(RUNS))
            print(f"{name:<18} {median:.2f} s (median of {RUNS})")
            (root / name).unlink()


if __name__ == "__main__":
    main()
