"""Each rule of the table, with mutants that it covers and near misses that no rule may cover.

`«old→new»` marks a mutant and `«»` a statement that no test runs. `;;` starts a new line.
"""

import inspect
import locale
import sys

import pytest

from pytest_driftgate.mutation.exempt.table import RULES

HEAD = f"""\
import click, json, os, platform, re, sys, time, traceback, typing
from typing import TYPE_CHECKING, TypeAlias, TypeVar
OTHER = sys.platform == "plan9"
HERE = sys.platform == {sys.platform!r}
DEBUG = False
"""
OWN_ERROR = "class Short({}):\n    def __init__(self, n):\n        super().__init__({})\n        {}\n"


def f(body, parameters="self, x, y"):
    return f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in body.split(";;"))


def top(source):
    return source.replace(";;", "\n") + "\n"


G = top("def g(a, flag=False, size=3):;; return a * size if flag else a")

CASES = {
    "is_for_another_environment": (
        [
            f("if OTHER:;; return «1→2»"),
            f("if OTHER and x:;; «»return 1"),
            f("if HERE or x:;; y();;else:;; return «1→2»"),
            f("if not OTHER:;; return 0;;return «1→2»"),
            f("if sys.version_info[:2] < (3, 8):;; «y()→raise AssertionError»"),
            f('if os.name in ("java",) or platform.system().lower().startswith("plan"):;; «»y()'),
            f("import pytest;;if pytest.version_info < (3, 0):;; «»y()"),
            top("try:;; from pytest import VERSION as V;;except ImportError:;; V = None")
            + f("if V is not None and V < (3, 0):;; «»y()"),
            f("old = sys.version_info.major == 2;;if old:;; «»y()"),
            f('if not hasattr(os, "getcwd"):;; «»y()'),
            f('if hasattr(time, "monotonic"):;; y();;else:;; «»x()'),
            top("if OTHER:;; class A:;;  def f(self):;;   return «1→2»"),
            top("if TYPE_CHECKING:;; A = «1→2»"),
            top('if __name__ == "__main__":;; A = «1→2»'),
            top("assert OTHER;;def f():;; «»return 1"),
        ],
        [
            f("if HERE:;; return «1→2»"),
            f("if OTHER or x:;; return «1→2»"),
            f("if OTHER:;; y();;else:;; return «1→2»"),
            f("if OTHER:;; return 0;;return «1→2»"),
            f("if HERE:;; if x:;;  return 0;;return «1→2»"),
            f("if DEBUG:;; «»return 1"),
            f("import pytest;;if pytest.version_info > (3, 0):;; «»y()"),
            f('import pytest;;if pytest.VERSION[0] == "9":;; «»y()'),
            f('import pytest;;if pytest.VERSION[0] in ("8", "9"):;; «»y()'),
            f("if x.VERSION < (3, 0):;; «»y()"),
            f('if __name__ == "shop.a":;; «»return 1'),
            top("KNOWN = [];;KNOWN.append(sys.platform)") + f("if sys.platform in KNOWN:;; «»return 1"),
            f("if OTHER:;; return «1→2»", "OTHER"),
            f('if sys.platform == "plan9":;; return «1→2»', "sys"),
            f("if OTHER:;; «»return 1") + top("def g():;; global OTHER;; OTHER = True"),
            top("A = B;;B = A") + f("if A:;; «»return 1"),
            f("if sys.version_info < 3 or sys.platform[99]:;; «»return 1"),
        ],
    ),
    "shows_only_in_another_environment": (
        [
            f('if sys.platform == «"plan9"→"PLAN9"»:;; y()'),
            f("if OTHER and y(x «>→>=» 1):;; y()"),
            f("if sys.version_info >= (3, «8→9»):;; y()"),
            f("if «x or OTHER→x»:;; y()"),
            f("if «HERE and x and y→x and y»:;; y()"),
            f("return «1→2» if OTHER else 3"),
            f("return 1 if «OTHER→(OTHER) and False» else 3"),
            f("«if OTHER: y()→pass»"),
            top('if __name__ == «"__main__"→"__MAIN__"»:;; y()'),
            top('WIN = «os.name == "java"→None»'),
        ],
        [
            f('if sys.platform «==→!=» "plan9":;; y()'),
            f("if «OTHER→not (OTHER)»:;; y()"),
            f("if OTHER «and→or» x:;; y()"),
            f("if «x or OTHER→OTHER»:;; y()"),
            f("if «x or HERE→x»:;; y()"),
            f("if HERE and x «>→>=» 1:;; y()"),
            f("if y(«1→2») and OTHER:;; y()"),
            f("return 1 if OTHER else «3→4»"),
            f("return 1 if «OTHER→(OTHER) or True» else 3"),
            f("«if HERE: y()→pass»"),
            f("return «sys.platform→None»"),
        ],
    ),
    "is_excluded_from_coverage": (
        [f("if x:  # pragma: no cover;; return (1,;;  «2→3»)"), top("def f(a=«1→2»):  # pragma: no cover;; y(a)")],
        [f("if x:  # pragma: no cover;; y();;return «2→3»")],
    ),
    "is_import_fallback": (
        [f("try:;; import fast;;except ImportError:;; «»fast = None")],
        [
            f("try:;; import fast;;except ImportError:;; return «1→2»"),
            f("try:;; import fast;;except (ImportError, OSError):;; «»return 1"),
            f("try:;; return load(x);;except ImportError:;; «»return 1"),
        ],
    ),
    "changes_import_guard": (
        [f("try:;; import fast;;except «ImportError→()»:;; return 1")],
        [f("try:;; import fast;;except «OSError→()»:;; return 1")],
    ),
    "is_declared_unreachable": (
        [
            f("«»typing.assert_never(x)"),
            f('«»raise AssertionError("unreachable")'),
            f("«»assert False"),
            f("if x:;; «»raise NotImplementedError()"),
            f('«»raise NotImplementedError("override me")'),
        ],
        [
            f('if x:;; «»raise ValueError("message")'),
            f('if x:;; «»raise NotImplementedError("no zones yet")'),
            f("«»assert x"),
            f("«raise AssertionError→pass»"),
        ],
    ),
    "changes_an_excluded_clause": (
        [
            f("match x:;; case 1: y()«;; case _: typing.assert_never(x)→»"),
            f("try:;; y();;except «OSError→()»:  # pragma: no cover;; return 1"),
        ],
        [
            f("match x:;; «case 1: y();; →»case _: typing.assert_never(x)"),
            f("match x:;; case 1: y()«;; case _: raise ValueError(x)→»"),
            f("«match x:;; case 1: y();; case _: assert False→pass»"),
        ],
    ),
    "leaves_the_encoding_to_the_locale": (
        [f('return open(x, encoding=«"utf-8"→None»)'), f('x.write_text(y«, encoding="utf8"→»)')],
        [f('return open(x, encoding=«"latin-1"→None»)'), f('return y(x, encoding=«"utf-8"→None»)')],
    ),
    "respells_an_encoding": (
        [
            f('return x.encode(«"utf-8"→"UTF-8"»)'),
            f('return str(x, y or «"ascii"→"ASCII"»)'),
            f('return y(encoding=«"utf-8"→"UTF-8"»)'),
            f("return x.decode(name)", 'x, name=«"utf-8"→"UTF-8"»'),
        ],
        [
            f('return x == «"utf-8"→"UTF-8"»'),
            f('return x.encode(«"utf-8"→"XXutf-8XX"»)'),
            f('return x.encode("ascii", «"replace"→"REPLACE"»)'),
            f('name = «"utf-8"→"UTF-8"»;;return x.encode(name), name'),
        ],
    ),
    "changes_case_that_a_pattern_ignores": (
        [
            f(r'return re.match(«r"utf-8[a-f]\d"→r"UTF-8[A-F]\d"», x, re.I | re.S)'),
            f('return re.compile(«"(?i)AB"→"(?i)ab"»)'),
            f('a = ["b"];;a.append(«"c"→"C"»);;p = "^" + "|".join(a);;return re.compile(f"{p}$", flags=re.IGNORECASE)'),
            top('_P = «"a"→"A"»') + f("return re.search(_P, x, re.I)"),
        ],
        [
            f('return re.match(«"a"→"A"», x)'),
            f('return re.match(«"a"→"A"», x, re.I if y else 0)'),
            f('return re.sub(«"a"→"A"», "b", x, re.I)'),
            f('return re.sub("a", «"b"→"B"», x, flags=re.I)'),
            f('return re.compile(«"(?P<A>b)"→"(?P<a>b)"», re.I)'),
            f('return re.compile(«"[A-z]"→"[a-z]"», re.I)'),
            f(r'return re.compile(«r"\d"→r"\D"», re.I)'),
            f('return re.compile("(?-i:" + «"a)"→"A)"», re.I)'),
            f('p = «"a"→"A"»;;return re.compile(p, re.I), re.compile(p)'),
            f('x.append(«"a"→"A"»);;return re.compile("".join(x), re.I)'),
        ],
    ),
    "changes_case_that_is_then_lost": (
        [f('return os.getenv("A", «"no"→"NO"»).lower()'), f('return float(«"inf"→"INF"»)')],
        [f('return os.getenv(«"A"→"a"», "no").lower()'), f('return («"ß"→"SS"»).lower()')],
    ),
    "adds_a_letter_to_strip": (
        [f('return x.rstrip(«"/"→"XX/XX"»)')],
        [f('return x.removesuffix(«"/"→"XX/XX"»)'), f('return x.strip(«"a"→"A"»)')],
    ),
    "splits_further_than_is_read": (
        [f('return x.split(",", «1→2»)[0]'), f('return x.rsplit(","«, maxsplit=1→»)[-1]')],
        [
            f('return x.split(",", «1→2»)[1]'),
            f('return x.split(",", «1→2»)[-1]'),
            f('return x.rsplit(",", «1→2»)[0]'),
            f('return x.«split→rsplit»(",", 1)[0]'),
            f('return x.split(",", «1→None»)[0]'),
            f('return x.split(",", «1→2»)'),
        ],
    ),
    "gives_the_default": (
        [
            f("return x.get(y«, None→»)"),
            f('return open(x«, "r"→»)'),
            f("return json.dumps(x«, indent=None→»)"),
            f("return range(«0, →»x)"),
            f("return int(x«, 10→»)"),
            G + f("return g(x«, size=3→»)"),
            top("class A:;; def m(self, a, b=-1): ...;; def n(self):;;  return self.m(1«, -1→»)"),
        ],
        [
            f("return x.pop(y«, None→»)"),
            f('return getattr(x, "a"«, None→»)'),
            f("return y(x«, None→»)"),
            f("return x.get(«y, →»None)"),
            f("print(x«, None→»)"),
            G + f("return g(x«, size=4→»)"),
            "@wrap\n" + G + f("return g(x«, size=3→»)"),
            top("def g(a, b=[]): ...") + f("return g(x«, []→»)"),
            top("def g(a, b=c()): ...") + f("return g(x«, ...→»)"),
        ],
    ),
    "gives_another_name": (
        [
            top("WORD = re.compile('a', «re.IGNORECASE | re.MULTILINE→re.I | re.M»)"),
            top("import datetime as dt;;ZONE = «dt.UTC→dt.timezone.utc»"),
            top("FAULTS = (KeyError, «OSError→IOError»)"),
        ],
        [
            top("WORD = re.compile('a', «re.I→re.M»)"),
            top("FLAG = «re.gone→re.lost»"),
            top("from shop import IOError;;FAULTS = (KeyError, «OSError→IOError»)"),
        ],
    ),
    "exits_with_success": ([f("sys.exit(«0→None»)")], [f("sys.exit(«1→None»)"), f("sys.exit(«0→1»)")]),
    "changes_zip_strictness": (
        [f("return zip(x, y, strict=«False→True»)"), f("return zip(*x«, strict=True→»)")],
        [f("return zip(«x, →»y, strict=True)"), f("return y(x, strict=«True→False»)")],
    ),
    "is_only_tested": (
        [
            f("found = «False→None»;;for a in x:;; found = True;;if not found:;; y()"),
            f('best = «None→""»;;if x:;; best = y();;if best:;; y(best);;return best or 1'),
            f('kind = «None→""»;;if x:;; kind = y();;return kind == "file"'),
            f("return sorted(x, reverse=«False→None»)"),
            f('if x.get("a"«, False→»):;; y()'),
            f('return getattr(x, "a", «""→None») or y'),
            G + f("return g(x, «False→None»)"),
            top("def _ok():;; return «False→None»") + f("if _ok():;; y()"),
            top("def __exit__(self, *a):;; return «False→None»"),
            f("self._done = «False→None»") + top("def g(self):;; return 1 if self._done else 2"),
        ],
        [
            f("found = «False→None»;;return found"),
            f("found = «False→True»;;if found:;; y()"),
            f("found = «False→None»;;return found and x"),
            f('best = «None→""»;;if best is None:;; y()'),
            f('best = «None→""»;;return best == ""'),
            f("n = «0→None»;;n += 1;;if n:;; y()"),
            f("n = «0→None»;;return y(**locals())"),
            f("a = x;;if a:;; a = «0→None»;; y(a)"),
            f("return y(x, strict=«False→None»)"),
            f('return x.get("a", «False→None»)'),
            f("return «False→None»"),
            f("self.done = «False→None»;;if self.done:;; y()"),
            f("self._done = «False→None»"),
            f("global n;;n = «0→None»"),
            top("def _ok():;; return «False→None»") + f("y(_ok)"),
            top("LIMIT = «0→None»"),
            top("class A:;; limit = «0→None»"),
        ],
    ),
    "is_overwritten_before_use": (
        [
            f("a = «0→1»;;if x:;; a = 2;;elif y:;; a = 3;;else:;; raise E;;return a"),
            f("«a = None→pass»;;try:;; a = y();;except E:;; return 0;;return a"),
        ],
        [
            f("a = «0→1»;;if x:;; a = 2;;return a"),
            f("a = «0→1»;;a = a + 1;;return a"),
            f("a = «y()→None»;;a = 2;;return a"),
            f("a = «0→1»;;try:;; a = y();;except E:;; pass;;return a"),
            f("try:;; a = «0→1»;; a = y();;finally:;; x(a)"),
            f("g = lambda: a;;a = «0→1»;;g();;a = 2"),
            f("for b in x:;; a = «0→1»;; if b:;;  break;; a = 2;;return a"),
        ],
    ),
    "jumps_to_the_same_place": (
        [
            f("for a in x:;; try:;;  y();; except E:;;  «continue→pass»"),
            f("if x:;; y();; «return None→pass»"),
            f("for a in x:;; if y(a):;;  «break→return»"),
            f("if x:;; y();; «return False→pass»;;return False"),
        ],
        [
            f("for a in x:;; if a:;;  «continue→pass»;; y()"),
            f("for a in x:;; y();; «continue→break»"),
            f("for a in x:;; y();; «return→pass»"),
            f("for a in x:;; «break→return»;;y()"),
            f("for b in y:;; for a in x:;;  «break→return»"),
            f("for b in y:;; for a in x:;;  y();;  «continue→break»"),
            f("try:;; «return→pass»;;except E:;; pass;;else:;; y()"),
            f("try:;; y();;finally:;; «return→pass»"),
            f("«return 1→pass»"),
            f("«return→raise AssertionError»"),
        ],
    ),
    "moves_the_edge_of_a_clamp": (
        [
            f("if x «<→<=» 0:;; x = 0;;return x"),
            f("return x if x «>→>=» y else y"),
            f("if len(x) «>→>=» y:;; return y;;return len(x)"),
        ],
        [
            f("if x «<→<=» 0:;; x = 1;;return x"),
            f("if x «>→>=» y:;; y = x;; self.best = 1"),
            f("if x «<→<=» 0:;; x = 0;;else:;; y()"),
            f("return x() if x() «>→>=» y else y"),
        ],
    ),
    "changes_wording": (
        [f('raise E(«"bad one"→"BAD ONE"»)'), f('«log.info("a")→pass»'), top('log = getLogger(«"a"→None»)')],
        [
            f('«raise E("bad one")→pass»'),
            f('«raise E("bad one")→raise AssertionError»'),
            f('if x:;; «log.info("a")→raise AssertionError»'),
            f('if x:;; «»log.info("a")'),
            top("N = len(N) + «1→2»"),
        ],
    ),
    "changes_a_named_message": (
        [
            top('_BAD = «"bad one"→"BAD ONE"»') + f("raise E(_BAD)"),
            f('x.raise_any(«"bad one"→"BAD ONE"»)'),
            top('def g(sign):;; raise E(f"too big for {sign}")') + f('g(«">>"→None»)'),
        ],
        [
            top("def g(sign):;; raise E(sign)") + f('g(«">>"→"XX>>XX"»)'),
            top('def g(sign):;; if sign == ">>":;;  raise E(f"too big for {sign}")') + f('g(«">>"→None»)'),
            top('_BAD = «"bad one"→"BAD ONE"»') + f("if x == _BAD:;; raise E(_BAD)"),
            f('x.fail(«"required"→"REQUIRED"»)'),
            f('x.failover(«"bad one"→"BAD ONE"»)'),
        ],
    ),
    "changes_what_an_error_quotes": (
        [f("raise KeyError(«x→None»)")],
        [f("raise StopIteration(«x→None»)"), f("raise SystemExit(«x→None»)"), f("raise Status(«x→None»)")],
    ),
    "changes_what_an_own_error_says": (
        [
            OWN_ERROR.format("ValueError", "f'{n} left'", "") + f("raise Short(«x→None»)"),
            OWN_ERROR.format("ValueError", "«f'{n} left'→None»", ""),
            top("class Bad(Exception): ...") + OWN_ERROR.format("Bad", "n", "self.message = «f'{n} left'→None»"),
        ],
        [
            OWN_ERROR.format("ValueError", "f'{n} left'", "self.n = n") + f("raise Short(«x→None»)"),
            OWN_ERROR.format("ValueError", "n", "") + f("raise Short(«x→None»)"),
            OWN_ERROR.format("Label", "«f'{n} left'→None»", ""),
            OWN_ERROR.format("Label", "n", "self.message = «f'{n} left'→None»"),
            OWN_ERROR.format("ValueError", "n", "self.message = «n→None»"),
            OWN_ERROR.format("ValueError", "n", "self.message = f'{n «-→+» 1} left'"),
        ],
    ),
    "makes_a_hash_constant": (
        [top("def __hash__(self):;; return hash(«(self.a, 1)→None»)")],
        [f("return hash(«x→None»)"), top("def __hash__(self):;; return hash(self.a.«lower→upper»())")],
    ),
    "changes_a_cause": ([f("raise E(x) from y(«1→2»)")], [f("raise E(«1→2») from y")]),
    "changes_diagnostic_output": (
        [
            f("print(«x→None», file=sys.stderr)"),
            f("if x «>→>=» 1:;; click.echo(x, err=True)"),
            f("«traceback.print_exc()→pass»"),
            f('warn_deprecated("f", «2→3»)'),
            f('start = time.time();;y();;spent = time.time() «-→+» start;;self.statsd.timing("f", spent)'),
        ],
        [
            f("print(«x→None»)"),
            f("print(x, file=«sys.stderr→None»)"),
            f("«print(y(), file=sys.stderr)→pass»"),
            f("if x «>→>=» 1:;; print(x, file=sys.stderr);; return 1"),
            f("«remove_deprecated(x)→pass»"),
            f("self.stock.increment(«1→2»)"),
            f("a = x «-→+» 1;;print(a, file=sys.stderr);;return a"),
        ],
    ),
    "changes_a_stacklevel": (
        [f("y(x, stacklevel=«2→3»)"), f("y(x«, stacklevel=2→»)")],
        [f("y(«x, →»stacklevel=2)")],
    ),
    "changes_help": (
        [
            f('x.add_argument("-n", help=«"a"→"A"»)'),
            f('return click.Option(["-n"]«, help="a"→»)'),
            f('return CharField(help_text=«"Your name."→None»)'),
            top('class Command:;; help = «"Sums up."→None»'),
            f('about = «"Sums up."→None»;;return ArgumentParser(epilog=about + x)'),
        ],
        [
            f('about = «"Sums up."→None»;;x.add_argument("-n", help=about, default=about)'),
            f('x.add_argument("-n", default=«1→2», help="a")'),
            f('return Item(description=«"a b"→"A B"»)'),
            f("return y(doc=«x→None»)"),
            f("return y(help=«x→None»)"),
            f('return y(doc=«"a b"→None»)'),
        ],
    ),
    "changes_an_indent": (
        [f("return json.dumps(x, indent=«2→3»)"), f("json.dump(x, y«, indent=2→»)")],
        [f("return json.dumps(«x→None», indent=2)"), f("y(x, indent=«2→3»)"), f("json.dumps(x, indent=«y→None»)")],
    ),
    "changes_a_label": (
        [top('__version__ = «"1"→None»'), f("__tracebackhide__ = «True→False»")],
        [top('class A:;; __slots__ = («"a"→"A"»,)')],
    ),
    "changes_a_type_declaration": (
        [top('T = TypeVar(«"T"→"t"»)'), top("A: TypeAlias = «int | str→None»")],
        [top('A: TypeAlias = typing.Literal[«"a"→"A"»]')],
    ),
    "declines_another_type": (
        [top("class A:;; def __eq__(self, x):;;  «»return NotImplemented")],
        [top("class A:;; def __eq__(self, x):;;  «»return False")],
    ),
    "is_in_a_repr": (
        [top("class A:;; def __repr__(self):;;  «»return y(1)")],
        [top("class A:;; def __str__(self):;;  «»return y(1)"), top("def __repr__(self):;; return y(«1→2»)")],
    ),
}
REASONS = {rule.holds.__name__: rule.reason for rule in RULES}


