"""What the runtime itself says to the model, or shows to the user, when a hook cannot do its work."""

from dsh_base.i18n import Text

BAD_ARGUMENTS = Text("{problem} Correct it and call {tool} again.", "{problem}请改正后重新调用 {tool}。")
OFF = Text("{name} is turned off for this session. Go on without it.", "{name} 在本会话中已关闭，请不使用它继续。")
FAILED = Text("{name} failed: {cause}", "{name} 执行失败：{cause}")

REFUSED = Text("The hook {hook} refused this call.", "hook {hook} 拒绝了此调用。")
GUARD_DOWN = Text(
    "This call fails because a required hook is not working. Tell the user. {hook}: {cause}\n{way_out}",
    "此调用失败，因为一个必需的 hook 无法工作。请告知用户。{hook}：{cause}\n{way_out}",
)
WAY_OUT = Text(
    "To work without it, the user can set required = false under [hooks.{hook}] in {path}.",
    "若要不用它继续，用户可在 {path} 的 [hooks.{hook}] 下设置 required = false。",
)
NOBODY_TO_ASK = Text(
    "This call needs the user's approval, and this session cannot ask for it, so nobody was asked and the call did "
    "not run. Say in your answer that it is still to be done. The reason for asking: {reason}",
    "此调用需要用户批准，但本会话无法发起询问，因此没有询问任何人，调用也未执行。请在回答中说明此事尚未完成。需要批准的原因：{reason}",
)
UNCHECKED_OUTPUT = Text(
    "{mark} Hooks have not checked the file below, so history search leaves it out. Read it with a tool.",
    "{mark} 下面的文件未经 hook 检查，因此历史搜索不包含它。请用工具读取。",
)

IN_REALM = Text("{hook} in the realm {realm}", "{hook}（realm {realm}）")
OF_HOOK = Text("Hook {hook}: {cause}", "hook {hook}：{cause}")
CONFIG_BROKEN = Text("All hooks are off. {cause}", "所有 hook 均已关闭。{cause}")
EDIT_REJECTED = Text(
    "An edit was not applied, and the last good version stays in force. {cause}",
    "一处修改未生效，仍在使用上一个正常的版本。{cause}",
)
NOT_LOADED = Text("The hook {hook} was not loaded: {cause}", "hook {hook} 未能加载：{cause}")
STRIKES = Text("failed {count} times in a row in {what}: {cause}", "在 {what} 中连续失败 {count} 次：{cause}")
SET_ASIDE = Text("The hook {hook} is set aside: it {cause}", "hook {hook} 已被暂停：它{cause}")
NO_PROVIDER = Text(
    "The hook {hook} cannot start: it needs the service {services}, which no hook provides.",
    "hook {hook} 无法启动：它需要服务 {services}，但没有任何 hook 提供。",
)
PROVIDER_OFF = Text(
    "The hook {hook} is off, and so are those that need it: {dependents}.",
    "hook {hook} 未运行，因此依赖它的这些 hook 也未运行：{dependents}。",
)

CORRECT = Text("Correct the file and save it. DSH needs no restart.", "请改正该文件并保存，无需重启 DSH。")
CALLS_FAIL = Text(
    "{fix} Until then, tool calls that {hook} may guard fail. {way_out}",
    "{fix}在此之前，可能由 {hook} 把关的工具调用都会失败。{way_out}",
)
ALL_CALLS_FAIL = Text(
    "{fix} Until then every tool call fails, because the file names a hook that may guard them.",
    "{fix}在此之前所有工具调用都会失败，因为该文件中有可能为它们把关的 hook。",
)
CORRECT_OR_WAIT = Text(
    "Correct the hook's file and save it. Otherwise it is tried again after {minutes} minutes.",
    "请改正该 hook 的文件并保存；否则 {minutes} 分钟后会再次尝试。",
)
ADD_PROVIDER = Text(
    "Check the names in the hook's `inject`, and that the hook which provides each is on in {path}.",
    "请检查该 hook 的 `inject` 中的名称，并确认提供这些服务的 hook 已在 {path} 中启用。",
)
TURN_ON_OR_OFF = Text(
    "Get {hook} running again, or set enabled = false for the others too, in {path}.",
    "请让 {hook} 重新运行，或在 {path} 中为其余 hook 也设置 enabled = false。",
)
