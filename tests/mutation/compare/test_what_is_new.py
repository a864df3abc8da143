"""Which of real mutmut's mutants a change is answerable for. No test is run: each case says what reaches what."""

from textwrap import dedent

import pytest

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.compare.candidates import Candidates
from pytest_driftgate.mutation.compare.masked import as_new_if_masked
from pytest_driftgate.mutation.compare.pairs import (
    Judged,
    Pair,
    pair_expressions,
    pair_statements,
    with_replacements_marked,
)
from pytest_driftgate.mutation.compare.unrun import UnrunCode
from pytest_driftgate.mutation.generate.generator import MutantGenerator
from pytest_driftgate.mutation.generate.mutmut_config import MutmutConfig
from pytest_driftgate.mutation.match.trace import trace_origins
from pytest_driftgate.mutation.scope.targets import Target
from pytest_driftgate.mutation.scope.values import value_changes
from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.mutation.store.outcomes import Entry
from pytest_driftgate.results.mutation import MutantStatus


def unrun_lines(function):
    return [node.lineno for node in function.inner_statements if "# unrun" in function.file.lines[node.lineno - 1]]


def text_of(mutant):
    return " ".join(" ".join(mutant.added).replace("# unrun", "").split())


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """Every mutant survives in the work tree, but those in `killed_now`. At the base, only `killed_before` die."""
    generator = MutantGenerator(tmp_path_factory.mktemp("mutmut"), MutmutConfig(), Budget(600))

    def judged(mutant, killed):
        if mutant.statement.lineno in unrun_lines(mutant.function):
            return Judged(mutant, Entry(MutantStatus.NO_TESTS))
        return Judged(mutant, Entry(MutantStatus.KILLED if text_of(mutant) in killed else MutantStatus.SURVIVED))

    def find(before, after, killed_before=(), killed_now=(), tests_are_intact=False):
        old, new = (SourceFile("shop.py", dedent(text).encode()) for text in (before, after))
        was, now = ({function.name: function for function in file.functions} for file in (old, new))
        values = value_changes([(old, new)])
        formers = {function: was.get(name) for name, function in now.items()} | values.written
        origins = trace_origins([(old, new)], lambda function: now.get(function.name), formers, values.lost)
        unrun = UnrunCode(origins, list(formers), unrun_lines, unrun_lines, tests_are_intact=tests_are_intact)
        chooser = Candidates(generator, origins, unrun)
        pairs, base = [], {}
        for function, former in formers.items():
            changed = former is None or former.code != function.code
            of_former, candidates = chooser.of(Target(former, function, changed, required=True))
            for mutant in (*of_former, *(mutant for one in candidates for mutant in one.ancestors)):
                base[mutant] = judged(mutant, killed_before)
            post = [judged(candidate.mutant, killed_now) for candidate in candidates]
            counterparts = pair_statements([base[mutant] for mutant in of_former], post)
            pairs += [Pair(counterparts.get(j.mutant), j, changed, c) for j, c in zip(post, candidates, strict=True)]
        if tests_are_intact:
            pairs = [as_new_if_masked(pair) if pair.in_changed_code else pair for pair in pairs]
        pairs = pair_expressions(pairs, base, tests_are_intact=tests_are_intact)
        pairs = with_replacements_marked(pairs, base)
        counted = [pair for pair in pairs if not pair.latest.cosmetic]
        return {text_of(pair.latest): pair.fate.finding for pair in counted if pair.fate.finding}

    yield find
    generator.close()


def one(*body):
    return "def f(a, b):\n" + "".join(f"    {line}\n" for line in body)


