"""What is said about a session id that cannot become a file name. A model may have written the id."""

from dsh_base.i18n import Text

EMPTY_ID = Text("The session id is empty.", "会话 id 为空。")
LONG_ID = Text(
    "The session id is too long: as a file name it may take {limit} characters.",
    "会话 id 过长：作为文件名最多 {limit} 个字符。",
)
