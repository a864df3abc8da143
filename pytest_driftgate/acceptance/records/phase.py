"""A phase of work and the files in its folder. A lone plan is a phase too, with a folder of records beside it."""

import re
from dataclasses import dataclass
from pathlib import Path

from pytest_driftgate.acceptance.records.document import Document
from pytest_driftgate.files import read_text, write_text

_PLAN = re.compile(r"(?:(?:\d|R\d).*-)?PLAN(?:-\d+)?\.md", re.IGNORECASE)
_SUMMARY = re.compile(r"(?:.*-)?SUMMARY(?:-\d+)?\.md", re.IGNORECASE)
_UAT_STAGES = ("research", "plan", "execute", "fix", "done", "verify", "verified")
_QA_STAGES = ("plan", "execute", "verify", "done")
UAT_STATE_FILE = "remediation/uat/.uat-remediation-stage"


def in_version_order(paths: list[Path]) -> list[Path]:
    """`05-x` before `05.1-x` before `10-x`."""
    return sorted(
        paths, key=lambda path: [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]
    )


def files_in(folder: Path, pattern: re.Pattern[str] | str) -> list[Path]:
    return in_version_order([path for path in folder.glob("*") if re.fullmatch(pattern, path.name)])


def plans_in(folder: Path) -> list[Path]:
    return files_in(folder, _PLAN)


def summaries_in(folder: Path) -> list[Path]:
    return files_in(folder, _SUMMARY)


def plan_id(path: Path) -> str:
    """`01-02` for `01-02-PLAN.md`, and for its summary."""
    return re.sub(r"-?(?:PLAN|SUMMARY)", "", path.stem, flags=re.IGNORECASE).strip("-") or path.stem


def is_finished(summary: Path) -> bool:
    return Document(summary).value("status").lower() in ("complete", "completed")


@dataclass(frozen=True)
class Round:
    """The state of a QA or UAT remediation, as its stage file has it."""

    file: Path
    stage: str
    number: int
    folder: Path
    is_legacy: bool
    values: dict[str, str]

    def path(self, kind: str) -> Path:
        return self.folder / f"R{self.number:02}-{kind}"

    def move_to(self, stage: str) -> None:
        layout = {"layout": "legacy" if self.is_legacy else "round-dir"} if "uat" in self.file.name else {}
        write_stage(self.file, {"stage": stage, "round": f"{self.number:02}", **layout}, self.values)


def write_stage(file: Path, values: dict[str, str], earlier: dict[str, str]) -> None:
    merged = values | {key: value for key, value in earlier.items() if key not in values}
    holds_a_stage = _read_stage(file).get("stage") in (*_QA_STAGES, *_UAT_STAGES)
    write_text(file, "".join(f"{key}={value}\n" for key, value in merged.items()), follow_link=holds_a_stage)


@dataclass(frozen=True)
class Phase:
    folder: Path
    number: str
    argument: str  # how a command names it
    lone_plan: Path | None = None

    @property
    def title(self) -> str:
        return self.argument if self.lone_plan else f"Phase {self.number}"

    @property
    def file_prefix(self) -> str:
        """In the names and records of `05.1-x`, as of `5-x`, VBW has `05`."""
        return f"{int(self.number.partition('.')[0][:9]):02}"

    @property
    def plans(self) -> list[Path]:
        return [self.lone_plan] if self.lone_plan else plans_in(self.folder)

    @property
    def summaries(self) -> list[Path]:
        return summaries_in(self.folder)

    @property
    def is_built(self) -> bool:
        return 0 < len(self.plans) <= sum(map(is_finished, self.summaries))

    @property
    def qa_report(self) -> Path:
        """The one that counts, whether or not it exists. Once a QA round is done, the phase's own is frozen."""
        qa = self.qa_round
        return qa.path("VERIFICATION.md") if qa and qa.stage in ("verify", "done") else self.first_qa_report

    @property
    def first_qa_report(self) -> Path:
        by_prefix = self.folder / f"{self.file_prefix}-VERIFICATION.md"
        candidates = [
            self.folder / f"{self.number}-VERIFICATION.md",
            by_prefix,
            self.folder / "VERIFICATION.md",
            *files_in(self.folder, r"[\d.]+-VERIFICATION\.md"),
            *files_in(self.folder, r"[\d.]+-VERIFICATION-wave.*\.md")[-1:],
        ]
        return next((path for path in candidates if path.is_file()), by_prefix)

    @property
    def root_uat(self) -> Path:
        by_prefix = self.folder / f"{self.file_prefix}-UAT.md"
        candidates = [self.folder / f"{self.number}-UAT.md", by_prefix, *files_in(self.folder, r"(?:[\d.]+-)?UAT\.md")]
        return next((path for path in candidates if path.exists()), by_prefix)

    @property
    def archived_uats(self) -> list[Path]:
        return files_in(self.folder, r"[\d.]+-UAT-round-\d+\.md")

    @property
    def uat_round_folders(self) -> list[Path]:
        return in_version_order(
            [*self.folder.glob("remediation/round-*"), *self.folder.glob("remediation/uat/round-*")]
        )

    @property
    def uats(self) -> list[Path]:
        """The oldest first."""
        return [*self.archived_uats, *filter(Path.is_file, [self.root_uat]), *self._round_uats]

    @property
    def current_uat(self) -> Path | None:
        state = self.uat_round
        candidates = [*([state.path("UAT.md")] if state else []), *self._round_uats[-1:], self.root_uat]
        return next((path for path in candidates if path.is_file()), None)

    @property
    def _round_uats(self) -> list[Path]:
        return [path for folder in self.uat_round_folders for path in files_in(folder, r"R\d+-UAT\.md")]

    @property
    def qa_round(self) -> Round | None:
        file = self.folder / "remediation/qa/.qa-remediation-stage"
        values = _read_stage(file)
        number = _number(values)
        if values.get("stage") not in _QA_STAGES:
            return None
        return Round(file, values["stage"], number, file.parent / f"round-{number:02}", False, values)

    @property
    def uat_round(self) -> Round | None:
        files = [
            self.folder / name
            for name in (UAT_STATE_FILE, "remediation/.uat-remediation-stage", ".uat-remediation-stage")
        ]
        file = next((path for path in files if path.is_file()), files[0])
        values = _read_stage(file)
        if values.get("stage") not in _UAT_STAGES:
            return None
        is_legacy = values.get("layout", "round-dir" if file == files[0] else "legacy") == "legacy"
        number = _number(values)
        if is_legacy and number == 1:  # that layout counts its rounds only in the names of the archived UATs
            number += max((int(path.stem.rpartition("-")[2]) for path in self.archived_uats), default=0)
        folder = self.folder / ("remediation" if is_legacy else "remediation/uat") / f"round-{number:02}"
        return Round(file, values["stage"], number, folder, is_legacy, values)


def _read_stage(file: Path) -> dict[str, str]:
    """`key=value` lines, or in the oldest layout a bare stage word. The first of a key counts."""
    if not file.is_file():
        return {}
    values: dict[str, str] = {}
    for line in read_text(file, "stage file").split("\n"):
        line = line.strip()
        if not line or line.startswith("#"):
            continue
        key, value = line.split("=", 1) if "=" in line else ("stage", line)
        key, value = key.strip(), value.strip()
        values.setdefault(key, value.lower() if key in ("stage", "layout") else value)
    return values


def _number(values: dict[str, str]) -> int:
    return max(int(values["round"]), 1) if re.fullmatch(r"[0-9]{1,6}", values.get("round", "")) else 1
