"""What the model reads when a session cannot be opened."""

from dsh_base import Text

NO_TRANSCRIPT = Text("This session has no transcript on disk.", "本会话在磁盘上没有记录。")
SESSION_LEFT_OUT = Text("Session {id} was left out: {cause}", "已略过会话 {id}：{cause}")
FOLDER_LEFT_OUT = Text("A folder of sessions was left out: {cause}", "已略过一个会话目录：{cause}")
NO_SUCH_ID = Text(
    "No session id under {root} starts with {given!r}. `dsh-hooks sessions` lists them.",
    "{root} 下没有以 {given!r} 开头的会话 id。可用 `dsh-hooks sessions` 列出。",
)
SEVERAL_IDS = Text("{count} session ids start with {given!r}: {ids}", "有 {count} 个会话 id 以 {given!r} 开头：{ids}")
OUT_OF_SCOPE = Text(
    "There is no session {id} that you may read. You may read those of this folder, your parents and children, and "
    "those that handed off to you. Leave session_id out for your own.",
    "没有你可以读取的会话 {id}。你可以读取同一目录的会话、父子会话，以及向你交接的会话。"
    "读取本会话时请不要填 session_id。",
)
NO_SESSION = Text(
    "There is no session {id}. Leave session_id out for your own.", "没有会话 {id}。读取本会话时请不要填 session_id。"
)
