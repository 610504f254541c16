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
            assert set(tools) == {"recall", "remember", "record", "check", "feedback"}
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

    asyncio.run(session())
    assert "prefer pytest" in ask("memory")["content"]
