"""What each kind of manifest declares, and on which line."""

import pytest

from pytest_driftgate.repo.requirements import requirements_in

PYPROJECT = """\
[project]
keywords = ["attrs"]
requires-python = ">=3.11"
dependencies = [
    # "httpx>=0.27",
#"rich",
    "attrs",  # not "click"
    'idna>=3; python_version < "4"',
]
description = "requires"
[dependency-groups]
dev = [{ include-group = "lint" }, "tox>=4"]
"""
POETRY = """\
[tool.poetry.dependencies]
python = "^3.11"
# httpx = "^0.27"
attrs = { extras = ["tests"], version = "~23.1" }
idna = "~=3.4"
rich = { git = "https://example.invalid/rich" }
[tool.poetry.group.dev.dependencies]
tox = "4.*"
"""
SETUP_PY = """\
setup(
    python_requires=">=3.11",
    install_requires=[
# "httpx>=0.27",
        "attrs>=23",
    ],
    extras_require={"dev": ["tox"]},
    name="shop",
)
"""
SETUP_CFG = """\
[options]
python_requires = >=3.11
install_requires = attrs>=23  # why
[options.extras_require]
dev =
    ; httpx
    tox
"""


@pytest.mark.parametrize(
    ("path", "text", "declared"),
    [
        ("requirements.txt", "attrs==23.1 --hash=sha256:ab", {"attrs==23.1": 1}),
        (
            "requirements.txt",
            "attrs==23.1 \\\n  --hash=sha256:ab \\\n  --hash=sha256:cd\nidna",
            {"attrs==23.1": 1, "idna": 4},
        ),
        ("requirements.txt", "-r base.txt\n# httpx\nattrs \\\n  >=23  # why\nidna \\", {"attrs>=23": 3, "idna": 5}),
        ("pyproject.toml", PYPROJECT, {"python>=3.11": 3, "attrs": 7, "idna>=3": 8, "tox>=4": 12}),
        ("pyproject.toml", 'project = { name = "shop", dependencies = ["attrs"] }', {"attrs": 1}),
        ("pyproject.toml", POETRY, {"python>=3.11": 2, "attrs>=23.1": 4, "idna~=3.4": 5, "rich": 6, "tox==4": 8}),
        ("setup.py", SETUP_PY, {"python>=3.11": 2, "attrs>=23": 5, "tox": 7}),
        ("setup.cfg", SETUP_CFG, {"python>=3.11": 2, "attrs>=23": 3, "tox": 7}),
        *[(path, 'requires = ["attrs"', {}) for path in ("pyproject.toml", "setup.py", "setup.cfg")],
    ],
)
def test_what_a_manifest_declares(path, text, declared):
    found = requirements_in(path, text.split("\n"))
    assert {f"{requirement.name}{requirement.specifier}": line for requirement, line in found} == declared
