// Keeps DSH's pruner off a result of our tools until the model has been sent it once. The pruner runs before a request
// near the threshold, and would take the middle out of the very page that the model has just asked for.

import { placeOf, prunerOf } from './engines.mjs'

/** @import { Agent, Context, Session } from './types.mjs' */

/** Spares new results. Once a request has been made they are pruned like any other, also if that request was too long. */
export class UnseenResults {
  /** The ids of each session's calls of our tools since its last request. @type {WeakMap<Session, Set<string>>} */
  #calls = new WeakMap()
  /** For the content of each of their results, the set that its call is in. @type {WeakMap<object, Set<string>>} */
  #results = new WeakMap()
  /** Each pruner that we have wrapped, with the undo. @type {Map<object, () => void>} */
  #wrapped = new Map()
  #ctx

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    ctx.on('session/event', (/** @type {Session} */ session, /** @type {any} */ { type, data }) => {
      const calls = type === 'tool/result' && this.#calls.get(session)
      if (calls && calls.has(data.message.source.callId)) this.#results.set(data.message.content, calls)
    })
    ctx.on('agent/request', (/** @type {{agent: Agent}} */ { agent }, /** @type {() => unknown} */ next) => {
      this.#calls.get(agent.session)?.clear()
      this.#calls.delete(agent.session)
      return next()
    })
    ctx.effect(() => () => this.#wrapped.forEach((undo) => undo()))
  }

  /** Spare the result of a call. @param {Agent} agent @param {string} callId */
  spare(agent, callId) {
    this.#calls.set(agent.session, (this.#calls.get(agent.session) ?? new Set()).add(callId))
    const { engine } = placeOf(this.#ctx, agent)
    const pruner = engine && prunerOf(engine)
    if (pruner?.pruneContent && !this.#wrapped.has(pruner)) this.#wrapped.set(pruner, this.#wrap(pruner))
  }

  /** Shadow `pruneContent` with an own property, and return the undo. @param {any} pruner */
  #wrap(pruner) {
    const inner = pruner.pruneContent
    const pruneContent = (/** @type {object} */ content) => (this.#results.get(content)?.size ? null : inner.call(pruner, content))
    pruner.pruneContent = pruneContent
    return () => {
      this.#results = new WeakMap()
      if (pruner.pruneContent === pruneContent) pruner.pruneContent = inner
    }
  }
}
