"""What is said about a wrong value, whether a person wrote it in the config or a model in a tool call."""

from dsh_base.i18n import Text

UNKNOWN_KEY = Text(
    "{key} is not known. The nearest valid key is {nearest}; all of them: {valid}.",
    "未知的参数 {key}。最接近的是 {nearest}；全部参数：{valid}。",
)
NO_KEYS = Text("{key} is not known: nothing is expected here.", "未知的参数 {key}：此处不需要任何参数。")
TWICE = Text("{key} is given twice, in two spellings. Keep one.", "{key} 以两种写法出现了两次，请只保留一个。")
MISSING = Text("{key} is missing: expected {expected}.", "缺少 {key}：应为{expected}。")
WRONG = Text("{key}: expected {expected}, got {got}.", "{key}：应为{expected}，实际是 {got}。")
REFUSED = Text("{key}: {cause}", "{key}：{cause}")
NOT_A_SIZE = Text(
    "{text} is not a size. Write it as 300K, 307200, 307,200 or 1M.",
    "{text} 不是有效的大小。请写成 300K、307200、307,200 或 1M。",
)

BOOLEAN = Text("true or false", " true 或 false")
INTEGER = Text("a whole number", "整数")
NUMBER = Text("a number", "数字")
SIZE = Text('a size such as 307200 or "300K"', '大小（如 307200 或 "300K"）')
STRING = Text("text", "文本")
LIST = Text("a list [{item}]", "列表 [{item}]")
TABLE = Text("a table of keys and values", "对象")
ONE_OF = Text("one of {values}", " {values} 之一")
OTHER = Text("another value", "其他值")
BOUNDS = {
    "ge": Text("{kind}, at least {bound}", "{kind}，不小于 {bound}"),
    "gt": Text("{kind}, above {bound}", "{kind}，大于 {bound}"),
    "le": Text("{kind}, at most {bound}", "{kind}，不大于 {bound}"),
    "lt": Text("{kind}, below {bound}", "{kind}，小于 {bound}"),
    "min_length": Text("{kind}, of length {bound} or more", "{kind}，长度至少为 {bound}"),
    "max_length": Text("{kind}, of length {bound} or less", "{kind}，长度至多为 {bound}"),
    "pattern": Text("{kind}, matching {bound}", "{kind}，须匹配 {bound}"),
}

IN_FILE = Text("In {path}: {cause}", "{path} 中：{cause}")
IN_ROW = Text("In the dsh-hooks row of cordis.patch.yml: {cause}", "cordis.patch.yml 的 dsh-hooks 行中：{cause}")
TOO_LARGE = Text("{path} is larger than the limit of {limit:,} bytes.", "{path} 超过了 {limit:,} 字节的上限。")
NOT_UTF8 = Text(
    "{path} is not UTF-8, which TOML requires. Save it as UTF-8.",
    "{path} 不是 TOML 要求的 UTF-8 编码，请另存为 UTF-8。",
)
TOO_DEEP = Text("{path} is nested too deeply.", "{path} 的嵌套层级过深。")
NOT_TOML = Text(
    "{path} is not valid TOML: {cause}: {line}. Text and sizes go in straight quotes (\"300K\", 'C:\\notes'); "
    "true and false are in lower case.",
    "{path} 不是有效的 TOML：{cause}：{line}。文本和大小须放在英文直引号中（\"300K\"、'C:\\notes'）；"
    "true 和 false 须小写。",
)
NOT_A_TABLE = Text("{key}: expected a table, [{key}], got {got}.", "{key}：应为表 [{key}]，实际是 {got}。")
ROOT_REALM = Text(
    "{key}: the root realm's settings go under [hooks], not under [realms].",
    "{key}：根 realm 的设置应写在 [hooks] 下，而不是 [realms] 下。",
)
SHARED_HOOK = Text(
    "{key}: this hook serves every realm at once, so here it takes only enabled = false. "
    "Put its settings under [hooks.{hook}].",
    "{key}：此 hook 同时服务于所有 realm，因此这里只能写 enabled = false。请把它的设置写在 [hooks.{hook}] 下。",
)
PATH_OR_MODULE = Text(
    "{key}: expected either path or module, as text.", "{key}：path 和 module 只能二选一，且须为文本。"
)
UNKNOWN_HOOK = Text(
    "{cause} A hook of your own needs a path or a module under [hooks.{hook}].",
    "{cause}自己编写的 hook 需要在 [hooks.{hook}] 下给出 path 或 module。",
)
BELONGS_AT_TOP = Text(
    "{key} is not known here. It belongs at the top of config.toml, above the first table.",
    "此处不能写 {key}。它应写在 config.toml 的开头、第一个表之前。",
)
BELONGS_UNDER = Text(
    "{key} is not known here. It belongs under {tables} in config.toml.",
    "此处不能写 {key}。它应写在 config.toml 的 {tables} 下。",
)
BELONGS_TO_A_HOOK = Text(
    "{key} is not known here. It belongs in the table of one hook, [{realm}hooks.NAME].",
    "此处不能写 {key}。它应写在某个 hook 的表 [{realm}hooks.名称] 下。",
)
