// Applies the ceilings that Python computed to each session's requests, also while Python is down.

/** @import { Agent, Context, Limit } from './types.mjs' */

/** By session id. It lives as long as DSH's process, so that a reload of our settings keeps it. @type {Map<string, Limit>} */
const held = new Map()

export class Limits {
  /** The limit of each agent's running step. @type {WeakMap<Agent, Limit>} */
  #latched = new WeakMap()
  #armed = false
  #ctx

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  get held() {
    return Object.fromEntries(held)
  }

  /** @param {{sessionId: string, limit: Limit | null}} params */
  set({ sessionId, limit }) {
    if (limit) held.set(sessionId, limit)
    else held.delete(sessionId)
    this.#armed = true
  }

  /** A step keeps the limit that it began with. @param {Agent} agent */
  latch(agent) {
    const limit = this.#armed ? held.get(agent.session.id) : undefined
    if (limit) this.#latched.set(agent, limit)
    else this.#latched.delete(agent)
    void this.#ctx
  }
}
