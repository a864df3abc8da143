"""Real mutmut's mutants, and the probes that are written beside them."""

from textwrap import dedent

import pytest

from pytest_driftgate.mutation.budget import Budget, OutOfTime
from pytest_driftgate.mutation.generate.alternatives import alternatives
from pytest_driftgate.mutation.generate.generator import MutantGenerator
from pytest_driftgate.mutation.generate.mutants import identify
from pytest_driftgate.mutation.generate.mutmut_config import MutmutConfig
from pytest_driftgate.mutation.generate.own_edits import dropped
from pytest_driftgate.mutation.run.probes import Probes, line_shift
from pytest_driftgate.mutation.source import SourceFile, Value


@pytest.fixture(scope="module")
def mutants_of(tmp_path_factory):
    generator = MutantGenerator(tmp_path_factory.mktemp("mutmut"), MutmutConfig(), Budget(600))
    yield lambda text: generator.mutants(SourceFile("a.py", dedent(text).encode()).functions[0])
    generator.close()


@pytest.mark.parametrize(
    ("body", "cosmetic"),
    [
        ('self._logger.debug("n is %s", n + 1)', {True}),
        ('raise ValueError(f"bad {n + 1}")', {True}),
        ('message = "bad"; raise ValueError(message)', {True}),
        ('message = "bad"; raise ValueError(message, n[message])', {True, False}),
        ('raise Refused("bad", status=404)', {True, False}),
        ("raise KeyError(n)", {False}),
        ('catalog.info("n")', {False}),
        ("math.log(n + 1)", {False}),
    ],
)
def test_cosmetic(mutants_of, body, cosmetic):
    assert {mutant.cosmetic for mutant in mutants_of(f"def f(self, n):\n    {body}\n")} == cosmetic


@pytest.mark.parametrize(
    ("condition", "diffs"),
    [
        (
            'a == "é" or (b or c)',
            ['-if a == "é" or (b or c):\n+if (b or c):', '-if a == "é" or (b or c):\n+if a == "é":'],
        ),
        ("(\n a  # or not\n and b\n and c\n)", ["- a  # or not\n- and b\n+ b", "- and b", "- and c"]),
        ("a \\\n and b", ["-if a \\\n- and b:\n+if b:", "-if a \\\n- and b:\n+if a :"]),
    ],
)
def test_the_diff_of_a_dropped_operand_shows_nothing_else(condition, diffs):
    function = SourceFile("a.py", f"def f(a, b, c):\n if {condition}:\n  pass\n".encode()).functions[0]
    edits = [dropped(function, one) for one in alternatives(function.node.body[0])]
    made = [mutant.diff.replace(" if", "if") for mutant in identify(function, edits)]
    assert made[: len(diffs)] == diffs


def test_fingerprints_are_distinct_and_lapse_with_the_statement(mutants_of):
    def fingerprints(second):
        return [m.fingerprint for m in mutants_of(f"def f(a):\n    if a:\n        return 1\n    return {second}\n")]

    assert len(set(fingerprints(1))) == 2
    assert [a == b for a, b in zip(fingerprints(1), fingerprints(2), strict=True)] == [True, False]


def test_pragma_region_that_starts_outside_the_function(mutants_of):
    source = """
        # pragma: no mutate start
        def f(a):
            a += 1
            # pragma: no mutate end
            return 5
    """
    assert [mutant.diff for mutant in mutants_of(source)] == ["-    return 5\n+    return 6"]


def test_mutant_keeps_the_encoding_of_its_file():
    file = SourceFile("a.py", "# coding: latin-1\r\nNAME = 'é'\r\n".encode("latin-1"))
    assert file.encode(file.lines) == "# coding: latin-1\nNAME = 'é'\n".encode("latin-1")


@pytest.mark.parametrize("top", ["", '"""Doc."""\nfrom __future__ import annotations\n', "import os\n"])
def test_probes_change_neither_behaviour_nor_lines(tmp_path, monkeypatch, top):
    source = top + dedent('''\
        def f(items):
            """Doc."""
            seen = ["é"]; seen.append(0)
            for item in *items, 3:
                if (half := item / 2) > 1: seen.append(half)
                elif(item): continue
                else: raise ValueError
            with (memoryview(b"") as a, memoryview(b"") as b):
                match len(a), len(b):
                    case 0, 0: return seen
    ''')
    file = SourceFile("a.py", source.encode())
    probes, hits, module = Probes(file.functions), tmp_path / "hits", {}
    hits.write_bytes(bytes(len(probes)))
    monkeypatch.setattr("builtins._driftgate_hit", None, raising=False)
    exec(probes.content(file, hits), module)
    assert (module["f"]([1]), module["f"].__doc__) == (["é", 0, 1.5], "Doc.")
    assert module["f"].__code__.co_firstlineno == file.functions[0].first_line + line_shift(file)
    assert hits.read_bytes().count(0) == 1  # the raise


def test_only_a_sample_of_a_long_table_is_mutated_and_none_after_the_budget(tmp_path):
    file = SourceFile("a.py", ("TABLE = [\n" + "    (1, 2, 3, 4),\n" * 1000 + "]\n").encode())
    value = Value.of(file, "TABLE", file.module.body[0])
    budget = Budget(600)
    generator = MutantGenerator(tmp_path, MutmutConfig(), budget)
    try:
        lines = [mutant.line for mutant in generator.mutants(value)]
        assert len(lines) < 20
        assert min(lines) < 100 < 900 < max(lines)
        budget.cancel()
        with pytest.raises(OutOfTime):  # mutmut's answer is known by now, so only the reading of it can stop
            generator.sample(value, range(1, 1003))
    finally:
        generator.close()