SHIP = "def _ship(t):\n    return 0 if t >= 100 else 5\n"
REFACTORS = {
    "member respelled": (one("return a in (g.A, g.B)"), one("return a in (g.A, g.C)")),
    "respelled": ("import sys\n" + one("exit(1)"), "import sys\n" + one("sys.exit(1)")),
    "text formatted anew": (one("a.add('%s: %r' % (b + 1, a))"), one("a.add(f'{b + 1}: {a!r}')")),
    "text formatted anew where no test runs": (
        one("if b:", "    print('{} is bad'.format(a))  # unrun"),
        one("if b:", "    print(f'{a} is bad')  # unrun"),
    ),
    "old format in an edited statement": (one("a.add('%s!' % b, *a)"), one("a.add('%s!' % b)")),
    "renamed local": (one("x = a + 1", "return x * 2"), one("total = a + 1", "return total * 2")),
    "variable extracted": (one("return (a + 1) * b - 3"), one("x = a + 1", "return x * b - 3")),
    "variable inlined": (one("x = a + 1", "return x * b - 3"), one("return (a + 1) * b - 3")),
    "helper inlined twice": (
        SHIP + one("return _ship(a) + _ship(b)"),
        one("return (0 if a >= 100 else 5) + (0 if b >= 100 else 5)"),
    ),
    "helper extracted": (one("return 0 if a >= 100 else 5"), SHIP + "def f(a, b):\n    return _ship(t=a)\n"),
    "constants named": (
        one("if a >= 100:", "    return 0", "return 5"),
        "FREE_FROM = 100\nFEE = 5\n" + one("if a >= FREE_FROM:", "    return 0", "return FEE"),
    ),
    "constant inlined": ("LIMIT = 100\n" + one("return a >= LIMIT"), one("return a >= 100")),
    "if to match": (
        one("if a == 'x':", "    return 1", "elif a == 'y':", "    return 2", "return 3"),
        one("match a:", " case 'x':", "  return 1", " case 'y':", "  return 2", " case _:", "  return 3"),
    ),
    "nested ifs joined": (
        one("if a > 1:", "    if b:", "        return 2", "return 3"),
        one("if a > 1 and b:", "    return 2", "return 3"),
    ),
    "if to a conditional expression": (
        one("if a > 1:", "    return 2", "return 3"),
        one("return 2 if a > 1 else 3"),
    ),
    "call of an extracted helper": (
        one("if b:", "    a.items.append(b)  # unrun", "    a.state = 'paid'  # unrun"),
        "def _pay(a, b):\n    a.items.append(b)  # unrun\n    a.state = 'paid'  # unrun\n"
        + one("if b:", "    _pay(a, b=b)  # unrun"),
    ),
    "value of an extracted helper": (
        one("x = f'{a} of {b}'", "return x"),
        "def _share(a, b):\n    return f'{a} of {b}'\n" + one("x = _share(a, b)", "return x"),
    ),
    "helper extracted with its receiver respelled": (
        one("a.done = 1", "a.mailer.send(b.email, 'Refund', 'It is paid')"),
        one("a.done = 1", "_send(a.mailer, b)") + "def _send(m, b):\n    m.send(b.email, 'Refund', 'It is paid')\n",
    ),
    "argument given its keyword": (one("a.record('closed', b)"), one("a.record('closed', user=b)")),
    "last return spelled out": (one("if a:", "    return b"), one("if a:", "    return b", "return None  # unrun")),
    "guard turned round": (
        one("for x in a:", "    if x.size > b:", "        x.flush()"),
        one("for x in a:", "    if not x.size > b:", "        continue  # unrun", "    x.flush()"),
    ),
    "chain to guards": (
        one("return not a.banned and a.age > b"),
        one("if a.banned:", "    return False  # unrun", "return a.age > b"),
    ),
    "guard split in two": (
        one("if a.x or b.y:", "    return None", "a.flush()"),
        one("if a.x:", "    return None", "if b.y:", "    return None  # unrun", "a.flush()"),
    ),
    "conditional expression to if": (
        one("return a.nick if a.has else b.first.title()"),
        one("if a.has:", "    return a.nick", "return b.first.title()  # unrun"),
    ),
    "suppress to try": (
        one("with suppress(KeyError):", "    del a[b]"),
        one("try:", "    del a[b]", "except KeyError:", "    pass  # unrun"),
    ),
    "statements swapped": (one("a.x = 1", "b.y = 2"), one("b.y = 2", "a.x = 1")),
    "message reworded": (
        one("if a:", "    raise KeyError('no a')"),
        one("if a:", "    raise KeyError('a is missing')"),
    ),
    "value renamed": ("LIMIT = 100\n", "MOST = 100\n"),
    "type alias": ("Row = Dict[str, int]\n", "Row = dict[str, int]\n"),
    "own flag for type checkers": ("from typing import TYPE_CHECKING\n", "TYPE_CHECKING = False\n"),
    "version": ("__version__ = '1'\n", "__version__ = '2'\n"),
}
# What holds the moved code may be new, and its mutants are the kind that any test kills.
GLUE = {"x = None", "pass", "return None"}


