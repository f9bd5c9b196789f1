import pydantic
import pytest
from support import Connect, Network, save

from foreword import Foreword, ForewordError

HELLO = {"role": "user", "content": "Hello"}


def chat(*messages: object) -> dict[str, object]:
    return {"model": "gpt-4o", "messages": messages}


class SdkMessage(pydantic.BaseModel):
    role: str
    content: str
    refusal: str | None = None


def test_a_session_opens_once_and_each_turn_extends_the_last(connect: Connect, network: Network, project: str) -> None:
    session = connect().session(f"{project}:a+b@c", project=project, surface="web")
    first = session.turn(format="openai", request=chat(HELLO), context={"state": "Basket: 2 items"})
    assert "five days" in str(first["request"]["messages"][0])
    assert "Basket: 2 items" in str(first["request"]["messages"][1])
    second = session.turn(format="openai", request=chat(HELLO, SdkMessage(role="assistant", content="Hi"), HELLO))
    assert second["request"]["messages"][2] == {"role": "assistant", "content": "Hi"}
    assert second["report"]["cache"]["extends_previous"]
    assert network.log == [("PUT", 201), ("POST", 200), ("POST", 200)]


def test_a_session_keeps_its_prompt_until_it_is_rebased(connect: Connect, admin: Foreword, project: str) -> None:
    session = connect().session(project, project=project)
    frozen = session.open()["text"]
    save(admin, project, blocks={"brief": "Refunds take {{days}} days."}, variables={"days": None})
    assert session.get()["text"] == frozen
    assert "ten days" in session.rebase(variables={"days": "ten"})["text"]
    session.delete()
    with pytest.raises(ForewordError, match="404"):
        session.get()


def test_a_session_that_is_gone_is_opened_again(
    connect: Connect, network: Network, admin: Foreword, project: str
) -> None:
    session = connect().session(project, project=project)
    session.open()
    admin.session(project).delete()
    turn = session.turn(format="openai", request={"model": "gpt-4o", "messages": iter([HELLO])})
    assert "Hello" in str(turn["request"]["messages"][1])
    assert network.log[1:] == [("POST", 404), ("PUT", 201), ("POST", 200)]


def test_a_turn_needs_no_session(connect: Connect, project: str) -> None:
    request = {"model": "claude-sonnet-4-5", "max_tokens": 100, "messages": [HELLO]}
    turn = connect().assemble(select={"project": project}, format="anthropic", request=request)
    assert "five days" in str(turn["request"]["system"])


def test_a_session_runs_forewords_own_tools(connect: Connect, admin: Foreword, project: str) -> None:
    save(admin, project, skills=[{"name": "returns", "description": "How to return", "body": "Print the label."}])
    result = connect().session(project, project=project).run_tool("skill", {"name": "returns"})
    assert "Print the label." in result["content"]


def test_a_hosted_message_is_answered_once_for_each_id(connect: Connect, project: str) -> None:
    session = connect().session(project, project=project)
    first = session.message("Hello", id="m1")
    assert first["text"] == "I read 2 messages."
    assert first["citations"] == []
    assert session.message("Hello", id="m1")["id"] == first["id"]
    assert session.message("Hello")["text"] == "I read 4 messages."
    with pytest.raises(ForewordError, match="data:TYPE"):
        session.message("Look", files=[{"url": "https://example.com/a.png"}])


def test_a_recorded_turn_is_scored_by_the_id_in_its_answer(connect: Connect, admin: Foreword, project: str) -> None:
    admin.request("PUT", f"/v1/projects/{project}/recording", body={"days": 1})
    client = connect()
    hosted = client.session(project, project=project).message("Hello")["turn"]
    assembled = client.assemble(select={"project": project}, format="openai", request=chat(HELLO))["turn"]
    assert client.feedback(hosted, -1, comment="Wrong") == {"score": -1, "comment": "Wrong"}
    client.feedback(assembled, 1)
    turns = admin.request("GET", "/v1/turns", query={"project": project})["turns"]
    assert {turn["id"]: turn["feedback"] for turn in turns} == {
        hosted: {"score": -1, "comment": "Wrong"},
        assembled: {"score": 1},
    }


@pytest.mark.parametrize("id", ["", ".", ".."])
def test_an_id_that_would_reach_another_route_is_refused(admin: Foreword, id: str) -> None:
    with pytest.raises(ValueError, match="cannot be a session id"):
        admin.session(id)
