"""What the collected process does once, on behalf of all its forks."""

from collections.abc import Collection, Mapping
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
    libraries: Mapping[str, str], fixtures: Collection[SessionFixture], in_scope: Collection[int]
) -> list[Preload]:
    """Those worth a try, the fullest first. A fixture that runs code in scope must run anew for each mutant."""
    libraries = libraries if len(libraries) >= _MODULES_WORTH_LOADING else {}
    slow = [fixture for fixture in fixtures if fixture.cpu_seconds >= _SECONDS_WORTH_SETTING_UP]
    users = {fixture.name: fixture.test for fixture in slow if set(fixture.probes).isdisjoint(in_scope)}
    with_fixtures = [Preload(libraries, users)] if users else []
    return [*with_fixtures, Preload(libraries)] if libraries else with_fixtures
