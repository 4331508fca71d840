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

/** Holds the latest word from Python. Until there is one, it is what an earlier run left in `file`. */
export class Interests {
  /** @type {Listening} */
  listening = { interests: {}, guardDown: '' }
  /** Where Python keeps a copy while any hook is required, so that its calls also fail if Python never starts. */
  file
  #ctx

  /** @param {Context} ctx @param {string | undefined} home @param {object} row Each row can require other hooks. */
  constructor(ctx, home, row) {
    this.#ctx = ctx
    const key = createHash('sha256').update(JSON.stringify(row)).digest('hex').slice(0, 16)
    this.file = home && join(home, 'context-budget', 'required', `${key}.json`)
    try {
      this.listening = { ...this.listening, ...JSON.parse(readFileSync(this.file ?? '', 'utf8')) }
    } catch {
      // There is no such file unless a hook was required.
    }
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
    const hook = Object.entries(required).find(([, names]) => includes(names, tool))?.[0]
    return hook && this.listening.guardDown.replace(/\{(hook|cause)\}/g, (_, key) => (key === 'hook' ? hook : cause))
  }
}
