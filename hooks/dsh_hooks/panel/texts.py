"""What the user reads from `/context` and `/new-window`."""

from dsh_hooks.panel.overview import Overview, one_line
from dsh_realms import Language, Text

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

_USED = Text("{used} of {window:,} tokens used; {room}.", "已用 {used} / {window:,} tokens；{room}。")
_USED_OF_UNKNOWN = Text("{used} tokens used; the window's size is unknown.", "已用 {used} tokens；窗口大小未知。")
_ROOM = {
    (True, True): Text("{room:,} until compaction", "距压缩还有 {room:,}"),
    (True, False): Text("compaction is due", "已到压缩点"),
    (False, True): Text("{room:,} until it is full", "距用满还有 {room:,}"),
    (False, False): Text("it is full", "窗口已满"),
}
_MARKS = {
    "reminder": Text("Reminder at {tokens:,}.", "在 {tokens:,} 处提醒。"),
    "window": Text("Compaction at {tokens:,}, the chosen window.", "在 {tokens:,} 处压缩，即所选窗口。"),
    "host": Text("Compaction at {tokens:,}, by DSH's own rule.", "按 DSH 自身的规则在 {tokens:,} 处压缩。"),
    "model": Text("The model's limit less its reply is {tokens:,}.", "模型上限减去回复预留为 {tokens:,}。"),
}
_COMPACTIONS = Text("Compactions so far: {count}.", "已压缩 {count} 次。")
_KINDS = {
    "system": Text("System and tools", "系统提示词与工具"),
    "user": Text("User", "用户"),
    "context": Text("Injected context", "注入的上下文"),
    "assistant": Text("Assistant", "助手"),
    "tool": Text("Tool results", "工具结果"),
}
_PARTS = Text("What fills it:", "占用构成：")
_LARGEST = Text("Largest items:", "最大的条目：")
_NOTES = Text("Notes ({shown} of {total}):", "笔记（共 {total} 条，显示 {shown} 条）：")


def spell(view: Overview, language: Language) -> str:
    """DSH shows the first line and folds the rest away. Each quoted text keeps to one line, so none poses as ours."""
    used = f"{'~' if view.estimated else ''}{view.used:,}"
    if view.window and view.room is not None:
        room = _ROOM[view.compacts, view.room > 0](language, room=view.room)
        first = _USED(language, used=used, window=view.window, room=room)
    else:
        first = _USED_OF_UNKNOWN(language, used=used)
    marks = [
        _MARKS[view.cause if mark.kind == "point" else mark.kind](language, tokens=mark.tokens) for mark in view.marks
    ]
    blocks = [[first, *marks, _COMPACTIONS(language, count=view.compactions)]]
    if parts := [_row(part.tokens, part.pct, _KINDS[part.kind](language)) for part in view.parts if part.tokens]:
        blocks.append([_PARTS(language), *parts])
    if view.largest:
        named = ((item, item.label or _KINDS[item.kind](language)) for item in view.largest)
        rows = [_row(item.tokens, item.pct, f"{name} (seq {item.seq}) {item.preview}") for item, name in named]
        blocks.append([_LARGEST(language), *rows])
    if (notes := view.notes) and (notes.latest or notes.warnings):
        rows = [f"  #{note.number} {one_line(note.source)}: {one_line(note.text)}" for note in notes.latest]
        blocks.append([_NOTES(language, shown=len(rows), total=notes.total), *rows, *notes.warnings])
    if view.new_window and view.new_window["waiting"]:
        blocks.append([WAITING(language)])
    return "\n\n".join("\n".join(block) for block in blocks)


def _row(tokens: int, pct: int, name: str) -> str:
    return f"{tokens:>9,} {pct:>3}%  {name}".rstrip()
