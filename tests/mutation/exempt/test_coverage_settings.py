"""The project's settings for coverage.py are found and read as coverage.py does."""

import pytest

DEBUG = "def f(x):\n    if x.debug:\n        return «1→2»\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".coveragerc", "[report]\nexclude_lines = debug\n"),
        ("setup.cfg", "[coverage:report]\r\nexclude_also = debug\r\n"),
        ("tox.ini", "[coverage:report]\nexclude_also = debug\n"),
        ("pyproject.toml", '[tool.coverage.report]\nexclude_also = ["debug"]\n'),
    ],
)
def test_each_settings_file_is_read(side, name, text):
    side.write("setup.cfg", "[metadata]\nname = shop\n")
    assert side.ask(DEBUG) is None
    side.write(name, text)
    assert side.ask(DEBUG).reason == "excluded from coverage"


@pytest.mark.parametrize("text", ["[report]\nexclude_also = (\n", "no section", "[run]\nbranch = maybe\n"])
def test_rejected_settings_leave_the_defaults(side, text):
    side.write(".coveragerc", text)
    assert side.ask(DEBUG) is None
    assert side.ask("def f():\n    return «1→2»  # pragma: no cover\n")


def test_no_plugin_is_loaded_and_no_file_written(side, monkeypatch):
    monkeypatch.chdir(side.root)
    settings = "[run]\nplugins = absent\ndebug = sys\ndebug_file = log\n[report]\nexclude_also = debug\n"
    side.write(".coveragerc", settings)
    side.write(".coverage", "kept")
    assert side.ask(DEBUG)
    assert sorted(path.name for path in side.root.rglob("*")) == [".coverage", ".coveragerc", "a.py", "shop"]
    assert (side.root / ".coverage").read_text() == "kept"


@pytest.mark.parametrize(
    ("pattern", "omitted"),
    [
        *((pattern, True) for pattern in ("shop/*", "*/old/*", "a.py", "**/a.py", "./shop/old/[ab].p?", "*/shop/*")),
        *((pattern, False) for pattern in ("old/*", "shop/*.py", "shop", "b.py", "*/tests/*", "[z-a]")),
    ],
)
def test_omit(side, pattern, omitted):
    side.write(".coveragerc", f"[run]\nomit = {pattern}\n")
    assert bool(side.ask(DEBUG, "shop/old/a.py")) is omitted
