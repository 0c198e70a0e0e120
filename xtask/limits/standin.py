"""A stand-in for a Weles server, on stdio: `standin.py KIND VALUE`.

`line BYTES` pads its list of tools to that size, `error CHARACTERS` refuses to list them, `pages COUNT` lists them in that
many pages, `silent -` never lists them, and `artifact URL` plays a studio that makes that.
"""

import json
import sys
from typing import Any

TOOLS = ["weles_browser_start", "weles_browser_close"]
TOOLS += [f"weles_page_{verb}" for verb in ["new", "goto", "text", "click", "fill", "screenshot", "evaluate"]]


def tool(name: str, arguments: dict[str, Any], number: int, value: str) -> object:
    if name != "weles_page_evaluate":
        return {"browserId": "b", "pageId": "p"}
    # An address that is new each time passes for a sign-in that has taken effect.
    return value if arguments["expression"] == "artifact" else {"href": str(number), "origin": "", "visible": [True]}


def serve(kind: str, value: str) -> None:
    for request in map(json.loads, sys.stdin):
        method, params = request["method"], request.get("params") or {}
        if "id" not in request or (method, kind) == ("tools/list", "silent"):
            continue
        reply, size = {"jsonrpc": "2.0", "id": request["id"]}, 0
        if method == "initialize":
            about = {"name": "standin", "version": "1"}
            reply["result"] = {"protocolVersion": params["protocolVersion"], "capabilities": {}, "serverInfo": about}
        elif method == "tools/call":
            said = json.dumps(tool(params["name"], params["arguments"], request["id"], value))
            reply["result"] = {"content": [{"type": "text", "text": said}]}
        elif kind == "error":
            reply["error"] = {"code": -1, "message": "x" * int(value)}
        else:
            page = int(params.get("cursor", 1))
            more = {"nextCursor": str(page + 1)} if kind == "pages" and page < int(value) else {}
            names = [f"tool{page}", *([] if more else TOOLS)]
            reply["result"] = {"tools": [{"name": name, "inputSchema": {}} for name in names], **more}
            size = int(value) - 1 if kind == "line" else 0
        print(json.dumps(reply).ljust(size), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
