"""What the model reads from `handoff`, and the prompt that its successor gets."""

from dsh_realms import Text

TOOL = Text(
    "Hand the work to a subagent or a new session. Saves a checkpoint and returns a prompt that carries the goal, "
    "the state of the work and access to this session's history.",
    "把工作交给子代理或新会话。保存检查点，并返回一段提示词，其中带有目标、工作进度以及读取本会话历史的方法。",
)
TASK = Text("What the successor is to do", "接手者要做的事")
CHECKPOINT = Text("What is done, what was decided, what is next", "已完成的、已决定的和下一步")

PROMPT = Text(
    "You are taking over from session {id}. Your task:\n{task}\n\n"
    "When you stop, report one of: done, blocked (and by what), partial (and what is left).\n{notes}\n{brief}",
    "你将接手会话 {id} 的工作。你的任务：\n{task}\n\n"
    "结束时请报告以下之一：done（完成）、blocked（受阻及原因）、partial（部分完成及剩余内容）。\n{notes}\n{brief}",
)
NOTES = Text("That session's notes: {call}\n", "该会话的笔记：{call}\n")
NOT_SAVED = Text("The handoff was not saved: {cause}", "交接未能保存：{cause}")
NO_TASK = Text("task is empty. Say what the successor is to do.", "task 为空。请说明接手者要做什么。")
LONG_TASK = Text(
    "task has {length:,} characters, and the limit is {most:,}. Put the details in the checkpoint.",
    "task 有 {length:,} 个字符，上限是 {most:,}。请把细节写进 checkpoint。",
)
