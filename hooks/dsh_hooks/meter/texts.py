"""Why a tokenizer file was refused."""

from dsh_realms import Text

UNREADABLE = Text("The tokenizer file {path} cannot be read: {cause}.", "无法读取分词器文件 {path}：{cause}。")
UNUSABLE = Text(
    "{path} is not a tokenizer.json that can be used: {cause}.", "{path} 不是可用的 tokenizer.json：{cause}。"
)
