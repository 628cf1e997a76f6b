"""Enough of MCP for a teamroom app. A part returns its text for the caller, and a dict with any "post" or "items"."""
import json
import sys

PARTS = {}


def part(kind, name, title, takes=(), reads=False):
    def add(function):
        PARTS[name] = {
            "name": name, "title": title, "description": function.__doc__, "_meta": {"teamroom/kind": kind}, "annotations": {"readOnlyHint": reads},
            "inputSchema": {"type": "object", "properties": {argument: {"type": "string"} for argument in takes}},
        }, function
        return function
    return add


def respond(method, params):
    if method == "initialize":
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": {"name": "app", "version": "1"}}
    if method == "tools/list":
        return {"tools": [tool for tool, _ in PARTS.values()]}
    if method == "tools/call":
        try:
            text, more = PARTS[params["name"]][1](**params.get("arguments", {}))
        except ValueError as why:
            return {"content": [{"type": "text", "text": str(why)}], "isError": True}
        return {"content": [{"type": "text", "text": text}], "structuredContent": more}
    return {} if method == "ping" else None


def serve():
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "id" in request:
            result = respond(request["method"], request.get("params", {}))
            reply = {"result": result} if result is not None else {"error": {"code": -32601, "message": "no such method"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
