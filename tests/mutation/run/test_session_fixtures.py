"""A slow fixture of the session is set up once for all forks, where that cannot change a verdict."""

import pytest

from pytest_driftgate.mutation.run.preload import Preload, preloads
from pytest_driftgate.mutation.run.request import SessionFixture

TRIPLE = "def triple(n):\n    return 3 * n\n"
CONFTEST = """
import os, subprocess, tempfile, time
import pytest

@pytest.fixture(scope="session")
def prices():
    if "DRIFTGATE_INNER" in os.environ:
        with open({count!r}, "a") as file:
            file.write("x")
    until = time.process_time() + 0.06
    while time.process_time() < until:
        pass
    {body}
"""
CHECKS_THE_PRICE = """
def test_price(prices):
    from shop.new import triple
    assert triple(prices.pop()) == 6
"""


@pytest.fixture
def floor(shop, tmp_path):
    """Gives the statuses, and how often the fixture was set up in a sandbox."""
    count, outside = tmp_path / "count", tmp_path / "outside"
    count.touch()
    outside.mkdir()
    shop.repo.set_mutation(writable=[str(count), str(outside)])

    def run(body, test=CHECKS_THE_PRICE):
        shop.start({"tests/conftest.py": CONFTEST.format(count=str(count), body=body.replace(";;", "\n    "))})
        shop.repo.write({"shop/new.py": TRIPLE, "tests/test_new.py": test})
        result = shop.floor("--mutation-jobs=1", env={"OUTSIDE": str(outside)})
        assert result["left_out"] == []
        return shop.statuses(), len(count.read_text())

    return run


def test_each_fork_gets_a_copy_and_the_mutant_reaches_what_the_fixture_imported(floor):
    to_trace_and_for_all_forks = 2
    assert floor("import shop.new;;return [2]") == (["killed", "killed"], to_trace_and_for_all_forks)


def test_what_comes_before_the_fixture_in_a_test_comes_before_it_in_the_preload(floor, tmp_path):
    test = """
import pytest

@pytest.fixture(autouse=True)
def on_test_data(monkeypatch, request):
    monkeypatch.setenv("DATA", "test")
    request.getfixturevalue("prices")
"""
    notes_real_data = "if 'DATA' not in os.environ: os.mkdir(os.environ['OUTSIDE'] + '/real');;return [2]"
    asks_late = CHECKS_THE_PRICE.replace("(prices)", "(request)").replace("prices.pop()", "2")
    assert floor(notes_real_data, test + asks_late) == (["killed", "killed"], 2)
    assert list((tmp_path / "outside").iterdir()) == []


def test_a_fixture_that_grows_stale_is_given_up(floor):
    """It outlasts the trial and the first mutant, but not the audit."""
    stale = (
        "class Stale:;;    born = os.getpid();;    def pop(self):;;        if self.born == os.getpid(): return 2;;"
        "        uses = os.environ['OUTSIDE'];;        os.mkdir(f'{uses}/{os.getpid()}-{time.time_ns()}');;"
        "        return 2 if len(os.listdir(uses)) <= 6 else 0;;return Stale()"
    )
    assert floor(stale)[0] == ["killed", "killed"]


def test_a_preloaded_fixture_that_runs_the_code_in_scope_runs_the_mutant(shop, floor):
    always = "from pytest_driftgate.mutation.run import preload\npreload._pays_off = lambda *facts: True\n"
    shop.repo.write({"conftest.py": always})
    test = "from shop.new import triple\ndef test_price(prices):\n    assert triple(2) == prices\n"
    statuses, _ = floor("from shop.new import triple;;return triple(2)", test)
    assert statuses == ["survived", "survived"]


@pytest.mark.parametrize(
    "body",
    [
        "path = tempfile.mkstemp();;os.close(path[0]);;yield Once(lambda: os.remove(path[1]))",
        "file = open(__file__);;yield Once(lambda: file.readlines()[0])",
        "lock = os.environ['OUTSIDE'] + '/lock';;os.mkdir(lock);;yield Once(lambda: os.stat(lock));;os.rmdir(lock)",
    ],
    ids=["writes a file", "keeps one open", "ends something outside"],
)
def test_a_fixture_that_forks_would_share_is_set_up_in_each(floor, body):
    once = "class Once:;;    def __init__(self, use): self.pop = lambda: (use(), 2)[1];;"
    statuses, times = floor(once + body)
    assert (statuses, times > 3) == (["killed", "killed"], True)


def test_a_repeat_keeps_a_fixture_that_each_fork_must_set_up(floor):
    test = "from shop.new import triple\ndef test_price(prices):\n    assert triple(2) == 6\n"
    to_trace, for_each_mutant, for_the_control_and_its_audit = 1, 2, 2
    times = to_trace + for_each_mutant + for_the_control_and_its_audit
    assert floor("subprocess.run(['git', '--version'])", test) == (["killed", "killed"], times)


def test_what_is_worth_a_try():
    libraries = {f"part_{number}": "part.py" for number in range(10)}
    slow, quick = SessionFixture("db", "a", 1.0, [7]), SessionFixture("rate", "b", 0.001, [])
    assert preloads(libraries, [slow, quick], {1}, 1.5) == [Preload(libraries, {"db": "a"}), Preload(libraries)]
    assert preloads({"one": "one.py"}, [slow], {1, 2, 7}, 1.5) == [Preload({}, {"db": "a"})]
    assert preloads({}, [slow, quick], {1, 7}, 1.5) == []
