"""YAML front matter, which in real plans is not always valid YAML."""

import re
from collections.abc import Sequence

import yaml

from pytest_driftgate.files import parse_yaml

_SIMPLE_KEY = re.compile(r"([\w-]+):[ \t]*(\S.*)")


def front_matter_length(lines: Sequence[str]) -> int:
    """How many lines it takes up, with both of its rules. 0 where there is none."""
    if not lines or lines[0].rstrip() != "---":
        return 0
    end = next((n for n, line in enumerate(lines[1:], 2) if line.rstrip() in ("---", "...")), 0)
    return end if any(re.match(r"[\w-]+:", line) for line in lines[1:end]) else 0


def read_front_matter(lines: Sequence[str]) -> dict[str, object]:
    """Keys are in lower case. Where the YAML is broken, the plain `key: value` lines still count."""
    body = lines[1 : max(front_matter_length(lines) - 1, 0)]
    try:
        data = parse_yaml("\n".join(body))
    except yaml.YAMLError:
        data = {match[1]: match[2].strip("\"' ") for match in map(_SIMPLE_KEY.fullmatch, body) if match}
    return {str(key).lower(): value for key, value in data.items()} if isinstance(data, dict) else {}
