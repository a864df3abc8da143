"""Deviations that summaries report, and those that a person has accepted."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from pytest_driftgate.acceptance.records.document import Document
from pytest_driftgate.acceptance.records.phase import Phase, plan_id, summaries_in
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data, write_text
from pytest_driftgate.plan.model import BlockKind
from pytest_driftgate.plan.parts import sections_titled

_NONE = re.compile(r"[\W_]*(?:none|n/?a|no deviations?)\b|[\W_]*$", re.IGNORECASE)
_ACCEPTED = "remediation/uat/accepted-deviations.json"


@dataclass(frozen=True)
class Deviation:
    plan: str
    summary: str  # from the phase's folder
    text: str

    @property
    def signature(self) -> str:
        return hashlib.sha256(f"{self.plan}\n{self.summary}\n{self.text}\n".encode()).hexdigest()


def unaccepted_deviations(phase: Phase) -> list[Deviation]:
    """A QA round has dealt with those of the phase, so then only its own count."""
    summaries = summaries_in(phase.qa_round.folder) if phase.qa_round else phase.summaries
    accepted = {entry.get("signature") for entry in _read(phase)["accepted"] if isinstance(entry, dict)}
    found = []
    for path in summaries:
        document, name = Document(path), path.relative_to(phase.folder).as_posix()
        ids = list(dict.fromkeys(filter(None, (document.value("plan"), plan_id(path)))))
        for text in _reported(document):
            if not any(Deviation(plan, name, text).signature in accepted for plan in ids):
                found.append(Deviation(ids[0], name, text))
    return found


def accept_deviation(phase: Phase, signature: str, text: str) -> None:
    data = _read(phase)
    if not any(isinstance(entry, dict) and entry.get("signature") == signature for entry in data["accepted"]):
        decision = {"disposition": "accepted-process-exception", "date": str(date.today())}
        data["accepted"].append({"signature": signature, "text": text, **decision})
        write_text(phase.folder / _ACCEPTED, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def _reported(summary: Document) -> list[str]:
    texts = [*map(str, summary.items("deviations")), *_under_heading(summary)]
    described, counted = [], []
    for text in texts:
        if text.isdecimal():
            if text != "0":
                counted.append(f"{text}, counted but not described")
        elif not _NONE.match(text):
            described.append(" ".join(text.split()))
    # The front matter often gives only a count of what the body describes.
    return list(dict.fromkeys(described or counted))


def _under_heading(summary: Document) -> list[str]:
    """The outermost items of the section's list, or else its first paragraph."""
    blocks = []
    for section in sections_titled(summary.parsed, "deviations?"):
        blocks += [block for block in section.blocks if block.kind is BlockKind.TEXT]
    items = [block for block in blocks if block.marker and not any(lead.marker for lead in block.leads())]
    return [block.text for block in items or blocks[:1]]


def _read(phase: Phase) -> dict[str, Any]:
    path = phase.folder / _ACCEPTED
    if not path.exists():
        return {"schema_version": 1, "phase": phase.number, "accepted": []}
    data = read_data(path, "list of accepted deviations")
    if not isinstance(data, dict) or not isinstance(data.get("accepted"), list):
        raise InputError(f"{path} must hold a list under 'accepted'.")
    return data
