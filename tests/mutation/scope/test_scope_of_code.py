"""The changes that pull requests make to a program, and how each enters the scope."""

from textwrap import indent

import pytest

from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.targets import find_scope
from pytest_driftgate.repo.change import ChangedFile

BACKPORTED = "if sys.version_info < (3, 9):\n    from backport import LIMIT\nelse:\n    from os import LIMIT\n"
BY_VERSION = "if sys.version_info >= (3, 13):\n"
FEE = "def fee(n):\n    return n + 1\n"
TWO_FORMS = "    def fee(n): return n\nelse:\n" + indent(FEE, "    ")
CALLER = "def total(n):\n    return fee(n) * 2\n"
CART = "class Cart:\n    rate = 2\n    def copy(self):\n        self._n = 1\n        return Cart(self._n)\n"
BASE = "class Base:\n    rate = 1\n    def price(self):\n        return self.rate\n"
CHILD = "from base import Base\nclass Cart(Base):\n    label = 1\n"
READER = "def cap(n):\n    return min(n, LIMIT)\n"


@pytest.fixture
def scope_of(tmp_path):
    """Each function in scope with its standing, and the number of places that are listed as not measured."""

    def find(before, after, breadth="changed"):
        before, after = ({"a.py": files} if isinstance(files, str | bytes) else files for files in (before, after))
        after = {path: text for path, text in (before | after).items() if text is not None}
        for side, files in (("pre", before), ("post", after)):
            for path, text in files.items():
                (tmp_path / side / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / side / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        changed = [
            ChangedFile(path if path in before else None, path if path in after else None)
            for path in before | after
            if before.get(path) != after.get(path)
        ]
        scope = find_scope(Sides(tmp_path / "pre", tmp_path / "post", list(after), changed, ["test_*.py"]), breadth)
        standing = {
            t.post.name: "new" if not t.pre else "changed" if t.changed else "required" if t.required else "compared"
            for t in scope.targets.values()
        }
        return standing, len(scope.unmeasured)

    return find


@pytest.mark.parametrize(
    ("source", "old", "new", "compared"),
    [
        (FEE + CALLER, "fee", "charge", {"total"}),
        ("def fact(n):\n    return n and n * fact(n - 1)\n", "fact", "factorial", {"factorial"}),
        ("def _a(n):\n    return n + 1\ndef _b(n):\n    return _a(n)\n", "_", "_new_", {"_new_b"}),
        (CART, "Cart", "Basket", {"Basket.copy"}),
        (CART, "_n", "_count", {"Cart.copy"}),
        ("def f(qty):\n    return qty\ndef g():\n    return f(qty=1)\n", "qty", "count", {"f", "g"}),
        ("def f():\n    def inner():\n        return 1\n    return inner()\n", "inner", "one", {"f"}),
        ("LIMIT = 1\n" + READER, "LIMIT", "MOST", {"cap"}),
        ("import numpy as np\ndef f(n):\n    return np.sum(n)\n", "np", "xp", {"f"}),
        ("from shop.limits import LIMIT\n" + READER, "shop.limits", ".limits", {"cap"}),
        ("class Color(Enum):\n    RED = 1\n", "Color", "Hue", set()),
        (FEE, "    return", "    n: int\n    return", set()),
        ("VERSION = '1.0'\n__version_tuple__ = (1, 0)\n", "1", "2", set()),
        ("__credits__ = ['a']\n", "'a'", "'a', 'b'", set()),
        ("import os\nimport re\n" + FEE, "import os\nimport re", "import re\nimport os", set()),
    ],
)
def test_rename_is_not_changed_code(scope_of, source, old, new, compared):
    assert scope_of(source, source.replace(old, new)) == (dict.fromkeys(compared, "compared"), 0)


@pytest.mark.parametrize(
    ("other", "is_reader"),
    [
        ("class Gift:\n    rate = 5\n    def cost(self): return self.rate\n", False),
        (
            "class Gift:\n    rate = 5\n    def cost(self): return self.rate\n    def set(self, n): self.rate = n\n",
            True,
        ),
        ("class Gift(Base):\n    def cost(self): return self.rate\n", True),
        ("class Gift:\n    rate = Base.rate\n    def cost(self): return self.rate\n", True),
        ("class Gift:\n    rate = 5\n    def cost(self, item): return item.rate\n", True),
        ("class Gift:\n    rate = 5\n    def cost(self): return self.rate\nclass Both(Base, Gift): ...\n", True),
    ],
)
@pytest.mark.parametrize("path", ["base.py", "gift.py"])
def test_a_class_with_a_value_of_its_own_does_not_read_its_namesake(scope_of, path, other, is_reader):
    before = {"base.py": BASE, "gift.py": "from base import Base\n"}
    before[path] += other
    standing, _ = scope_of(before, {"base.py": before["base.py"].replace("rate = 1", "rate = 2")})
    assert ("Base.price" in standing, "Gift.cost" in standing) == (True, is_reader)


def test_move_to_another_module_is_not_changed_code(scope_of):
    after = {"a.py": "import pricing\n" + CALLER.replace("fee", "pricing.fee"), "pricing.py": FEE}
    assert scope_of(FEE + CALLER, after) == ({"total": "compared"}, 0)


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("def f(a, b):\n    return a - b\n", "a - b", "b - a"),
        ("def f(a, b):\n    return a - b\n", "a, b", "b, a"),
        ("def f(a):\n    return min(a)\n", "min", "max"),
        ("from math import floor\ndef f(a):\n    return floor(a)\n", "floor", "ceil"),
        ("import random\ndef f(a):\n    return random.choice(a)\n", "random", "secrets"),
        ("def f(a):\n    from random import choice\n    return choice(a)\n", "random", "secrets"),
        ("def f(a):\n    return a.start\n", "start", "end"),
        ("def f(a=1):\n    return a\n", "1", "True"),
        ("@retry(1)\ndef f(a):\n    return a\n", "1", "2"),
        ("def f(a):\n    return lambda: a + 1\n", "1", "2"),
        ("try:\n    import x\nexcept ImportError:\n    def f(a):\n        return 1\n", "1", "2"),
        ("@overload\ndef f(a: int): ...\ndef f(a):\n    return 1\n", "1", "2"),
        (b"\xef\xbb\xbfdef f(a):\r\n    return 1\r\n", b"1", b"2"),
        (b"# coding: latin-1\ndef f(a):\n    return '\xe9'\n", b"\xe9", b"\xe8"),
    ],
)
def test_other_code_is_changed_code(scope_of, source, old, new):
    assert scope_of(source, source.replace(old, new)) == ({"f": "changed"}, 0)


