"""Calling the MCP tools, as a host does."""

import os
import re
import sys

from mcp import Client, StdioServerParameters


def over_stdio(*arguments, **environment):
    command = ["-m", "parabiont.mcp", *arguments]
    return Client(StdioServerParameters(command=sys.executable, args=command, env=os.environ | environment))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    return ("error: " if result.is_error else "") + content.text


async def read(client, **arguments):
    return await call(client, "context_read", **arguments)


def cursor_in(page):
    found = re.search(r'cursor "(.+)"\.\n\Z', page)
    return found and found[1]


async def pages_of(client):
    page = await read(client)
    yield page
    while cursor := cursor_in(page):
        page = await read(client, cursor=cursor)
        yield page


def quoted(page):
    return [line[2:] for line in page.split("\n") if line.startswith("| ")]
