"""Completes the checkout with the official Python client, and prints the last answer.

Arguments: the client's mode, the shop's address, then the webrain program or an HTTP address and its token.
"""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(mode, shop, server, token=None):
    if token:
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        transport = streamable_http_client(server, http_client=http)
    else:
        transport = StdioServerParameters(command=server, args=["mcp"], env=dict(os.environ))
    async with Client(transport, mode=mode) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}
        for tool, arguments in [
            ("webrain_navigate", {"url": shop}),
            ("webrain_type", {"target": "Full name", "text": "Zoë 山田 🌊"}),
            ("webrain_select", {"target": "Country", "value": "Portugal"}),
            ("webrain_click", {"target": 'checkbox "I agree"'}),
            ("webrain_click", {"target": "Place order"}),
        ]:
            assert tool in listed
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
        sys.stdout.buffer.write(result.content[0].text.encode())


asyncio.run(main(*sys.argv[1:]))
