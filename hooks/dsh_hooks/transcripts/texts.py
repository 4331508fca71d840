"""What a reader is told about a damaged transcript. Search and the brief pass these on to the model."""

from dsh_base import Text

NO_HEADER = Text("{path} does not start with a session header: {cause}", "{path} 的开头不是会话头：{cause}")
NOT_A_TRANSCRIPT = Text("the file is empty, torn or of another kind", "文件为空、不完整或是其他类型")
NEWER_FORMAT = Text(
    "{path} has format v{version}; this dsh-hooks reads v0 to v{newest}. Upgrade it.",
    "{path} 的格式是 v{version}，当前的 dsh-hooks 只能读取 v0 至 v{newest}，请升级。",
)
TOO_DAMAGED = Text(
    "The transcript is damaged in more than {most} places. The first: {first}",
    "会话记录的损坏超过 {most} 处。第一处：{first}",
)
EXPANDS = Text(
    "The transcript unpacks to more than {most} times its size, which no real one does.",
    "会话记录解压后超过原大小的 {most} 倍，真实的记录不会如此。",
)

MORE_DAMAGE = Text("The transcript is damaged in {count} more places.", "会话记录另有 {count} 处损坏。")
MENDED = Text(
    "A lone surrogate or bad UTF-8 in seq {seq} was read as U+FFFD{more}.",
    "seq {seq} 中孤立的代理项或无效的 UTF-8 已读作 U+FFFD{more}。",
)
MENDED_LATER = Text(", as in {count} later events", "，之后的 {count} 个事件也是如此")
TORN_TAIL = Text(
    "The transcript has a torn tail: its last {count} bytes could not be read in full.",
    "会话记录的结尾不完整：最后 {count} 个字节无法完整读取。",
)
BAD_FRAME = Text(
    "Bytes {start} to {end} are a damaged frame; events in it are missing.",
    "第 {start} 至 {end} 字节是损坏的帧，其中的事件已丢失。",
)
LONG_LINE = Text("A line of more than {most} MiB was left out.", "已略过超过 {most} MiB 的一行。")
NO_SEQ = Text("A line without a valid seq, of type {type!r}, was left out.", "已略过没有有效 seq 的一行（{type!r}）。")
BAD_LINE = Text("A line could not be read: {cause}.", "有一行无法读取：{cause}。")
BAD_EVENT = Text("The line of seq {seq} could not be read: {cause}.", "seq {seq} 所在的行无法读取：{cause}。")
TOO_DEEP = Text("it is nested too deeply", "嵌套过深")
BAD_DATA = Text("The data of seq {seq} could not be read.", "seq {seq} 的数据无法读取。")

WHY_OPENED = {
    "model": Text("the model asked", "模型请求"),
    "user": Text("you asked", "你的请求"),
    "hook": Text("a hook asked", "钩子请求"),
    "request": Text("it was asked for", "收到请求"),
    "threshold": Text("the threshold was reached", "达到压缩阈值"),
    "window": Text("the window was full", "窗口已满"),
    "overflow": Text("the provider refused a request as too long", "提供方以过长为由拒绝了请求"),
    "command": Text("you ran /compact", "你运行了 /compact"),
    "host": Text("DSH compacted by itself", "DSH 自动压缩"),
}
"""Why a window opened, or who asked for one, by the `why` of a window or of a note."""
