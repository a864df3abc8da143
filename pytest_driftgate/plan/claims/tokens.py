"""Finds the tokens of a block that may refer to the code: by their shape alone, not by what is said of them."""

import keyword
import re
from collections.abc import Iterator
from urllib.parse import unquote

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import Kind, Mention
from pytest_driftgate.plan.model import Block

_MAX_TOKEN = 300
_DASH = "[-‐‑‒–—−]"
_RANGE = rf"~?L?\d{{1,7}}(?: ?(?:{_DASH}|\.\.) ?~?L?\d{{1,7}}|{_DASH}(?!\w)|\+)?"
_RANGES = rf"{_RANGE}(?:, ?{_RANGE}(?![\w.%]\w)(?! [a-z])){{0,20}}"
_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_VERSIONS = r"(?:[<>]=?|[=~!]=)\s?\d[\w.*+!]*(?<!\.)"
_SEGMENT = r"[\w.~$@+{}<>*\[\]%-]"
_ROUTE_GROUP = r"\([\w-]{1,40}\)(?=/)"  # a folder of Next.js or SvelteKit
_UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Japanese, Chinese and Korean words touch what they quote
_IN_A_WORD = rf"(?:(?!{_UNSPACED}){_SEGMENT})"
_UNSPACED_NAME = rf"{_UNSPACED}{{1,30}}+(?=[._/-]\w)"  # of a file or a folder

_INLINE = re.compile(
    r"(?P<link>\[(?P<label>[^\[\]\n]{0,300})\]\(<?(?P<href>[^()\s>]{1,300})>?(?: \"[^\"\n]{0,200}\")?\))"
    r"|(?<![`\\])(?P<ticks>`{1,3})(?!`)(?P<code>.{1,600}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<no_claim>\b[a-z]{2,10}://[^\s)>`]+|~~[^~]{1,600}~~)",
    re.DOTALL,
)
_PATH = re.compile(
    rf"@?(?P<path>(?:[A-Za-z]:)?(?:{_SEGMENT}|[/\\]|(?<![^/]){_ROUTE_GROUP}"
    rf"|(?<=/\w)\w* (?=[\w -]+[/.]\w)){{1,{_MAX_TOKEN}}}?)"
    rf"(?:(?::|#(?=L)| (?=L\d)) ?(?P<ranges>{_RANGES})(?::\d+)?)?(?:::?(?P<member>[^\W\d][\w.:]*)(?:\(\)|\[.*\])?)?"
)
_NAME = re.compile(
    rf"(?:@|(?:async )?def |async |class |await )?\.?(?P<name>{_DOTTED})(?:\((?P<arguments>.*)\))?(?: ?(?:->|→) .+)?:?"
)
_ASSIGNMENT = re.compile(r"(?P<name>[^\W\d][\w.-]*)(?:: ?[^=]+?(?= ?= ))? ?(?P<sign>=(?!=)|: ) ?(?P<value>.+)")
_REQUIREMENT = rf"(?P<package>[A-Za-z][\w.-]{{0,60}})(?:\[[\w, -]+\])?\s?(?P<versions>{_VERSIONS}(?:, ?{_VERSIONS})*)"
_QUOTED_REQUIREMENT = re.compile(rf"[\"']?{_REQUIREMENT}(?: ?;.*)?[\"']?,?")
_ONLY_LINES = re.compile(rf"(?::|(?=L\d))(?P<ranges>{_RANGES})")
_IN_PROSE = re.compile(
    # "around line 40"
    rf"(?:\*\*)?(?P<lines>(?:\b(?P<roughly>{words.ROUGHLY}) |~)?"
    rf"(?:\b{words.LINE}(?::\*\*|\*\*:|:)? (?:~ ?)?|\b(?=L\d\d))"
    rf"(?P<ranges>{_RANGES}(?: {words.UP_TO} \d+)?)(?![\w%]|\.\d))"
    # attrs>=23.1
    rf"|(?<![\w.-])(?P<requirement>{_REQUIREMENT})"
    # "uses httpx 0.27", "Python 3.11+"
    rf"|{words.BEFORE_A_RELEASE}"
    r"(?P<release>(?P<released>[a-z][\w-]{2,40}) v?(?P<number>\d+(?:\.\d+)+))(?P<or_later>\+)?"
    rf"|\b(?P<python>Python (?P<minimum>3\.\d+)\+)"
    # Any other word, which may be a path or a name.
    rf"|(?<!{_IN_A_WORD})(?<![/\\])"
    rf"(?P<word>(?:{_IN_A_WORD}|{_UNSPACED_NAME}|/{_ROUTE_GROUP}|[/\\]{_UNSPACED}*+){{2,{_MAX_TOKEN}}})"
    rf"(?P<tail>(?::|#(?=L)){_RANGES}|::[\w:]+|\([^()\n]{{0,200}}\))?"
)
_COMMIT = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}")
_TAG = re.compile(r"v?\d+(?:\.\d+)+[\w.-]*")
_LITERAL = re.compile(r"[-+]?\.?\d[\w.]*|[\"'\[({].*|(?i:true|false|none|null)")


