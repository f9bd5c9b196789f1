from collections.abc import Mapping, Sequence
from typing import Any, Self, Unpack

import httpx

from ._operation import run
from ._resolver import Resolver
from ._session import MODEL_TIMEOUT, SessionOperations, assemble, feedback
from ._transport import Transport
from .types import (
    Answer,
    Assembled,
    Feedback,
    Query,
    Resolution,
    Score,
    Selection,
    SessionSelection,
    SessionState,
    ToolResult,
    Turn,
)


class Session:
    """One conversation, with its frozen prompt. Get one from `Foreword.session`."""

    def __init__(self, id: str, http: httpx.Client, operations: SessionOperations) -> None:
        self.id = id
        self._http = http
        self._operations = operations

    def __repr__(self) -> str:
        return f"Session({self.id!r})"

    def open(self) -> SessionState:
        """Opens or resumes the session. The calls that need it open do this themselves."""
        return run(self._http, self._operations.open())

    def get(self) -> SessionState:
        """Reads the session, and checks it for drift."""
        return run(self._http, self._operations.get())

    def turn(self, **turn: Unpack[Turn]) -> Assembled:
        """Takes the request that you were about to send to a provider, and gives the one to send."""
        return run(self._http, self._operations.turn(turn))

    def run_tool(self, name: str, arguments: Mapping[str, object]) -> ToolResult:
        """Runs one of Foreword's own tools, such as `find_tools`, for a call that the model made."""
        return run(self._http, self._operations.run_tool(name, arguments))

    def message(
        self,
        text: str,
        *,
        id: str | None = None,
        files: Sequence[Mapping[str, str]] = (),
        timeout: float = MODEL_TIMEOUT,
    ) -> Answer:
        """Sends a message in a hosted conversation. Its id makes a retry return the first answer."""
        return run(self._http, self._operations.message(text, id, files, timeout))

    def decide(self, approval: str, approve: bool, *, timeout: float = MODEL_TIMEOUT) -> Answer:
        """Decides the `approval` of an answer, and gives what the model says next. It is safe to repeat."""
        return run(self._http, self._operations.decide(approval, approve, timeout))

    def rebase(self, *, variables: Mapping[str, str] | None = None) -> SessionState:
        """Adopts the current layers. `variables` supplies values that they now require."""
        return run(self._http, self._operations.rebase(variables))

    def delete(self) -> None:
        """Erases the session."""
        return run(self._http, self._operations.delete())


class Foreword:
    """A client for one server. Create it once, as it keeps connections and the last good prompts.

    `url` and `key` default to FOREWORD_URL and FOREWORD_KEY. `timeout` and `max_stale` are in seconds. An
    `http_client` that you pass is yours to close.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = 2,
        timeout: float = 10,
        max_stale: float = 300,
        http_client: httpx.Client | None = None,
    ) -> None:
        self._http = http_client or httpx.Client()
        self._owns_http = http_client is None
        self._transport = Transport(self._http, url, key, retries, timeout)
        self._resolver = Resolver(self._transport, max_stale)

    def __repr__(self) -> str:
        return f"Foreword({self._transport.url!r})"

    def resolve(self, *, tail: bool = False, **selection: Unpack[Selection]) -> Resolution:
        """The prefix for a selection. During an outage it is the last good one, marked `stale`, with no `tail`."""
        return run(self._http, self._resolver.resolve(selection, tail))

    def session(self, id: str, **selection: Unpack[SessionSelection]) -> Session:
        """A session, which is opened with `selection` on first use."""
        return Session(id, self._http, SessionOperations(self._transport, id, selection))

    def assemble(self, *, select: Selection | None = None, **turn: Unpack[Turn]) -> Assembled:
        """A turn with no session."""
        return run(self._http, assemble(self._transport, {"select": select, **turn}))

    def feedback(self, turn: str, score: Score, *, comment: str | None = None) -> Feedback:
        """Scores a recorded turn, by the `turn` of its answer. A later score replaces an earlier one."""
        return run(self._http, feedback(self._transport, turn, score, comment))

    def request(
        self,
        method: str,
        path: str,
        *,
        body: object = None,
        query: Query | None = None,
        headers: Mapping[str, str] | None = None,
        idempotent: bool = False,
    ) -> Any:
        """Calls any route and gives its body. `idempotent` lets a write be retried after an outage."""
        call = self._transport.call(method, path, body=body, query=query, headers=headers, idempotent=idempotent)
        return run(self._http, call)

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
