import pytest

REPOSITORY = "https://charts.example/stable"
FROM = f"repository_url={REPOSITORY}"


def needs(version="1.2.0", repository=REPOSITORY):
    source = f'    version: "{version}"\n    repository: "{repository}"\n'
    return f"dependencies:\n  # the cache\n  - name: wren\n{source}"


@pytest.mark.parametrize(
    "name", ["Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"]
)
def test_each_file_gives_its_charts(discover, name):
    saved = needs(repository=f"{REPOSITORY}/").replace("\n", "\r\n").encode("utf-8-sig")
    found = discover({"Chart.yaml": "name: shop", name: saved})
    assert found.lines == {f"helm/wren@1.2.0?{FROM}": 3}


def test_the_lock_settles_a_range_and_an_alias(discover):
    found = discover({"Chart.yaml": needs("1.x", "@stable"), "Chart.lock": needs()})
    assert (found.pins, found.skipped) == ({f"helm/wren@1.2.0?{FROM}"}, {})


@pytest.mark.parametrize(
    ("repository", "kind"),
    [
        ("file://../wren", "own"),
        ("", "own"),
        ("@stable", "unresolved"),
        ("s3://bucket/charts", "private"),
        ("https://me:secret@charts.example", "private"),
        ("https://charts.example/?key=secret", "private"),
        ("https://charts.corp/x", "private"),
        ("oci://registry:5000/charts", "private"),
        ("http://charts.example", "private"),
    ],
)
def test_some_repositories_are_not_asked(project, repository, kind):
    project.write("Chart.yaml", needs(repository=repository))
    report = project.json("freshness list")
    assert (report["items"], [each["kind"] for each in report["skipped"]]) == ([], [kind])
    assert "secret" not in str(report)


def test_the_setting_that_is_offered_has_a_private_repository_watched(project):
    project.write("Chart.yaml", needs(repository="https://charts.corp/x"))
    line = 'mirrors."https://charts.corp/x" = "https://charts.corp/x"'
    assert line in project.json("freshness list")["unknowns"][0]["reason"]
    project.configure(line)
    assert len(project.json("freshness list")["items"]) == 1


def test_a_broken_chart_gives_its_line(discover):
    found = discover({"Chart.yaml": f"{needs()}  bad: a: b\n"}, broken=True)
    assert found.problems[0].startswith("Chart.yaml:6: not valid YAML")


def test_kustomize_argo_and_flux_install_charts_too(discover):
    flux = (
        "apiVersion: {}.toolkit.fluxcd.io/v1\nkind: {}\nmetadata: {{name: main}}\nspec: {}".format
    )
    release = (
        "{chart: {spec: {chart: %s, version: 3.0.0, sourceRef: {kind: HelmRepository, name: %s}}}}"
    )
    layer = "layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip}"
    found = discover(
        {
            "kustomization.yaml": f"helmCharts: [{{name: a, version: 1.0.0, repo: {REPOSITORY}}}]",
            "argo.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
            "spec: {source: {chart: b, targetRevision: 2.0.0, repoURL: oci.example/c}}",
            "source.yaml": flux("source", "HelmRepository", f"{{url: '{REPOSITORY}'}}"),
            "c.yaml": flux("helm", "HelmRelease", release % ("c", "main")),
            "d.yaml": flux("helm", "HelmRelease", release % ("d", "elsewhere")),
            "e.yaml": flux(
                "source",
                "OCIRepository",
                f"{{url: 'oci://oci.example/e', ref: {{tag: 4.0.0}}, {layer}}}",
            ),
        }
    )
    assert found.pins == {
        f"helm/a@1.0.0?{FROM}",
        "helm/b@2.0.0?repository_url=oci://oci.example/c",
        f"helm/c@3.0.0?{FROM}",
        "helm/e@4.0.0?repository_url=oci://oci.example",
    }
    assert list(found.skipped) == ["d"]
