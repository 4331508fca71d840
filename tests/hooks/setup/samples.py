"""Patch files in the forms that people keep them in. DSH boots with each."""

PERSONA = "You are persona 42."
"""What the `!!js` expression in the samples evaluates to."""

_BLOCK = """\
# my settings, 我的设置
- id: system-prompt   # who the agent is
  config:
    personaPrefix: !!js "'You are persona ' + 6 * 7 + '.'"

- {id: session-title-llm, disabled: true}
# the end
"""

WITH_ROWS = {
    "block": _BLOCK.encode(),
    "windows": b"\xef\xbb\xbf" + _BLOCK.replace("\n", "\r\n").encode(),
    "gbk-comment": _BLOCK.encode("gbk"),
    "indented-document": ("---\n" + "".join(f"  {line}\n" for line in _BLOCK.splitlines()) + "...\n").encode(),
    "tabs": _BLOCK.replace("   # who", "\t# who").replace("\n\n", "\n\t\n").replace("id: ", "id:\t").encode(),
    "brackets": b"[\n  {id: system-prompt, config: {personaPrefix: !!js \"'You are persona 42.'\"}}, # mine\n]\n",
    "block-scalar-last": b"- id: system-prompt\n  config:\n    personaPrefix: !!js |+\n      'You are persona 42.'\n\n",
    "no-last-line-end": b"- id: system-prompt\n  config:\n    personaPrefix: >\n      You are persona 42.",
}
WITHOUT_ROWS = {
    "template": b"# Patches go here.\n[]\n",
    "empty-list-with-comment": b"[] # none yet",
}
