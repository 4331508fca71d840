"""Homes with the older plugins in them. Each is a stand-in that only offers a tool, so that a request shows it."""

import json

OLD_TOOLS = {"old_budget", "old_window"}
_PLUGIN = """export const inject = ['tools']
export function apply(ctx, config) {
  if (config?.realmRollover) return
  const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
  const parameters = { type: 'object', properties: {} }
  ctx.tools.register({ name: 'NAME', description: 'An old tool.', parameters, output, execute: () => 'old' })
}
"""
_APPS = {"sdk": "@deepseek-ai/dsh-sdk-app", "web": "@deepseek-ai/dsh-web-app"}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def contents(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def budget_plugin(home):
    return json.dumps(str(write(home / "dsh-context-budget/index.mjs", _PLUGIN.replace("NAME", "old_budget"))))


def add_budget_row(home, config="{}"):
    row = f"- insert:\n    - id: budget  # mine\n      name: {budget_plugin(home)}\n      config: {config}\n"
    return write(home / "cordis.patch.yml", f"# my settings\n{row}")


def list_bundle(home, profile, name, source):
    """Write a profile's manifest as `dsh plugin add` leaves it, and return the bundle's place."""
    bundles = ["@deepseek-ai/dsh-base", _APPS[profile], name]
    manifest = {"private": True, "dependencies": {name: source}, "dsh": {"profile": {"bundles": bundles}}}
    write(home / "profiles" / profile / "package.json", json.dumps(manifest))
    return home / "profiles" / profile / "node_modules" / name


def add_window_bundle(home, profile, config):
    folder = list_bundle(home, profile, "@rayadesu/dsh-window", "1.0.0")
    manifest = {"name": "@rayadesu/dsh-window", "version": "1.0.0", "main": "index.mjs"}
    write(folder / "package.json", json.dumps(manifest | {"dsh": {"bundle": {"patch": "./rows.yml"}}}))
    write(folder / "index.mjs", _PLUGIN.replace("NAME", "old_window"))
    write(folder / "rows.yml", "- insert: [{id: picker, name: '@rayadesu/dsh-window'}]\n")
    return write(home / "profiles" / profile / "cordis.patch.yml", f"- id: picker\n  config: {config}\n")
