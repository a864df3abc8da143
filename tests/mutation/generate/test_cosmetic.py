"""Which of real mutmut's mutants change only what is logged, warned of or said in an exception."""

import pytest

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.cosmetic import without_wording
from pytest_driftgate.mutation.generate.generator import MutantGenerator
from pytest_driftgate.mutation.generate.mutmut_config import MutmutConfig
from pytest_driftgate.mutation.source import SourceFile, code_of, parse_definition


@pytest.fixture(scope="module")
def kinds_in(tmp_path_factory):
    generator = MutantGenerator(tmp_path_factory.mktemp("mutmut"), MutmutConfig(), Budget(600))

    def kinds(body):
        source = "async def f(self, n):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
        return {mutant.cosmetic for mutant in generator.mutants(SourceFile("a.py", source.encode()).functions[0])}

    yield kinds
    generator.close()


@pytest.mark.parametrize(
    "body",
    [
        'warnings.warn("old", DeprecationWarning, stacklevel=2)',
        'message = f"old {n}"\nwarn(message)',
        'logger.bind(n=n).success("done")',
        'await log.ainfo("done", n=n)',
        'structlog.get_logger().msg("done")',
        'self.appLogger.info("done")',
        'log = logging.getLogger("shop")\nlog.info("done")',
        'if n > 100:\n    logger.warning("big")',
        'for i, item in enumerate(n):\n    logger.debug("%s", item)',
        'start = time.monotonic()\nspent = time.monotonic() - start\nlogger.info("%s", spent)',
        'message: str = "bad"\nmessage += " indeed"\nraise ValueError(message)',
        'names = ", ".join(sorted(n))\nmessage = "bad: %s" % names\nraise ValueError(message)',
        'raise ValueError("one" if n else "none")',
        "raise ValueError(TEMPLATE.format(n + 1))",
        'raise ValueError(textwrap.dedent("bad one").strip())',
        'return cast("list[int]", n)',
        'n.add_note("while reading")',
    ],
)
def test_only_words(kinds_in, body):
    assert kinds_in(body) == {True}


@pytest.mark.parametrize(
    "body",
    [
        'saved = save(n)\nlogger.info("%s", saved)',
        'if not save(n):\n    logger.error("lost")',
        'if n > 100:\n    logger.warning("big")\n    return',
        'text = "a"\nlogger.info(text)\nreturn text',
        'global LAST\nLAST = "a"\nlogger.info(LAST)',
        'n += [1]\nlogger.info("%s", n)',
        'self.log.append("done")',
        "return cast(int, n + 1)",
        "return cast(self.price, Integer)",
        'self.warn("done")',
        "if n > 1:\n    pass",
        'code = "E1"\nraise Refused("bad one", code=code)',
    ],
)
def test_behaviour_beside_the_words(kinds_in, body):
    assert False in kinds_in(body)


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ('raise OSError(2, "not there")', 'raise OSError(2, f"{n} is not there") from error', True),
        ('raise Refused(404, detail="no one")', 'raise Refused(404, detail="nobody here")', True),
        ('raise OSError(2, "not there")', 'raise OSError(3, "not there")', False),
        ("assert n > 1", 'assert n > 1, "too few"', True),
        ("return n + 1", "return cast(int, n + 1)", True),
        ("return Integer", "return cast(n, Integer)", False),
    ],
)
def test_statement_without_its_wording(one, other, is_alike):
    functions = [parse_definition(f"def f(n):\n    {body}") for body in (one, other)]
    first, second = (code_of(without_wording(function, function.body[0])) for function in functions)
    assert (first == second) == is_alike