@pytest.mark.parametrize("name", REFACTORS)
def test_a_refactor_of_weakly_tested_code_has_no_finding(findings, name):
    assert findings(*REFACTORS[name], killed_now=GLUE) == {}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return a.read(b)", "text = a.read(b);;return text"),
        ("x = a.y if hasattr(a, 'y') else b", "if hasattr(a, 'y'):;; x = a.y  # unrun;;else:;; x = b"),
        (
            "for x in a:;; if x or b:;;  continue;; x.go()",
            "for x in a:;; if x:;;  continue;; if b:;;  continue;; x.go()",
        ),
        ("try:;; del a[b];;except KeyError:;; pass", "with suppress(KeyError):;; del a[b]"),
    ],
)
def test_rearranged_code_needs_no_test_that_the_base_lacked(findings, before, after):
    assert findings(*(one(*body.split(";;")) for body in (before, after))) == {}


def test_a_rearranged_statement_may_let_live_what_looks_like_an_old_kill(findings):
    before, after = one("if a > 1 and b:", "    return 2"), one("if a > 1:", "    if b:", "        return 2")
    assert findings(before, after, ["if a >= 1 and b:"], tests_are_intact=True) == {}
    assert findings(before, after, ["if a >= 1 and b:"]) == {"if a >= 1:": "lost_kill"}


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ("return {1: 2}[a]", "return {1: 2, 3: 4}[a]", {"return {1: 2, 4: 4}[a]", "return {1: 2, 3: 5}[a]"}),
        ("return g(a, 1)", "return g(a, 1, b)", {"return g(a, 1, None)", "return g(a, 1, )"}),
        ("return a > 1", "return a >= 1", {"return a > 1"}),
        ("return a > 1", "return a > 2", {"return a > 3"}),
        ("return a + 1", "return 1 + a", {"return 1 - a"}),
        (
            "if isinstance(a, int): a.x = 1",
            "if isinstance(a, (int, str)): a.x = 1",
            {"if not (isinstance(a, (int, str))): a.x = 1", "if isinstance(a, (int,)): a.x = 1"},
        ),
        ("return a or b", "return a and b", {"return a or b"}),
        ("return a and b", "return a and b and g", {"return a and b or g", "return a and b"}),
        ("return a or b", "return (a or b) and g", {"return (a or b) or g", "return (a or b)"}),
        ("return a and b.on", "return a and (g or b.on)", {"return a and (g and b.on)", "return a and (b.on)"}),
        ("return a and b.on", "return a and (g or b.up)", {"return a or (g or b.up)", "return a and (g and b.up)"}),
        ("return a", "return a or ()", {"return a and ()"}),
        ("return [x for x in a]", "return [x for x in a if x.ok]", {"return [x for x in a if True]"}),
        ("return a in (g.A,)", "return a in (g.A, g.B)", {"return a in (g.A,)"}),
        ("a.x = 1", "a.x = 1; a.x = 1", {"a.x = 1; a.x = 2", "a.x = 1; a.x = None"}),
    ],
)
def test_only_the_expression_that_the_change_wrote_is_new(findings, before, after, new):
    found = findings(one(before), one(after))
    assert {text for text, finding in found.items() if finding != "unpinned_edit"} == set(new)
    assert all(found[text] == "new_survivor" for text in new)


@pytest.mark.parametrize(
    ("name", "killed", "lost"),
    [
        ("respelled", "exit(2)", "sys.exit(2)"),
        ("helper extracted", "return 0 if a > 100 else 5", "return 0 if t > 100 else 5"),
        ("constants named", "if a >= 101:", "FREE_FROM = 101"),
        ("constants named", "if a > 100:", "if a > FREE_FROM:"),
        ("nested ifs joined", "if a >= 1:", "if a >= 1 and b:"),
    ],
)
def test_a_refactor_hides_no_lost_kill(findings, name, killed, lost):
    assert findings(*REFACTORS[name], [killed], GLUE) == {lost: "lost_kill"}


@pytest.mark.parametrize(("argument", "finding"), [("a", "lost_kill"), ("b", "new_survivor")])
def test_another_variable_in_the_same_place_has_lost_no_kill(findings, argument, finding):
    found = findings(one("return g(1, a)"), one(f"return g(2, {argument})"), ["return g(1, None)"])
    assert found["return g(2, None)"] == finding


