import asyncio
import os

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
            assert set(tools) == {"recall", "remember", "record", "check", "brief", "fix", "feedback"}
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

    asyncio.run(session())
    assert "prefer pytest" in ask("memory")["content"]
