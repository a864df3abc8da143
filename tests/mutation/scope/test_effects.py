"""Calls and decorators, which act at import and of which mutmut makes no mutant."""

import pytest

from pytest_driftgate.mutation.generate.own_edits import undone
from pytest_driftgate.mutation.scope.targets import find_scope

TOOLS = """
ROUTES = {}


def route(path, summary=""):
    def register(view):
        ROUTES[path] = view
        return view

    return register


def staff_only(view):
    return lambda user: view(user) if user == "staff" else None
"""
VIEWS = """
from shop.tools import ROUTES, route, staff_only


class Views:
    @staticmethod
    @route("/till", summary="The till")
    def till(user):
        return "open"
"""
TEST = """
from shop.views import ROUTES


def test_till():
    assert ROUTES["/till"]("staff") == "open"
"""
VIEW = "def view():\n    return 1\n"


@pytest.mark.parametrize(
    ("before", "after", "mutants", "unmeasured"),
    [
        ("", "app.mount(a)\n", {"app.mount": "pass"}, 0),
        ("", "RATES[1].x = 2\n", {"RATES.x": "pass"}, 0),
        ("", "class A:\n    hooks[0] += [a]\n", {"A.hooks": "    pass"}, 0),
        ("T[1].update(a=1)\n", "T[1].update(a=2)\n", {"T.update": "T[1].update(a=1)"}, 0),
        ("from x import old\nmount(old)\n", "from x import new\nmount(new, 1)\n", {"mount": "pass"}, 0),
        ("mount(conf.OLD)\n", "mount(conf.NEW, 1)  # was OLD\n", {"mount": "pass  # was OLD"}, 0),
        ("mount(a)\nserve(b)\n", "mount(a, 1)\n", {"mount": "mount(a)"}, 1),
        ("", "mount(a if b else c)\n", {}, 1),
        ("", "for a in b:\n    mount(a)\n", {"mount": "    pass"}, 1),
        (VIEW, "@staff_only\n" + VIEW, {"view.staff_only": "@lambda unchanged: unchanged"}, 0),
        ("@app.get('/a')\n" + VIEW, "@app.get('/b')\n" + VIEW, {"view.app.get": "@app.get('/a')"}, 0),
        ("@app.get('/a')\n" + VIEW, "@app.get('/a', summary='A view')\n" + VIEW, {}, 0),
        ("@a\n@b\n" + VIEW, "@b\n@a\n" + VIEW, {}, 0),
        (VIEW, "@functools.lru_cache(9)\n" + VIEW, {}, 0),
        ("", "@staff_only\n" + VIEW, {}, 0),
    ],
)
def test_the_mutant_undoes_what_the_change_did(sides_of, before, after, mutants, unmeasured):
    scope = find_scope(sides_of({"a.py": before}, {"a.py": after}), "changed")
    made = {effect.name: undone(effect, former)[2] for effect, former in scope.effects.items()}
    assert made == {name: [line] for name, line in mutants.items()}
    assert len(scope.unmeasured) == unmeasured


@pytest.mark.parametrize("is_tested", [True, False])
def test_one_that_no_test_notices_is_a_warning(shop, is_tested):
    shop.start({"shop/tools.py": TOOLS, "shop/views.py": VIEWS, "tests/test_views.py": TEST})
    shop.repo.edit("shop/views.py", "    def till", "    @staff_only\n    def till")
    shop.repo.edit("shop/views.py", "\n\nclass", "\nROUTES.update(old=len)\n\n\nclass")
    if is_tested:
        more = '\n\ndef test_more():\n    assert ROUTES["/till"]("guest") is None\n    assert "old" in ROUTES\n'
        shop.repo.write({"tests/test_views.py": TEST + more})
    result = shop.floor()
    found = {mutant["function"]: mutant["finding"] for mutant in result["mutants"] if mutant["origin"] == "driftgate"}
    assert found == dict.fromkeys(["ROUTES.update", "Views.till.staff_only"], None if is_tested else "unpinned_value")
    assert (result["verdict"], result["unmeasured"]) == ("PASS" if is_tested else "WARN", [])
