import pytest

CATALOGUE = """\
[versions]
kiln = "2.0"
bounded = { strictly = "[1, 2)", prefer = "1.5" }

[libraries] # in any of Gradle's notations
short = "org.kiln:short:1.0"
kiln-core = { module = "org.kiln:core", version.ref = "kiln" }
kiln_probe = { group = "org.kiln", name = "probe", version = { require = "3.0" } }
bounded = { module = "org.kiln:bounded", version.ref = "bounded" }
open = { module = "org.kiln:open", version = "1.+" }
bare = { module = "org.kiln:bare" }

[bundles]
probes = ["kiln-probe", "kiln-core"]

[plugins]
glaze = { id = "org.kiln.glaze", version.ref = "kiln" }
house = { id = "shop.house", version = "1.0" }
"""
GROOVY = """\
/* It's the app. implementation 'org.kiln:gone:1' */
plugins {
    id 'java'
    id 'org.kiln.glaze' version '2.0' apply false
}
def pattern = ~/[{']/
dependencies {
    implementation 'org.kiln:core:2.0', project(':lib') // api 'org.kiln:gone:1'
    testImplementation group: 'org.kiln',
        name: 'probe', version: '3.0'
}
"""
LOCKFILE = """\
# This is a Gradle generated file.
org.kiln:core:2.1=compileClasspath,runtimeClasspath
org.kiln:deep:1.0=runtimeClasspath,testRuntimeClasspath
org.kiln:probe:3.0=testCompileClasspath
empty=annotationProcessor
"""
WRAPPER = (
    "#distributionUrl=gradle-1.0-bin.zip\ndistributionUrl=https\\://g.example/gradle-8.5-all.zip\n"
)
GLAZE = "maven/org.kiln.glaze/org.kiln.glaze.gradle.plugin@2.0"
CORE, PROBE = "maven/org.kiln/core@2.0", "maven/org.kiln/probe@3.0"
FILES = {
    "gradle/libs.versions.toml": CATALOGUE,
    "build.gradle": GROOVY,
    "gradle.lockfile": LOCKFILE,
    "gradle/wrapper/gradle-wrapper.properties": WRAPPER,
}


def needs(*lines):
    return "dependencies {\n" + "\n".join(lines) + "\n}\n"


def test_a_catalogue(discover):
    found = discover(
        {
            "gradle/libs.versions.toml": CATALOGUE,
            "app/build.gradle.kts": needs(
                "implementation(libs.kiln.core)", "androidTestImplementation(libs.bundles.probes)"
            ),
            "build-logic/src/main/kotlin/shop.house.gradle.kts": "",
        }
    )
    assert found.lines == {
        "maven/org.kiln/short@1.0": 6,
        CORE: 7,
        PROBE: 8,
        "maven/org.kiln/bounded@1.5": 9,
        "maven/org.kiln/open?range=1.+": 10,
        GLAZE: 17,
    }
    assert found.development == {PROBE, GLAZE}
    assert "version unknown" in found.skipped["org.kiln/bare"]
    assert "the project builds" in found.skipped["shop.house/shop.house.gradle.plugin"]


def test_an_own_plugin_is_found_in_the_catalogue_that_settings_name(discover):
    found = discover(
        {
            "settings.gradle.kts": 'versionCatalogs { create("ours") {'
            ' from(files("gradle/shop.versions.toml")) } }',
            "gradle/libs.versions.toml": '[plugins]\nglaze = "org.kiln.glaze:2.0"',
            "gradle/shop.versions.toml": '[plugins]\nglaze = "shop.glaze:1"',
            "build-logic/build.gradle.kts": 'gradlePlugin { plugins { register("a") {'
            " id = ours.plugins.glaze.get().pluginId } } }",
        }
    )
    assert found.pins == {GLAZE}


def test_a_groovy_script(discover):
    found = discover({"build.gradle": GROOVY})
    assert (found.lines, found.skipped) == ({GLAZE: 4, CORE: 8, PROBE: 9}, {})
    assert found.development == {GLAZE, PROBE}


@pytest.mark.parametrize(
    "line",
    [
        'implementation("org.kiln:core:2.0") { exclude(group = "a", module = "b") }',
        'api(group = "org.kiln", name = "core", version = "2.0")',
        'api("org.kiln", "core", "2.0")',
        '"freeImplementation"("org.kiln:core:2.0:linux@jar")',
        'add("api", "org.kiln:core:2.0!!")',
        'api("org.kiln:core") { version { strictly("2.0") } }',
        'constraints { api(platform("org.kiln:core:2.0")) }',
        "api(['org.kiln:core:2.0'])",
    ],
)
def test_notations(discover, line):
    found = discover({"build.gradle.kts": needs(line)})
    assert (found.pins, found.development, found.skipped) == ({CORE}, set(), {})