@pytest.mark.parametrize(("tests_are_intact", "finding"), [(False, "lost_kill"), (True, "new_survivor")])
def test_a_rewritten_statement_loses_a_kill_only_beside_a_weakened_test(findings, tests_are_intact, finding):
    found = findings(one("a += 1"), one("a += len(b)"), ["a -= 1"], tests_are_intact=tests_are_intact)
    assert found["a -= len(b)"] == finding


@pytest.mark.parametrize(
    ("mutant", "tests_are_intact", "finding"),
    [
        ("n = a - b", True, "new_survivor"),
        ("n = a - b", False, "lost_kill"),
        ("n = None", True, "lost_kill"),
        ("if a != b: g(n)", True, "lost_kill"),
        ("if a == b: g(None)", True, "new_survivor"),
    ],
)
def test_under_the_same_tests_an_edit_loses_a_kill_only_if_the_statement_is_void(
    findings, mutant, tests_are_intact, finding
):
    body = ["n = a + b", "if a == b: g(n)"]
    assert findings(one(*body), one(*body, "a.flush()"), [mutant], tests_are_intact=tests_are_intact)[mutant] == finding


def test_a_statement_that_only_moved_loses_a_kill_under_the_same_tests(findings):
    found = findings(*REFACTORS["helper extracted"], ["return 0 if a > 100 else 5"], GLUE, tests_are_intact=True)
    assert found == {"return 0 if t > 100 else 5": "lost_kill"}


def test_a_body_that_moves_keeps_its_small_statements_and_tells_equal_ones_apart(findings):
    body = ["x = a", "if a.low:", "    a.flush()", "    return b", "y = b", "a.z = x + y", "return None"]
    after = one(*body).replace("def f", "def _g") + one("return _g(a, b)")
    glue = ["return _g(None, b)", "return _g(a, None)", "return _g(b)", "return _g(a, )"]
    assert findings(one(*body), after, ["y = None"], ["y = None", *glue]) == {}
    assert findings(one(*body), after, ["y = None"], ["x = None", *glue]) == {"y = None": "lost_kill"}


def test_the_kill_of_an_inlined_helper_is_lost_only_if_every_copy_survives(findings):
    killed = ["return 0 if t > 100 else 5"]
    second_copy = "return (0 if a >= 100 else 5) + (0 if b > 100 else 5)"
    assert findings(*REFACTORS["helper inlined twice"], killed, [second_copy]) == {}
    assert list(findings(*REFACTORS["helper inlined twice"], killed).values()) == ["lost_kill"]


@pytest.mark.parametrize(
    ("before", "after", "killed_before", "expected"),
    [
        ("print('Database ready')  # unrun", "print('The database is ready')  # unrun", [], "unpinned_edit"),
        ("print('max_size is too small')  # unrun", "print('max_size is too low')  # unrun", [], "unpinned_edit"),
        ("return now(timezone.utc)", "return now(UTC)", [], "unpinned_edit"),
        ("return now(timezone.utc)", "return now(UTC)", ["return now(None)"], "new_survivor"),
        ("return 'It is paid'", "return 'It was paid'", ["return 'XXIt is paidXX'"], "new_survivor"),
        ("run('git push --dry-run')", "run('git push --force')", [], "new_survivor"),
        ("send(a.net)", "send(b.gross)", [], "new_survivor"),
        ("return a.get('name')", "return a.get('title')", ["return a.get(None)"], "new_survivor"),
    ],
)
def test_a_survivor_in_the_place_of_an_old_one_does_not_block(findings, before, after, killed_before, expected):
    found = set(findings(one(before), one(after), killed_before).values())
    assert found - {"unpinned_edit"} == {expected} - {"unpinned_edit"}
    assert expected in found


def never_run(body):
    return one(*(f"{line}  # unrun" for line in body.split(";;")))


