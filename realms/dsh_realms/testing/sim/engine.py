"""A compaction engine with DSH's rules: it summarises all but the newest messages when the window is full."""

import contextlib
from collections.abc import Mapping
from typing import Any

import msgspec

from dsh_base.errors import HostError, NotSmaller
from dsh_base.events import ORIGIN, Engine
from dsh_base.services import Compacted
from dsh_realms.core.clock import Clock
from dsh_realms.testing.model import ModelRequest, ScriptedModel
from dsh_realms.testing.sim.log import SessionLog
from dsh_realms.testing.sim.messages import Json, price, request_body, text_message

_LEAD_IN = (
    "Earlier messages were taken out of view to make room, and the summary below stands in for them. Take what it says "
    "as settled, do not repeat it, and go on with the task from the messages that come after it. This text is as long "
    "as DSH's own, so that a summary is refused at about the same size.\n\n<compacted-summary>"
)


class _Config(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    threshold_ratio: float = 0.8
    headroom_tokens: int = 65_536
    retain_ratio: float = 0.16
    retain_tokens: int | None = None
    max_tokens: int = 65_536
    auto: bool = True


class SimEngine:
    """One realm's engine. A test may change its public attributes at any time."""

    def __init__(self, model: ScriptedModel, clock: Clock, config: Mapping[str, Any], seconds: float) -> None:
        self._model = model
        self._clock = clock
        given = msgspec.convert(config, _Config)
        self.rule = Engine(
            given.threshold_ratio, given.headroom_tokens, given.auto, True, given.retain_ratio, given.retain_tokens
        )
        self.failure: str | None = None
        """While it is set, every attempt fails with this message."""
        self.seconds = seconds
        """How long a summary takes."""

    async def relieve(self, log: SessionLog, window: int | None) -> None:
        """Do the automatic compaction of a pre-step. It tries twice, and its failure is not the turn's."""
        with contextlib.suppress(HostError):
            for _ in range(2):
                if not (
                    self.must_compact(log, window) and await self.compact_all_but(log, self._retained(log, window))
                ):
                    return

    def must_compact(self, log: SessionLog, window: int | None) -> bool:
        """Return whether the session is at the threshold."""
        if not (self.rule.automatic and window and log.header):
            return False
        room = window - log.header["config"]["maxTokens"]
        threshold = int(min(window * self.rule.threshold_ratio, room - self.rule.headroom_tokens))
        return self._retained(log, window) < threshold <= log.used

    async def recover(self, log: SessionLog) -> None:
        """Make room after a provider's overflow error, if that can be done."""
        if self.rule.automatic:
            with contextlib.suppress(HostError):
                await self.compact_all_but(log)

    def _retained(self, log: SessionLog, window: int | None) -> int:
        """Return how many tokens of the newest messages an automatic compaction keeps."""
        assert window and log.header
        share = int((window - log.header["config"]["maxTokens"]) * self.rule.retain_ratio)
        return share if self.rule.retain_tokens is None else self.rule.retain_tokens

    async def compact_all_but(self, log: SessionLog, retain: int = 0) -> Compacted | None:
        """Compact all but the system prompt and the newest messages: at least one, and at least `retain` tokens."""
        cut = len(log.surface) - 1
        kept = log.tokens(log.surface[-1:])
        while cut > 1 and (kept < retain or not log.can_cut_before(cut)):
            cut -= 1
            kept += log.tokens([log.surface[cut]])
        return await self.compact_region(log, log.surface[1], log.surface[cut - 1]) if cut > 1 else None

    async def compact_region(self, log: SessionLog, first: int, last: int, summary: str | None = None) -> Compacted:
        """Put a summary in the place of a span. Without `summary` the scripted model writes one."""
        span = _span(log, first, last)
        named = {"compactionId": f"c{len(log.events)}"}
        log.append("compaction/start", named)
        try:
            written = await self._summarise(log, span, summary)
            texts = _LEAD_IN, written["summary"][0]["text"], "</compacted-summary>"
            message = text_message("user", "compact-checkpoint", *texts, **named)
            tokens = log.tokens(span)
            if price(message) >= tokens:
                raise NotSmaller(f"the summary is not smaller than what it replaces ({price(message)} >= {tokens})")
        except BaseException as error:
            log.append("compaction/end", named | {"error": str(error) if isinstance(error, HostError) else "aborted"})
            raise
        log.append("compaction/summary", named | written | _shadowed(log, span))
        log.show(message, replaces=span)
        log.append("compaction/end", named)
        return Compacted(first, last, tokens)

    async def _summarise(self, log: SessionLog, span: list[int], text: str | None) -> Json:
        assert log.header
        origin = {"provider": ORIGIN, "model": "brief"}
        if text is None or self.failure:
            await self._clock.sleep(self.seconds)
        if self.failure:
            raise HostError(self.failure)
        if text is None:
            messages = [*map(log.message, [log.surface[0], *span]), text_message("user", "user", "Summarise this.")]
            reply = self._model.answer(ModelRequest(log.id, "summary", request_body(messages, log.header))).reply
            if reply.error is not None or reply.overflow or not reply.text.strip():
                raise HostError(reply.error or "the summariser gave no summary")
            text = reply.text
            origin = {key: log.header["config"][key] for key in origin}
        return {"summary": [{"type": "text", "text": text}], **origin}


def _shadowed(log: SessionLog, span: list[int]) -> Json:
    ends = {"start": span[0], "end": span[-1]}
    return {"shadowedRange": ends, "shadowedSeqs": span, "shadowedTokenCount": log.tokens(span)}


def _span(log: SessionLog, first: int, last: int) -> list[int]:
    """Return the seqs in view from `first` to `last`, or raise `HostError` where DSH would."""
    latest = {event["type"]: event["seq"] for event in log.events}
    if latest.get("turn/start", -1) <= latest.get("turn/end", -1):
        raise HostError("there is no open turn to compact in")
    if latest.get("compaction/start", -1) > latest.get("compaction/end", -1):
        raise HostError("a compaction is already in progress")
    if first not in log.surface or last not in log.surface:
        raise HostError(f"the span from {first} to {last} is not in view")
    start, stop = log.surface.index(first), log.surface.index(last) + 1
    if not 0 < start < stop:
        raise HostError(f"the span from {first} to {last} is empty, or takes in the system prompt")
    unanswered = any(block["type"] == "tool-call" for block in log.message(last)["content"])
    if unanswered or not (log.can_cut_before(start) and log.can_cut_before(stop)):
        raise HostError(f"the span from {first} to {last} would split a tool call from its result")
    return log.surface[start:stop]
