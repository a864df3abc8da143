"""The functions that `--mutation-target` names."""

from pytest_driftgate.errors import InputError, did_you_mean
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function


def chosen_functions(sides: Sides, name: str) -> list[Function]:
    """`name` is a file, a folder, or a file with `::function`, `::Class` or `::Class.method`. Raises `InputError`."""
    place, _, member = name.partition("::")
    functions = []
    for path in _files(sides, place):
        file = sides.post.get(path)
        if file is None:
            raise InputError(f"The mutation target '{path}' does not parse as Python.")
        functions += [function for function in file.functions if not function.is_stub]
    if not functions:
        raise InputError(f"The mutation target '{place}' holds no function to mutate.")
    if not member:
        return functions

    member = member.replace("::", ".")  # as in a node id
    named = [function for function in functions if f"{function.name}.".startswith(f"{member}.")]
    if not named:
        names = [function.name for function in functions]
        methods = [each for each in names if each.endswith(f".{member}")]
        classes = [each.rpartition(".")[0] for each in names]
        hint = did_you_mean(member, methods, cutoff=0) or did_you_mean(member, [*names, *classes])
        raise InputError(f"The mutation target '{name}' names no function or class of {place}.{hint}")
    return named


def _files(sides: Sides, place: str) -> list[str]:
    def is_inside(path: str) -> bool:
        return place == "." or f"{path}/".startswith(f"{place}/")

    if paths := list(filter(is_inside, sides.current_sources)):
        return paths
    if any(map(is_inside, sides.post.paths)):
        why = "Tests, build scripts, files that mutmut's settings exclude and all but Python are never mutated."
        raise InputError(f"The mutation target '{place}' holds no source. {why}")
    folders = {path.rpartition("/")[0] for path in sides.current_sources}
    hint = did_you_mean(place, [*sides.current_sources, *folders])
    raise InputError(f"The mutation target '{place}' is no file or folder of the project.{hint}")
