"""Why a note or a pin was not written, and who wrote one."""

from dsh_base import Phrase, Text

NOT_WRITTEN = Text("{path} could not be written, and is as it was: {cause}", "无法写入 {path}，文件保持原样：{cause}")
FILE_TOO_LARGE = Text("{path} has reached the limit of {most:,} bytes.", "{path} 已达到 {most:,} 字节的上限。")
NOTE_TOO_LONG = Text(
    "The note has {length:,} characters, and the limit is {most:,}.", "笔记有 {length:,} 个字符，上限是 {most:,}。"
)
TAG_TOO_LONG = Text(
    "The tag has {length:,} characters, and the limit is {most:,}.", "标签有 {length:,} 个字符，上限是 {most:,}。"
)
BAD_LINES = Text("{count} of the lines in {path} could not be read as notes.", "{path} 中有 {count} 行无法读作笔记。")

EMPTY_PIN = Text("A pin needs text.", "置顶的内容不能为空。")
NO_PINS = Text("This session has no pins.", "本会话没有置顶的内容。")
NO_SUCH_PIN = Text(
    "There is no pin {typed}, or more than one. Give the number of one of these: {pins}",
    "没有与 {typed} 对应的置顶内容，或者不止一条。请给出其中一条的编号：{pins}",
)
NEVER_PINNED = Text("#{number} was never a pin.", "#{number} 从未被置顶。")
USERS_PIN = Text(
    "Pin #{number} is the user's, and only the user can remove it.", "#{number} 是用户置顶的，只有用户可以取消。"
)
TOO_MANY_PINS = Text(
    "It was not pinned, because the limit of {most} pins is reached. Unpin one first.",
    "未能置顶：已达到 {most} 条的上限。请先取消一条。",
)
PINS_TOO_LONG = Text(
    "It was not pinned, because the pins would have {total:,} characters and the limit is {most:,}. Shorten it, or "
    "unpin another.",
    "未能置顶：置顶内容将达到 {total:,} 个字符，而上限是 {most:,}。请缩短它，或取消另一条。",
)

_AUTHORS = {"user": Text("the user", "用户"), "model": Text("the model", "模型"), "hook": Text("a hook", "钩子")}


def who(source: str) -> Phrase:
    """Name the author of a note."""
    return _AUTHORS.get(source, _AUTHORS["hook"]).fill()
