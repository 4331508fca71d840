// Which tool calls, turns and sessions the hooks want to hear of. Python works that out; this only looks it up.

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { placeOf } from './engines.mjs'

/** @import { Agent, Context, Interest, Listening, Names } from './types.mjs' */

/** @type {Interest} */
const NOTHING = { before: [], after: [], stopping: false, opened: false, required: {} }

/** Whether a filter lets a tool through. @param {Names} names @param {string} tool */
export const includes = (names, tool) => names === null || names.includes(tool.toLowerCase())

/** What the model reads if Python has never run in this home, and so has left no words in the session's language. */
const NEVER_STARTED =
  'This call fails because a required hook is not working. Tell the user. {hook}: {cause}\n' +
  'To work without it, the user can set required = false under [hooks.{hook}] in context-budget/config.toml.\n' +
  '此调用失败，因为一个必需的 hook 无法工作。请告知用户：若要不用它继续，可在该文件的 [hooks.{hook}] 下设置 required = false。'

const HAS_SOURCE = /\b(path|module)["'\s]*=/i
const NOT_REQUIRED = /\b(required|enabled)["'\s]*=["'\s]*(false|no|off|0)/i
const ON_IN_A_REALM = /^\s*realms\b.*\b(required|enabled)\s*=\s*true/is
const TURNED_OFF = /^\s*enabled\s*=\s*false/im

/** The text of a file, or '' if it cannot be read. @param {...string} parts */
function textAt(...parts) {
  try {
    return readFileSync(join(...parts), 'utf8')
  } catch {
    return ''
  }
}

/** The JSON object in a file, or an empty one. @param {...string} parts @returns {any} */
function objectAt(...parts) {
  try {
    return JSON.parse(textAt(...parts)) ?? {}
  } catch {
    return {}
  }
}

/** Holds the latest word from Python. Until there is one, it is what an earlier run left in `file`. */
export class Interests {
  /** @type {Listening} */
  listening = { interests: {}, guardDown: NEVER_STARTED }
  /** Where Python keeps a copy while any hook is required, so that its calls also fail if Python never starts. */
  file
  #ctx
  #folder

  /** @param {Context} ctx @param {string | undefined} home @param {any} row Each row can require other hooks. */
  constructor(ctx, home, row) {
    this.#ctx = ctx
    const key = createHash('sha256').update(JSON.stringify(row)).digest('hex').slice(0, 16)
    this.#folder = home && join(home, 'context-budget')
    this.file = this.#folder && join(this.#folder, 'required', `${key}.json`)
    if (row.enabled === false) this.#folder = undefined
    else if (this.file) this.listening = { ...this.listening, ...objectAt(this.file) }
  }

  /** The interest of an agent's realm. @param {Agent | undefined} agent @returns {Interest} */
  of(agent) {
    if (!agent) return NOTHING
    const { realm } = placeOf(this.#ctx, agent)
    const known = [realm, realm.toLowerCase(), ''].find((name) => Object.hasOwn(this.listening.interests, name))
    return this.listening.interests[known ?? ''] ?? NOTHING
  }

  /**
   * Why a call must fail when Python cannot be asked about it, or undefined if no required hook listens to it.
   * @param {Interest} interest @param {string} tool @param {string} cause
   */
  refusal({ required }, tool, cause) {
    const listed = Object.entries(required).flatMap(([hook, names]) => (includes(names, tool) ? hook : []))
    const hook = this.#stillRequired(listed, required)[0]
    return hook && this.listening.guardDown.replace(/\{(hook|cause)\}/g, (_, key) => (key === 'hook' ? hook : cause))
  }

  /**
   * Bring Python's last word up to date from the config, which Python cannot read for us now. A hook that has been
   * opted out since is dropped, and one that Python has never loaded is added.
   * @param {string[]} listed The guards of this call. @param {object} required Those of any call.
   */
  #stillRequired(listed, required) {
    if (!this.#folder) return listed
    const config = textAt(this.#folder, 'config.toml').replace(/#.*/g, '')
    const [top = '', ...tables] = `\n${config}`.split(/^\s*\[/m)
    if (TURNED_OFF.test(top)) return []
    const heard = objectAt(this.#folder, 'required', 'heard.json')
    const hasList = this.listening.guardDown !== NEVER_STARTED
    const hooks = new Set(listed)
    for (const table of tables) {
      const hook = /^\s*hooks\s*\.\s*["']?([^\]"'\s.]+)["'\s]*\]/i.exec(table)?.[1]
      if (!hook) continue
      const isKnown = Object.hasOwn(required, hook) || (Object.hasOwn(heard, hook) && (hasList || !heard[hook].calls))
      const isOnInARealm = tables.some((each) => ON_IN_A_REALM.test(each) && each.includes(hook))
      if (NOT_REQUIRED.test(table) && !isOnInARealm) hooks.delete(hook)
      else if (HAS_SOURCE.test(table) && !isKnown) hooks.add(hook)
    }
    return [...hooks]
  }
}
