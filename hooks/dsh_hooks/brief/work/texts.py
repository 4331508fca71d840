"""What a brief says of the work in hand."""

from dsh_hooks.transcripts import State
from dsh_realms import Text

GOAL = Text("The session's goal {id}, which is {phase}:", "本会话的目标 {id}，状态为 {phase}：")
PLAN = Text("The plan that the user approved in this turn:", "用户在本轮批准的计划：")
EARLIER_PLAN = Text(
    "The plan that the user approved in an earlier turn. The log does not show how much of it is done:",
    "用户在之前某一轮批准的计划（记录中看不出已完成多少）：",
)
SKILL = Text("The skill {name} was loaded. Its instructions:", "已加载技能 {name}，其说明如下：")
FOLDER_RULES = Text(
    "The rules in {path}, which DSH gave earlier. They guide the work in that folder, and the user's words come first.",
    "{path} 中的规则，由 DSH 此前给出。它们适用于该目录下的工作，用户的话优先。",
)
RULES_CHANGED = Text(" The file has changed since.", "该文件此后有过改动。")
TODOS = Text("Open to-dos:", "未完成的待办：")

JOBS = Text("Background jobs that the log shows as still running:", "记录显示仍在运行的后台任务：")
SUBAGENTS_RUNNING = Text("Subagents that have not reported their end yet:", "尚未报告结束的子代理：")
SUBAGENTS_UNKNOWN = Text(
    "Subagents of which the log does not show whether they ended:", "记录中看不出是否已结束的子代理："
)
SCHEDULES = Text(
    "Schedules that the log shows as active. schedule_list also knows what the user changed:",
    "记录显示仍然有效的定时提醒（用户所做的改动可用 schedule_list 查看）：",
)
OF_THE_PREDECESSOR = Text(
    "{label} They belong to the earlier session, and will not report to this one.",
    "{label}它们属于之前的会话，不会向本会话报告。",
)

CHANGED = Text("Files changed with the file tools, the latest first:", "用文件工具改动过的文件，最近的在前：")
CHANGED_BY_SUBAGENT = Text(
    "Files that subagent {id} changed with the file tools:", "子代理 {id} 用文件工具改动过的文件："
)
CHANGED_OTHERWISE = Text(
    "Other files of the repository that were changed since the session's first command, by it or by anyone else. "
    "Changes from before then are not listed:",
    "自本会话的第一条命令以来，仓库中被改动的其他文件（可能出自命令，也可能出自他人；更早的改动不在其中）：",
)
CHANGES_UNKNOWN = Text(
    "Which files the commands changed is not known: the folder is no git repository, or git did not answer in time.",
    "命令改动了哪些文件无法得知：该目录不是 git 仓库，或 git 没有及时应答。",
)
READ = Text("Files read lately:", "最近读过的文件：")
GONE = Text("{path} (gone: it does not exist now)", "{path}（现已不存在）")
MISSING = Text("{path} (gone, and it is not known since when)", "{path}（已不存在，何时消失不详）")

CALL = Text("seq {seq}, {state}: {call}", "seq {seq}，{state}：{call}")
CALLS = Text("seq {first} to {last}, {count} calls: {calls}", "seq {first} 至 {last}，{count} 次调用：{calls}")
FAILURES = Text(" ({count} failed)", "（{count} 次失败）")
LAST_OF_SEVERAL = Text("exit 0 of its last part", "最后一段的退出状态为 0")
STATES: dict[State, Text] = {
    "ok": Text("ok", "成功"),
    "failed": Text("failed ({detail})", "失败（{detail}）"),
    "timed out": Text("timed out", "超时"),
    "killed": Text("killed", "被终止"),
    "background": Text(
        "in the background as job {job}, with no exit status yet", "在后台作为任务 {job} 运行，尚无退出状态"
    ),
    "unknown": Text("exit status not known", "退出状态不详"),
}

NAMES_USED = Text(
    "Other names that your earlier calls used, as you spelled them. Some may have changed since:",
    "你之前的调用还用过这些名称，拼写与当时一致，其中有些可能已经改变：",
)
IN_HAND = Text(
    "The text in hand follows, from the log: lines of files as you last saw them, with your later edits applied, "
    "and then the latest results. “…” marks what is left out. {edits}",
    "以下是手头的文本，取自记录：先是你最后看到的文件内容（已应用你之后的编辑），然后是最近的结果。“…”表示有省略。{edits}",
)
EDITS_NEED_NO_READ = Text(
    "Until DSH restarts, you can edit a file that is marked as unchanged without reading it again.",
    "在 DSH 重启之前，标为“未改动”的文件无需重读即可编辑。",
)
SEEN_BY_THE_PREDECESSOR = Text(
    "It was the earlier session that saw them, so by default DSH makes you read a file before you edit it. "
    "Reading one line is enough.",
    "看到它们的是之前的会话，因此 DSH 默认要求你先读取文件再编辑，读一行即可。",
)
FILE = Text("File {path}, {state}{doubt}:", "文件 {path}，{state}{doubt}：")
UNCHANGED = Text("unchanged since seq {seq}", "自 seq {seq} 以来未改动")
NOT_READ_HERE = Text(
    "as at seq {seq}, before a restart or a fork. DSH makes you read it before you edit it, and one line is enough",
    "内容同 seq {seq} 时。此后 DSH 重启过或本会话是分叉而来，编辑前请先读取它（一行即可）",
)
CHANGED_SINCE = Text(
    "as at seq {seq}. It has changed since, so read it again before you edit it or rely on this",
    "这是 seq {seq} 时的内容。它此后有过改动，编辑或依赖这些内容之前请重新读取",
)
GONE_SINCE = Text("as at seq {seq}. It is gone now", "这是 seq {seq} 时的内容。它现已不存在")
IN_DOUBT = Text(
    ". A change that the log does not show in full may have moved or altered the lines that were seen before it",
    "。有一次改动在记录中看不全，在它之前看到的行可能已移动或改变",
)
UNPLACED = Text(
    "{file} the edit at seq {seq} wrote this, at a line that is not known:",
    "{file}seq {seq} 的编辑写入了以下内容，行号不详：",
)
LONG_CALL = Text("The call at seq {seq}:", "seq {seq} 的调用：")
RESULT = Text("Result at seq {seq} of {call}, {state}:", "seq {seq} 的结果，来自 {call}，{state}：")

ATTACHED_AGAIN = Text(
    "[context] The request at seq {seqs} came with the following attachments. They are repeated for this window.",
    "[上下文] 以下是 seq {seqs} 的请求所带的附件，为本窗口再次附上。",
)
ATTACHMENTS_LEFT_OUT = Text(" The {count} earliest are left out.", "最早的 {count} 个已略去。")
NOT_HANDED_OVER = Text(
    "The request came with attachments, which a handoff cannot carry. Ask the user for them if you need them:",
    "该请求带有附件，交接无法携带它们。如有需要，请向用户索取：",
)
