"""The commands in blocks of shell, and the files of code that they run."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.claims.imports import is_shell
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.claims.tokens import path_tokens
from pytest_driftgate.plan.model import Block, BlockKind, Plan
from pytest_driftgate.repo.paths import is_code_path

_RUNS_A_FILE = re.compile(
    r"^[ \t]*(?:\$ )?(?:(?:[\w=-]+ ){0,3}(?:python[\d.]*|pytest|bash|sh|node|run)(?: -[\w-]+| pytest){0,6} |(?=\./))"
    r"(?P<file>[\w./-]+)(?=[ :]|$).*",
    re.MULTILINE,
)
_COMMAND = re.compile(r"(?:.*\\\n)*+.+")
# Any other command may write to the file, or mean its old place.
_STAGES_OR_TESTS = re.compile(r"[ $]*(?:git add|(?:\w+ run |python[\d.]* -m )*pytest) [^;&|<>`$]*")
_LEAVES_THE_ROOT_OR_QUOTES = re.compile(r"\b(?:cd|pushd) |<<")


def lines_about_files(plan: Plan) -> Iterator[int]:
    """The lines of `git add` and of pytest, which would do the same to a file under its new path."""
    for block in plan.blocks:
        if block.kind is not BlockKind.FENCE or not is_shell(block) or _LEAVES_THE_ROOT_OR_QUOTES.search(block.text):
            continue
        for command in _COMMAND.finditer(block.text):
            if _STAGES_OR_TESTS.fullmatch(command[0]):
                lines = range(block.line_at(command.start()), block.line_at(command.end()) + 1)
                yield from (line for line in lines if line not in plan.ignored_lines)


def files_run(block: Block) -> Iterator[Mention]:
    for command in _RUNS_A_FILE.finditer(block.text) if is_shell(block) else ():
        if is_code_path(command["file"]):
            for mention in path_tokens(block, command["file"], *command.span("file"), in_backticks=True):
                mention.sentence = command[0].strip()
                mention.is_run = True
                yield mention