def find_tokens(block: Block) -> list[Mention]:
    tokens: list[Mention] = []
    position = 0
    for match in _INLINE.finditer(block.text):
        tokens += _prose_tokens(block, position, match.start())
        if match["link"]:
            tokens += _link_tokens(block, match)
        elif match["code"]:
            tokens += _code_tokens(block, " ".join(match["code"].split()), *match.span())
        position = match.end()
    tokens += _prose_tokens(block, position, len(block.text))
    return sorted([*tokens, *_line_cells(block)], key=lambda token: token.start)


def _line_cells(block: Block) -> Iterator[Mention]:
    """Bare numbers under a column titled "Line"."""
    start = 0
    for cell, column in zip(block.cells, block.columns, strict=False):
        if words.LINES_COLUMN.fullmatch(column.lower()) and re.fullmatch(_RANGES, cell) and cell[0] != "L":
            is_size = column.lower().strip("*") == words.SIZE_COLUMN and not re.search(rf"{_DASH}|,", cell)
            if not is_size:
                lines = Mention(Kind.LINES, cell, "", block, start, start + len(cell))
                _set_ranges(lines, cell)
                yield lines
        start += len(cell) + len(" | ")


def path_tokens(block: Block, text: str, start: int, end: int, *, in_backticks: bool) -> list[Mention]:
    """A path with its lines, and the name after `::` if there is one. Empty if the text is not a path."""
    match = _PATH.fullmatch(text) if len(text) <= _MAX_TOKEN else None
    if match is None or not _is_path(match["path"].replace("\\", "/"), in_backticks):
        return []
    subject = text[: match.end("ranges")] if match["ranges"] else text[: match.end("path")]
    path = Mention(Kind.PATH, subject.lstrip("@"), match["path"].replace("\\", "/"), block, start, end, in_backticks)
    _set_ranges(path, match["ranges"] or "")
    if not match["member"]:
        return [path]
    member = match["member"].rstrip(".:")
    return [path, Mention(Kind.NAME, member, re.sub(":+", ".", member), block, end, end, in_backticks=True, home=path)]


def _is_path(text: str, in_backticks: bool) -> bool:
    name = text.rpartition("/")[2]
    stem, dot, suffix = name.rpartition(".")
    is_a_class = suffix.istitle() and len(suffix) > 2 and "/" not in text  # `asyncio.Lock`
    if dot and suffix.lower() in words.FILE_SUFFIXES and (stem or "/" in text) and not is_a_class:
        return not text.startswith(("self.", "cls."))
    if " " in text or text.startswith("-") or not re.search(r"[A-Za-z]", text):
        return False
    if re.fullmatch(rf"{words.FILES_WITHOUT_SUFFIX}|\.(?:\w+ignore|\w+rc|env|gitattributes)", name):
        return True
    return "/" in text and (in_backticks or (not name and text.count("/") > 1))


def _set_ranges(mention: Mention, text: str) -> None:
    ranges = []
    for part in text.split(","):
        numbers = [max(int(number), 1) for number in re.findall(r"\d{1,9}", part)]  # there is no line 0
        if numbers:
            ranges.append((min(numbers), max(numbers)))
    mention.ranges = tuple(ranges)
    mention.is_approximate = "~" in text


def _link_tokens(block: Block, match: re.Match[str]) -> list[Mention]:
    href = re.sub(r"#(?!L\d).*", "", unquote(match["href"]))
    found = [] if "://" in href else path_tokens(block, href, *match.span(), in_backticks=True)
    if not found:
        return []
    path = found[0]
    path.subject = match[0]
    path.is_link = True
    label = match["label"].strip("`*")
    # The lines may stand in the label alone: [cart.py:40](shop/cart.py).
    if not path.ranges and (shown := path_tokens(block, label, 0, 0, in_backticks=True)):
        path.ranges = shown[0].ranges
    if not label or "`" not in match["label"]:
        return found
    in_label = _code_tokens(block, label, match.start(), match.start())
    names = [token for token in in_label if token.kind is Kind.NAME]
    for token in names:
        token.home = path
    return [*names, *found]


