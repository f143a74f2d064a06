"""The Python SDK's client and FastMCP's, connected to a node and ready for its questions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import fastmcp
import httpx2
import mcp
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport
from mcp import types
from mcp.client.streamable_http import streamable_http_client

from fleet import PATIENCE_S, PROGRAM, Node

SHIP = "Beagle"
REPLY = "Aye"


async def fill_in(*_: Any, **__: Any) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"name": SHIP})


async def name_ship(*_: Any) -> dict[str, Any]:
    return {"name": SHIP}


async def reply(*_: Any, **__: Any) -> types.CreateMessageResult:
    content = types.TextContent(text=REPLY)
    return types.CreateMessageResult(role="assistant", content=content, model="parrot")


@asynccontextmanager
async def sdk_client(
    node: Node, transport: str, mode: str, token: str | None = None
) -> AsyncIterator[mcp.Client]:
    """The owner's client, unless it is over HTTP with another's `token`."""
    headers = {"Authorization": f"Bearer {token or node.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE_S, trust_env=False) as http,
        mcp.Client(
            streamable_http_client(node.url, http_client=http)
            if transport == "http"
            else mcp.StdioServerParameters(
                command=PROGRAM, args=["stdio"], env=node.env, cwd=node.home
            ),
            mode=mode,
            read_timeout_seconds=PATIENCE_S,
            elicitation_callback=fill_in,
            sampling_callback=reply,
        ) as client,
    ):
        yield client


def fastmcp_client(node: Node, transport: str, mode: str) -> fastmcp.Client[Any]:
    return fastmcp.Client(
        StreamableHttpTransport(node.url, auth=node.token)
        if transport == "http"
        else StdioTransport(PROGRAM, ["stdio"], node.env, str(node.home), keep_alive=False),
        mode=mode,
        timeout=PATIENCE_S,
        elicitation_handler=name_ship,
        sampling_handler=reply,
    )
