// Forwards the life of a step. Whatever Python does, DSH's `next` runs exactly once and its result stands.

import { randomUUID } from 'node:crypto'
import { missingSeams } from './seams.mjs'
import { ORIGIN } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Limits } from './limits.mjs' */
/** @import { Models } from './models.mjs' */
/** @import { Reports } from './reports.mjs' */
/** @import { Context, Errand, Session } from './types.mjs' */
/** @typedef {{name: string, text: string}} Section */

const OPTIONS = ['provider', 'model', 'maxTokens', 'temperature', 'reasoningEffort']

/** Messages as Python takes them: who sent each, and its text. @param {any[]} messages */
const plain = (messages) =>
  messages.map(({ source, content }) => ({
    kind: source?.kind ?? '',
    text: content.map((/** @type {any} */ block) => block.text ?? '').join('\n'),
  }))

/** Our one message of a step. @param {Section[]} sections */
const messageOf = (sections) => ({
  id: randomUUID(),
  role: 'user',
  content: [{ type: 'text', text: sections.map(({ text }) => text).join('\n\n') }],
  source: { kind: ORIGIN, form: 'snapshot', sections },
})

/**
 * Whether DSH will call the model. It ends the turn on a decision with no messages, except between a tool's result and
 * the reply.
 * @param {any} step @param {any} decision
 */
const proceeds = (step, decision) =>
  decision.kind !== 'reject' && (decision.messages.length > 0 || (step.step > 1 && step.messages.length === 0))

/** Listen to DSH's steps and sessions. @param {Context} ctx @param {{bridge: Bridge, reports: Reports, models: Models, limits: Limits}} parts */
export function forwardSteps(ctx, { bridge, reports, models, limits }) {
  /** Sessions that have compacted since their last pre-step ended. @type {WeakSet<Session>} */
  const compacted = new WeakSet()

  /** Agents that have had a step. Before that, DSH's services may still be loading. @type {WeakSet<object>} */
  const examined = new WeakSet()

  /**
   * Ask Python about a step, and return null if it fails.
   * @param {string} method @param {any} step @param {() => object} params @param {Errand} [errand]
   */
  async function ask(method, { agent, signal }, params, errand) {
    try {
      if (!examined.has(agent) && examined.add(agent)) bridge.tell('missing', missingSeams(ctx, agent))
      return await bridge.request(method, params(), { agent, session: agent.session, signal, ...errand })
    } catch (error) {
      bridge.complain(`a ${method} went on without hooks`, error, signal)
      return null
    }
  }

  /** @param {any} step @param {() => Promise<any>} next */
  async function preStep(step, next) {
    const { agent, turn, messages } = step
    /** @type {Promise<any> | undefined} */
    let decided
    const decide = () => (decided ??= (async () => next())())
    const describe = async () => {
      const decision = await decide()
      return { proceeds: proceeds(step, decision), messages: plain(decision.messages ?? []) }
    }
    const params = () => ({ turn, step: step.step, messages: plain(messages), ...models.preamble(agent) })
    const sections = bridge.wants('agent/pre-step') ? await ask('step', step, params, { next: describe }) : null
    const decision = await decide()
    limits.latch(agent)
    compacted.delete(agent.session)
    if (!sections?.length || !proceeds(step, decision)) return decision
    return { ...decision, messages: [...decision.messages, messageOf(sections)] }
  }

  /** @param {any} step @param {() => Promise<any>} next */
  async function request(step, next) {
    const { agent, turn, signal } = step
    const config = await next()
    // A retry after an overflow skips pre-step, so this is the only way into its request.
    if (compacted.delete(agent.session) && bridge.wants('agent/retry')) {
      const sections = await ask('step', step, () => ({ turn, step: step.step, retry: true }))
      try {
        if (sections?.length) agent.session.append('user/message', messageOf(sections), { surfaceOp: 'append' })
      } catch (error) {
        bridge.complain('text could not be added to a retry', error, signal)
      }
    }
    if (!bridge.wants('agent/request')) return config
    const options = await ask('request', step, () => config)
    if (!options) return config
    if (OPTIONS.some((key) => options[key] !== config[key]) || models.changed.has(agent)) models.changed.set(agent, options)
    return { ...Object.fromEntries(Object.entries(config).filter(([key]) => !OPTIONS.includes(key))), ...options }
  }

  ctx.on('agent/pre-step', preStep, { prepend: true })
  ctx.on('agent/request', request, { prepend: true })
  ctx.on('session/event', (/** @type {Session} */ session, /** @type {any} */ event) => {
    const track = reports.follow(session, event.seq)
    if (event.type === 'compaction/summary') compacted.add(session)
    // Other events ride on the next step. After these two there may be none for a long time.
    if (event.type !== 'turn/end' && event.type !== 'compaction/end') return
    setImmediate(() => track.sent <= event.seq && bridge.tell('report', {}, session))
  })
  ctx.on('session/disposed', (/** @type {Session} */ session) => {
    if (reports.follows(session)) bridge.tell('closed', {}, session)
  })
}