def _code_tokens(block: Block, text: str, start: int, end: int) -> list[Mention]:
    def token(kind: Kind, target: str, subject: str = text) -> Mention:
        return Mention(kind, subject, target, block, start, end, in_backticks=True)

    if match := _ONLY_LINES.fullmatch(text):
        found = token(Kind.LINES, "")
        _set_ranges(found, match["ranges"])
    elif paths := path_tokens(block, text, start, end, in_backticks=True):
        return paths
    elif _names_revision(block, text, start):
        found = token(Kind.COMMIT, text)
    elif re.fullmatch(r"[a-z][a-z\d-]+", text) and words.DEPENDS_ON.search(block.text, max(start - 40, 0), start):
        found = token(Kind.REQUIREMENT, text)
        found.value = ""
    elif (match := _QUOTED_REQUIREMENT.fullmatch(text)) and (" " not in text.partition(";")[0] or ">=" in text):
        found = token(Kind.REQUIREMENT, match["package"])
        found.value = match["versions"]
    elif (match := _NAME.fullmatch(text)) and not keyword.iskeyword(match["name"]) and _balanced(match["arguments"]):
        found = token(Kind.NAME, match["name"])
        found.arguments = match["arguments"]
    elif (match := _ASSIGNMENT.fullmatch(text)) and not keyword.iskeyword(match["name"]):
        is_key = match["sign"] == ": "
        is_value = _LITERAL.fullmatch(match["value"]) or (is_key and re.fullmatch(r"[\w./-]+", match["value"]))
        found = token(Kind.NAME, match["name"]) if is_value or is_key else token(Kind.CODE, text)
        found.value = match["value"] if is_value else None
    else:
        return [token(Kind.CODE, text), *_paths_in_command(block, text, end)]
    return [found]


def _paths_in_command(block: Block, command: str, end: int) -> Iterator[Mention]:
    for word in command.split():
        if "/" in word:
            yield from path_tokens(block, word, end, end, in_backticks=False)[:1]


def _balanced(arguments: str | None) -> bool:
    """False for `a(x).b(y)`, which is an expression and not one call."""
    return arguments is None or ")" not in arguments.partition("(")[0]


def _names_revision(block: Block, text: str, start: int) -> bool:
    lead_in = block.text[max(start - 30, 0) : start]
    if _COMMIT.fullmatch(text) and words.NAMES_A_COMMIT.search(lead_in):
        return True
    return bool(_TAG.fullmatch(text) and words.NAMES_A_TAG.search(lead_in))


def _prose_tokens(block: Block, start: int, end: int) -> Iterator[Mention]:
    while match := _IN_PROSE.search(block.text, start, end):
        start = match.end()
        if match["lines"]:
            lines = Mention(Kind.LINES, match["lines"], "", block, *match.span("lines"))
            _set_ranges(lines, match["ranges"])
            lines.is_approximate = "~" in match[0] or match["roughly"] is not None
            yield lines
        elif match["requirement"]:
            if " " not in match[0].partition(",")[0] or re.search(r">= ?\d+\.\d", match[0]):
                yield _requirement(block, match, match["package"], match["versions"])
        elif match["release"]:
            versions = f">={match['number']}" if match["or_later"] else f"=={match['number']}"
            yield _requirement(block, match, match["released"], versions, approximate=True)
        elif match["python"]:
            yield _requirement(block, match, "python", f">={match['minimum']}")
        else:
            found = _word_tokens(block, match)
            yield from found
            if not found or found[0].end <= match.end("word"):
                start = match.end("word")  # its brackets were no call, and may hold tokens of their own


def _requirement(
    block: Block, match: re.Match[str], package: str, versions: str, *, approximate: bool = False
) -> Mention:
    return Mention(
        Kind.REQUIREMENT, match[0], package, block, *match.span(), value=versions, is_approximate=approximate
    )


def _word_tokens(block: Block, match: re.Match[str]) -> list[Mention]:
    word, tail = match["word"], match["tail"] or ""
    if not tail and word.isalpha() and (word.islower() or word.istitle()) and not word.endswith("file"):
        return []  # an ordinary word, unless it may be `Makefile`
    # Emphasis and a full stop are not a part of it.
    stripped = re.sub(r"^(?:\*\*|\*(?=\w+\*)|\[|>)+", "", word)
    start = match.end("word") - len(stripped)
    word = stripped.rstrip(".*]~")
    tail = tail if word == stripped else ""
    path = word + (tail if tail[:1] != "(" else "")
    if paths := path_tokens(block, path, start, start + len(path), in_backticks=False):
        return paths
    if _names_revision(block, word, start):
        return [Mention(Kind.COMMIT, word, word, block, start, start + len(word))]
    if not re.fullmatch(_DOTTED, word) or (word.startswith("_") and word.endswith("_") and "__" not in word):
        return []
    call = tail if tail[:1] == "(" and tail not in words.PLURAL_ENDINGS else ""
    name = Mention(Kind.NAME, word + call, word, block, start, start + len(word + call))
    name.arguments = call[1:-1] if call else None
    is_method = re.fullmatch(r"[A-Z]\w+\.[a-z_]\w{2,}", word)
    return [name] if call or name.is_distinctive or is_method else []
