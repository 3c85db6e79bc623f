import pytest

from tests.compatibility.tour import project_in, tour


@pytest.fixture(scope="package")
def toured(tmp_path_factory):
    """The project after the tour, and what each line printed."""
    project = project_in(tmp_path_factory.mktemp("tour") / "project")
    return project, tour(project)
