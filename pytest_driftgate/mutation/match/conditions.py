"""One spelling for conditions that Python lets us write in several ways. For comparing only."""

import ast
from itertools import pairwise

_OPPOSITES: dict[type, ast.cmpop] = {
    ast.NotEq: ast.Eq(),
    ast.IsNot: ast.Is(),
    ast.NotIn: ast.In(),
    ast.GtE: ast.Lt(),
    ast.LtE: ast.Gt(),
}


def plainer(condition: ast.expr) -> ast.expr | None:
    """One step towards `not`, `and` and `or` over single tests with `==`, `is`, `in`, `<` or `>`. None at the end."""
    match condition:
        case ast.Call(func=ast.Name(id="bool"), args=[inner]):
            return inner
        case ast.Call(func=ast.Name(id="isinstance") as check, args=[value, ast.Tuple(elts=kinds)]):
            return _any_of([ast.Call(check, [value, kind], []) for kind in kinds])
        case ast.Call(func=ast.Attribute(attr="startswith" | "endswith") as check, args=[ast.Tuple(elts=texts)]):
            return _any_of([ast.Call(check, [text], []) for text in texts])
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            return _plainer_comparison(left, operator, right)
        case ast.Compare(left=first, ops=operators, comparators=rest):
            links = zip(pairwise([first, *rest]), operators, strict=True)
            return ast.BoolOp(ast.And(), [ast.Compare(left, [operator], [right]) for (left, right), operator in links])
    return None


def condition_of_a_pattern(subject: ast.expr, pattern: ast.pattern) -> ast.expr | None:
    """None for a pattern that takes its subject apart."""
    match pattern:
        case ast.MatchValue(value=value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(value=singleton):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(singleton)])
        case ast.MatchClass(cls=kind, patterns=[], kwd_patterns=[]):
            return ast.Call(ast.Name("isinstance"), [subject, kind], [])
        case ast.MatchAs(pattern=None, name=None):
            return ast.Constant(True)
        case ast.MatchOr(patterns=patterns):
            conditions = [condition_of_a_pattern(subject, one) for one in patterns]
            return _any_of(list(filter(None, conditions))) if all(conditions) else None
    return None


def _plainer_comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.expr | None:
    """The operands keep their places, as they must for an operator to be old."""
    if isinstance(operator, ast.In) and isinstance(right, ast.Tuple | ast.List | ast.Set):
        return _any_of([ast.Compare(left, [ast.Eq()], [member]) for member in right.elts])
    if opposite := _OPPOSITES.get(type(operator)):
        return ast.UnaryOp(ast.Not(), ast.Compare(left, [opposite], [right]))
    return None


def _any_of(conditions: list[ast.expr]) -> ast.expr:
    return ast.BoolOp(ast.Or(), conditions)
