import asyncio
import os
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.support import PROGRAM, ask


def test_a_real_client_uses_every_tool(app):
    async def session():
        async with Client(
            StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=app.path, env=dict(os.environ))
        ) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            tools = {tool.name: tool.description for tool in (await client.list_tools()).tools}
            assert set(tools) == set("recall remember record check brief fix feedback audit record_readings".split())
            assert "Has this happened before?" in tools["record"]
            assert (await call("record", content="Docker builds need the platform flag"))["status"] == "recorded"
            assert (await call("record", content="Docker builds need the platform flag", source="later"))[
                "status"
            ] == "repeated"
            [hit] = (await call("recall", task="fix the docker build"))["recalled"]
            assert hit["source_commit"] == app.head
            assert (await call("feedback", id=hit["id"], verdict="helped"))["id"] == hit["id"]
            assert "no memory has the id" in await call("feedback", id="ffffffff", verdict="wrong")
            await call("remember", note="prefer pytest")
            commit = app.commit({"src/auth.py": None})
            assert [finding["broken_by"] for finding in (await call("check"))["findings"]] == [commit]
            assert "src/auth.py was removed" in (await call("brief"))["brief"]
            app.commit({"CLAUDE.md": "- See `src/main.py`.\n- Read `old/a.md`.\n", "old/a.md": ...})
            app.move("src/main.py", "src/start.py")
            app.commit({"old/a.md": None, "old/b.md": ...})
            assert "+- See `src/start.py`." in (await call("fix", preview=True))["diff"]
            assert "main.py" in app.read("CLAUDE.md")
            [left] = (await call("fix"))["remaining"]
            assert "suggestion number 2" in await call("fix", ids=[left], suggestion=2)
            assert (await call("fix", ids=[left], suggestion=1))["remaining"] == []
            assert app.read("CLAUDE.md") == "- See `src/start.py`.\n- Read `old/b.md`.\n"

            app.commit({"src/net.py": "RETRIES = 3\n", "CLAUDE.md": "- A request is tried three times.\n"})
            [due] = (await call("audit", path="CLAUDE.md"))["memories"]
            evidence = [{"file": "src/net.py", "quote": "RETRIES = 4"}]
            answer = {"id": due["id"], "verdict": "true", "evidence": evidence}
            assert "line 1: RETRIES = 3" in str((await call("record_readings", readings=[answer]))["refused"])
            evidence[0]["quote"] = "RETRIES = 3"
            assert (await call("record_readings", readings=[answer]))["refused"] == []
            assert (await call("audit", path="CLAUDE.md"))["memories"] == []
            assert (await call("record", content="The client gives up soon", evidence=evidence))["refused"] == []
            assert ask("show", (await call("recall", task="client gives up"))["recalled"][0]["id"], cwd=app.path)[
                "memory"
            ]["paths"] == ["src/net.py"]
            [message] = (await client.get_prompt("audit")).messages
            for command in ("plugin/commands/audit.md", "commands/stilltrue/audit.toml"):
                assert message.content.text in (Path(__file__).parents[2] / command).read_text()

    asyncio.run(session())
    assert "prefer pytest" in ask("memory")["content"]
