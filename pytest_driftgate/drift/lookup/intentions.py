"""What a plan as a whole means to make and to remove. What it makes or removes itself is never a gap."""

import posixpath
from collections import defaultdict

from pytest_driftgate.drift.lookup.resolve import normal, same_tail
from pytest_driftgate.plan.claims.extract import Claims
from pytest_driftgate.plan.claims.mention import ClaimedAction, Kind, Mention
from pytest_driftgate.repo.paths import is_test_path


class Intentions:
    def __init__(self, claims: Claims) -> None:
        self._sketched = claims.sketched
        self._paths: defaultdict[str, dict[tuple[str, ClaimedAction, bool], Mention]] = defaultdict(dict)
        self._names: defaultdict[str, dict[tuple[ClaimedAction, bool, bool], Mention]] = defaultdict(dict)
        may_create = any(m.action in (ClaimedAction.CREATE, ClaimedAction.TOUCH) for m in claims.mentions)
        self.adds_code = may_create or bool(claims.sketched)
        for mention in claims.mentions:
            if mention.kind is Kind.PATH:
                path = normal(mention.target)
                self._paths[posixpath.basename(path)].setdefault((path, mention.action, mention.firm), mention)
            elif mention.kind in (Kind.NAME, Kind.REQUIREMENT):
                self._names[mention.name].setdefault((mention.action, mention.firm, not mention.before), mention)

    def of_path(self, spelling: str) -> list[Mention]:
        """One mention for each different thing that the plan says of a file, however it spells the path."""
        path = normal(spelling)
        namesakes = self._paths.get(posixpath.basename(path), {})
        return [mention for (other, _, _), mention in namesakes.items() if same_tail(path, other)]

    def of_name(self, name: str) -> list[Mention]:
        return list(self._names.get(name, {}).values())

    def creates_path(self, spelling: str) -> bool:
        return any(m.asserts_creation for m in self.of_path(spelling))

    def may_create_path(self, spelling: str) -> bool:
        could = (
            ClaimedAction.CREATE,
            ClaimedAction.DISOWNED,
            *((ClaimedAction.TOUCH,) if is_test_path(spelling) else ()),
        )
        in_new_folder = any(
            m.action is ClaimedAction.CREATE for folder in _folders(spelling) for m in self.of_path(folder)
        )
        return in_new_folder or any(m.action in could for m in self.of_path(spelling))

    def removes_path(self, path: str) -> bool:
        in_removed_folder = any(m.removes and m.firm for folder in _folders(path) for m in self.of_path(folder))
        return in_removed_folder or any(m.removes for m in self.of_path(path))

    def creates_name(self, name: str) -> bool:
        return any(m.asserts_creation for m in self.of_name(name))

    def may_create_name(self, name: str) -> bool:
        return any(m.action is ClaimedAction.CREATE for m in self.of_name(name))

    def sketches(self, name: str) -> bool:
        return name in self._sketched

    def removes_name(self, name: str) -> bool:
        return any(m.removes for m in self.of_name(name))


def _folders(spelling: str) -> list[str]:
    parts = normal(spelling).split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts))]