@pytest.mark.parametrize(
    ("before", "after", "standing", "unmeasured"),
    [
        (FEE + CALLER, FEE, {"fee": "compared"}, 0),
        ("UNUSED = 1\n" + FEE, FEE, {}, 0),
        (FEE, "if sys.version_info >= (3, 11):\n    import a\nelse:\n    import b as a\n" + FEE, {}, 0),
        (FEE, "if sys.version_info >= (3, 11):\n    import a\n    del a.b\n" + FEE, {}, 1),
        (FEE, BY_VERSION + TWO_FORMS, {"fee": "new"}, 0),
        (FEE, BY_VERSION + indent(FEE, "    "), {}, 1),
        (BY_VERSION + TWO_FORMS, BY_VERSION.replace("13", "10") + TWO_FORMS, {}, 1),
        (BY_VERSION + TWO_FORMS, BY_VERSION + TWO_FORMS.replace("n + 1", "n + 2"), {"fee": "changed"}, 0),
        ("class A:\n    class Meta: ...\n", "class A:\n    class Meta: ...\nclass B:\n    class Meta: ...\n", {}, 0),
        ("LIMIT = getLogger('a')\n" + READER, "LIMIT: Logger = logging.getLogger(__name__)\n" + READER, {}, 0),
        ("LIMIT = Cap(1, getLogger())\n" + READER, "LIMIT = Cap(2, getLogger())\n" + READER, {"cap": "required"}, 0),
        (FEE, "if FAST:\n    import a\n" + FEE, {}, 1),
        (FEE + CALLER, "from elsewhere import fee\n" + CALLER, {"total": "required"}, 0),
        ("from os import LIMIT\n" + READER, "from re import LIMIT\n" + READER, {"cap": "required"}, 0),
        (BACKPORTED + READER, "from os import LIMIT\n" + READER, {}, 0),
        (BACKPORTED + READER, "from backport import LIMIT\n" + READER, {"cap": "required"}, 0),
        (BACKPORTED + READER, BACKPORTED.replace("3, 9", "4,") + READER, {"cap": "required"}, 0),
        (
            "import os.path\ndef f(a):\n    return os.path.join(a)\n",
            "from os.path import join\ndef f(a):\n    return join(a)\n",
            {"f": "compared"},
            0,
        ),
        (
            {"a.py": FEE, "tests/test_a.py": "1"},
            {"tests/test_a.py": "2", "setup.cfg": "[mutmut]\ndo_not_mutate = a.py\n"},
            {},
            1,
        ),
        ("fee = lambda n: n + 1\n" + CALLER, "fee = lambda n: n + 2\n" + CALLER, {"total": "required"}, 0),
        ("try:\n    go()\nexcept OSError:\n    pass\n", "try:\n    go()\nexcept Exception:\n    pass\n", {}, 1),
        (
            "ONE = 1\n" + BASE.replace("= 1", "= ONE"),
            "ONE = 2\n" + BASE.replace("= 1", "= ONE"),
            {"Base.price": "required"},
            0,
        ),
        ({"base.py": BASE, "a.py": CHILD + "    rate = 3\n"}, CHILD, {}, 1),
        (
            {"base.py": BASE, "a.py": CHILD + "    def price(self):\n        return 0\n"},
            CHILD,
            {"Base.price": "compared"},
            0,
        ),
        (BASE + "    def __eq__(self, other):\n        return True\n", BASE, {}, 1),
        (
            {"shop/rates.json": "1", "shop/a.py": "LIMIT = load(HERE / 'rates.json')\n" + READER + FEE},
            {"shop/rates.json": "2"},
            {"cap": "compared"},
            0,
        ),
        (
            {"ns/limits.py": "LIMIT = 1\n", "ns/a.py": "from . import limits\n" + READER.replace("LI", "limits.LI")},
            {"ns/limits.py": "LIMIT = 2\n"},
            {"cap": "required"},
            0,
        ),
    ],
)
def test_change_outside_functions(scope_of, before, after, standing, unmeasured):
    assert scope_of(before, after) == (standing, unmeasured)