@pytest.mark.parametrize(
    ("file", "text", "notation"),
    [
        ("gradle.properties", "v = 2.0", '"org.kiln:core:$v"'),
        ("gradle.properties", "k.v=2.0", '"org.kiln:core:${property("k.v")}"'),
        ("build.gradle", "ext.v = '2.0'", '"org.kiln:core:${rootProject.ext.v}"'),
        ("build.gradle", "buildscript { ext { v = '2.0' } }", "'org.kiln:core:' + v"),
        ("build.gradle.kts", 'extra["v"] = "2.0"', '"org.kiln:core:${extra["v"]}"'),
        ("build.gradle.kts", 'val v by extra("2.0")', '"org.kiln:core:$v"'),
        ("gradle/v.gradle", "ext.vs = [a: '1',\n core: '2.0']", '"org.kiln:core:$vs.core"'),
        ("gradle/v.gradle", "ext { ds = [core: 'org.kiln:core:2.0'] }", "ds.core"),
        (
            "buildSrc/src/main/kotlin/V.kt",
            'object V { const val K = "2.0" }',
            '"org.kiln:core:${V.K}"',
        ),
        (
            "gradle/libs.versions.toml",
            '[versions]\nk = "2.0"',
            '"org.kiln:core:${libs.versions.k.get()}"',
        ),
    ],
)
def test_variables(discover, file, text, notation):
    assert discover({file: text, "app/build.gradle": needs(f"api({notation})")}).pins == {CORE}


@pytest.mark.parametrize(
    "before",
    [
        "",
        "def v = System.getenv('V')",
        "def v = findProperty('w') ?: '2.0'",
        "def v = '1.0'\nif (next) { v = '2.0' }",
        'def v = "$v$v"',
        "publishing { v = '2.0' }",
    ],
)
def test_a_value_that_only_a_build_can_tell_is_not_guessed(discover, before):
    script = before + "\n" + needs('api "org.kiln:core:$v"')
    found = discover({"app/build.gradle": script, "other/build.gradle": "def v = '9'"})
    assert not found.pins
    assert "version unknown" in found.skipped["org.kiln/core"]


@pytest.mark.parametrize(
    "script",
    [
        "buildscript { dependencies { classpath 'org.kiln:core:2.0' } }",
        "kotlin { sourceSets { val commonTest by getting {"
        ' dependencies { api("org.kiln:core:2.0") } } } }',
        'kotlin { sourceSets { jvmTest.dependencies { api("org.kiln:core:2.0") } } }',
    ],
)
def test_tools_and_tests_are_development(discover, script):
    assert discover({"build.gradle": script}).development == {CORE}


def test_a_lockfile_decides_the_version(discover):
    found = discover(
        {"gradle.lockfile": LOCKFILE, "build.gradle": needs("api 'org.kiln:core:2.+'")}
    )
    assert found.pins == {"maven/org.kiln/core@2.1", "maven/org.kiln/deep@1.0", PROBE}
    assert (found.direct, found.development) == ({"maven/org.kiln/core@2.1"}, {PROBE})


def test_wrappers(discover):
    of_maven = "distributionUrl=https://m.example/apache-maven/3.9.6/apache-maven-3.9.6-bin.zip"
    found = discover(
        {
            "gradle/wrapper/gradle-wrapper.properties": WRAPPER,
            ".mvn/wrapper/maven-wrapper.properties": of_maven,
            "old/gradle-wrapper.properties": "distributionUrl=https://g.example/ours.zip",
        }
    )
    assert found.lines == {"generic/gradle@8.5": 2, "generic/maven@3.9.6": 1}
    assert set(found.skipped) == {"gradle-wrapper.properties"}


@pytest.mark.parametrize("name", FILES)
def test_a_byte_order_mark_and_crlf_change_nothing(discover, name):
    clean = discover({name: FILES[name]})
    saved = discover({name: ("\ufeff" + FILES[name].replace("\n", "\r\n")).encode()})
    assert saved.lines == clean.lines != {}


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a/build.gradle", "//\ndependencies {\n", ":2: this `{` is never closed"),
        ("a/build.gradle", "}", ":1: this `}` closes nothing"),
        ("a/build.gradle", "{" * 5000, ":1: nested deeper"),
        ("a/gradle.lockfile", "#\n<<<<<<< HEAD", ":2: not `group:name"),
        ("gradle/libs.versions.toml", '[libraries]\na = {module="a:b", version.ref="c"}', ":2: [v"),
        ("gradle/libs.versions.toml", '[libraries]\na = "b"', ":2: the library 'a' needs"),
        ("gradle-wrapper.properties", "", ": has no distributionUrl"),
    ],
)
def test_a_broken_file_gives_its_place_and_leaves_the_others(discover, name, text, problem):
    found = discover({name: text, "b/build.gradle": GROOVY}, broken=True)
    assert [each.startswith(name + problem) for each in found.problems] == [True]
    assert CORE in found.pins


