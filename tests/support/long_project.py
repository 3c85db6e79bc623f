"""An invented project of about 400 items, with some of everything that a report can show."""

from datetime import date, timedelta

from tests.support.pages import PAGE, model_watch, table
from tests.support.project import DAY
from tests.support.upstream import NPM, PYPI, Answer, deps_dev, npm, osv, pypi, watch

MODELS = {f"lark-{n}": days for n, days in enumerate((-30, 20, 25, 30, 40, 50, 60, 70, 80, 90))}
RUNTIMES = {"zinc": 10, "kiln": 45, "loam": 85, "moss": 200, "peat": 700}
# In the order of their names, which is not that of their urgency.
SEVERITIES = {"alder": "LOW", "birch": "CRITICAL", "cedar": "HIGH", "yew": "CRITICAL"}
IN_ROOT = [f"root{n}" for n in range(22)]


def in_days(days):
    return str(date.fromisoformat(DAY) + timedelta(days))


def set_up(project):
    """Writes its files, and checks it once."""
    ignore = f'[[ignore]]\nid = "pkg:pypi/root1"\nreason = "goes soon"\nuntil = {in_days(30)}'
    runtimes = (watch(f"pkg:generic/{name}@1.0.0") for name in RUNTIMES)
    project.configure(*map(model_watch, MODELS), *runtimes, ignore)
    answers = _models() | _runtimes() | _python(project) | _npm(project)
    return project.replay("freshness check", answers)


def _models():
    rows = (f"{name} | {in_days(days)} | wren-1" for name, days in MODELS.items())
    return {PAGE: table("Model | Shutdown date | Replacement", *rows)}


def _runtimes():
    cycle = {"name": "1.0", "isEol": False, "latest": {"name": "1.0.0"}}
    return {
        f"https://endoflife.date/api/v1/products/{name}": {
            "result": {"releases": [cycle | {"eolFrom": in_days(days)}]}
        }
        for name, days in RUNTIMES.items()
    }


def _python(project):
    files = {
        "requirements.txt": IN_ROOT,
        "api/requirements.txt": [f"api{n}" for n in range(20)],
        "jobs/requirements.txt": [*(f"job{n}" for n in range(12)), "down-under"],
    }
    answers = {}
    for path, names in files.items():
        skipped = "fernlib @ https://files.example/fernlib.whl\n" * path.startswith("api")
        project.write(path, "".join(f"{name}==1.0\n" for name in names) + skipped)
        for number, name in enumerate(names):
            answers |= pypi(name, ["1.0", "2.0"] if number % 2 else ["1.0"])
    return answers | {f"{PYPI}/simple/down-under/": Answer(status=403)}


def _npm(project):
    names = [*SEVERITIES, "ms", "@oak/pipe", *(f"leaf{n}" for n in range(320))]
    packages, answers = {"": {"dependencies": dict.fromkeys(names[:40], "^1.0.0")}}, {}
    for number, name in enumerate(names):
        resolved = f"{NPM}/{name}/-/{name}-1.0.0.tgz"
        locked = {"version": "1.0.0", "resolved": resolved, "dev": name == "birch"}
        packages[f"node_modules/{name}"] = locked
        releases = ["1.0.0", "1.0.1"] if name in SEVERITIES or number % 2 else ["1.0.0"]
        details = {"1.0.0": {"deprecated": "No longer kept."}} if name == "leaf0" else {}
        answers |= npm(name, releases, details=details)
    for name, severity in SEVERITIES.items():
        advisory, rating = f"TEST-{name}", {"severity": severity}
        answers |= deps_dev("npm", name, ["1.0.0"], advisories={"1.0.0": [advisory]})
        answers |= osv(advisory, "npm", name, "introduced:0 fixed:1.0.1", database_specific=rating)
    project.write("package-lock.json", {"lockfileVersion": 3, "packages": packages})
    return answers
