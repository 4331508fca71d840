"""What the model reads from `new_window`, and how each request for a new window ended."""

from dsh_realms import Text

TOOL = Text(
    "Go on with the task in a new context window. Earlier messages and tool results give way to your checkpoint and a "
    "record of the user's messages and the work so far. Call it alone, not beside other tools.",
    "在新的上下文窗口中继续任务。之前的消息和工具结果会被你的检查点以及一份用户消息和已做工作的记录取代。"
    "请单独调用，不要与其他工具并行。",
)
CHECKPOINT = Text(
    "What you need in order to go on: what you found, what you decided and why, and what is next",
    "继续工作所需的内容：你的发现、所做的决定及原因、下一步",
)
REQUESTED = Text("A new window opens before your next step.", "新窗口将在你的下一步之前开启。")
SAVED_AND_REQUESTED = Text(
    "The checkpoint is saved. A new window opens before your next step.", "检查点已保存。新窗口将在你的下一步之前开启。"
)
NOT_REQUESTED = Text(
    "No new window was requested, and your context is unchanged: {cause}", "未能请求新窗口，你的上下文没有变化：{cause}"
)

NOTICE = Text("[new window: {outcome}] {text}", "[新窗口：{outcome}] {text}")
OR_HANDOFF = Text(
    "{text} To pass the work to a new session, call {handoff}.", "{text}如需把工作交给新会话，请调用 {handoff}。"
)
DONE = Text(
    "This is window {opened}. Closing window {closed} freed about {tokens:,} tokens.",
    "这是第 {opened} 个窗口。关闭第 {closed} 个窗口腾出了约 {tokens:,} token。",
)
DONE_UNSEEN = Text("The window that was asked for has been opened.", "所请求的新窗口已经开启。")
WITH_REMARK = Text("{text} {remark}", "{text}{remark}")
SUMMARISER_FAILED = Text(
    "The summariser failed, so the brief alone was used: {cause}", "摘要模型失败，因此只使用了简报：{cause}"
)
BRIEF_UNAVAILABLE = Text(
    "The summariser was used, because the brief alone could not be: {cause}",
    "无法只用简报，因此调用了摘要模型：{cause}",
)
TOO_LONG_TO_SUMMARISE = Text("its request would be too long for this model.", "它的请求对这个模型来说过长。")
LATEST_LEFT_OUT = Text(
    "The latest messages did not fit in the window, so you have seen no more of them than stands above.",
    "最新的消息放不进窗口，因此除了上面的内容，你还没有看到它们。",
)
READ_THEM = Text(
    "{notice} Your last calls did run. Ask for less at a time, or read their results page by page: {call}",
    "{notice}你最后的调用已经执行。请每次少取一些，或分页读取它们的结果：{call}",
)
REFUSED = Text(
    "{model} refused a request of about {tokens:,} tokens as too long. This session now stays below {ceiling:,} on it.",
    "{model} 以过长为由拒绝了一个约 {tokens:,} token 的请求。本会话在该模型上将保持在 {ceiling:,} 以下。",
)
HOST_TAKES_NO_SUMMARY = Text("this host's engine takes no ready summary.", "此宿主的压缩引擎不接受现成的摘要。")
BRIEF_IS_OFF = Text("the brief hook is off.", "简报功能已关闭。")
NOTHING = Text(
    "A new window would free too little, so your context is unchanged. Go on with the task.",
    "新窗口能腾出的空间太少，因此你的上下文没有变化。请继续任务。",
)
FAILED = Text(
    "No new window was opened: {cause}\nGo on with the task in this window.",
    "未能开启新窗口：{cause}\n请在当前窗口继续任务。",
)
NO_ENGINE = Text("this session has no compaction engine.", "本会话没有压缩引擎。")
INTERRUPTED = Text("the attempt was interrupted.", "这次尝试被中断了。")
INTERRUPTED_UNREAD = Text(
    "the attempt was interrupted, and the transcript could not be read: {cause}",
    "这次尝试被中断了，且无法读取会话记录：{cause}",
)
STALE = Text("nothing took up the request in {seconds:g} s.", "{seconds:g} 秒内没有组件处理该请求。")
EXPIRED = Text(
    "the request expired, because no step came within {seconds:g} s of it.",
    "请求发出后 {seconds:g} 秒内没有新的步骤，请求已过期。",
)

WINDOW_TOO_SMALL = Text(
    "[window] The window is too small: it has room for {threshold:,} tokens, and {used:,} are in use after an attempt "
    "to compact, {fixed:,} of them by the system prompt and the tools. Attempts have stopped for now. Go on with the "
    "task, and tell the user that it needs a larger window.",
    "[窗口] 窗口太小：只能容纳 {threshold:,} token，尝试压缩后仍占用 {used:,}，其中系统提示词和工具占 {fixed:,}。"
    "已暂停尝试。请继续任务，并告知用户需要更大的窗口。",
)
WINDOW_NOT_COMPACTED = Text("[window] The window is full. {text}", "[窗口] 窗口已满。{text}")
