"""What the person is told about a model's limits, and why a tokenizer file was refused."""

from dsh_base import Text

LIMIT_NOTICES = {
    "reply-cap": (
        Text("The cap on a reply was lowered", "已调低单次回复上限"),
        Text(
            "A cap of {before:,} tokens would hold back much of this model's window, so a reply may now take "
            "{after:,}. For longer replies, raise completionRatio under [hooks.window] in config.toml.",
            "{before:,} tokens 的回复上限会占去该模型窗口的很大一部分，因此单次回复现在最多 {after:,} tokens。"
            "如需更长的回复，请在 config.toml 的 [hooks.window] 中调高 completionRatio。",
        ),
    ),
    "too-small": (
        Text("The window is too small for this session", "窗口对本会话来说太小"),
        Text(
            "The system prompt and the tools alone take about {before:,} tokens of a window of {after:,}. That leaves "
            "too little for the work and a reply, and compacting cannot help. Choose a model or a window that is "
            "larger, or turn off some tools.",
            "仅系统提示词和工具就占去约 {before:,} tokens，而窗口只有 {after:,}。"
            "留给工作和回复的空间太少，压缩也无济于事。请换用更大的模型或窗口，或关闭一些工具。",
        ),
    ),
}
"""A title and a text for each `why` of a note with the tag `limits`. They take the note's two sizes."""

UNREADABLE = Text("The tokenizer file {path} cannot be read: {cause}.", "无法读取分词器文件 {path}：{cause}。")
UNUSABLE = Text(
    "{path} is not a tokenizer.json that can be used: {cause}.", "{path} 不是可用的 tokenizer.json：{cause}。"
)
