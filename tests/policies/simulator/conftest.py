import json

import pytest

from tests.support.project import REPOSITORY, schema


@pytest.fixture
def bundle():
    return json.loads((REPOSITORY / "fixtures/simulator/bundle.json").read_text())


@pytest.fixture
def plan(project, bundle):
    """Runs a verb on the bundle as the test has left it: its JSON, and its exit code."""

    def run(line, output_format="json"):
        project.write("bundle.json", bundle)
        result = project.run(f"freshness plan {line} bundle.json --format {output_format}")
        assert result.exit_code != 2, result.stderr
        report = json.loads(result.stdout)
        schema("simulator" if output_format == "json" else "receipt").validate(report)
        return report, result.exit_code

    return run
