"""What is sent and received, as plain dictionaries. A field that a newer server adds is passed on."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, Required, TypeAlias, TypedDict

Base: TypeAlias = Literal["assistant", "support", "none"]
Format: TypeAlias = Literal["openai", "anthropic", "openai-responses", "gemini"]
Refresh: TypeAlias = Literal["frozen", "when-idle", "every-turn"]
Score: TypeAlias = Literal[-1, 1]
Query: TypeAlias = Mapping[str, str | int | float | bool | None]


class Config(TypedDict, total=False):
    """The model settings that are kept with a prompt."""

    model: str
    temperature: float
    max_output_tokens: int
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
    window: int
    budget: int
    clock: Literal["minute", "day", "off"]
    handover: bool


class Selection(Config, total=False):
    """A setting given here wins over the same one in `config`, and both win over the layers."""

    project: str
    tenant: str
    user: str
    surface: str
    bot: str
    chat: str
    agent: str
    base: Base
    config: Config
    supports_tools: bool
    variables: Mapping[str, str]
    locale: str
    timezone: str
    memory: bool | Literal["tools"]
    cards: bool
    skills: Sequence[Mapping[str, str]]
    agents: Sequence[Mapping[str, str]]
    mcp: Sequence[Mapping[str, object]]
    catalogue: Sequence[Mapping[str, object]]
    tool_prefix: str
    environment: Mapping[str, object]
    label: str
    revision: int
    min_revision: int


class SessionSelection(Selection, total=False):
    refresh: Refresh
    replay: bool


class RecallItem(TypedDict):
    id: str
    text: str


class TurnContext(TypedDict, total=False):
    recall: Sequence[RecallItem]
    state: str
    automation: str
    goal: str
    thread: str
    stance: str
    evidence: Literal["none", "verify", "cite"]
    intent: Mapping[str, object]
    work: str | Mapping[str, object]
    drift: bool
    classify: bool


class Turn(TypedDict, total=False):
    format: Required[Format]
    request: Required[Mapping[str, object]]
    surface: str
    overflow: Literal["warn", "trim"]
    untrusted_tools: Sequence[str]
    context: TurnContext


class ForewordWarning(TypedDict):
    code: str
    detail: str


class Source(TypedDict):
    layer: str
    revision: int


class Span(TypedDict):
    """`start` and `end` count UTF-16 code units, so they are not Python indices in a text with emoji."""

    layer: str
    start: int
    end: int


class Section(TypedDict):
    id: str
    tokens: int
    chars: int
    truncated: bool
    sources: list[Source]
    spans: NotRequired[list[Span]]


class _Measured(TypedDict):
    revision: int
    fingerprint: str
    tokens: int
    budget: int
    stale: bool
    warnings: list[ForewordWarning]
    sections: list[Section]


class _Prefix(_Measured):
    text: str
    base: Base
    config: Config


class Resolution(_Prefix):
    store_revision: NotRequired[int]
    tail: NotRequired[str]


class SessionState(_Prefix):
    """A `chat` key learns only `id`."""

    id: str
    owner: str
    project: str | None
    tenant: NotRequired[str]
    surface: str
    refresh: Refresh
    created_at: str
    store_revision: NotRequired[int]
    replay: bool
    drifted: bool
    selection: Selection


class CacheVerdict(TypedDict):
    extends_previous: bool
    reason: str | None
    at: int | None
    detail: str | None


class Report(_Measured):
    id: int
    created_at: str
    project: NotRequired[str]
    tenant: NotRequired[str]
    format: Format
    model: str | None
    target: NotRequired[str]
    window: int
    estimated: bool
    largest_tools: list[dict[str, Any]]
    cache: CacheVerdict
    cache_key: NotRequired[str]
    usage: NotRequired[dict[str, int]]


class Assembled(TypedDict):
    """Send `request` to your provider, with `headers` added."""

    request: dict[str, Any]
    headers: dict[str, str]
    report: Report
    turn: NotRequired[str]


class Card(TypedDict):
    id: str
    shape: str
    presentation: NotRequired[str]
    data: dict[str, Any]


class ToolResult(TypedDict):
    content: str
    is_error: bool
    loaded: NotRequired[list[dict[str, Any]]]
    digest: NotRequired[str]
    card: NotRequired[Card]
    warnings: NotRequired[list[ForewordWarning]]


class Approval(TypedDict):
    id: str
    server: str
    tool: str
    arguments: dict[str, Any]
    approver: Literal["user", "operator"]
    status: Literal["pending", "approved", "declined", "expired", "withdrawn"]
    decided_by: NotRequired[Literal["user", "operator"]]
    expires_at: str


class Answer(TypedDict):
    id: str
    text: str
    cards: list[Card]
    citations: list[str]
    model: NotRequired[str]
    turn: NotRequired[str]
    paused: NotRequired[bool]
    approval: NotRequired[Approval]
    warnings: NotRequired[list[ForewordWarning]]


class Feedback(TypedDict):
    score: Score
    comment: NotRequired[str]
