"""What the runtime itself says to the model, or shows to the user, when a hook cannot do its work."""

from dsh_realms.i18n import Text

BAD_ARGUMENTS = Text("{problem} Correct it and call {tool} again.", "{problem}请改正后重新调用 {tool}。")
OFF = Text("{name} is turned off for this session. Go on without it.", "{name} 在本会话中已关闭，请不使用它继续。")
FAILED = Text("{name} failed: {cause}", "{name} 执行失败：{cause}")