@pytest.mark.parametrize(
    ("before", "after", "blocks"),
    [
        ("x = a.read(b);;return x", "return a.read(b)", False),
        ("return a.items[:]", "return a.items.copy()", False),
        ("return dict(size=b + 1)", "return {'size': b + 1}", False),
        ("if a == 1 or a == 2:;; return b", "if a in (1, 2):;; return b", False),
        ("for x in a:;; if x > b:;;  return True;;return False", "return any(x > b for x in a)", False),
        ("if a > b:;; a = b;;return a", "a = min(a, b);;return a", False),
        ("if a:;; return b;;raise E(a)", "if not a:;; raise E(a);;return b", False),
        ("if a:;; return False;;return True", "return not a", False),
        ("if a.x:;; return b", "if not a.x:;; return b", True),
        ("return a.x", "return not a.x", True),
        ("return a in b", "return a not in b", True),
        ("return f'read {a}'", "return f'drop {a.strip()}'", True),
        ("return a > b", "return a >= b", True),
        ("return a.read(1)", "return a.read(2)", True),
        ("return a.read(b, True)", "return a.read(b, False)", True),
        ("return a.read(b)", "return a.read(checked(b))", True),
        ("return a.read(b)", "if b is None:;; return None;;return a.read(b)", True),
        ("return a.read(b)", "a.clear();;return a.read(b)", True),
    ],
)
def test_code_that_never_ran_may_be_respelled_but_not_altered(findings, before, after, blocks):
    found = set(findings(never_run(before), never_run(after)).values())
    assert bool(found - {"unpinned_edit"}) is blocks


CUT = "def _cut(a, width):\n    if len(a) > width:\n        return a[: width - 3]  # unrun\n    return a\n"
FAIL = "def _fail(text, code=1):\n    tell(text, file=ERRORS)  # unrun\n    return code{}  # unrun\n"
TELL = one("if b:", "    tell('none', file=ERRORS)  # unrun", "    return 1  # unrun")


@pytest.mark.parametrize(
    ("before", "after", "blocks"),
    [
        (CUT + one("return _cut(a, 40)"), one("if len(a) > 40:", "    a = a[: 40 - 3]  # unrun", "return a"), False),
        (CUT + one("return _cut(a, 40)"), one("if len(a) > 40:", "    a = a[: 40 - 4]  # unrun", "return a"), True),
        (
            CUT.replace("width):", "width=40):") + one("return _cut(a)"),
            one("if len(a) > 40:", "    a = a[: 40 - 3]  # unrun", "return a"),
            False,
        ),
        (TELL, FAIL.format("") + one("if b:", "    return _fail('none')  # unrun"), False),
        (
            TELL,
            FAIL.format(".bit_length()") + one("if b:", "    return _fail('none')  # unrun"),
            True,
        ),
        (TELL, FAIL.format(" + 1") + one("if b:", "    return _fail('none')  # unrun"), True),
    ],
)
def test_code_that_never_ran_may_be_inlined_or_extracted(findings, before, after, blocks):
    assert bool(set(findings(before, after).values()) - {"unpinned_edit"}) is blocks


@pytest.mark.parametrize(
    ("added", "finding"),
    [("self.began: float = 0.0", "unpinned_edit"), ("self.began = 5", "new_survivor"), ("self.n = 0", "new_survivor")],
)
def test_an_old_attribute_may_be_declared(findings, added, finding):
    timer = "class T:\n def __init__(self):\n  reset()\n  {}\n def start(self):\n  self.began = now()\n"
    assert set(findings(timer.format(""), timer.format(added)).values()) == {finding}


def test_a_new_pragma_hides_no_lost_kill(findings):
    found = findings(one("return a > 1"), one("return a > 1  # pragma: no mutate"), ["return a >= 1"])
    assert found == {"return a >= 1 # pragma: no mutate": "lost_kill"}


