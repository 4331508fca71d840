"""What the tests of windows ask of a running DSH."""

import time

import psutil

TWO_MODELS = {
    "id": "llm-deepseek",
    "config": {
        "models": [
            {"id": "deepseek-flash", "name": "Large", "contextWindow": 1_000_000},
            {"id": "small", "name": "Small", "contextWindow": 200_000, "maxTokens": 64_000},
        ]
    },
}


def sent(dsh, session):
    """The window that DSH logged for the session's latest request, and the cap that the model got with it."""
    contexts = [event["data"] for event in dsh.events(session) if event["type"] == "request/context"]
    return contexts[-1]["contextWindow"], dsh.model.steps(session)[-1].max_tokens


def children(dsh):
    """The Python processes that this DSH has started."""

    def is_ours(process):
        try:
            return "dsh_hooks.child" in process.cmdline()
        except psutil.Error:
            return False

    return list(filter(is_ours, psutil.Process(dsh.pid).children(recursive=True)))


def until(ready, what):
    """DSH announces no hot reload, so it is polled for."""
    deadline = time.monotonic() + 60
    while not (found := ready()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return found
