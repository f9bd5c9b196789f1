from collections.abc import Mapping, Sequence
from typing import Any, Self, Unpack

import httpx

from ._operation import run_async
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


class AsyncSession:
    """`Session` for asyncio. Get one from `AsyncForeword.session`."""

    def __init__(self, id: str, http: httpx.AsyncClient, operations: SessionOperations) -> None:
        self.id = id
        self._http = http
        self._operations = operations

    def __repr__(self) -> str:
        return f"AsyncSession({self.id!r})"

    async def open(self) -> SessionState:
        return await run_async(self._http, self._operations.open())

    async def get(self) -> SessionState:
        return await run_async(self._http, self._operations.get())

    async def turn(self, **turn: Unpack[Turn]) -> Assembled:
        return await run_async(self._http, self._operations.turn(turn))

    async def run_tool(self, name: str, arguments: Mapping[str, object]) -> ToolResult:
        return await run_async(self._http, self._operations.run_tool(name, arguments))

    async def message(
        self,
        text: str,
        *,
        id: str | None = None,
        files: Sequence[Mapping[str, str]] = (),
        timeout: float = MODEL_TIMEOUT,
    ) -> Answer:
        return await run_async(self._http, self._operations.message(text, id, files, timeout))

    async def decide(self, approval: str, approve: bool, *, timeout: float = MODEL_TIMEOUT) -> Answer:
        return await run_async(self._http, self._operations.decide(approval, approve, timeout))

    async def rebase(self, *, variables: Mapping[str, str] | None = None) -> SessionState:
        return await run_async(self._http, self._operations.rebase(variables))

    async def delete(self) -> None:
        return await run_async(self._http, self._operations.delete())


class AsyncForeword:
    """`Foreword` for asyncio, with the same options and methods."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = 2,
        timeout: float = 10,
        max_stale: float = 300,
        http_client: httpx.AsyncClient | None = None,
    ) -> None:
        self._http = http_client or httpx.AsyncClient()
        self._owns_http = http_client is None
        self._transport = Transport(self._http, url, key, retries, timeout)
        self._resolver = Resolver(self._transport, max_stale)

    def __repr__(self) -> str:
        return f"AsyncForeword({self._transport.url!r})"

    async def resolve(self, *, tail: bool = False, **selection: Unpack[Selection]) -> Resolution:
        return await run_async(self._http, self._resolver.resolve(selection, tail))

    def session(self, id: str, **selection: Unpack[SessionSelection]) -> AsyncSession:
        return AsyncSession(id, self._http, SessionOperations(self._transport, id, selection))

    async def assemble(self, *, select: Selection | None = None, **turn: Unpack[Turn]) -> Assembled:
        return await run_async(self._http, assemble(self._transport, {"select": select, **turn}))

    async def feedback(self, turn: str, score: Score, *, comment: str | None = None) -> Feedback:
        return await run_async(self._http, feedback(self._transport, turn, score, comment))

    async def request(
        self,
        method: str,
        path: str,
        *,
        body: object = None,
        query: Query | None = None,
        headers: Mapping[str, str] | None = None,
        idempotent: bool = False,
    ) -> Any:
        call = self._transport.call(method, path, body=body, query=query, headers=headers, idempotent=idempotent)
        return await run_async(self._http, call)

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
