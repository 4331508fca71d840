"""Events that a report reads and a search does not."""

from tests.support.logs import text_blocks


def usage(prompt, cached=0, output=10):
    return {"inputTokens": prompt - cached, "cacheReadTokens": cached, "outputTokens": output}


def open_window(log, window, max_tokens, model="m"):
    log.add("request/header", {"header": {"config": {"provider": "p", "model": model, "maxTokens": max_tokens}}})
    log.event("request/context", {"provider": "p", "model": model, "contextWindow": window})


def our_message(log, **sections):
    listed = [{"name": name.replace("_", "-"), "text": text} for name, text in sections.items()]
    source = {"kind": "dsh-hooks", "form": "snapshot", "sections": listed}
    return log.event("user/message", {"content": text_blocks(*sections.values()), "source": source}, surface=True)
