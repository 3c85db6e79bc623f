import pytest


def coordinates(text):
    pairs = zip(("groupId", "artifactId", "version", "scope"), text.split(":"), strict=False)
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in pairs if value)


def dependencies(*texts):
    each = "".join(f"\n<dependency>{coordinates(text)}</dependency>" for text in texts)
    return f"<dependencies>{each}</dependencies>"


def pom(own, *parts):
    start = '<project xmlns="http://maven.apache.org/POM/4.0.0">'
    return f"{start}{coordinates(own)}{''.join(parts)}</project>"


def repository(url, more=""):
    return f"<repositories><repository><url>{url}</url>{more}</repository></repositories>"


def test_a_version_that_is_not_at_hand_is_unknown(discover):
    text = pom(
        "org.shop:app:1",
        f"<parent>{coordinates('org.kiln:parent:3')}</parent>",
        "<properties><loop>${loop}${loop}</loop></properties>",
        dependencies("k:core:${kiln.version}", "k:bare", "k:loop:${loop}", "k:range:[1,2)"),
        "<profiles><profile><properties><v>[2]</v></properties>",
        dependencies("k:exact:${v}:test"),
        "</profile></profiles><build><plugins>\n",
        f"<plugin>{coordinates(':maven-kiln-plugin:4')}</plugin></plugins></build>",
    )
    found = discover({"pom.xml": text})
    plugin = "maven/org.apache.maven.plugins/maven-kiln-plugin@4"
    assert {name.partition("?managed")[0]: line for name, line in found.lines.items()} == {
        "maven/org.kiln/parent@3": 1,
        "maven/k/bare": 3,
        "maven/k/range?range=[1,2)": 5,
        "maven/k/exact@2": 6,
        plugin: 7,
    }
    assert found.development == {"maven/k/exact@2", plugin}
    unknown = {name for name, reason in found.skipped.items() if "version unknown" in reason}
    assert (unknown, len(found.skipped)) == ({"k/core", "k/loop"}, 2)


def test_a_module_inherits_from_its_parent_and_is_never_looked_up(discover):
    parent = f"<parent>{coordinates('org.shop:root:1')}</parent>"
    managed = f"<dependencyManagement>{dependencies('k:core:${v}')}</dependencyManagement>"
    files = {
        "pom.xml": pom("org.shop:root:1", "<properties><v>2</v></properties>", managed),
        "lib/pom.xml": pom(":lib", parent),
        "app/pom.xml": pom(
            ":app",
            parent,
            "<properties><v>3</v></properties>",
            dependencies("k:core", "${project.groupId}:lib:${project.version}"),
        ),
    }
    found = discover(files)
    assert found.pins == {"maven/k/core@2", "maven/k/core@3"}
    assert found.skipped == dict.fromkeys(["org.shop/root", "org.shop/lib"], "workspace member")


def test_a_parent_outside_the_project_is_not_read(discover):
    files = {
        "../pom.xml": pom("org.shop:root:1", "<properties><v>2</v></properties>"),
        "pom.xml": pom(
            ":app", f"<parent>{coordinates('org.shop:root:1')}</parent>", dependencies("k:a:${v}")
        ),
    }
    assert "version unknown" in discover(files).skipped["k/a"]


@pytest.mark.parametrize(
    ("declared", "is_looked_up"),
    [
        (repository("https://corp.example/maven"), False),
        (repository("https://corp.example", "<releases><enabled>false</enabled></releases>"), True),
        (repository("https://repo.maven.apache.org/maven2/"), True),
        (repository("https://repo.spring.io/milestone"), True),
    ],
)
def test_a_repository_that_may_be_private_covers_the_modules(discover, declared, is_looked_up):
    parent = f"<parent>{coordinates('org.shop:root:1')}</parent>"
    files = {
        "pom.xml": pom("org.shop:root:1", declared),
        "app/pom.xml": pom(":app", parent, dependencies("k:core:2")),
    }
    assert discover(files).pins == ({"maven/k/core@2"} if is_looked_up else set())


def test_mavens_own_mirror_counts(discover):
    mirror = "<mirror><mirrorOf>*</mirrorOf><url>https://corp.example</url></mirror>"
    files = {
        "../home/.m2/settings.xml": f"<settings><mirrors>{mirror}</mirrors></settings>",
        "pom.xml": pom("org.shop:app:1", dependencies("k:core:2")),
    }
    assert "settings.xml" in discover(files).skipped["k/core"]


def version(value):
    return f"\n<properties><v>{value}</v></properties>"


def profile(*parts):
    return f"<profiles><profile>{''.join(parts)}</profile></profiles>"


CORE = dependencies("k:core:${v}")
MANAGED = f"<dependencyManagement>{CORE}</dependencyManagement>"


@pytest.mark.parametrize(
    ("in_parent", "in_child", "versions"),
    [
        (CORE, version(2), "1 2"),
        (MANAGED, version(2), "1 2"),
        (profile(CORE), version(2), "1 2"),
        (CORE, profile(version(2)), "1 2"),
        (CORE + profile(version(2)), "", "1 2"),
        (profile(version(2)), CORE, "1 2"),
        (MANAGED, dependencies("k:core") + profile(version(2)), "1 2"),
        (profile(version(2)), version(3) + CORE, "3"),
        (CORE, version(2) + dependencies("k:core:3"), "1 3"),
        (CORE + profile(version(2), dependencies("k:core:3")), "", "1 3"),
    ],
)
def test_every_version_that_a_build_can_give_a_property_is_watched(
    discover, in_parent, in_child, versions
):
    parent = f"<parent>{coordinates('org.shop:root:1')}</parent>"
    files = {
        "pom.xml": pom("org.shop:root:1", version(1), in_parent),
        "app/pom.xml": pom(":app", parent, in_child),
    }
    assert discover(files).pins == {f"maven/k/core@{each}" for each in versions.split()}


def test_an_overriding_version_is_placed_at_its_property(discover):
    found = discover({"pom.xml": pom("org.shop:app:1", version(1), CORE, profile(version(2)))})
    assert found.lines == {"maven/k/core@1": 3, "maven/k/core@2": 4}


def test_coordinates_that_two_profiles_set_are_not_guessed(discover):
    text = pom(
        "org.shop:app:1",
        "<properties><v>1</v><for>old</for></properties>",
        dependencies("k:core_${for}:${v}"),
        profile(version(2)),
        profile("<properties><for>new</for></properties>"),
    )
    found = discover({"pom.xml": text})
    assert (found.pins, set(found.skipped)) == (
        {"maven/k/core_old@1"},
        {"k/core_old", "k/core_new"},
    )
