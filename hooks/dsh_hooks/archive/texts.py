"""What the model reads when a session cannot be opened."""

from dsh_realms import Text

NO_TRANSCRIPT = Text("This session has no transcript on disk.", "本会话在磁盘上没有记录。")
SESSION_LEFT_OUT = Text("Session {id} was left out: {cause}", "已略过会话 {id}：{cause}")
FOLDER_LEFT_OUT = Text("A folder of sessions was left out: {cause}", "已略过一个会话目录：{cause}")
