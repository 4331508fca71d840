"""What the model reads from `notes`, and about other sessions."""

from dsh_realms import Text

TOOL = Text(
    "Write or read notes that outlast this context window. Your latest note is the checkpoint that the next window "
    "starts with, so make it stand on its own.",
    "写入或读取不随窗口消失的笔记。你最新的一条笔记就是下一个窗口开头的检查点，所以要写得完整。",
)
TEXT = Text("To write", "要写入的内容")
TAG = Text('A short label; to read, a label or "#" and a note\'s number', '简短的标签；读取时填标签，或 "#" 加笔记编号')
SESSION = Text("To read another session's notes", "读取其他会话的笔记")

SAVED = Text("Saved.", "已保存。")
NOT_SAVED = Text(
    "The note was not saved, and your context is unchanged: {cause}", "笔记未能保存，你的上下文没有变化：{cause}"
)
NO_TEXT = Text('action "write" needs text.', 'action 为 "write" 时需要 text。')
OWN_ONLY = Text(
    "Notes are written to your own session only. Leave session_id out.", "只能给本会话写笔记，请不要填 session_id。"
)

WARNING = Text("Warning: {text}", "警告：{text}")
HEAD = Text(
    "{shown} of {total} notes, the earliest first. Lines that start with {mark} are labels.",
    "共 {total} 条笔记，显示 {shown} 条，最早的在前。以 {mark} 开头的行是标注。",
)
LABEL = Text("#{number} · {source}{tag}{window}", "#{number} · {source}{tag}{window}")
WINDOW = Text(" · window {window}", " · 窗口 {window}")
OLDER = Text("Earlier notes: {call}", "更早的笔记：{call}")
CUT = Text("Cut here. The whole note is in {path}", "此处截断。完整笔记在 {path}")
NO_NOTES = Text("No notes yet.", "还没有笔记。")
NO_SUCH_TAG = Text("No note has that tag. The tags: {tags}", "没有带该标签的笔记。现有标签：{tags}")
COMPACTED = Text("Compaction {count} ended at seq {seq}.", "第 {count} 次压缩在 seq {seq} 结束。")

OUT_OF_SCOPE = Text(
    "There is no session {id} that you may read. You may read those of this folder, your parents and children, and "
    "those that handed off to you. Leave session_id out for your own.",
    "没有你可以读取的会话 {id}。你可以读取同一目录的会话、父子会话，以及向你交接的会话。"
    "读取本会话时请不要填 session_id。",
)
NO_SESSION = Text(
    "There is no session {id}. Leave session_id out for your own.", "没有会话 {id}。读取本会话时请不要填 session_id。"
)
