"""What the user reads in the panel, and from `/context` and `/new-window`."""

from dsh_realms import Text

CONTEXT = Text("Show what fills this session's context window", "查看本会话上下文窗口的占用情况")
NEW_WINDOW = Text("Open a new context window at the next step", "在下一步开启新的上下文窗口")
CHECKPOINT = Text("[checkpoint]", "[检查点]")

WAITING = Text("A new window opens at the next step.", "将在下一步开启新窗口。")
SAVED = Text("Checkpoint saved. A new window opens at the next step.", "检查点已保存，将在下一步开启新窗口。")
CANNOT = Text(
    "This session cannot open a new window: it has no compaction engine, or rollover is turned off for it. "
    "`dsh-hooks handoff` passes its work on to a new session.",
    "本会话无法开启新窗口：它没有压缩引擎，或 rollover 已对它关闭。可用 `dsh-hooks handoff` 把工作交接给新会话。",
)
NOT_OPEN = Text("That session is not open in this DSH.", "该会话未在此 DSH 中打开。")
OFF = Text("The panel hook is turned off for this session.", "panel 钩子已对本会话关闭。")
NOTES_UNREADABLE = Text("The notes could not be read: {cause}", "无法读取笔记：{cause}")

USED = Text("{used} of {window:,} tokens used; {room}.", "已用 {used} / {window:,} tokens；{room}。")
USED_OF_UNKNOWN = Text("{used} tokens used; the window's size is unknown.", "已用 {used} tokens；窗口大小未知。")
ROOM = {
    (True, True): Text("{room} until compaction", "距压缩还有 {room}"),
    (True, False): Text("compaction is due", "已到压缩点"),
    (False, True): Text("{room} until it is full", "距用满还有 {room}"),
    (False, False): Text("the window is full", "窗口已满"),
}
"""By whether the session compacts, and whether there is room left."""
UNKNOWN = Text("DSH does not know this model's window", "DSH 不知道该模型的窗口大小")
POINTS = {
    "window": Text("Compaction (chosen window)", "压缩（所选窗口）"),
    "host": Text("Compaction (DSH's rule)", "压缩（DSH 规则）"),
    "model": Text("Model's limit", "模型上限"),
}
COMPACTIONS = Text("Compactions so far: {count}.", "已压缩 {count} 次。")
NUMBERED = Text("Context · window {number}", "上下文 · 第 {number} 个窗口")
SOME_NOTES = Text("latest {shown} of {total}", "最近 {shown} 条，共 {total} 条")

LABELS = {
    "title": Text("Context", "上下文"),
    "reminder": Text("Reminder", "提醒"),
    "parts": Text("What fills it", "占用构成"),
    "system": Text("System and tools", "系统提示词与工具"),
    "user": Text("User", "用户"),
    "context": Text("Injected context", "注入的上下文"),
    "assistant": Text("Assistant", "助手"),
    "tool": Text("Tool results", "工具结果"),
    "largest": Text("Largest items", "最大的条目"),
    "notes": Text("Notes", "笔记"),
    "noNotes": Text("None yet.", "暂无。"),
    "by.model": Text("Model", "模型"),
    "by.user": Text("You", "你"),
    "by.auto": Text("Automatic", "自动"),
    "checkpoint": Text("Checkpoint to carry over (optional)", "要带入新窗口的检查点（可选）"),
    "newWindow": Text("New window", "新窗口"),
    "waiting": WAITING,
}
"""The panel's fixed words, by the names under which its JavaScript looks them up."""
