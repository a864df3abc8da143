"""A name in a plan, with the files that the plan puts it near and the places that define it."""

from functools import cached_property

from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims.claim import LinesClaim, NameClaim
from pytest_driftgate.repo.tree import Place, Tree


class NameLookup:
    def __init__(self, context: CheckContext, claim: NameClaim, symbol: Symbol) -> None:
        self.context = context
        self.claim = claim
        self.symbol = symbol
        self.name = symbol.name
        self.around = context.around(claim)
        self.now = context.now
        self.then = context.then(claim)

    @property
    def is_specific(self) -> bool:
        """A plain word such as `run` counts only where the plan marks it as code."""
        is_called = self.claim.signature is not None
        return self.claim.is_distinctive or is_called or self.name.isupper() or bool(self.symbol.owner)

    @cached_property
    def home(self) -> str | None:
        """The file that the plan says it is in."""
        said = self.claim.home
        if isinstance(said, LinesClaim):
            said = said.home
        if said is not None:
            place = self.context.locate(said)
            if not place.rivals:
                return place.now or place.then
        return None if self.symbol.through_object else self.symbol.module

    @cached_property
    def files_near(self) -> list[str]:
        files = [self.home, self.symbol.module]
        for other in (*self.around.paths_near, *self.around.names):  # a dotted name may be a module
            place = self.context.locate(other)
            files.append(place.now or place.then)
        return [file for file in files if file]

    @cached_property
    def task_files(self) -> list[str]:
        return self.context.existing(self.around.task_files)

    @property
    def files_worked_on(self) -> list[str]:
        """By the closest evidence that there is: its own file, those beside it, or those of its task."""
        if self.home:
            return [self.home]
        return self.files_near or self.task_files

    @cached_property
    def places(self) -> list[Place]:
        """Its definitions today, the likeliest first."""
        return self.definitions_in(self.now)

    def definitions_in(self, tree: Tree) -> list[Place]:
        named = [path for path in tree.definers(self.name) if path in self.context.named_files]
        return symbols.definitions(tree, self.symbol, [*self.files_near, *self.task_files, *named])

    def is_missing_member(self) -> bool:
        """`Cart.total`, where the class is gone, or has nothing of that name and inherits nothing."""
        owner = self.symbol.owner
        if owner is None:
            return False
        for path in self.now.definers(owner):
            module = self.now.module(path)
            if module is None or path in self.now.holders(self.name):
                return False
            if any(getattr(definition.node, "bases", ()) for definition in module.find(owner)):
                return False
        return True
