"""The budget line, the reminder, and what the model reads from `remaining`."""

from dsh_realms import Text

LINE = Text(
    "[context] {used} tokens used, {room} left {until} ({pct}% left). Compactions: {compactions}.",
    "[上下文] 已用 {used} token，{until}还剩 {room}（剩余 {pct}%）。已压缩 {compactions} 次。",
)
LINE_WITHOUT_WINDOW = Text(
    "[context] {used} tokens used; the window's size is unknown. Compactions: {compactions}.",
    "[上下文] 已用 {used} token；窗口大小未知。已压缩 {compactions} 次。",
)
ESTIMATE = Text("an estimated {used}", "估算 {used}")
UNTIL_COMPACTION = Text("before compaction at {point}", "距 {point} 处的压缩")
UNTIL_FULL = Text("before the window is full at {point}", "距窗口在 {point} 处用满")
CAUSE = {
    "host": Text("DSH's own rule", "DSH 自身的规则"),
    "window": Text("the chosen window", "所选窗口"),
    "model": Text("the model's limit less its reply", "模型上限减去回复预留"),
}
UNTIL_BY = Text("{until}, set by {cause}", "（按{cause}）{until}")

REMINDER = Text(
    "⚠ {line}\nThis window is filling up. The work continues in the next one, so do not hurry or cut the task short. "
    "{advice}",
    "⚠ {line}\n本窗口即将用满。工作会在下一个窗口继续，所以不必赶工，也不要提前结束任务。{advice}",
)
ADVICE = {
    ("new_window", "handoff"): Text(
        "At the next good stopping point write a checkpoint (done, decided, next) and call {prefix}new_window with it, "
        "or {prefix}handoff to pass the work on.",
        "请在合适的节点写下检查点（已完成、已决定、下一步），并带上它调用 {prefix}new_window；"
        "或用 {prefix}handoff 交接。",
    ),
    ("new_window",): Text(
        "At the next good stopping point write a checkpoint (done, decided, next) and call {prefix}new_window with it.",
        "请在合适的节点写下检查点（已完成、已决定、下一步），并带上它调用 {prefix}new_window。",
    ),
    ("handoff",): Text(
        "This session cannot open a new window: write a checkpoint (done, decided, next) and call {prefix}handoff "
        "with it.",
        "本会话无法开启新窗口：请写下检查点（已完成、已决定、下一步），并带上它调用 {prefix}handoff。",
    ),
    (): Text(
        "At the next good stopping point write down what is done, what was decided and what is next.",
        "请在合适的节点写下已完成的、已决定的和下一步。",
    ),
}
"""By the tools that would work in the session."""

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
    "Room {until}: {room}\nRoom in the window: {window_room}\n", "{until}还剩：{room}\n窗口内还剩：{window_room}\n"
)
NARROWED = Text("{window} (chosen; the model's is {base})", "{window}（已选定；模型的窗口为 {base}）")
UNKNOWN = Text("unknown", "未知")
NONE = Text("none", "无")
CHECKPOINT = Text("note #{number}\n{text}", "笔记 #{number}\n{text}")
