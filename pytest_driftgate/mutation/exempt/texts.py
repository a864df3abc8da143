"""Mutants of a text, or of a call on one, that give the same result."""

import ast
import codecs
import locale
import re
from collections.abc import Callable

from pytest_driftgate.mutation.exempt.calls import arguments_of, call_around
from pytest_driftgate.mutation.exempt.change import Change
from pytest_driftgate.mutation.exempt.flow import Flow
from pytest_driftgate.mutation.exempt.tree import Tree, last_name
from pytest_driftgate.mutation.exempt.values import changed_calls, changed_parameters, literal

_PART_OF_A_PATTERN = re.compile(
    r"""(?P<syntax> \\. | \(\?(?: P?[<=]\w+> | P=\w+ | \(\w+ | [a-zA-Z-]+ ) )
    | (?P<letters> [a-z]-[a-z] | [A-Z]-[A-Z] )
    | (?P<range> [^\\]-[^\\\]] )
    | .""",
    re.VERBOSE | re.DOTALL,
)
_TURNS_FLAG_OFF = re.compile(r"\(\?[a-zA-Z]*-[a-z]*i")
_OPENS_TEXT = frozenset({"builtins.open", "io.open", "os.fdopen"})


def _texts(change: Change) -> tuple[str, str] | None:
    """Bytes are read as text, one character each."""
    old, new = (node.value if isinstance(node, ast.Constant) else None for node in change.path[-1])
    if isinstance(old, bytes) and isinstance(new, bytes):
        return old.decode("latin-1"), new.decode("latin-1")
    return (old, new) if isinstance(old, str) and isinstance(new, str) else None


def _in_another_case(change: Change, fold: Callable[[str], str] | None = None) -> bool:
    texts = _texts(change)
    return texts is not None and len(set(map(fold or _lower_ascii, texts))) == 1


def _lower_ascii(text: str) -> str:
    """Other letters do not always come back from the other case: ß becomes SS."""
    return re.sub("[A-Z]", lambda letter: letter[0].lower(), text)


def _parameter(tree: Tree, node: ast.AST) -> str:
    """The name under which a call outside this file is given the node."""
    call = call_around(tree, node)
    given = arguments_of(tree, call, call) if call else None
    if given:
        return "" if given.definition else given.parameter_of(node)
    return getattr(tree.parents.get(node), "arg", None) or ""


def _codec(name: object) -> str:
    try:
        return codecs.lookup(name).name if isinstance(name, str) else ""
    except (LookupError, ValueError):
        return ""


def respells_an_encoding(change: Change) -> bool:
    if not _in_another_case(change) or not _codec(literal(change.before)):
        return False
    return Flow(change, lambda node: _parameter(change.tree, node) == "encoding").ends_well(change.before)


def leaves_the_encoding_to_the_locale(change: Change) -> bool:
    """A file is opened with the locale's encoding, which here is the one that was named."""
    for call, before, after in changed_calls(change):
        opens_text = change.full_name(call.func) in _OPENS_TEXT or last_name(call.func) in ("read_text", "write_text")
        if opens_text and not before.definition and changed_parameters(before, after) == ["encoding"]:
            named = _codec(literal(before.values["encoding"]))
            return literal(after.values["encoding"]) is None and named == _codec(locale.getpreferredencoding(False))
    return False


def changes_case_that_a_pattern_ignores(change: Change) -> bool:
    if not _in_another_case(change, _fold_pattern) or _TURNS_FLAG_OFF.search(change.tree.file.text):
        return False

    def ignores_case(node: ast.AST) -> bool:
        call = call_around(change.tree, node)
        if not call or not change.tree.full_name(call.func, call).startswith("re."):
            return False
        given = arguments_of(change.tree, call, call)
        if not given or given.parameter_of(node) != "pattern" or "flags" not in given.values:
            return False
        whole = change.tree.constant(node.id, node) if isinstance(node, ast.Name) else node
        has_inline_flag = isinstance(text := literal(whole), str) and re.match(r"\(\?[a-zA-Z]*i[a-zA-Z]*\)", text)
        return bool(has_inline_flag) or _holds_ignorecase(change.tree, given.values["flags"], call)

    return Flow(change, ignores_case, as_part_of_a_text=True).ends_well(change.before)


def _fold_pattern(pattern: str) -> str:
    """Lowers the letters that are matched. An escape, a group's name and a range such as `A-z` keep their case."""

    def fold(part: re.Match[str]) -> str:
        is_range = part["range"] and part[0][0] <= part[0][2]  # the `f-8` of `utf-8` is none
        return part[0] if part["syntax"] or is_range else _lower_ascii(part[0])

    return _PART_OF_A_PATTERN.sub(fold, pattern)


def _holds_ignorecase(tree: Tree, flags: ast.expr, at: ast.AST) -> bool:
    if isinstance(flags, ast.Name):
        flags = tree.constant(flags.id, at) or flags
    if isinstance(flags, ast.BinOp) and isinstance(flags.op, ast.BitOr):
        return _holds_ignorecase(tree, flags.left, at) or _holds_ignorecase(tree, flags.right, at)
    return tree.full_name(flags, at) in ("re.I", "re.IGNORECASE")


def changes_case_that_is_then_lost(change: Change) -> bool:
    def loses_case(node: ast.AST) -> bool:
        match change.tree.parents.get(node):
            case ast.Attribute(attr="lower" | "upper" | "casefold"):
                return True
            case ast.Call(func=called, args=[_]) as call:
                if change.tree.full_name(called, call) == "builtins.float":  # "inf" and "nan"
                    return True
        call_given = call_around(change.tree, node)
        is_fallback = call_given and last_name(call_given.func) in ("get", "getenv") and node in call_given.args[1:]
        return bool(call_given and is_fallback and loses_case(call_given))

    return _in_another_case(change) and Flow(change, loses_case).ends_well(change.before)


def adds_a_letter_to_strip(change: Change) -> bool:
    texts, call = _texts(change), call_around(change.tree, change.before)
    if not texts or not call or not isinstance(call.func, ast.Attribute):
        return False
    is_strip = call.func.attr in ("strip", "lstrip", "rstrip") and call.args == [change.before]
    return is_strip and texts[1] == f"XX{texts[0]}XX"


def splits_further_than_is_read(change: Change) -> bool:
    """`text.split(",", 1)[0]` is the same with any higher limit, or none."""
    for call, before, after in changed_calls(change):
        parent = change.tree.parents.get(call)
        if not isinstance(parent, ast.Subscript) or parent.value is not call or before.definition:
            continue
        index = literal(parent.slice)
        if changed_parameters(before, after) != ["maxsplit"] or not isinstance(index, int):
            continue
        if (index < 0) != (last_name(call.func) == "rsplit"):
            continue  # counted from the end that is left unsplit
        needed = -index if index < 0 else index + 1
        limits = [literal(given.values["maxsplit"]) for given in (before, after)]
        is_method = not change.full_name(call.func)
        return is_method and all(isinstance(limit, int) and (limit < 0 or limit >= needed) for limit in limits)
    return False
