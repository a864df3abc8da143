"""The committed file of decisions on HIGH findings and surviving mutants."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from pytest_driftgate.errors import InputError
from pytest_driftgate.files import dump_yaml, read_data, write_text

FILE_NAME = "driftgate-approvals.yaml"
_VERSION = 1
_HEADER = "# Decisions recorded by `driftgate review` and `driftgate approve`. Commit this file.\n"

Choice = Literal["approved", "keep-original"]


@dataclass(frozen=True)
class Approval:
    fingerprint: str
    decision: Choice
    reason: str
    kind: str = ""  # "finding" or "mutant"
    path: str = ""  # the plan, or the mutant's source file
    subject: str = ""
    date: str = ""


class Approvals:
    def __init__(self, root: Path) -> None:
        self._path = root / FILE_NAME
        self._document = self._read()
        entries = (self._entry(number, raw) for number, raw in enumerate(self._document["approvals"], 1))
        self.entries = {entry.fingerprint: entry for entry in entries}

    def approves(self, fingerprint: str) -> bool:
        entry = self.entries.get(fingerprint)
        return entry is not None and entry.decision == "approved"

    def record(self, approval: Approval) -> None:
        """Add or replace one decision. Everything else in the file, unknown keys included, is kept."""
        others = [raw for raw in self._document["approvals"] if str(raw["fingerprint"]).lower() != approval.fingerprint]
        self._document["approvals"] = [*others, asdict(approval)]
        write_text(self._path, _HEADER + dump_yaml(self._document))
        self.entries[approval.fingerprint] = approval

    def _read(self) -> dict[str, Any]:
        document = read_data(self._path, "approvals file") if self._path.exists() else None
        if document is None:
            return {"version": _VERSION, "approvals": []}
        if not isinstance(document, dict) or not isinstance(document.get("approvals") or [], list):
            raise InputError(f"{FILE_NAME} must hold 'version' and a list under 'approvals'.")
        if document.get("version") != _VERSION:
            raise InputError(
                f"{FILE_NAME} has version {document.get('version')!r}, but must have the number {_VERSION}, unquoted."
            )
        return {**document, "approvals": document.get("approvals") or []}

    @staticmethod
    def _entry(number: int, raw: object) -> Approval:
        where = f"{FILE_NAME}, entry {number}"
        if not isinstance(raw, dict) or not isinstance(raw.get("fingerprint"), str):
            raise InputError(f"{where}: 'fingerprint' must be text. Put it in quotes.")
        if not str(raw.get("reason") or "").strip():
            raise InputError(f"{where}: a decision needs a 'reason'.")
        decision = raw.get("decision", "approved")
        if decision not in ("approved", "keep-original"):
            raise InputError(f"{where}: 'decision' must be approved or keep-original.")
        notes = {key: str(raw.get(key) or "") for key in ("reason", "kind", "path", "subject", "date")}
        return Approval(raw["fingerprint"].lower(), decision, **notes)
