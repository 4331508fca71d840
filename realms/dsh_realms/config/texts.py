"""What the runtime itself says about a wrong value or a failed tool. The model reads these, so both languages."""

from dsh_realms.i18n import Text

UNKNOWN_KEY = Text(
    "{key} is not known. The nearest valid key is {nearest}; all of them: {valid}.",
    "未知的参数 {key}。最接近的是 {nearest}；全部参数：{valid}。",
)
NO_KEYS = Text("{key} is not known: nothing is expected here.", "未知的参数 {key}：此处不需要任何参数。")
TWICE = Text("{key} is given twice, in two spellings. Keep one.", "{key} 以两种写法出现了两次，请只保留一个。")
MISSING = Text("{key} is missing: expected {expected}.", "缺少 {key}：应为{expected}。")
WRONG = Text("{key}: expected {expected}, got {got}.", "{key}：应为{expected}，实际是 {got}。")

BOOLEAN = Text("true or false", " true 或 false")
INTEGER = Text("a whole number", "整数")
NUMBER = Text("a number", "数字")
SIZE = Text('a size such as 307200 or "300K"', '大小（如 307200 或 "300K"）')
STRING = Text("text", "文本")
LIST = Text("a list", "列表")
TABLE = Text("a table of keys and values", "对象")
ONE_OF = Text("one of {values}", " {values} 之一")
OTHER = Text("another value", "其他值")
BOUNDS = {
    "ge": Text(", at least {bound}", "，不小于 {bound}"),
    "gt": Text(", above {bound}", "，大于 {bound}"),
    "le": Text(", at most {bound}", "，不大于 {bound}"),
    "lt": Text(", below {bound}", "，小于 {bound}"),
    "min_length": Text(", of length {bound} or more", "，长度至少为 {bound}"),
    "max_length": Text(", of length {bound} or less", "，长度至多为 {bound}"),
    "pattern": Text(", matching {bound}", "，须匹配 {bound}"),
}

BAD_ARGUMENTS = Text("{problem} Correct it and call {tool} again.", "{problem}请改正后重新调用 {tool}。")
OFF = Text("{name} is turned off for this session. Go on without it.", "{name} 在本会话中已关闭，请不使用它继续。")
FAILED = Text("{name} failed: {cause}", "{name} 执行失败：{cause}")
