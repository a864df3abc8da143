"""Keeps the cases that pass twice in new processes, fail on their mutants, and disturb no other test."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pytest_driftgate.suggest.inside.found import Found
from pytest_driftgate.suggest.inside.nodes import PRINTED, source
from pytest_driftgate.suggest.jobs import Jobs
from pytest_driftgate.suggest.writing.body import comparison_of, needs_of
from pytest_driftgate.suggest.writing.imports import helpers_of, import_block
from pytest_driftgate.suggest.writing.module import Module

Cases = dict[str, list[Found]]
"""By the path of the file that they go into."""
Writer = Callable[[str, Sequence[Found], bool], Module]
"""Gets a path, its cases, and whether to join those that are alike."""

# With the three other processes, a set of two members keeps its order by chance once in a thousand times.
_MORE_HASH_SEEDS = range(3, 11)
_TIME_ZONES = ("AAA+11", "BBB-13")


@dataclass
class Proof:
    jobs: Jobs
    write: Writer
    failures: dict[str, str] = field(default_factory=dict)
    """For each mutant whose case was dropped, why, as a clause."""

    def proven(self, cases: Cases, import_path: Sequence[str], old_files: Sequence[str]) -> dict[str, Module]:
        cases = self._that_kill(cases)
        cases = self._that_are_steady(cases, import_path)
        while cases:
            modules = {path: self.write(path, found, True) for path, found in cases.items()}
            files = {path: module.text for path, module in modules.items()}
            tests = _by_name(modules)
            answer = self.jobs.prove(files, 2, then=old_files)
            dropped = {name: "failed on the real code" for name in tests if name not in answer["passed"]}
            if answer["old_failures"] and not dropped:
                disturbing = self._disturbing(files, list(tests), old_files, set(answer["old_failures"]))
                dropped = dict.fromkeys(disturbing, "left a state behind that fails another test")
            if not dropped:
                return modules
            cases = self._less(cases, {case: why for name, why in dropped.items() for case in tests[name]})
        return {}

    def _that_kill(self, cases: Cases) -> Cases:
        modules = {path: self.write(path, found, False) for path, found in cases.items()}
        tests = {name: case for name, [case] in _by_name(modules).items()}
        claims = {name: list(case.kills) for name, case in tests.items()}
        answer = self.jobs.prove({path: module.text for path, module in modules.items()}, 1, claims=claims)
        kills = set(map(tuple, answer["kills"]))
        proven: Cases = {}
        for name, case in tests.items():
            if name in answer["writers"] or name not in answer["passed"]:
                why = "changed a file" if name in answer["writers"] else "failed on the real code"
                self.failures |= dict.fromkeys([*case.kills, *case.reaches], why)
                continue
            confirmed = {key: other for key, other in case.kills.items() if (name, key) in kills}
            self.failures |= dict.fromkeys(case.kills.keys() - confirmed.keys(), "passed on the mutant too")
            if confirmed or case.reaches:
                proven.setdefault(name.rpartition("::")[0], []).append(replace(case, kills=confirmed))
        return proven

    def _that_are_steady(self, cases: Cases, import_path: Sequence[str]) -> Cases:
        """Under other hash seeds and time zones, and without pytest, which would take longer to start."""
        replayed = [case for found in cases.values() for case in found if _can_be_replayed(case)]
        dropped: dict[Found, str] = {}
        for seed in _MORE_HASH_SEEDS:
            variables = {"PYTHONHASHSEED": str(seed), "TZ": _TIME_ZONES[seed % len(_TIME_ZONES)]}
            dropped |= self._unsteady([case for case in replayed if case not in dropped], import_path, variables)
        return self._less(cases, dropped)

    def _unsteady(
        self, waiting: Sequence[Found], import_path: Sequence[str], variables: Mapping[str, str]
    ) -> dict[Found, str]:
        """Each with its reason. After one that gives no answer, the rest go on in a new process."""
        found = {}
        while waiting:
            answers = self.jobs.replay({"import_path": import_path, "cases": list(map(_as_script, waiting))}, variables)
            for case, holds in zip(waiting, answers, strict=False):
                if not holds:
                    found[case] = "depends on hash order or the time zone"
            if len(answers) < len(waiting):
                found[waiting[len(answers)]] = "did not finish under another hash seed and time zone"
            waiting = waiting[len(answers) + 1 :]
        return found

    def _disturbing(
        self, files: Mapping[str, str], names: Sequence[str], old_files: Sequence[str], failures: set[str]
    ) -> list[str]:
        """The new tests after which an old one fails that passes by itself."""

        def failures_after(name: str) -> set[str]:
            return set(self.jobs.prove(files, 2, then=old_files, only=name)["old_failures"])

        anyway = failures_after("")
        if failures <= anyway:
            return []
        return [name for name in names if len(names) > 1 and not failures_after(name) <= anyway] or list(names)

    def _less(self, cases: Cases, dropped: Mapping[Found, str]) -> Cases:
        for case, why in dropped.items():
            self.failures |= dict.fromkeys([*case.kills, *case.reaches], why)
        kept = {path: [case for case in found if case not in dropped] for path, found in cases.items()}
        return {path: found for path, found in kept.items() if found}


def _by_name(modules: Mapping[str, Module]) -> dict[str, list[Found]]:
    return {f"{path}::{name}": found for path, module in modules.items() for name, found in module.tests.items()}


def _can_be_replayed(case: Found) -> bool:
    return comparison_of(case.outcome) in ("==", "is") or bool(case.outcome.message)


def _as_script(case: Found) -> dict[str, str]:
    needs = [node for node in needs_of(case) if source(node) != "pytest"]
    *steps, last = case.program
    before = [import_block(needs, ()), *helpers_of(needs)]
    before += [
        source(one) if one.parts[0].kind in ("assign", "delete") else f"{one.text} = {source(one)}" for one in steps
    ]
    subject = "_printed()" if last.parts[0] == PRINTED else source(last)
    is_value = case.outcome.kind == "value" and case.outcome.node
    check = f"assert ({subject}) == {source(case.outcome.node)}" if is_value and case.outcome.node else subject
    return {"before": "\n".join(before), "last": check, "message": case.outcome.message}
