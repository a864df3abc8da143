"""A name in a plan, with the files that the plan puts it near and the places that define it."""

from functools import cached_property

from pytest_driftgate.drift.lookup import symbols
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.symbols import Symbol
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.repo.tree import Place, Tree


class NameClaim:
    def __init__(self, context: CheckContext, mention: Mention, symbol: Symbol) -> None:
        self.context, self.mention, self.symbol, self.name = context, mention, symbol, symbol.name
        self.now, self.then = context.now, context.then(mention)
        # A plain word such as `run` counts only where the plan marks it as code.
        self.is_specific = (
            mention.is_distinctive or mention.arguments is not None or self.name.isupper() or bool(symbol.owner)
        )

    @cached_property
    def home(self) -> str | None:
        """The file that the plan says it is in."""
        said = self.mention.home
        if said is not None and said.kind is Kind.LINES:
            said = said.home
        place = self.context.locate(said) if said is not None else None
        if place is None or place.rivals:
            return None if self.symbol.through_object else self.symbol.module
        return place.now or place.then

    @cached_property
    def files_near(self) -> list[str]:
        near = (
            *self.context.claims.paths_near(self.mention),
            *(m for m in self.mention.neighbours if m.kind is Kind.NAME),
        )
        places = map(self.context.locate, near)
        return list(filter(None, [self.home, self.symbol.module, *(place.now or place.then for place in places)]))

    @cached_property
    def task_files(self) -> list[str]:
        return [path for m in self.context.claims.task_files(self.mention) if (path := self.context.locate(m).now)]

    @property
    def files_worked_on(self) -> list[str]:
        """By the closest evidence that there is: its own file, those beside it, or those of its task."""
        return [self.home] if self.home else self.files_near or self.task_files

    @cached_property
    def places(self) -> list[Place]:
        return self.definitions_in(self.now)

    def definitions_in(self, tree: Tree) -> list[Place]:
        named = (path for path in tree.definers(self.name) if path in self.context.named_files)
        return symbols.definitions(tree, self.symbol, [*self.files_near, *self.task_files, *named])

    def is_missing_member(self) -> bool:
        """`Cart.total`, where the class is gone, or has nothing of that name and inherits nothing."""
        if self.symbol.owner is None:
            return False
        for path in self.now.definers(self.symbol.owner):
            module = self.now.module(path)
            inherits = module is None or any(getattr(d.node, "bases", ()) for d in module.find(self.symbol.owner))
            if inherits or path in self.now.holders(self.name):
                return False
        return True
