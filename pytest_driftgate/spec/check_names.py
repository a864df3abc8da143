"""Checks a claim about a function, a class, a constant or another name."""

import re
from functools import cached_property

from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.repo.tree import Place, Tree
from pytest_driftgate.results.spec import Category
from pytest_driftgate.spec import symbols
from pytest_driftgate.spec import vocabulary as words
from pytest_driftgate.spec.check_dependencies import requirements_of
from pytest_driftgate.spec.check_facts import check_config_value, check_facts
from pytest_driftgate.spec.check_paths import check_path
from pytest_driftgate.spec.mention import Kind, Mention, Stance
from pytest_driftgate.spec.moves import arrivals
from pytest_driftgate.spec.outcome import Outcome, already_done, confirmed, found, gap, reinterpreted, unverified
from pytest_driftgate.spec.scene import Located, Scene, when
from pytest_driftgate.spec.symbols import Symbol

_NOT_A_DEFINITION = re.compile(r"\b(?:param(?:eter)?|arg(?:ument)?|kwarg|option|flag|key|column|variable)s?\b")


def check_name(scene: Scene, mention: Mention) -> Outcome:
    if outcome := check_config_value(scene, mention):
        return outcome
    as_module = scene.locate(mention)
    if (as_module.then or as_module.now) and mention.arguments is None:
        return check_path(scene, mention)
    symbol = symbols.symbol_of(mention, filter(None, (scene.now, scene.then(mention))))
    if symbol is None:
        return unverified("it is not a name that this project defines")
    return NameClaim(scene, mention, symbol).check()


