"""JSON lines to and from the controller, on descriptors that pytest's capture does not touch."""

import json
import os
from typing import Any

MARK = b"@driftgate "


class Channel:
    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb", closefd=False)  # or a ResourceWarning would hide its last words
        self._events = os.dup(1)
        self._held = b""
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        # Held from the start, as a test may have patched them while an event is sent.
        self._write, self._encode = os.write, json.JSONEncoder().encode

    def receive(self) -> dict[str, Any] | None:
        line = self.requests.readline()
        return json.loads(line) if line else None

    def send(self, event: str, **fields: object) -> None:
        self.hold(event, **fields)
        self.flush()

    def hold(self, event: str, **fields: object) -> None:
        """Keep an event back until the next one is sent."""
        self._held += MARK + self._encode({"event": event, **fields}).encode() + b"\n"

    def flush(self) -> None:
        # The first newline ends whatever line a killed process left unfinished.
        data = self._held and b"\n" + self._held
        self._held = b""
        while data:
            data = data[self._write(self._events, data) :]
