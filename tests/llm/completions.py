"""Short ways to write what a Chat Completions endpoint answers."""

from lab.model.tool import Tool

KEY = "plain0key1of2no3known4form"
TOOLS = (Tool("getOrder", summary="Get one order."), Tool("searchOrders", summary="Search orders."))


def completion(ending="stop", **message):
    choice = {"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": None} | message}
    usage = {"prompt_tokens": 50, "completion_tokens": 7, "total_tokens": 57}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def calling(*names, ending="tool_calls", arguments="{}"):
    calls = [{"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}} for name in names]
    return completion(ending, tool_calls=calls)


def failing(status, headers=None, **error):
    return status, {"error": error}, headers
