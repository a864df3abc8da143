"""Deviations that summaries report, and those that a person has accepted."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pytest_driftgate.acceptance.records.document import Document, one_line
from pytest_driftgate.acceptance.records.phase import Phase, plan_id, plans_in, summaries_in
from pytest_driftgate.acceptance.records.summary import Reported, deviations_in
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data, write_text

_ACCEPTED = "remediation/uat/accepted-deviations.json"


@dataclass(frozen=True)
class Deviation:
    plan_ids: tuple[str, ...]  # a signature may hold any of them. VBW writes the first.
    summary: str  # from the phase's folder
    reported: Reported

    @property
    def plan(self) -> str:
        return self.plan_ids[0]

    @property
    def text(self) -> str:
        return " ".join(self.reported.lines)

    @property
    def signature(self) -> str:
        """Of its first line. A UAT knows the deviation by it."""
        return self.sign(self.reported.lines[0])

    def sign(self, text: str, plan: str | None = None) -> str:
        return hashlib.sha256(f"{plan or self.plan}\n{self.summary}\n{text}\n".encode()).hexdigest()

    def is_among(self, signatures: set[object]) -> bool:
        def is_signed(text: str) -> bool:
            return any(self.sign(text, plan) in signatures for plan in self.plan_ids)

        return is_signed(self.reported.whole) or all(map(is_signed, self.reported.lines))


def unaccepted_deviations(phase: Phase) -> list[Deviation]:
    accepted = {_signature_of(entry) for entry in _read(phase)["accepted"]}
    return [deviation for deviation in _deviations(phase) if not deviation.is_among(accepted)]


def accept_deviation(phase: Phase, signature: str, text: str, *, is_piped: bool) -> None:
    data = _read(phase)
    known = {_signature_of(entry) for entry in data["accepted"]}
    decision = {
        "disposition": "accepted-process-exception",
        "accepted_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "input": "piped" if is_piped else "terminal",
    }
    new = [entry | decision for entry in _entries_for(phase, signature, text) if entry["signature"] not in known]
    if new:
        _save(phase, data | {"accepted": [*data["accepted"], *new]})


def revoke_deviation(phase: Phase, signature: str, text: str) -> None:
    data = _read(phase)
    revoked = {entry["signature"] for entry in _entries_for(phase, signature, text)}
    kept = [entry for entry in data["accepted"] if _signature_of(entry) not in revoked]
    if kept != data["accepted"]:
        _save(phase, data | {"accepted": kept})


def _entries_for(phase: Phase, signature: str, text: str) -> list[dict[str, str]]:
    """One for each line of the deviation, as VBW wants. A UAT that VBW made asks about each line by itself."""
    for deviation in _deviations(phase):
        if deviation.signature == signature and one_line(deviation.text) == one_line(text):
            source = {"source_plan": deviation.plan, "source_path": deviation.summary}
            return [{"signature": deviation.sign(line), **source, "text": line} for line in deviation.reported.lines]
    return [{"signature": signature, "text": text}]


def _deviations(phase: Phase) -> list[Deviation]:
    """A QA round has dealt with those of the phase, so then only its own count."""
    paths = summaries_in(phase.qa_round.folder) if phase.qa_round else phase.summaries
    found = []
    for path in paths:
        summary = Document(path)
        name = path.relative_to(phase.folder).as_posix()
        ids = _plan_ids(summary)
        found += [Deviation(ids, name, reported) for reported in deviations_in(summary)]
    return found


def _plan_ids(summary: Document) -> tuple[str, ...]:
    """VBW takes the id from the PLAN. Stored acceptances may hold the SUMMARY's own."""
    path = summary.path
    stem = path.name.removesuffix("SUMMARY.md").removesuffix("-")
    plan = path.with_name(f"{stem}-PLAN.md" if stem else "PLAN.md")
    if re.fullmatch(r"R\d+", stem):  # one summary for all the plans of a round
        ids = [stem, *map(_id_of_plan, plans_in(path.parent))]
    elif plan.is_file():
        ids = [_id_of_plan(plan)]
    elif path.name.endswith("-SUMMARY.md"):
        ids = [stem]
    else:
        ids = ["unknown"]
    ids += [summary.value("plan"), plan_id(path)]
    return tuple(dict.fromkeys(filter(None, ids)))


def _id_of_plan(path: Path) -> str:
    plan = Document(path)
    if plan.value("plan"):
        return plan.value("plan")
    if path.name.startswith("R"):
        return path.name.removesuffix("-PLAN.md")
    return f"R{plan.value('round')}" if plan.value("round") else "unknown"


def _signature_of(entry: object) -> object:
    return str(entry.get("signature")) if isinstance(entry, dict) else None


def _read(phase: Phase) -> dict[str, Any]:
    path = phase.folder / _ACCEPTED
    if not path.exists():
        return {"schema_version": 1, "phase": phase.folder.name, "accepted": []}
    data = read_data(path, "list of accepted deviations")
    if not isinstance(data, dict) or not isinstance(data.get("accepted"), list):
        raise InputError(f"{path} must hold a list under 'accepted'.")
    return data


def _save(phase: Phase, data: dict[str, Any]) -> None:
    path = phase.folder / _ACCEPTED
    write_text(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n", follow_link=path.exists())
