"""What the model reads when a session cannot be opened."""

from dsh_realms import Text

NO_TRANSCRIPT = Text("This session has no transcript on disk.", "本会话在磁盘上没有记录。")
