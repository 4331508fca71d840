"""Tells what happened in a session, in order and as Markdown: requests, tool calls, answers and new windows."""

from dsh_hooks import transcripts as log
from dsh_hooks.brief import Activity
from dsh_hooks.formatting import excerpt, local_time, short
from dsh_hooks.report.files import relative
from dsh_hooks.report.markdown import block, code, inline, quote
from dsh_hooks.report.records import Window

TYPES = Activity.TYPES | log.types_of(log.AssistantMessage, log.TurnEnded, log.Summary, log.CompactionEnded)


class Story:
    """A fold of a session into blocks of Markdown. With `full` it adds reasoning, remarks, arguments and output."""

    def __init__(self, header: log.Header, windows: list[Window], *, full: bool) -> None:
        self.requests = 0
        self.changed: dict[str, None] = {}
        """The files that were changed, in the order of their first change."""
        self._header = header
        self._window_after = {window.first_seq - 1: window for window in windows[1:]}
        self._windows = windows
        self._full = full
        self._activity = Activity()
        self._blocks: list[str] = []
        self._unanswered: dict[str, log.ToolCall] = {}
        self._summary = ""

    def add(self, item: log.Item) -> None:
        """Take in the next item."""
        self._activity.add(item)
        self.changed |= {relative(path, self._header.cwd): None for path in self._activity.changed}
        self._activity.changed.clear()  # or it would forget the earliest of many
        match item:
            case log.Item(replaces=tuple()):
                pass
            case log.UserMessage():
                self._take_message(item)
            case log.AssistantMessage():
                self._take_reply(item)
            case log.ToolResult():
                self._take_result(item)
            case log.TurnEnded():
                self._list_unanswered()
                if item.reason != "completed":
                    self._blocks.append(f"*The turn did not finish ({inline(item.reason) or 'no reason given'}).*")
            case log.Summary():
                self._summary = item.text
            case log.CompactionEnded() if item.seq in self._window_after:
                self._open_window(self._window_after[item.seq])
            case log.Reopened() if item.inherited or 0 < self._header.seed_length == item.seq:
                self._blocks.append("**The fork begins here.** All of the above is inherited.")

    def finish(self) -> list[str]:
        """Return the blocks of the whole story. Each tool call is a block, which is one item of a list."""
        self._list_unanswered()
        return self._blocks

    def _take_message(self, message: log.UserMessage) -> None:
        if message.answers:
            self._take_answers(message.answers)
        elif message.author in ("user", "parent"):
            self.requests += 1
            sender = " from the parent session" * (message.author == "parent")
            self._blocks += [f"## Request {self.requests}{sender}, {local_time(message.time)}", quote(message.text)]
        elif message.author == "wake-up":
            label = f"**Message from {inline(message.source)}**"
            self._blocks += [label, quote(message.text if self._full else excerpt(message.text, 400))]

    def _take_answers(self, answers: list[log.Answer]) -> None:
        for answer in answers:
            question = f" to: {inline(answer.question)}" if answer.question else ""
            self._blocks += [f"**The user's reply**{question}", quote(answer.text)]

    def _take_reply(self, reply: log.AssistantMessage) -> None:
        self._list_unanswered()
        self._unanswered = {call.id: call for call in reply.calls}
        if self._full and reply.reasoning.strip():
            self._blocks += ["**Reasoning**", quote(reply.reasoning)]
        if reply.answer.strip() and (self._full or not reply.calls):
            self._blocks += ["**Remark**" if reply.calls else "**Answer**", quote(reply.answer, is_markdown=True)]

    def _take_result(self, result: log.ToolResult) -> None:
        if (call := result.call) is None:
            return
        self._unanswered.pop(call.id, None)
        if call.name in log.SHELLS:
            ending = self._activity.outline.calls[-1].ending
            outcome = ending.state if ending.state in ("ok", "background") else f"**{ending.state}**"
            outcome += f" ({inline(ending.detail)})" if ending.detail and ending.state != "ok" else ""
        else:
            outcome = f"**failed** ({inline(excerpt(result.output, 100))})" if result.failed else ""
        self._list_call(call, outcome)
        if self._full and result.output.strip():
            self._blocks.append(block(result.output))
        self._take_answers(result.answers)

    def _list_unanswered(self) -> None:
        for call in self._unanswered.values():
            self._list_call(call, "no result")
        self._unanswered = {}

    def _list_call(self, call: log.ToolCall, outcome: str) -> None:
        arguments = call.arguments
        spelled = call.text.removeprefix(call.name).strip()
        about = log.subject_of(call)
        parts = [f"**{inline(call.name[:80]) or '?'}**", about and code(excerpt(about)), outcome and f"→ {outcome}"]
        self._blocks.append(f"- {' '.join(filter(None, parts))}")
        is_all_shown = excerpt(about) == about and len(arguments.keys() - {"description"}) <= 1
        if self._full and not is_all_shown:
            self._blocks.append(block(spelled))

    def _open_window(self, window: Window) -> None:
        before = self._windows[window.number - 2]
        sizes = f" It opened with {short(window.opened_at)} tokens." if window.requests else ""
        label = f"**Window {window.number} begins here**"
        self._blocks.append(f"{label} at {local_time(window.time)}, after a {before.ended_by}.{sizes}")
        if self._full:
            self._blocks.append(block(self._summary))
