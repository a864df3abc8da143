"""Splitting the mutants among machines, and joining their results into one verdict."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.mutation.floor import Policy, conclude
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict


def merge_shards(results: Mapping[str, MutationResult | None]) -> MutationResult:
    """`results` are by the name of their report."""
    parts = {}
    for name, result in results.items():
        if result is not None and result.verdict in (MutationVerdict.ERROR, MutationVerdict.NOT_RUN):
            raise MeasureError(f"{name} measured nothing ({result.verdict}): {' '.join(result.reasons)}")
        if result is None or result.shard is None:
            raise InputError(f"{name} is not the report of a shard that ran. Make each with --mutation-shard=K/N.")
        parts[name] = result, result.shard
    first_name, (first, first_shard) = next(iter(parts.items()))
    for name, (_, shard) in parts.items():
        if (shard.count, shard.subject) != (first_shard.count, first_shard.subject):
            raise InputError(
                f"{name} and {first_name} differ in their code, base, scope, settings, approvals or number of shards."
            )
    seen = Counter(shard.number for _, shard in parts.values())
    if doubled := [str(number) for number, times in seen.items() if times > 1]:
        raise InputError(f"Shard {', '.join(doubled)} of {first_shard.count} was given more than once.")
    if len(seen) < first_shard.count:
        missing = [str(number) for number in range(1, min(first_shard.count, 1000) + 1) if number not in seen]
        raise InputError(f"Shard {', '.join(missing)} of {first_shard.count} is missing.")

    in_order = sorted(parts.values(), key=lambda part: part[1].number)
    policy = Policy(first.thresholds or Policy.thresholds, first.strict_ratchet, first_shard.unmeasured_blocks)
    mutants = sorted((m for result, _ in in_order for m in result.mutants), key=lambda m: (m.path, m.line))
    unmeasured = tuple(dict.fromkeys(place for result, _ in in_order for place in result.unmeasured))
    return replace(
        conclude([fate for _, shard in in_order for fate in shard.fates], tuple(mutants), unmeasured, policy),
        base=first.base,
        fence=min((result.fence for result, _ in in_order), key=len),  # the weakest
        untested=first.untested,
        scope=first.scope,
        targets=first.targets,
        left_out=tuple(dict.fromkeys(test for result, _ in in_order for test in result.left_out)),
    )