class NameClaim:
    def __init__(self, scene: Scene, mention: Mention, symbol: Symbol) -> None:
        self.scene, self.mention, self.symbol, self.name = scene, mention, symbol, symbol.name
        self.now, self.then = scene.now, scene.then(mention)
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
        place = self.scene.locate(said) if said is not None else None
        if place is None or place.rivals:
            return None if self.symbol.through_object else self.symbol.module
        return place.now or place.then

    @cached_property
    def files_near(self) -> list[str]:
        near = (
            *self.scene.claims.paths_near(self.mention),
            *(m for m in self.mention.neighbours if m.kind is Kind.NAME),
        )
        places = map(self.scene.locate, near)
        return list(filter(None, [self.home, self.symbol.module, *(place.now or place.then for place in places)]))

    @cached_property
    def task_files(self) -> list[str]:
        return [path for m in self.scene.claims.task_files(self.mention) if (path := self.scene.locate(m).now)]

    @cached_property
    def places(self) -> list[Place]:
        return self.definitions_in(self.now)

    def definitions_in(self, tree: Tree) -> list[Place]:
        named = (path for path in tree.definers(self.name) if path in self.scene.named_files)
        return symbols.definitions(tree, self.symbol, [*self.files_near, *self.task_files, *named])

    def check(self) -> Outcome:
        if words.NEGATED_AFTER.match(self.mention.after):
            return unverified("the plan says that it is absent")
        if self.mention.stance is not Stance.DISOWNED and (outcome := self._as_new_work() or self._misplaced()):
            return outcome
        if self.places and (
            self.is_specific or self.places[0].path in self.files_near or self.name.istitle() or self.mention.firm
        ):
            return self._ambiguous() or check_facts(self.scene, self.mention, self.symbol, self.places[0])
        if not self.is_specific:
            place = symbols.use(self.now, self.name, self.files_near, as_text=True)
            return confirmed(self.now.quote(place), place) if place else self._absent()
        was_defined = self.then is not None and bool(self.then.definers(self.name))
        as_text = self.mention.arguments is None and not was_defined
        nearby = [*self.files_near, *self.task_files]
        place = symbols.use(self.now, self.name, nearby, as_text=as_text) or symbols.use(
            self.now, self.name, as_text=as_text
        )
        if place is not None and not self._is_missing_member():
            return confirmed(self.now.quote(place), place)
        return self._absent()

    def _is_missing_member(self) -> bool:
        """`Cart.total`, where the class is gone, or has nothing of that name and inherits nothing."""
        if self.symbol.owner is None:
            return False
        for path in self.now.definers(self.symbol.owner):
            module = self.now.module(path)
            inherits = module is None or any(getattr(d.node, "bases", ()) for d in module.find(self.symbol.owner))
            if inherits or path in self.now.holders(self.name):
                return False
        return True

    def _as_new_work(self) -> Outcome | None:
        mention, intends = self.mention, self.scene.intends
        is_ordered = mention.stance is Stance.CREATE and mention.firm
        if not (intends.may_create_name(self.name) or intends.sketches(self.name)) or not (
            self.is_specific or is_ordered
        ):
            return None
        if (
            self.then is not None
            and not mention.removes
            and (mention.stance is Stance.CREATE or not mention.acceptance)
        ):
            is_new = bool(self.places) and not self.definitions_in(self.then)
            place = self.places[0] if is_new else None
            if place is None and not self.then.holders(self.name) and intends.may_create_name(self.name):
                place = symbols.use(self.now, self.name, as_text=True)
            if place is not None and self.is_specific:
                return already_done(f"Added since the plan was written: {self.now.quote(place)}", place, self.name)
        if not is_ordered:
            return None
        if place := self._already_defined():
            return already_done(f"It exists already: {self.now.quote(place)}", place, self.name)
        return None if self.now.holders(self.name) else confirmed(f"`{self.name}` is absent, and the plan creates it.")

    def _already_defined(self) -> Place | None:
        mention = self.mention
        if mention.goal is not None and self.places and mention.goal not in self.now.quote(self.places[0]):
            return None
        if _NOT_A_DEFINITION.search(f"{mention.before[-20:]} {mention.after[:25]}"):
            return None
        if mention.home is not None and mention.home.name[:1].isupper() and mention.home.kind is Kind.NAME:
            return next(iter(symbols.definitions(self.now, Symbol(self.name, owner=mention.home.name))), None)
        if mention.home is not None and mention.home.name != "__init__":
            return next((place for place in self.places if place.path == self.home), None)
        if wanted := self.scene.claims.paths_near(mention) or self.scene.claims.task_files(mention):
            files = {self.scene.locate(path).now for path in wanted}
            attribute = (
                symbols.coined_at(self.now, self.name) if re.match(r" (?:attribute|field)\b", mention.after) else None
            )
            return next((p for p in (*self.places, attribute) if p and p.path in files and self.is_specific), None)
        return self.places[0] if len(self.places) == 1 and mention.is_distinctive else None

    def _misplaced(self) -> Outcome | None:
        """The name has left the file that the plan has it in, or never was there."""
        if not self.is_specific and self.home is None:
            return None
        if self.then is not None:
            held = [
                path for path in self.files_near if any(self.then.definitions(self.name, [path], self.symbol.owner))
            ]
            if held and not any(place.path in self.files_near for place in self.places):
                return self._left(held[0], self.then)
        mention, home = self.mention, self.home
        is_placed = (
            mention.firm
            and mention.stance is not Stance.CREATE
            and not re.search(r"\b(?:call|invoke|reuse|use)\b", mention.before)
        )
        is_bracketed = mention.before.endswith("§ (") and mention.after == ")" and mention.home and mention.home.firm
        if (
            not (is_placed or is_bracketed)
            or home not in self.now.ids
            or home is None
            or home in self.now.holders(self.name)
        ):
            return None
        if (
            not self.places
            or self.scene.intends.may_create_name(self.name)
            or (self.then and home in self.then.holders(self.name))
        ):
            return None
        return self._wrong_file(f"`{self.name}` is not in {home}.", self.places[0])

    def _left(self, path: str, then: Tree) -> Outcome | None:
        homes = arrivals(self.symbol.owner or self.name, then, self.now)
        place = next(self.now.definitions(self.name, homes, self.symbol.owner), None)
        is_to_move = any(other.stance is Stance.RENAME for other in self.scene.intends.of_name(self.name))
        if (
            is_to_move
            or (place is None and self.scene.intends.removes_name(self.name))
            or self.scene.intends.removes_path(path)
        ):
            return already_done(f"`{self.name}` has left {path} already.", place, self.name)
        if place is not None and self.scene.intends.creates_path(place.path):
            return already_done(f"`{self.name}` has moved already: {self.now.quote(place)}", place, self.name)
        if place is not None:
            return self._wrong_file(f"`{self.name}` was in {path} {when(then)}.", place)
        if symbols.use(self.now, self.name, [path]) or (self.places and path != self.home):
            return None
        return self._gap(f"`{self.name}` was defined in {path} {when(then)}, and has been removed since.")

    def _wrong_file(self, lead_in: str, place: Place) -> Outcome:
        state = f"{lead_in} It is at {self.now.quote(place)}"
        return found(Category.WRONG_FILE, state, f"Point the plan at {place.path}.", place, self.name)

    def _ambiguous(self) -> Outcome | None:
        is_worked_on = self.mention.firm and self.mention.stance in (Stance.MODIFY, Stance.DELETE, Stance.RENAME)
        if not (is_worked_on or (self.mention.acceptance and self.mention.arguments is not None)):
            return None
        rivals = [place for place in self.places if not is_test_path(place.path)]
        for settles in (self.files_near, self.task_files, self.scene.named_files):
            if any(place.path in settles for place in self.places):
                return None
        if len(rivals) < 2 or any(
            other.kind is Kind.NAME and rivals[0].path in self.now.definers(other.name)
            for other in self.mention.neighbours
        ):
            return None
        users = {place: len(self.now.holders(place.path.rpartition("/")[2].removesuffix(".py"))) for place in rivals}
        chosen = max(rivals, key=users.__getitem__)
        why = (
            "whose module the most files mention"
            if len(set(users.values())) > 1
            else "the first by path, as nothing tells them apart"
        )
        state = f"`{self.name}` fits {len(rivals)} definitions: " + "; ".join(map(self.now.quote, rivals[:4]))
        return reinterpreted(state, f"Read it as the one in {chosen.path}, {why}. Name the file to settle it.", chosen)

    def _absent(self) -> Outcome:
        mention, intends = self.mention, self.scene.intends
        if mention.stance is Stance.DISOWNED:
            return unverified("the plan puts it out of scope, or says that it is absent")
        if intends.creates_name(self.name) and not self.now.holders(self.name):
            return confirmed(f"`{self.name}` is absent, and the plan creates it.")
        if self.is_specific and not self.places and (outcome := self._gone()):
            return outcome
        if doubt := self._why_absence_proves_nothing():
            return unverified(doubt)
        was_never_renamed = (
            mention.new_name is not None
            and mention.new_name.kind is Kind.NAME
            and not self.now.holders(mention.new_name.name)
        )
        if intends.removes_name(self.name) and not was_never_renamed:
            return already_done(f"`{self.name}` is gone already.", about=self.name)
        return self._gap(f"Nothing in the project defines `{mention.target}`.")

    def _gone(self) -> Outcome | None:
        intends = self.scene.intends
        for tree in (self.then, self.scene.witnesses.just_before(self.mention.line)):
            was = next(iter(self.definitions_in(tree)), None) if tree else None
            if tree and was is None and self.mention.is_distinctive and not self.now.holders(self.name):
                was = symbols.coined_at(tree, self.name)
            if tree is None or was is None:
                continue
            state = f"It was at {tree.quote(was)} {when(tree)}, and has been removed since."
            if (
                tree is not self.then
                or intends.removes_name(self.name)
                or intends.removes_path(was.path)
                or self._goes_with_its_class(tree, was)
            ):
                return already_done(state, about=self.name)
            return None if intends.creates_name(self.name) else self._gap(state)
        return None

    def _goes_with_its_class(self, tree: Tree, place: Place) -> bool:
        module = tree.module(place.path)
        around = (d.name for d in (module.definitions if module else ()) if place.line in d.span)
        return any(other.removes and other.firm for name in around for other in self.scene.intends.of_name(name))

    def _why_absence_proves_nothing(self) -> str | None:
        mention, intends = self.mention, self.scene.intends
        said = intends.of_name(self.name) + intends.of_name(self.symbol.owner or "")
        is_cited = mention.home is not None and bool(mention.home.ranges)
        is_emphatic = is_cited or "existing" in mention.before
        if any(other.stance in (Stance.CREATE, Stance.DISOWNED) for other in said) or (
            intends.sketches(self.name) and not is_emphatic
        ):
            return "it is absent, and the plan may create it"
        if not mention.firm:
            return "no definition was found, but the plan does not say that it exists"
        if self.now.ending_in(f"{self.name}.py") or intends.of_path(f"{self.name}.py"):
            return "it may be the name of a module"
        if self._may_be_foreign(is_emphatic=is_emphatic):
            return "it may be a name from another package"
        if mention.implied and not is_emphatic and self._is_in_new_code():
            return "it is absent, but stands among code that the plan is yet to write"
        if not self.is_specific:
            return "it may be an ordinary word"
        if not mention.in_backticks and mention.arguments is None and self.name[:1].isupper():
            return "it may be the name of a product"
        if self.now.holders(self.name) and not self._is_missing_member():
            return "it occurs only in comments or strings"
        if mention.home is not None and mention.home.kind is Kind.PATH and self.home is None:
            return "the file that it is said to be in was not found"
        maker = next(
            (
                plan
                for plan, other in self.scene.siblings(self.name)
                if other.may_create_name(self.name) or other.sketches(self.name)
            ),
            None,
        )
        return f"it is absent, and {maker} creates it" if maker and not is_cited else None

    def _may_be_foreign(self, *, is_emphatic: bool) -> bool:
        if self.name in words.PYTEST_FIXTURES:
            return True
        if is_emphatic or self.home is not None:
            return False
        has_unknown_class = self.symbol.owner is not None and not self.now.definers(self.symbol.owner)
        said = set(re.findall(r"[\w-]+", self.mention.sentence.lower()))
        names_a_package = self.mention.stance is Stance.EXISTS and bool(
            said & requirements_of(self.now).keys() - {"python"}
        )
        return (
            self.symbol.through_object
            or names_a_package
            or (has_unknown_class and self.mention.stance is Stance.EXISTS)
        )

    def _is_in_new_code(self) -> bool:
        """A task that writes a new file calls and describes its own helpers without announcing each."""
        files = self.scene.claims.task_files(self.mention)
        writes_a_file = any(self.scene.locate(file) == Located() for file in files if not is_test_path(file.target))
        is_listed = any(
            not other.before and other.block.marker and other.stance is Stance.MENTION
            for other in self.scene.intends.of_name(self.name)
        )
        is_described = not re.search(rf"\b{words.USE} ", self.mention.before)
        return (
            writes_a_file or is_listed or (is_described and self.scene.intends.adds_code)
        ) and not words.PRESENT_TIME.search(self.mention.before + self.mention.after)

    def _gap(self, state: str) -> Outcome:
        return gap(state, self.name, symbols.nearest_name(self.now, self.name))
