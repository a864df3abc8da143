"""The files of code that a document's shell commands run."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.claims.imports import is_shell
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.claims.tokens import path_tokens
from pytest_driftgate.plan.model import Block
from pytest_driftgate.repo.paths import is_code_path

_RUNS_A_FILE = re.compile(
    r"^[ \t]*(?:\$ )?(?:(?:[\w=-]+ ){0,3}(?:python[\d.]*|pytest|bash|sh|node|run)(?: -[\w-]+| pytest){0,6} |(?=\./))"
    r"(?P<file>[\w./-]+)(?=[ :]|$).*",
    re.MULTILINE,
)


def files_run(block: Block) -> Iterator[Mention]:
    for command in _RUNS_A_FILE.finditer(block.text) if is_shell(block) else ():
        if is_code_path(command["file"]):
            for mention in path_tokens(block, command["file"], *command.span("file"), in_backticks=True):
                mention.sentence = command[0].strip()
                mention.is_run = True
                yield mention
