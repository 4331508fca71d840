"""What the model reads from `new_window`, and how each request for a new window ended."""

from dsh_realms import Text

TOOL = Text(
    "Start a fresh context window and go on with the task. You keep the user's request, your checkpoint and a ledger "
    "of the work; everything else stays searchable. Call it on its own, not beside other tools.",
    "开启新的上下文窗口并继续任务。用户的请求、你的检查点和工作记录会保留，其余内容仍可搜索。请单独调用，不要与其他工具并行。",
)
CHECKPOINT = Text(
    "All that you need to go on: what is done, what was decided and why, what is next",
    "继续工作所需的一切：已完成的、已决定的及原因、下一步",
)
REQUESTED = Text("A new window opens before your next step.", "新窗口将在你的下一步之前开启。")
SAVED_AND_REQUESTED = Text(
    "The checkpoint is saved. A new window opens before your next step.", "检查点已保存。新窗口将在你的下一步之前开启。"
)
NOT_REQUESTED = Text(
    "No new window was requested, and your context is unchanged: {cause}", "未能请求新窗口，你的上下文没有变化：{cause}"
)

TOLD = Text("[new window: {outcome}] {text}", "[新窗口：{outcome}] {text}")
DONE = Text(
    "Seq {first}–{last} (about {tokens:,} tokens) left the window.",
    "seq {first}–{last}（约 {tokens:,} token）已移出窗口。",
)
SUMMARISER_FAILED = Text(
    " The summariser failed, so the brief alone was used: {cause}", "摘要模型失败，因此只使用了简报：{cause}"
)
BRIEF_UNAVAILABLE = Text(
    " The summariser was used, because the brief alone could not be: {cause}",
    "无法只用简报，因此调用了摘要模型：{cause}",
)
HOST_TAKES_NO_SUMMARY = Text("this host's engine takes no ready summary.", "此宿主的压缩引擎不接受现成的摘要。")
BRIEF_IS_OFF = Text("the brief hook is off.", "简报功能已关闭。")
NOTHING = Text("There is too little to drop, so the window stays. Go on.", "可移出的内容太少，窗口保持不变。请继续。")
NO_ENGINE = Text(
    "This session has no compaction engine, so the window stays. To start afresh, call {prefix}handoff.",
    "本会话没有压缩引擎，窗口保持不变。如需重新开始，请调用 {prefix}handoff。",
)
FAILED = Text(
    "The window stays: {cause}\nGo on, and try again later or call {prefix}handoff.",
    "窗口保持不变：{cause}\n请继续，稍后重试或调用 {prefix}handoff。",
)
INTERRUPTED = Text("the attempt was interrupted.", "这次尝试被中断了。")
STALE = Text(
    "Nothing took up the request in {seconds:g} s, so the window stays. To start afresh, call {prefix}handoff.",
    "{seconds:g} 秒内没有组件处理该请求，窗口保持不变。如需重新开始，请调用 {prefix}handoff。",
)
EXPIRED = Text(
    "No step came within {seconds:g} s of the request, so the window stays. Ask again if you still need a new one.",
    "请求发出后 {seconds:g} 秒内没有新的步骤，窗口保持不变。如仍需要新窗口，请再次请求。",
)

WINDOW_TOO_SMALL = Text(
    "[window] The chosen window of {window:,} tokens is too small: {used:,} are in use after an attempt to compact, "
    "{fixed:,} of them by the system prompt and the tools. Attempts have stopped for now; the work goes on past it. "
    "Tell the user to choose a larger window.",
    "[窗口] 所选窗口 {window:,} token 太小：尝试压缩后仍占用 {used:,}，其中系统提示词和工具占 {fixed:,}。"
    "已暂停尝试，工作将超出该窗口继续。请告知用户选择更大的窗口。",
)
WINDOW_NOT_COMPACTED = Text("[window] The chosen window is full. {text}", "[窗口] 所选窗口已满。{text}")
