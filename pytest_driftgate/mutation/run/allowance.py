"""How long a test may take against a mutant before it is stopped."""

from dataclasses import dataclass

from pytest_driftgate.mutation.run.unmutated import UnmutatedRun

MOST_PATIENCE = 16


@dataclass(frozen=True)
class Allowance:
    unmutated: UnmutatedRun
    slowest_seconds: float
    """The longest test of the user's own run, for a test that we have not timed."""
    patience: int
    """A factor on every limit. It grows when a timeout does not repeat."""
    is_final: bool
    """Only a final run can make a timeout a kill, so a first try is cut short early."""

    def seconds(self, test: str) -> float:
        return self.patience * (1 + 5 * self._usual(test))

    def cpu_seconds(self, test: str) -> float:
        """Load does not stretch them, so they can be few."""
        usual = self._usual(test)
        return self.patience * (0.5 + 5 * usual if self.is_final else 0.1 + 3 * usual)

    def _usual(self, test: str) -> float:
        own = self.unmutated.seconds.get(test, max(1, self.slowest_seconds))
        return own + self.unmutated.shared_seconds
