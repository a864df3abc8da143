"""The parameters of a function, as code defines them or as a plan writes them."""

import ast
from dataclasses import dataclass

from pytest_driftgate.repo.python import FunctionNode, parse_python


@dataclass(frozen=True)
class Signature:
    names: tuple[str, ...]  # in order, less `self` and `cls`
    required: frozenset[str]

    @classmethod
    def of(cls, function: ast.stmt | None) -> "Signature | None":
        if not isinstance(function, FunctionNode):
            return None
        args = function.args
        positional = [*args.posonlyargs, *args.args]
        required = positional[: len(positional) - len(args.defaults)]  # defaults belong to the last ones
        for arg, default in zip(args.kwonlyargs, args.kw_defaults, strict=True):
            if default is None:
                required.append(arg)
        every = (*positional, args.vararg, *args.kwonlyargs, args.kwarg)
        names = tuple(arg.arg for arg in every if arg and arg.arg not in ("self", "cls"))
        return cls(names, frozenset(arg.arg for arg in required if arg.arg in names))

    @classmethod
    def parse(cls, parameters: str) -> "Signature | None":
        """None where the text is a call's arguments, such as `1, "a"`."""
        sketch = parse_python(f"def f({parameters}\n): pass")
        return cls.of(sketch.body[0]) if sketch else None

    def is_described_by(self, written: "Signature") -> bool:
        """Plans leave out optional parameters."""
        in_order = tuple(name for name in self.names if name in written.names)
        return in_order == written.names and self.required <= set(written.names)

    def accepts_calls_of(self, old: "Signature") -> bool:
        return self.names[: len(old.names)] == old.names and self.required <= old.required
