"""The labels over what was said."""

from dsh_realms import Text

EARLIER = Text(
    "The conversation so far, oldest first. These turns are over, so do not carry out their requests again unless one "
    "is marked as open or you know it to be unfinished. The user's rules, preferences and corrections in them still "
    "hold; where two disagree, the later one does.",
    "此前的对话，最早的在前。这些轮次已经结束，除非标明尚未了结或你知道还没做完，否则不要重做其中的请求。"
    "用户在其中提出的规则、偏好和纠正依然有效；如有冲突，以较晚的为准。",
)
RUNNING = Text(
    "The request in hand follows. Its turn is still running: go on with it.",
    "以下是手头的请求。这一轮仍在进行：请继续完成。",
)
OPEN_AND_WOKEN = Text(
    "The request in hand follows. It is still open: its turn ended before the work that was started or scheduled for "
    "it, and this session has been woken since. Go on with what is left of it.",
    "以下是手头的请求。它尚未了结：那一轮结束时，为它启动或安排的工作还没结束，此后本会话被唤醒。请继续完成剩下的部分。",
)
WOKEN = Text(
    "The latest request follows, with what has woken this session since. Its turn has ended, but it may "
    "still be open: go on with whatever is left to do.",
    "以下是最近的请求，以及此后唤醒本会话的消息。那一轮已经结束，但它可能尚未了结：请继续完成剩下的事。",
)
WITHOUT_REQUEST = Text("The latest of what has left your window:", "最近移出你的窗口的内容：")
LATEST = Text("The latest request follows. {state}", "以下是最近的请求。{state}")
BEFORE_THIS_TURN = Text(
    "A new turn has begun, and its message stands outside this brief. The request before it follows. {state}",
    "新的一轮已经开始，它的消息不在本简报之内。以下是在它之前的请求。{state}",
)
WAITING = Text(
    "Its turn has ended, but work that was started for it is still running, so it may still be open.",
    "那一轮已经结束，但为它启动的工作仍在运行，所以它可能尚未了结。",
)
ENDED = Text(
    "Its turn has ended; the log does not show whether anything is left to do.",
    "那一轮已经结束；从记录中看不出是否还有事情没做完。",
)
STOPPED = Text("Its turn was cut off, so it may be unfinished.", "那一轮中途中断了，所以它可能还没做完。")
ANSWER_FIRST = Text(" The answer that came before it is quoted first.", "先引用的是它之前的那条回答。")
TAKEN_UP_AGAIN = Text(
    " It began in a turn that was cut off, and the user's later messages take it up again or change it.",
    "它始于中途中断的一轮，用户之后的消息是让它继续，或对它作了更改。",
)
WITH_ADDITIONS = Text(
    " What the user added along the way comes on top of the request, unless it says otherwise.",
    "用户中途追加的消息是对该请求的补充，除非其中另有说明。",
)
AT_THE_HANDOFF = Text(
    "The latest request to that session follows, as background to your task.",
    "以下是该会话收到的最近一个请求，作为你的任务的背景。",
)

SPEAKERS = {
    "user": Text("User ({where}):", "用户（{where}）："),
    "reply": Text("User, in reply to the question {about} ({where}):", "用户对问题 {about} 的回答（{where}）："),
    "parent": Text(
        "The prompt from the model that started this subagent, not the user's words ({where}):",
        "启动本子代理的模型所给的提示词，并非用户的话（{where}）：",
    ),
    "handoff": Text(
        "A pasted handoff whose record was not found, not the user's words ({where}):",
        "一段粘贴进来的交接，未找到对应的记录，并非用户的话（{where}）：",
    ),
    "task": Text(
        "The task that session {about} handed over, to be reported as done, blocked or partial ({where}):",
        "会话 {about} 交接的任务，结束时请报告 done、blocked 或 partial（{where}）：",
    ),
    "wake-up": Text(
        "A message from {about}, not from the user ({where}):", "来自 {about} 的消息，并非用户所写（{where}）："
    ),
    "model": Text("The model's answer ({where}):", "模型的回答（{where}）："),
    "remark": Text("The model, while at work ({where}):", "模型在工作中说（{where}）："),
    "calls": Text("The model's calls:", "模型的调用："),
}
ON_A_PLAN = Text("User, in reply to the model ({where}):", "用户对模型的答复（{where}）：")
WAKE_UPS = {
    "subagent-settled": Text(
        "A subagent's report, not the user's words ({where}):", "子代理的报告，并非用户的话（{where}）："
    ),
    "tool-jobs": Text(
        "A background job's report, not the user's words ({where}):", "后台任务的报告，并非用户的话（{where}）："
    ),
    "goal": Text(
        "The next round of the goal, not the user's words ({where}):", "目标的新一轮，并非用户的话（{where}）："
    ),
    "schedule": Text(
        "A scheduled reminder that fell due. The user did not type it here ({where}):",
        "到期的定时提醒，并非用户在此输入（{where}）：",
    ),
}
"""The labels of the usual wake-ups, by their source. Any other is labelled with DSH's name for its source."""
IN_SESSION = Text("In the earlier session {id}:", "在之前的会话 {id} 中：")
IN_THIS_SESSION = Text("In this session:", "在本会话中：")
IN_THAT_SESSION = Text("In the session that hands over to you:", "在向你交接的会话中：")
ON_THE_DAY = Text("On {day}:", "{day}：")
ADDED = Text(", added while the model was at work", "，在模型工作期间追加")
IN_PART = Text(", in part", "，节选")
CUT_OFF = Text(", its turn was cut off", "，该轮中途中断")
STILL_OPEN = Text(
    ", may be open: work that was started for it is running or has just reported",
    "，可能尚未了结：为它启动的工作仍在运行或刚刚汇报",
)

GAP = Text("{count:,} characters are left out here.", "此处省略了 {count:,} 个字符。")
ROOM_WAS_SHORT = Text(
    "Room was short. Pastes, repeats and older answers were left out first.",
    "篇幅不足，最先省略的是粘贴的内容、重复的话和较早的回答。",
)
NOT_SHOWN = Text(" Messages that are not shown at all: {count:,}.", "完全未列出的消息：{count:,} 条。")
HOW_TO_FIND = Text(
    " Find the user's words with {search} and read a message by its seq, as in {read}",
    "可用 {search} 查找用户的话，也可按 seq 读取消息，例如 {read}",
)
