"""What the user reads in the panel and the marks, and from `/context` and `/new-window`."""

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
NEEDS_HOOK = Text("That needs the {hook} hook, which is off.", "此操作需要 {hook} 钩子，但它已关闭。")
NOTHING_LOGGED = Text("Nothing has been logged in this session yet.", "本会话还没有任何记录。")
NO_SUCH_WINDOW = Text("No compaction opened a window {number}.", "没有由压缩开启的第 {number} 个窗口。")
NOTES_UNREADABLE = Text("The notes could not be read: {cause}", "无法读取笔记：{cause}")

USED = Text("{used} of {point:,} tokens used; {room}.", "已用 {used} / {point:,} tokens；{room}。")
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
    "window": Text("Compaction (narrowed window)", "压缩（缩小的窗口）"),
    "host": Text("Compaction (DSH's rule)", "压缩（DSH 规则）"),
    "model": Text("Model's limit", "模型上限"),
    "refused": Text("Compaction (after a refused request)", "压缩（请求被拒之后）"),
}
COST = Text("Cost so far", "至今费用")
COST_WITH_SUBAGENTS = Text("Cost so far, with subagents", "至今费用（含子代理）")
ESTIMATES = Text(
    "≈ estimates what this session would have cost so far. It cannot know what would have been read again.",
    "≈ 是本会话至今在该窗口下的估算费用，不含需要重新读取的内容。",
)
TOO_LATE = Text("No request for a new window is waiting any more.", "已没有等待中的新窗口请求。")
COMPACTIONS = Text("Compactions so far: {count}.", "已压缩 {count} 次。")
NUMBERED = Text("Context · window {number}", "上下文 · 第 {number} 个窗口")
ALL_NOTES = Text("All {total:,} notes", "全部 {total:,} 条笔记")
BAR = Text(
    "Window {number}: began with {first:,} tokens, reached {peak:,}",
    "第 {number} 个窗口：起始 {first:,} tokens，最高 {peak:,}",
)
NO_HITS = Text("Nothing in this session matches", "本会话中没有匹配项")
ONE_HIT = Text("1 hit", "1 条结果")
HITS = Text("{hits:,} hits", "{hits:,} 条结果")
NOTE_HIT = Text("Note #{number}", "笔记 #{number}")
EVENT_HIT = Text("{who} · window {window} · seq {seq}", "{who} · 第 {window} 个窗口 · seq {seq}")
AUTHORS = {
    "user": Text("You", "你"),
    "assistant": Text("Assistant", "助手"),
    "tool/call": Text("Call of {tool}", "调用 {tool}"),
    "tool": Text("Result of {tool}", "{tool} 的结果"),
    "summary": Text("Summary", "摘要"),
    "system": Text("System prompt", "系统提示词"),
    "context": Text("Injected context", "注入的上下文"),
    "parent": Text("Parent agent", "上级代理"),
    "handoff": Text("Handoff", "交接"),
}
"""Whose words a hit is in, by the type of its event or else by its role."""

OPENED = Text("Window {number} opened", "已开启第 {number} 个窗口")
NOT_OPENED = Text("No new window", "未开启新窗口")
OUTCOMES = {
    "nothing-to-compact": Text("there was too little to free", "可释放的内容太少"),
    "no-engine": Text("this session has no compaction engine", "本会话没有压缩引擎"),
    "failed": Text("the attempt failed", "尝试失败"),
    "stale": Text("the request went stale", "请求已失效"),
    "expired": Text("the request expired", "请求已过期"),
}
CAUSES = {
    "stale": Text(
        "Nothing took it up in time. `dsh-hooks hooks` shows whether rollover_consumer is on.",
        "没有组件及时处理该请求。可用 `dsh-hooks hooks` 查看 rollover_consumer 是否已启用。",
    ),
    "expired": Text("The session took no further step in time.", "会话没有及时执行下一步。"),
    "no-engine": Text(
        "`dsh-hooks handoff` passes its work on to a new session.", "可用 `dsh-hooks handoff` 把工作交接给新会话。"
    ),
}
"""For the outcomes that have only one cause. Their notes give it in the config's language, not in the page's."""
PRUNED = Text("DSH shortened long results", "DSH 缩短了过长的结果")
PRUNED_COUNT = Text("{count:,} in this turn", "本轮 {count:,} 条")
PRUNED_CAUSE = Text(
    "That made room without a new window. The whole texts can still be found by search.",
    "这样无需新窗口即可腾出空间。完整内容仍可通过搜索找到。",
)
REMEMBERED = Text("The model remembered this for the project", "模型为本项目记住了以下内容")
SUMMARISED = Text("a summariser ran", "调用了摘要模型")
BRIEF_ALONE = Text("no summariser ran", "未调用摘要模型")
SUMMARY = Text("The summariser's summary", "摘要模型写的摘要")
BRIEF = Text("The brief that the model got", "模型收到的简报")
NEXT_BRIEF = Text("The brief that the model would get now", "模型此刻会收到的简报")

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
    "windows": Text("Windows", "窗口"),
    "began": Text("Began with", "起始"),
    "grew": Text("Grew to", "最高"),
    "pins": Text("Pins", "置顶"),
    "pinHint": Text("Something for every window to keep", "每个窗口都要保留的内容"),
    "pin": Text("Pin", "置顶"),
    "unpin": Text("Remove pin", "取消置顶"),
    "undo": Text("Undo", "撤销"),
    "next": Text("What a new window would keep now", "此刻开启新窗口会保留什么"),
    "search": Text("Search this session's history", "搜索本会话的历史"),
    "back": Text("Back", "返回"),
    "earlier": Text("From the start", "从头显示"),
    "more": Text("More", "更多"),
    "tag.checkpoint": Text("Checkpoint", "检查点"),
    "notes": Text("Notes", "笔记"),
    "noNotes": Text("None yet.", "暂无。"),
    "by.model": Text("Model", "模型"),
    "by.user": Text("You", "你"),
    "by.hook": Text("Hook", "钩子"),
    "by.auto": Text("Automatic", "自动"),
    "checkpoint": Text("Checkpoint to carry over (optional)", "要带入新窗口的检查点（可选）"),
    "newWindow": Text("New window", "新窗口"),
    "waiting": WAITING,
    "cancel": Text("Cancel", "取消"),
    "window": Text("Window", "窗口"),
}
"""The panel's fixed words, by the names under which its JavaScript looks them up."""
