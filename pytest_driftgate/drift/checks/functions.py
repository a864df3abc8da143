"""Checks what a plan says about a function that exists: its signature, and the order of its calls."""

import ast

from pytest_driftgate.drift.checks.outcome import Outcome, reinterpreted
from pytest_driftgate.plan.claims.claim import NameClaim
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.repo.signature import Signature
from pytest_driftgate.repo.tree import Place, Tree


def check_signature(
    now: Tree, claim: NameClaim, place: Place, function: FunctionNode, earlier: ast.stmt | None
) -> Outcome | None:
    if claim.signature is None:
        return None
    claimed = Signature.parse(claim.signature.arguments)
    actual = Signature.of(function)
    if claimed is None or actual is None or not claimed.names or actual.is_described_by(claimed):
        return None
    # Brackets may hold an example of a call, unless the plan or history says that they are the signature.
    before = Signature.of(earlier)
    was_right = before is not None and before.is_described_by(claimed)
    if not was_right and not claim.signature.is_stated:
        return None
    reading = f"Go by the code: `{function.name}` takes ({', '.join(actual.names)}), not ({', '.join(claimed.names)})."
    return reinterpreted(now.quote(place), reading, place)


def check_call_order(now: Tree, claim: NameClaim, place: Place, function: FunctionNode) -> Outcome | None:
    for order in claim.call_orders:
        early_calls = _ends_of_calls(function, order.early)
        late_calls = _ends_of_calls(function, order.late)
        # The order is wrong only if no call of the one comes before any call of the other.
        if early_calls and late_calls and min(early_calls) > max(late_calls):
            first_line, _ = max(late_calls)
            second_line, _ = min(early_calls)
            first, second = Place(place.path, first_line), Place(place.path, second_line)
            reading = f"Go by the code: `{function.name}` calls `{order.late}` before `{order.early}`."
            return reinterpreted(f"{now.quote(first)} comes before {now.quote(second)}", reading, place)
    return None


def _ends_of_calls(function: FunctionNode, callee: str) -> list[tuple[int, int]]:
    """Line and column. Ends, because in `a(b())` the inner call is made first."""
    ends = []
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == callee:
            ends.append((node.end_lineno or 0, node.end_col_offset or 0))
    return ends
