from textwrap import dedent

import pytest
from sample_shop import SHOP

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.gates import Gates
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project


class Drift:
    """A shop with a plan. The plan is committed on its own, then the code moves on, then the gate runs."""

    def __init__(self, repo):
        self.repo = repo

    def __call__(self, plan, files=None, later=None, **settings):
        self.repo.commit(SHOP | (files or {}))
        self.repo.commit({"plans/x.md": plan if isinstance(plan, bytes) else dedent(plan)})
        if later:
            self.repo.commit(later)
        return self.again(**settings)

    def report(self, **settings):
        gates = Gates(Project(self.repo.root, Settings(**({"specs": ["plans/x.md"]} | settings))))
        gates.run_start_gates(Progress())
        assert not gates.errors
        return gates.report()

    def again(self, **settings):
        """Each subject's category, or "unverified". Drift wins where a subject occurs twice."""
        (self.result,) = self.report(**settings).specs
        ordered = sorted(self.result.findings, key=lambda finding: finding.category != "confirmed")
        return {entry.subject: "unverified" for entry in self.result.unverified} | {
            f.subject: f.category for f in ordered
        }

    @property
    def only(self):
        """The one finding that is not a confirmation."""
        (finding,) = (finding for finding in self.result.findings if finding.category != "confirmed")
        return finding


@pytest.fixture
def drift(repo, outside_ci):
    return Drift(repo)
