"""Talks to the demo agent directly, with no gateway between."""

import json

import httpx2

BOOKING = {
    "place": "pizza",
    "name": "Ann",
    "email": "ann@example.com",
    "date": "2099-05-01",
    "time": ["19:30"],
    "guests": 4,
    "outside": True,
}


def say(words):
    return message({"kind": "text", "text": words})


def click(name, context):
    action = {"name": name, "surfaceId": "clicked", "context": context}
    return message({"kind": "data", "data": {"version": "v0.9", "action": action}})


def message(part):
    return {"message": {"kind": "message", "role": "user", "messageId": "1", "parts": [part]}}


def request(method, params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def call(url, method, params):
    return httpx2.post(url, json=request(method, params), timeout=60).json()


def stream(url, method, params):
    with httpx2.stream("POST", url, json=request(method, params), timeout=60) as response:
        for line in response.iter_lines():
            if line.startswith("data:"):
                yield json.loads(line[5:])["result"]


def send(url, params):
    """The A2UI messages of one whole turn."""
    task = call(url, "message/send", params)["result"]
    assert task["status"]["state"] == "completed"
    return [part["data"] for said in task["history"][1:] for part in said["parts"]]


def components(messages):
    return [found for sent in messages for found in sent.get("updateComponents", {}).get("components", [])]


def press_everything(url):
    """All that the agent sends, by action, when every button that it shows is pressed once."""
    replies, waiting = {}, {"": say("Hello")}
    while waiting:
        name, params = waiting.popitem()
        replies[name] = send(url, params)
        for event in (found["action"]["event"] for found in components(replies[name]) if "action" in found):
            if event["name"] not in replies:
                waiting[event["name"]] = click(event["name"], BOOKING)
    return replies
