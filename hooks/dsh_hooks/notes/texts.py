"""What the model reads from `notes`."""

from dsh_realms import Text

TOOL = Text(
    'Keep notes that outlast this context window. "write" saves a note: the next window starts with your latest full '
    'checkpoint and the shorter notes since. "pin" saves a fact or rule that every later window holds whole, until '
    'you "unpin" it. "read" shows notes and pins. "remember" saves a lasting fact, which AGENTS.md lacks, for all '
    "sessions of this project.",
    '保存不随窗口消失的笔记。"write" 写入笔记：下一个窗口会带上你最新的完整检查点和此后的简短笔记。'
    '"pin" 置顶一条事实或规则，之后每个窗口都会完整保留，直到你 "unpin"。"read" 查看笔记和置顶内容。'
    '"remember" 为本项目的所有会话记住一条 AGENTS.md 中没有的长期事实。',
)
TEXT = Text("What to write or pin", "要写入或置顶的内容")
TAG = Text(
    'A short label. To read or unpin, a label or a number such as "#3"',
    '简短的标签。读取或取消置顶时，填标签或编号（如 "#3"）',
)
SESSION = Text("To read another session's notes", "读取其他会话的笔记")

NO_MEMORY = Text('Project memory is off. Use "pin" for this session.', '项目记忆已关闭。本会话内请用 "pin"。')
SAVED = Text("Saved.", "已保存。")
NOT_SAVED = Text(
    "The note was not saved, and your context is unchanged: {cause}", "笔记未能保存，你的上下文没有变化：{cause}"
)
NO_TEXT = Text('action "{action}" needs text.', 'action 为 "{action}" 时需要 text。')
OWN_ONLY = Text(
    "Notes are written to your own session only. Leave session_id out.", "只能给本会话写笔记，请不要填 session_id。"
)

PINNED = Text("Pinned as #{number}. Every later window holds it.", "已置顶为 #{number}，之后每个窗口都会保留。")
UNPINNED = Text("Pin #{number} is removed.", "已取消置顶 #{number}。")
NEW_PIN = Text(
    "[context] Pin #{number}, set by {who}, holds until it is removed: {text}",
    "[上下文] {who}置顶了 #{number}，在取消之前一直有效：{text}",
)
PIN_GONE = Text(
    "[context] Pin #{number} was removed by {who}. It said: {text}",
    "[上下文] {who}取消了置顶 #{number}，其内容是：{text}",
)

PIN_COMMAND = Text("Pin a rule or fact for every later window", "置顶一条规则或事实，供之后每个窗口使用")
PIN_HINT = Text("text to pin, or nothing to list the pins", "要置顶的内容；留空则列出已置顶的内容")
UNPIN_COMMAND = Text("Remove a pin", "取消一条置顶内容")
UNPIN_HINT = Text("its number", "编号")
HOW_TO_PIN = Text("This session has no pins. Add one with /pin TEXT.", "本会话没有置顶的内容。用 /pin 内容 来添加。")
HOW_TO_UNPIN = Text("/unpin {number} removes it.", "用 /unpin {number} 取消。")
LISTED_PIN = Text("#{number}, by {who}: {text}", "#{number}（{who}）：{text}")

WARNING = Text("Warning: {text}", "警告：{text}")
HEAD = Text(
    "{shown} of {total} notes, the earliest first. Lines that start with {mark} are labels.",
    "共 {total} 条笔记，显示 {shown} 条，最早的在前。以 {mark} 开头的行是标注。",
)
LABEL = Text("#{number} · {source}{tag}{window}", "#{number} · {source}{tag}{window}")
IS_PINNED = Text(" · pinned", " · 已置顶")
WAS_PINNED = Text(" · no longer pinned", " · 已取消置顶")
WINDOW = Text(" · window {window}", " · 窗口 {window}")
OLDER = Text("Earlier notes: {call}", "更早的笔记：{call}")
CUT = Text("Cut here. The whole note is in {path}", "此处截断。完整笔记在 {path}")
NO_NOTES = Text("No notes yet.", "还没有笔记。")
NO_SUCH_TAG = Text("No note has that tag. The tags: {tags}", "没有带该标签的笔记。现有标签：{tags}")
COMPACTED = Text("Compaction {count} ended at seq {seq}.", "第 {count} 次压缩在 seq {seq} 结束。")