CORP = "maven { url 'https://corp.example/maven' }"


def only_for(how):
    return f"repositories {{ maven {{ url 'https://corp.example'\ncontent {{ {how} }} }} }}"


@pytest.mark.parametrize(
    ("script", "is_looked_up"),
    [
        (f"dependencyResolutionManagement {{ repositories {{ {CORP} }} }}", False),
        ('repositories { maven("https://corp.example") }', False),
        ('repositories.maven { url = uri(System.getenv("URL")) }', False),
        ("repositories { maven { setUrl(corpUrl) } }", False),
        ('repositories { maven { url "https://repo.spring.io$rest" } }', False),
        (only_for("includeGroup 'org.kiln'"), False),
        (only_for(r'includeGroupByRegex "org\\.k.*"'), False),
        (only_for('includeGroupByRegex "com.a|org.kiln"'), False),
        (only_for("includeGroup 'com.corp'"), True),
        (
            f"repositories {{ exclusiveContent {{ forRepository {{ {CORP} }}\n"
            "filter { includeGroupAndSubgroups('com.corp') } } }",
            True,
        ),
        (f"publishing {{ repositories {{ {CORP} }} }}", True),
        (f"pluginManagement {{ repositories {{ {CORP} }} }}", True),
        ('repositories { google(); maven { url "$rootDir/libs" } }', True),
        ("repositories { maven { url(new File(found, '../android')) } }", True),
        ("repositories { maven { url 'https://repo.spring.io/milestone' } }", True),
    ],
)
def test_a_repository_that_may_be_private(discover, script, is_looked_up):
    files = {
        "settings.gradle": script,
        "app/build.gradle": needs("api 'org.kiln:core:2.0'"),
        "lib/gradle.lockfile": "org.kiln:core:2.0=runtimeClasspath",
        "gradle/libs.versions.toml": '[libraries]\ncore = "org.kiln:core:2.0"',
    }
    assert discover(files).pins == ({CORE} if is_looked_up else set())


@pytest.mark.parametrize(
    "name",
    ["gradle/repos.gradle", "buildSrc/src/main/kotlin/Repos.kt", "../home/.gradle/init.d/a.gradle"],
)
def test_a_private_repository_that_another_script_adds(discover, name):
    files = {name: f"repositories {{ {CORP} }}", "app/build.gradle": GROOVY}
    assert discover(files).pins == set()


def test_a_private_repository_for_plugins_covers_them(discover):
    settings = f"pluginManagement {{ repositories {{ {CORP} }} }}"
    assert discover({"settings.gradle": settings, "build.gradle": GROOVY}).pins == {CORE, PROBE}


def test_a_project_of_an_open_publisher_keeps_only_its_own_group_at_home(discover):
    script = needs("api 'com.google.demo:a:1'", "api 'com.google.kiln:b:1'")
    found = discover({"build.gradle": f"group = 'com.google.demo'\n{script}"})
    assert found.pins == {"maven/com.google.kiln/b@1"}


@pytest.mark.parametrize("notation", ["kiln", "deps.kiln", '"$kiln"'])
def test_a_library_that_no_file_names_is_listed_as_unknown(discover, notation):
    script = needs(f"api\xa0{notation}", "api projects.lib", "api project(':lib')")
    assert set(discover({"build.gradle": script}).skipped) == {notation}


def test_the_unread_rest_of_a_script_past_the_limit_may_name_a_private_repository(discover):
    script = f"// {'x' * 2**20}\nrepositories {{ {CORP} }}"
    found = discover({"build.gradle": script, "app/build.gradle": GROOVY}, broken=True)
    assert found.problems == ["build.gradle: larger than the limit of 1 MiB for a script"]
    assert found.pins == set()


def test_an_empty_insertion_is_no_version(discover):
    found = discover({"build.gradle": 'dependencies { api "org.kiln:oak:${}", "org.kiln:elm:1" }'})
    assert found.pins == {"maven/org.kiln/elm@1"}