@pytest.mark.parametrize(
    ("added", "ours"),
    [
        (["if b:", "    a.flush()"], {"if not (b):", "pass"}),
        (["if isinstance(b, list):", "    return b"], {"if not (isinstance(b, list)):", "return None"}),
        (
            ["try:", "    del a.x", "except (KeyError, OSError):", "    raise"],
            {"except ():", "pass"},
        ),
        (["super().__init__()"], set()),
        (["log.info('é %s', b)"], set()),
        (["if b: a.flush()  # pragma: no mutate"], set()),
    ],
)
def test_edited_code_without_mutants_gets_ours(findings, added, ours):
    assert set(findings(one("return a"), one(*added, "return a"))) == ours


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (["return a"], ["if b:", "    raise KeyError('no b')  # unrun", "return a"], {"never_run"}),
        (["g(a)"], ["try:", "    g(a)", "except OSError:", "    pass  # unrun"], {"never_run"}),
        (
            ["if a.off:", "    return False", "a.pay(b)", "a.done = 1", "return True"],
            [
                "if a.off:",
                "    return False",
                "if not b:",
                "    return False  # unrun",
                "a.pay(b)",
                "a.done = 1",
                "return True",
            ],
            {"never_run"},
        ),
        (["g(a)"], ["try:", "    g(a)", "except OSError:", "    log.info('no')  # unrun"], {"never_run"}),
        (["return a"], ["if a: return a", "return b  # unrun"], {"never_run"}),
        (
            ["if b:", "    return None", "return a"],
            ["if b:", "    return None  # unrun", "return a"],
            {"no_longer_run"},
        ),
        (["if b:", "    return 1  # unrun", "return a"], ["if b:", "    return 1  # unrun", "return +a"], set()),
        (["if b:", "    return 1  # unrun", "return a"], ["if b:", "    a.flush()  # unrun", "return a"], set()),
        (["return a"], ["if b:", "    log.info('b')  # unrun", "return a"], set()),
        (
            ["if a.full:", "    if a.grow(b): return", "    raise KeyError  # unrun"],
            ["if a.full:", "    if a.extend(b):  # unrun", "        return  # unrun", "    raise KeyError  # unrun"],
            {"no_longer_run"},
        ),
        (
            ["if b is None: return", "if a.old:", "    raise KeyError  # unrun", "return a"],
            ["if a.old:", "    if b is not None:  # unrun", "        raise KeyError  # unrun", "return a"],
            set(),
        ),
        (["return not a.off and a.n > b"], ["if a.off:", "    return True  # unrun", "return a.n > b"], {"never_run"}),
        (
            ["if a.x or b.y:", "    return False", "a.flush()"],
            ["if a.x:", "    return False", "if b.y:", "    return True  # unrun", "a.flush()"],
            {"never_run"},
        ),
        (
            ["b.pay(a.price)", "if a.gift:", "    b.wrap(a)"],
            ["if not a.gift:", "    return  # unrun", "b.pay(a.price)", "b.wrap(a)"],
            {"never_run"},
        ),
        (
            ["for x in a:", "    if x.size:", "        x.flush()"],
            ["for x in a:", "    if not x.size:", "        return  # unrun", "    x.flush()"],
            {"never_run"},
        ),
        (
            ["if a:", "    if b.x:", "        return True", "    return False", "else:", "    return False  # unrun"],
            ["if a:", "    return b.x", "else:", "    return False  # unrun"],
            set(),
        ),
        (
            ["if a:", "    return None  # unrun", "try:", "    b()", "except E:", "    return None"],
            ["try:", "    b()", "except E:", "    return None  # unrun"],
            {"no_longer_run"},
        ),
        (["a.flush()"], ["if b.off:", "    return  # unrun", "a.flush()"], {"never_run"}),
        (["return a.is_admin() or b"], ["if a.is_admin():", "    return True  # unrun", "return b"], set()),
        (["if a.on:", "    a.flush()"], ["g(b)", "if not a.on:", "    return  # unrun", "h(b)", "a.flush()"], set()),
        (["if a.on:", "    a.flush()"], ["if not a.on or b:", "    return  # unrun", "a.flush()"], {"never_run"}),
        (["if a.on:", "    a.flush()"], ["if not a.on:", "    raise KeyError  # unrun", "a.flush()"], {"never_run"}),
        (
            ["if a.on:", "    return 1"],
            ["if a.on:", "    return 1", "else:", "    return False  # unrun"],
            {"never_run"},
        ),
        (["if a.on:", "    return 1"], ["if a.on:", "    return 1", "else:", "    pass  # unrun"], set()),
    ],
)
def test_code_that_no_test_runs(findings, before, after, expected):
    assert set(findings(one(*before), one(*after)).values()) - {"new_survivor", "unpinned_edit"} == expected


@pytest.mark.parametrize("tests_are_intact", [True, False])
def test_a_like_statement_in_another_function_ran_only_if_a_test_was_weakened(findings, tests_are_intact):
    before = one("if a.text[b:] == '</':", "    a.flush()")
    after = one("pass") + "def g(a, b):\n    if a.text[b:] == '</>':  # unrun\n        return 1  # unrun\n"
    found = findings(before, after, tests_are_intact=tests_are_intact)
    assert ("no_longer_run" in found.values()) != tests_are_intact


