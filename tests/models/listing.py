"""What `freshness list` makes of some files."""

from textwrap import dedent

from fetcher.models.in_source import ids, search

_REASONS = {
    ids.UNCLAIMED: "unclaimed",
    ids.OTHER_HOST: "other host",
    ids.OWN_SERVER: "own server",
    ids.DEPLOYMENT: "deployment",
    search.TOO_LARGE: "too large",
}


def report(project, files):
    for name, text in files.items():
        project.write(name, text)
    return project.json("freshness list")


def models(project, files):
    """Each watched model, and its lines."""
    return {
        item["id"].removeprefix("model:"): [place["line"] for place in item["used_in"]]
        for item in report(project, files)["items"]
        if item["kind"] == "model"
    }


def listed(project, files):
    """The watched models, and each skipped one with a word for its reason."""
    found = report(project, {name: dedent(text) for name, text in files.items()})
    words = {str(reason): word for reason, word in _REASONS.items()}
    skipped = (each for each in found["skipped"] if each["reason"] in words)
    return {
        *(item["id"].removeprefix("model:") for item in found["items"] if item["kind"] == "model"),
        *(f"{each['name']}: {words[each['reason']]}" for each in skipped),
    }