@pytest.fixture(autouse=True)
def utf8_locale(monkeypatch):
    monkeypatch.setattr(locale, "getpreferredencoding", lambda do_setlocale=True: "UTF-8")


@pytest.mark.parametrize(("rule", "source"), [(rule, each) for rule, (hits, _) in CASES.items() for each in hits])
def test_covered(side, rule, source):
    assert getattr(side.ask(HEAD + source), "reason", None) == REASONS[rule]


@pytest.mark.parametrize("source", [each for _, misses in CASES.values() for each in misses])
def test_near_miss(side, source):
    assert side.ask(HEAD + source) is None


def test_code_that_is_too_deep_to_read_is_not_exempt(side):
    links = "".join(f"a{n + 1} = a{n};;" for n in range(100))
    source = f(f"a0 = «False→None»;;{links}if a100:;; y()")
    assert side.ask(source)
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 60)
    try:
        assert side.ask(source) is None
    finally:
        sys.setrecursionlimit(usual)


def test_every_rule_has_cases():
    assert set(REASONS) - set(CASES) == {"is_omitted_from_coverage", "is_auxiliary_file"}  # these depend on the path


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("from ._compat import OTHER", "OTHER"),
        ("from shop._compat import OTHER as O", "O"),
        ("from . import _compat", "_compat.OTHER"),
        ("from . import OTHER", "OTHER"),
    ],
)
def test_an_imported_constant_is_followed(side, line, name):
    source = top(line) + f(f"if {name}:;; «»y()")
    side.write("src/shop/__init__.py", "from ._compat import OTHER\n")
    side.write("src/shop/_compat.py", HEAD)
    assert side.ask(source, "src/shop/a.py").reason == REASONS["is_for_another_environment"]
    side.write("src/shop/_compat.py", "OTHER = False\n")
    assert side.ask(source, "src/shop/a.py") is None


def test_a_private_name_that_another_file_uses_is_not_followed(side):
    source = f("self._done = «False→None»;;if self._done:;; y()")
    assert side.ask(source)
    side.write("shop/b.py", "def g(a):\n    return a._done\n")
    assert side.ask(source) is None


def test_examples_need_not_be_run_unless_they_are_a_package(side):
    assert side.ask(f("«»y()"), "examples/app/a.py").reason == REASONS["is_auxiliary_file"]
    assert side.ask(f("y(«1→2»)"), "examples/app/a.py") is None
    assert side.ask(f("«»y()"), "shop/tools/a.py") is None
    side.write("tools/__init__.py", "")
    assert side.ask(f("«»y()"), "tools/a.py") is None