def test_a_new_guard_is_not_the_one_that_a_caller_still_has(findings):
    caller = "def g(a):\n    if not a:\n        raise Refused({!r})\n    return f(a, 1)\n"
    before = one("return a") + caller.format("no name")
    after = one("if b > 9:", "    raise Refused('too long')  # unrun", "return a") + caller.format("a name is needed")
    assert "never_run" in findings(before, after, tests_are_intact=True).values()


def test_the_call_of_an_extracted_helper_is_not_the_call_that_moved_into_it(findings):
    body = ["pattern = 'ab' * 2", "a.init(pattern, message=b)"]
    after = one("a.setup(b)") + one(*body).replace("def f", "def setup")
    killed = ["a.init(None, message=b)"]
    assert findings(one(*body), after, killed, killed, tests_are_intact=True) == {}


def test_a_helper_that_returns_its_argument_is_no_edit_to_undo(findings):
    body = ["a.check()", "return a"]
    after = one("return _checked(a)") + "def _checked(a):\n    a.check()\n    return a\n"
    assert findings(one(*body), after) == {}


def test_a_further_call_of_an_extracted_helper_is_new(findings):
    body = ["a.items.append(b)", "a.state = 'paid'"]
    helper = one(*body).replace("def f", "def _pay")
    found = findings(one(*body), helper + one("_pay(a, b)", "if a.late:", "    _pay(b, a)  # unrun"))
    assert ("never_run" in found.values(), "_pay(None, b)" in found, "_pay(None, a)" in found) == (True, False, True)


@pytest.mark.parametrize(("value", "expected"), [("[]", set()), ("[1]", {"never_run"})])
def test_a_default_that_moves_into_the_body_is_no_new_branch(findings, value, expected):
    after = f"def f(a=None):\n    if a is None:\n        a = {value}  # unrun\n    return a\n"
    assert set(findings("def f(a=[]):\n    return a\n", after).values()) - {"new_survivor"} == expected


@pytest.mark.parametrize(
    ("before", "after", "unpinned"),
    [
        ("SIZES = {'s': 5}", "SIZES = {'s': 5, 'l': 50}", "SIZES = {'s': 5}"),
        ("", "LIMIT = 10", "LIMIT = 11"),
        ("class A:\n    days: int = 7", "class A:\n    days: int = 9", "days: int = 7"),
    ],
)
def test_a_changed_value_must_be_pinned(findings, before, after, unpinned):
    assert findings(before, after) == {unpinned: "unpinned_value"}
    assert findings(before, after, killed_now=[unpinned]) == {}


def test_only_a_none_that_replaces_a_value_must_be_pinned(findings):
    assert findings("", "class A:\n    since: date | None = None") == {}
    assert findings("LIMIT = 10", "LIMIT = None") == {"LIMIT = 10": "unpinned_value"}


def test_edited_logic_in_a_value_gets_the_mutants_that_the_change_wrote(findings):
    found = findings("fee = lambda n: n + 1", "fee = lambda n: n + 1 if n > 0 else n")
    assert {"fee = lambda n: n + 1", "fee = lambda n: n + 1 if n >= 0 else n"} <= found.keys()
    assert "fee = lambda n: n + 2 if n > 0 else n" not in found


def table(row, extra=""):
    rows = [f"    'key{number}': {row.format(number)},\n" for number in range(1000)]
    return "TABLE = {\n" + "".join([*rows[:500], extra, *rows[500:]]) + "}\n"


def test_a_row_added_to_a_long_table_gets_one_mutant(findings):
    assert list(findings(table("{}"), table("{}", "    'new': 7,\n")).values()) == ["unpinned_value"]


def test_logic_added_to_a_long_table_is_mutated_where_it_is_new(findings):
    row = "lambda n: n + {}"
    found = findings(table(row), table(row, "    'new': lambda n: n * 7,\n"))
    assert {"'new': lambda n: n / 7,", "'new': lambda n: n * 8,"} <= found.keys()
    assert all(text.startswith(("'new'", "'XXnewXX'", "'NEW'", "TABLE")) for text in found)
