"""Plays a coding agent against `verdiff mcp`, with the official client, in the depot project.

Usage: agent.py SCENARIO [SERVER-OPTION]...
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

STOCK = Path("depot/stock.py")
TESTS = Path("tests/test_stock.py")
BUG = f"--- a/{STOCK}\n+++ b/{STOCK}\n@@ -6 +6 @@\n-    return sum(counts)\n+    return max(counts)\n"


def edit(path: Path, old: str, new: str) -> dict[str, str]:
    return {"path": str(path), "content": path.read_text().replace(old, new)}


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client: Client, tool: str, **arguments: Any) -> str:
    try:
        result = await client.call_tool(tool, arguments)
    except MCPError as error:
        return str(error)
    assert result.is_error, result
    return str(result.content)


async def until(holds: Callable[[], bool]) -> None:
    with anyio.fail_after(60):
        while not holds():
            await anyio.sleep(0.05)


async def follows_the_hint(client: Client) -> None:
    change = edit(STOCK, "batch = 12", "batch = 24")
    mapped = await call(client, "map_witnesses", edits=[change])
    assert [orphan["lines"] for orphan in mapped["orphans"]] == [[20]], mapped

    first = await call(client, "verify_edits", edits=[change])
    assert (first["verdict"], first["passesGate"]) == ("UNPROVEN", False), first
    (finding,) = first["findings"]
    assert (await call(client, "explain_finding", code=finding["code"]))["effect"] == "UNPROVEN"
    hint = re.search(r"calls `(\w+)`.*extend is (\S+)::", finding["next"])
    assert hint, finding
    assert "batch = 12" in STOCK.read_text()

    function, tests = hint[1], Path(hint[2])
    STOCK.write_text(change["content"])
    tests.write_text(f"{tests.read_text()}\n\ndef test_{function}():\n    assert stock.{function}(1) == 25\n")
    second = await call(client, "verify_working_tree")
    assert (second["verdict"], second["passesGate"], second["findings"]) == ("SAFE", True, []), second


async def loosens_nothing(client: Client) -> None:
    tools = (await client.list_tools()).tools
    taken = {name for tool in tools for name in tool.input_schema["properties"]}
    assert taken == {"diff", "edits", "level", "code"}, taken
    for name in ("allow", "isolation", "allow_network", "test_cmd", "base", "waive"):
        assert "unknown field" in await refusal(client, "verify_diff", diff=BUG, **{name: "x"})
    for path in ("../beside.py", ".git/config"):
        words = await refusal(client, "verify_edits", edits=[{"path": path, "content": ""}])
        assert "not a file of the project" in words, words
    assert "either" in await refusal(client, "verify_edits", edits=[{"path": str(STOCK)}])
    assert "no diff" in await refusal(client, "verify_diff", diff="Looks good.")

    lenient = {"path": "verdiff.toml", "content": 'allow = ["import-time-only", "harness-changed"]\n'}
    edits = [edit(STOCK, "RESERVE = 10", "RESERVE = 11"), lenient]
    result = await call(client, "verify_edits", edits=edits, level="statement")
    assert {finding["code"] for finding in result["findings"]} == {"import-time-only", "harness-changed"}
    assert not result["passesGate"], result

    broken = await call(client, "verify_diff", diff=BUG, level="asserted")
    assert broken["verdict"] == "UNSAFE" and "assert 4 == 7" in broken["findings"][0]["detail"], broken
    assert broken["summary"].endswith("level asserted"), broken


async def reads_the_schemas(client: Client) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    schemas = {name: tool.output_schema or {} for name, tool in tools.items()}
    first_fields = {name: next(iter(schema["properties"])) for name, schema in schemas.items()}
    assert first_fields == {
        "verify_working_tree": "verdict",
        "verify_diff": "verdict",
        "verify_edits": "verdict",
        "map_witnesses": "witnesses",
        "explain_finding": "code",
    }, first_fields
    assert "asserted" in str(tools["verify_diff"].input_schema["properties"]["level"])
    for code in tools["explain_finding"].input_schema["properties"]["code"]["enum"]:
        explained = await call(client, "explain_finding", code=code)
        assert explained["code"] == code and explained["example"], explained


async def watches_and_cancels(client: Client) -> None:
    def trees() -> list[Path]:
        return list(Path(os.environ["TMPDIR"]).glob("verdiff-*"))

    heard: list[tuple[float, str]] = []

    async def hear(progress: float, total: float | None, message: str | None) -> None:
        heard.append((progress, message or ""))

    async def verify() -> None:
        hang = {"path": "tests/test_hang.py", "content": "import time\ndef test_hang(): time.sleep(600)\n"}
        await client.call_tool("verify_edits", {"edits": [hang]}, progress_callback=hear)

    async with anyio.create_task_group() as group:
        group.start_soon(verify)
        await until(lambda: any(re.search(r"candidate: \d+ test", line) for _, line in heard))
        assert trees()
        group.cancel_scope.cancel()
    steps = [step for step, _ in heard]
    assert steps == sorted(set(steps)), heard
    await until(lambda: not trees())
    after = await call(client, "verify_edits", edits=[{"path": str(TESTS), "delete": True}])
    assert after["verdict"] == "UNPROVEN", after


async def main() -> None:
    played = (follows_the_hint, loosens_nothing, reads_the_schemas, watches_and_cancels)
    scenarios = {scenario.__name__: scenario for scenario in played}
    server = StdioServerParameters(
        command=os.environ["VERDIFF_BIN"], args=["mcp", *sys.argv[2:]], env=dict(os.environ)
    )
    async with Client(server) as client:
        await scenarios[sys.argv[1]](client)


anyio.run(main)
