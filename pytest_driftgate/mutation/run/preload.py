"""What the collected process does once, on behalf of all its forks."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field

from pytest_driftgate.mutation.run.request import SessionFixture

_MODULES_WORTH_LOADING = 10
_SECONDS_WORTH_SETTING_UP = 0.05


@dataclass(frozen=True)
class Preload:
    libraries: Mapping[str, str] = field(default_factory=dict)
    """The file of each module that is imported only while the tests run."""
    fixtures: Mapping[str, str] = field(default_factory=dict)
    """For the name of each fixture of the session, the key of a test that uses it."""

    def __bool__(self) -> bool:
        return bool(self.libraries or self.fixtures)


def preloads(
    libraries: Mapping[str, str], fixtures: Collection[SessionFixture], in_scope: Set[int], startup_seconds: float
) -> list[Preload]:
    """Those worth a try, the fullest first. `in_scope` has the probes of the statements to mutate."""
    libraries = libraries if len(libraries) >= _MODULES_WORTH_LOADING else {}
    users = {one.name: one.test for one in fixtures if _pays_off(one, in_scope, startup_seconds)}
    with_fixtures = [Preload(libraries, users)] if users else []
    return [*with_fixtures, Preload(libraries)] if libraries else with_fixtures


def _pays_off(fixture: SessionFixture, in_scope: Set[int], startup_seconds: float) -> bool:
    """What it runs then counts as run at import, so each mutant of that pays for a collection."""
    reached = len(in_scope & set(fixture.probes))
    spared = (len(in_scope) - reached) * fixture.cpu_seconds
    return fixture.cpu_seconds >= _SECONDS_WORTH_SETTING_UP and spared > reached * startup_seconds
