"""The kinds of text that people paste into a message."""

import random

from tests.support import corpus

_EVENTS = ("connection refused by upstream", "request finished", "retrying the job", "连接数据库超时", "cache miss")


def log(n_chars, seed=0):
    """A server's log, with a traceback now and then."""
    draw, text = random.Random(seed), ""
    while len(text) < n_chars:
        stamp = f"2025-03-04 10:{draw.randrange(60):02}:{draw.randrange(60):02}"
        level = draw.choice(["INFO", "WARN", "ERROR"])
        text += f"{stamp} {level} worker-{draw.randrange(9)} {draw.choice(_EVENTS)} id={draw.getrandbits(32):x}\n"
        if level == "ERROR" and draw.random() < 0.3:
            text += f'Traceback (most recent call last):\n  File "app/jobs.py", line {draw.randrange(400)}, in run\n'
            text += "    return handler(job)\nValueError: the amount must not be negative\n"
    return text


WRITERS = (log, corpus.code, corpus.json_text)
