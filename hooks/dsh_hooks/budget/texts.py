"""The budget line, the reminder, and what the model reads from `remaining`."""

from dsh_realms import Text

LINE = Text(
    "[context] {used} tokens used, {left:,} left {until} ({share}). Compactions: {compactions}.",
    "[上下文] 已用 {used} token，{until}还剩 {left:,}（{share}）。已压缩 {compactions} 次。",
)
LINE_WITHOUT_WINDOW = Text(
    "[context] {used} tokens used; the window's size is unknown. Compactions: {compactions}.",
    "[上下文] 已用 {used} token；窗口大小未知。已压缩 {compactions} 次。",
)
SHARE = Text("{pct}% left", "剩余 {pct}%")
OVER = Text("{over:,} over", "已超出 {over:,}")
HOST_COUNTS_MORE = Text(
    "{line} DSH counts this text as {count:,} tokens, and compacts when its own count reaches {threshold:,}.",
    "{line}DSH 把这些内容计为 {count:,} token，并在它自己的计数达到 {threshold:,} 时压缩。",
)
ESTIMATE = Text("an estimated {used}", "估算 {used}")
UNTIL_COMPACTION = Text("before compaction at {size:,}", "距 {size:,} 处的压缩")
UNTIL_FULL = Text("before the window is full at {size:,}", "距窗口在 {size:,} 处用满")
CAUSE = {
    "host": Text("DSH's own rule", "DSH 自身的规则"),
    "window": Text("the chosen window", "所选窗口"),
    "model": Text("the model's limit less its reply", "模型上限减去回复预留"),
    "refused": Text("a request that the provider refused", "提供方拒绝过的请求"),
}
UNTIL_BY = Text("{until}, set by {cause}", "（按{cause}）{until}")

REMINDER = Text(
    "This window is filling up. {outlook} If only your final answer remains, just give it. Otherwise, at the next good "
    "stopping point, {action}. {contents}",
    "本窗口即将用满。{outlook}如果只差最终回答，直接作答即可。否则请在下一个合适的节点{action}。{contents}",
)
GOES_ON = Text(
    "The work continues in the next one, so do not hurry or cut the task short.",
    "工作会在下一个窗口继续，所以不必赶工，也不要提前结束任务。",
)
NO_NEXT_WINDOW = Text(
    "Nothing will make room in it, so unfinished work must go on in another session.",
    "不会有任何机制为它腾出空间，未完成的工作只能在另一个会话中继续。",
)
ACTIONS = {
    ("new_window", "handoff"): Text(
        "call {prefix}new_window with a checkpoint, or {prefix}handoff to pass the work to another session",
        "带上检查点调用 {prefix}new_window，或调用 {prefix}handoff 把工作交给另一个会话",
    ),
    ("new_window",): Text("call {prefix}new_window with a checkpoint", "带上检查点调用 {prefix}new_window"),
    ("handoff",): Text(
        "call {prefix}handoff with a checkpoint, since you cannot ask for a new window here",
        "带上检查点调用 {prefix}handoff（本会话无法请求新窗口）",
    ),
    ("notes",): Text("save a checkpoint with {prefix}notes", "用 {prefix}notes 保存检查点"),
    (): Text("write a checkpoint in your reply", "在回复中写下检查点"),
}
"""What the reminder asks for, by the tools that this needs. The first that would work in the session is used."""
ONLY_THE_REST = Text(
    "The user's messages, pins, to-dos, the plan, running jobs, the list of changed files and the last commands carry "
    "over by themselves. So the checkpoint needs only what you found, what you decided and why, and what is next.",
    "用户的消息、置顶笔记、待办、计划、运行中的作业、改动文件的清单和最近的命令会自动保留。"
    "所以检查点只需写你的发现、所做的决定及原因和下一步。",
)
EVERYTHING = Text(
    "The checkpoint should hold the task, the user's rules, what is done, what you decided and why, and what is next.",
    "检查点应包含任务、用户的规则、已完成的工作、所做的决定及原因和下一步。",
)

REMAINING = Text(
    "How full the context window is, how far compaction is, and the latest checkpoint.",
    "查看上下文窗口用了多少、距压缩还有多远，以及最新的检查点。",
)
REPORT = Text(
    "Session: {id}\nWindow: {window}\nUsed: {used}\n{rooms}Compactions: {compactions}\nTranscript: {transcript}\n"
    "Latest checkpoint: {checkpoint}",
    "会话：{id}\n窗口：{window}\n已用：{used}\n{rooms}压缩次数：{compactions}\n会话记录：{transcript}\n"
    "最新检查点：{checkpoint}",
)
ROOMS = Text(
    "Room {until}: {left:,}\nRoom in the window: {left_in_window:,}\n",
    "{until}还剩：{left:,}\n窗口内还剩：{left_in_window:,}\n",
)
NARROWED = Text("{window:,} (chosen; the model's is {base:,})", "{window:,}（已选定；模型的窗口为 {base:,}）")
UNKNOWN = Text("unknown", "未知")
NONE = Text("none", "无")
CHECKPOINT = Text("note #{number}\n{text}", "笔记 #{number}\n{text}")