@pytest.mark.parametrize(
    ("settings", "path", "is_mutated"),
    [
        ({"setup.cfg": "[mutmut]\npaths_to_mutate = shop/, lib/\n", "shop/b.py": ""}, "lib/a.py", True),
        ({"setup.cfg": "[mutmut]\npaths_to_mutate = shop/, lib/\n", "shop/b.py": ""}, "tools/a.py", False),
        ({"setup.cfg": "[mutmut]\nsource_paths = long_gone\n"}, "lib/a.py", True),
        ({"api/setup.cfg": "[mutmut]\nsource_paths = shop\n", "api/shop/b.py": ""}, "api/shop/a.py", True),
        ({"api/setup.cfg": "[mutmut]\nsource_paths = shop\n", "api/shop/b.py": ""}, "api/tools/a.py", False),
        ({"api/pyproject.toml": "{{ a template"}, "api/shop/a.py", True),
        ({"api/pyproject.toml": ""}, "api/docs/conf.py", False),
        ({"api/pyproject.toml": ""}, "api/noxfile.py", False),
        ({"api/pyproject.toml": ""}, "api/scripts/release.py", False),
        ({"shop/__init__.py": ""}, "shop/setup.py", True),
    ],
)
def test_what_counts_as_source(scope_of, settings, path, is_mutated):
    assert scope_of(settings, {path: FEE}) == ({"fee": "new"} if is_mutated else {}, 0)


TASKS = "from invoke import task\n" + FEE


@pytest.mark.parametrize(
    ("before", "path", "text", "is_mutated"),
    [
        ({}, "tasks.py", TASKS, False),
        ({}, "tasks.py", "\ufeff" + TASKS.replace("\n", "\r\n"), False),
        ({"api/pyproject.toml": ""}, "api/tasks.py", TASKS, False),
        ({"setup.py": "from build import fee\n"}, "build.py", "import setuptools\n" + FEE, False),
        ({}, "tasks.py", "from celery import shared_task\n" + FEE, True),
        ({}, "tasks.py", "import invoker\n" + FEE, True),
        ({}, "shop/tasks.py", TASKS, True),
        ({"app.py": "import tasks\n"}, "tasks.py", TASKS, True),
        ({"tests/test_a.py": "def test_it():\n    run('tasks.py')\n"}, "tasks.py", TASKS, True),
        ({"tasks.py": "\n"}, "tasks.py", TASKS, True),
    ],
)
def test_a_top_file_for_a_build_or_task_tool_is_source_only_if_it_is_used(scope_of, before, path, text, is_mutated):
    assert scope_of(before, {path: text})[0] == ({"fee": "new"} if is_mutated else {})


ALEMBIC = "revision = 'b2'\ndown_revision: str | None = 'a1'\n" + FEE
DJANGO = FEE + "class Migration(migrations.Migration):\n    operations = [migrations.RunPython(fee)]\n"
NAMES_IT = {"tests/test_a.py": "def test_it():\n    migrate('shop', '0002_fee')\n"}


@pytest.mark.parametrize(
    ("before", "path", "text", "is_mutated"),
    [
        ({}, "alembic/versions/b2_fee.py", ALEMBIC, False),
        ({}, "db/migrations/env.py", "from alembic import context\n" + FEE, False),
        ({}, "shop/migrations/0002_fee.py", DJANGO, False),
        (NAMES_IT, "shop/migrations/0002_fee.py", DJANGO, True),
        ({}, "shop/migrations/helpers.py", FEE, True),
        ({"shop/migrate.py": "\n"}, "shop/migrate.py", ALEMBIC, True),
    ],
)
def test_a_migration_of_the_database_is_source_only_if_a_test_names_it(scope_of, before, path, text, is_mutated):
    assert scope_of(before, {path: text}) == ({"fee": "new"} if is_mutated else {}, 0)
