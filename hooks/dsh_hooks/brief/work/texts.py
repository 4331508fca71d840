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
TODOS = Text("Open to-dos:", "未完成的待办：")

JOBS = Text("Background jobs that the log shows as still running:", "记录显示仍在运行的后台任务：")
SUBAGENTS_RUNNING = Text("Subagents that have not reported their end yet:", "尚未报告结束的子代理：")
SUBAGENTS_UNKNOWN = Text(
    "Subagents of which the log does not show whether they ended:", "记录中看不出是否已结束的子代理："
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
READ = Text("Files read lately, whose text is no longer in view:", "最近读过、内容已不在上下文中的文件：")
GONE = Text("{path} (gone: it does not exist now)", "{path}（现已不存在）")
MISSING = Text("{path} (gone, and it is not known since when)", "{path}（已不存在，何时消失不详）")

COMMANDS = Text(
    'The latest commands, the latest first, with their last lines. Only "ok" means exit status 0:',
    "最近的命令及其最后几行输出，最近的在前。只有“成功”表示退出状态为 0：",
)
COMMAND = Text("seq {seq}, {state}: {command}", "seq {seq}，{state}：{command}")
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
LAST_ERROR = Text(
    "The last command, {command}, {state}. Its output ended:", "最后一条命令 {command} {state}，其输出的结尾："
)

ATTACHED_AGAIN = Text(
    "[context] The request at seq {seqs} came with the following attachments. They are repeated for this window.",
    "[上下文] 以下是 seq {seqs} 的请求所带的附件，为本窗口再次附上。",
)
ATTACHMENTS_LEFT_OUT = Text(" The {count} earliest are left out.", "最早的 {count} 个已略去。")
NOT_HANDED_OVER = Text(
    "The request came with attachments, which a handoff cannot carry. Ask the user for them if you need them:",
    "该请求带有附件，交接无法携带它们。如有需要，请向用户索取：",
)
