import uuid
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ._error import ForewordError
from ._operation import Operation
from ._resolver import without_none
from ._transport import Transport, encode
from .types import Answer, Assembled, Feedback, Score, SessionState, ToolResult

MODEL_TIMEOUT = 300.0
"""A hosted reply waits for a model, and perhaps for its tools."""


def _path_segment(name: str, what: str) -> str:
    # A URL drops these from its path, so the call would reach another route.
    if name in ("", ".", ".."):
        raise ValueError(f'"{name}" cannot be a {what}.')
    return quote(name, safe="")


def assemble(transport: Transport, turn: Mapping[str, object]) -> Operation[Assembled]:
    return transport.call("POST", "/v1/assemble", body=without_none(turn), idempotent=True)


def feedback(transport: Transport, turn: str, score: Score, comment: str | None) -> Operation[Feedback]:
    path = f"/v1/turns/{_path_segment(turn, 'turn id')}/feedback"
    return transport.call("POST", path, body=without_none({"score": score, "comment": comment}), idempotent=True)


class SessionOperations:
    """What the two kinds of session handle share. Every call of a session is safe to repeat."""

    def __init__(self, transport: Transport, id: str, selection: Mapping[str, object]) -> None:
        self._transport = transport
        self._path = f"/v1/sessions/{_path_segment(id, 'session id')}"
        self._selection = without_none(selection)
        self._opened = False

    def open(self) -> Operation[SessionState]:
        state: SessionState = yield from self._call("PUT", body=self._selection)
        self._opened = True
        return state

    def get(self) -> Operation[SessionState]:
        return self._call("GET")

    def turn(self, turn: Mapping[str, object]) -> Operation[Assembled]:
        return self._in_session(
            "/turns", without_none({"surface": self._selection.get("surface")}) | without_none(turn)
        )

    def run_tool(self, name: str, arguments: Mapping[str, object]) -> Operation[ToolResult]:
        return self._in_session(f"/tools/{_path_segment(name, 'tool name')}", arguments)

    def message(
        self, text: str, id: str | None, files: Sequence[Mapping[str, str]], timeout: float
    ) -> Operation[Answer]:
        attached = {"files": [dict(file) for file in files]} if files else {}
        return self._in_session("/messages", {"text": text, "id": id or str(uuid.uuid4()), **attached}, timeout)

    def decide(self, approval: str, approve: bool, timeout: float) -> Operation[Answer]:
        return self._call("POST", f"/approvals/{_path_segment(approval, 'approval id')}", {"approve": approve}, timeout)

    def rebase(self, variables: Mapping[str, str] | None) -> Operation[SessionState]:
        return self._call("POST", "/rebase", without_none({"variables": variables}))

    def delete(self) -> Operation[None]:
        yield from self._call("DELETE")
        self._opened = False

    def _call(self, method: str, path: str = "", body: object = None, timeout: float | None = None) -> Operation[Any]:
        return self._transport.call(method, self._path + path, body=body, idempotent=True, timeout=timeout)

    def _in_session(self, path: str, body: object, timeout: float | None = None) -> Operation[Any]:
        """Opens the session on first use, and again if it has expired since."""
        # Encoded once, as a generator among the messages would be empty the second time.
        text = encode(body).decode()
        if self._opened:
            try:
                return (yield from self._call("POST", path, text, timeout))
            except ForewordError as error:
                if error.status != 404:
                    raise
        yield from self.open()
        return (yield from self._call("POST", path, text, timeout))
