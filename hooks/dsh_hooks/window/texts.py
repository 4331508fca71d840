"""What the user is told about a session's window."""

from dsh_base import Text

COMMAND = Text("Show or set this session's context window", "查看或设置本会话的上下文窗口")

DEFAULT = Text("Window: {base}, the model's default.", "窗口：{base}，即模型默认值。")
NARROWED = Text("Window: {window}; the model's default is {base}.", "窗口：{window}；模型默认值为 {base}。")
OUTSIZED = Text(
    "Window: {base}, the model's default. The chosen {window} will hold again on a larger model.",
    "窗口：{base}，即模型默认值。所选的 {window} 会在换用更大的模型后重新生效。",
)
CONFIGURED = Text(
    "Window: {window}, the configured default; the model's full window is {base}.",
    "窗口：{window}，即配置的默认值；模型的完整窗口为 {base}。",
)
CHOSEN = Text(
    "Window: {window}; the configured default is {default}, and the model's full window is {base}.",
    "窗口：{window}；配置的默认值为 {default}，模型的完整窗口为 {base}。",
)
WHOLE = Text(
    "Window: {base}, the model's full window; the configured default is {default}.",
    "窗口：{base}，即模型的完整窗口；配置的默认值为 {default}。",
)
UNKNOWN = Text("DSH does not know this model's window.", "DSH 不知道该模型的窗口大小。")
FROM_NEXT = Text("It applies from the next request.", "从下一次请求起生效。")
REPLIES = Text("A reply may take {tokens:,} tokens.", "单次回复最多 {tokens:,} tokens。")
USAGE = Text("To change it: {commands}.", "如需更改：{commands}。")

COMPACTS = {
    "window": Text("Compacts at {point:,}, the chosen window.", "在 {point:,} 处压缩，即所选窗口。"),
    "host": Text("Compacts at {point:,}, by DSH's own rule.", "按 DSH 自身的规则在 {point:,} 处压缩。"),
    "model": Text(
        "Compacts at {point:,}, the model's limit less its reply.", "在 {point:,} 处压缩，即模型上限减去回复预留。"
    ),
    "refused": Text(
        "Compacts at {point:,}, since the provider refused a longer request.",
        "在 {point:,} 处压缩，因为提供方拒绝过更长的请求。",
    ),
}
FULL_AT = Text("Full at {point:,}; nothing compacts it automatically.", "在 {point:,} 处用满；不会自动压缩。")

TITLE = Text("Context window", "上下文窗口")
CURRENT = Text("Context window: {size}", "上下文窗口：{size}")
FOLLOW_MODEL = Text("Default (follow model)", "默认（跟随模型）")
CONFIGURED_ENTRY = Text("Default ({size}, configured)", "默认（{size}，来自配置）")
FULL_ENTRY = Text("Model's full window ({size})", "模型的完整窗口（{size}）")
LARGER = Text("{size} (larger than this model)", "{size}（大于当前模型）")
COMPACTS_AT = Text("Compacts at {point:,} tokens", "在 {point:,} tokens 处压缩")
SELECTED = Text("selected", "已选中")
OPENS_A_WINDOW = Text("Your next message opens a new window", "下一条消息将开启新窗口")
HOLDS_MORE = Text(
    "This session holds {used:,} tokens, so your next message opens a new window.",
    "本会话已占用 {used:,} tokens，因此下一条消息将开启新窗口。",
)
UNTIL_RESTART = Text(
    "A choice lasts only until DSH restarts, since remember is false.", "remember 为 false，所选窗口只保留到 DSH 重启。"
)
PRESET_TOO_SMALL = Text(
    "{size} is not offered: it is below minimumWindow, which is {least}.",
    "未提供 {size}：它低于 minimumWindow（{least}）。",
)
PRESET_TOO_LARGE = Text(
    "{size} is not offered: this model's window is no larger.", "未提供 {size}：当前模型的窗口并不比它大。"
)
DEFAULT_TOO_LARGE = Text(
    "The configured default of {size} does not apply: this model's window is no larger.",
    "配置的默认值 {size} 不适用：当前模型的窗口并不比它大。",
)
UNCHANGED = Text("The window was not changed.", "窗口未更改。")

NOT_A_SIZE = Text(
    "{typed} is not a size. Write it as 300K, 307200, 307,200 or 1M, or write default or full.",
    "{typed} 不是有效的大小。请写成 300K、307200、307,200 或 1M，或写 default、full。",
)
OUT_OF_RANGE = Text(
    "A window of {size} is outside the allowed range: {least} to {base}, the model's full window. The lower end is "
    "minimumWindow, under [hooks.window] in config.toml.",
    "窗口 {size} 超出允许范围：{least} 至 {base}（模型的完整窗口）。"
    "下限是 config.toml 的 [hooks.window] 中的 minimumWindow。",
)
NO_ROOM = Text(
    "This model's window of {base} cannot be narrowed: minimumWindow is {least}.",
    "该模型的窗口为 {base}，无法再缩小：minimumWindow 为 {least}。",
)
UNKNOWN_BASE = Text(
    "DSH does not know this model's window, so it cannot be narrowed.", "DSH 不知道该模型的窗口大小，因此无法缩小。"
)
OFF = Text("The window hook is turned off for this session.", "window 钩子已对本会话关闭。")
TOO_MANY = Text(
    "{most:,} sessions have a window of their own, which is the limit. Set some back to default, or restart DSH.",
    "已有 {most:,} 个会话设置了自己的窗口，达到上限。请将其中一些恢复为 default，或重启 DSH。",
)
UNREADABLE_FLAG = Text(
    '{name} should hold JSON such as {{"window": "300K"}}.', '{name} 的内容应为形如 {{"window": "300K"}} 的 JSON。'
)
DEFAULT_TOO_SMALL = Text(
    "default is {size:,}, below minimumWindow, which is {least:,}. Raise the one or lower the other.",
    "default 为 {size:,}，低于 minimumWindow（{least:,}）。请调高前者或调低后者。",
)
NOT_REMEMBERED = Text(
    "The window is set, but only until DSH stops: it could not be saved. {cause}",
    "窗口已设置，但未能保存，DSH 停止后即失效。{cause}",
)
NOT_RECALLED = Text(
    "The window saved in {path} could not be used. Choose one again. {cause}",
    "无法使用 {path} 中保存的窗口，请重新选择。{cause}",
)
FLAG_REFUSED = Text(
    "A request to change the window was refused, and the window is unchanged. {cause}",
    "更改窗口的请求被拒绝，窗口保持不变。{cause}",
)
