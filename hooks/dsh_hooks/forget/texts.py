"""What the user reads from `/forget` and `dsh-hooks forget`."""

from dsh_base import Text

COMMAND = Text(
    "Keep a text out of later windows, notes, search and exports", "让一段文字不再出现在之后的窗口、笔记、搜索和导出中"
)
HINT = Text("the exact text", "要遗忘的原文")

FOUND = Text(
    "Events that hold the text: {events:,}. Notes: {notes:,}. Sessions searched, with its relatives: {sessions:,}.",
    "含有这段文字的事件：{events:,} 条；笔记：{notes:,} 条；已搜索的会话（含相关会话）：{sessions:,} 个。",
)
NOT_FOUND = Text(
    "No event or note of this session or its relatives holds the text, so check its spelling.",
    "本会话及相关会话的事件和笔记中都没有这段文字，请检查拼写。",
)
NOT_YET = Text(
    "Nothing was changed. Add --yes to forget it, which cannot be undone.",
    "未作任何改动。加上 --yes 即可遗忘，且无法撤销。",
)
DONE = Text(
    "It is forgotten: no later brief, note, handoff, search, export or report holds it.",
    "已遗忘：之后的简报、笔记、交接、搜索、导出和报告中都不会再有它。",
)
STILL_IN_DSH = Text(
    "The text is still in DSH's transcript, which we never write to, and the model sees it in the present window "
    "until the next one opens. If it is a credential, replace it.",
    "这段文字仍在 DSH 的会话记录中（我们从不改写它），在下一个窗口开启之前，模型在当前窗口里也仍能看到它。"
    "如果它是凭据，请更换。",
)
UNRELATED = Text(
    "The notes of these unrelated sessions hold it too, and stay as they are: {ids}",
    "以下无关会话的笔记中也有这段文字，它们保持不变：{ids}",
)

TOO_SHORT = Text(
    "Give a text of at least {least} letters, or two in Chinese. A shorter one would be blanked all over the session.",
    "请给出至少 {least} 个字母或两个汉字的文字。更短的文字会在整个会话中被大量抹去。",
)
TOO_MANY = Text(
    "More than {most} parts of that text are quoted elsewhere, which is the limit. Give the words that must go.",
    "这段文字在别处被引用的部分超过了 {most} 处的上限。请直接给出必须遗忘的词句。",
)
NO_SUCH_EVENT = Text("The session has no text at seq {seq}.", "会话的 seq {seq} 处没有文字。")
NO_SUCH_NOTE = Text("The session has no note #{number} with text.", "会话中没有带文字的笔记 #{number}。")
STILL_STORED = Text(
    "The text is no longer shown, but a file of ours may still hold it. Run this again once that is mended: {cause}",
    "这段文字已不再显示，但我们的某个文件中可能仍存有它。请在解决以下问题后再运行一次：{cause}",
)
