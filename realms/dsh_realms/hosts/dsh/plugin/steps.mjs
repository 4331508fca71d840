// Lets Python's hooks wrap each step. Unless a hook stops the step, DSH's `next` runs exactly once and its result stands.

import { missingSeams } from './seams.mjs'
import { ORIGIN, messageOf, textOf } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Forecasts } from './forecasts.mjs' */
/** @import { Limits } from './limits.mjs' */
/** @import { Models } from './models.mjs' */
/** @import { Context, Errand, Session } from './types.mjs' */

const OPTIONS = ['provider', 'model', 'maxTokens', 'temperature', 'reasoningEffort']

/** Messages as Python takes them: who sent each, and its text. @param {any[]} messages */
const plain = (messages) => messages.map(({ source, content }) => ({ kind: source?.kind ?? '', text: textOf(content) }))

/** Whether hooks have added anything to a step. @param {any} added */
const isAny = (added) => added?.sections.length > 0 || added?.attachments.length > 0

/**
 * Whether DSH will call the model. It ends the turn on a decision with no messages, except between a tool's result and
 * the reply.
 * @param {any} step @param {any} decision
 */
const proceeds = (step, decision) =>
  decision.kind !== 'reject' && (decision.messages.length > 0 || (step.step > 1 && step.messages.length === 0))

/**
 * Listen to DSH's steps.
 * @param {Context} ctx @param {{bridge: Bridge, forecasts: Forecasts, models: Models, limits: Limits}} parts
 */
export function forwardSteps(ctx, { bridge, forecasts, models, limits }) {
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

  /**
   * Whether a step can do without the hooks. Python's forecast is for a step that brings no message and logs nothing,
   * so DSH's own handlers are run to see whether this is one.
   * @param {any} step @param {() => Promise<any>} decide
   */
  async function needsNoHook({ agent, messages }, decide) {
    if (messages.length > 0 || !(await forecasts.isIdle(agent).catch(() => false))) return false
    const { seq } = agent.session
    const decision = await decide()
    return decision.messages?.length === 0 && agent.session.seq === seq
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
    const added = (await needsNoHook(step, decide)) ? null : await ask('step', step, params, { next: describe })
    const isStopped = added?.proceeds === false && !(decided && !proceeds(step, await decided))
    if (isStopped) return { kind: 'reject' }
    const decision = await decide()
    await models.updateTools(agent).catch((error) => bridge.complain('edited tools come a step late', error, step.signal))
    limits.latch(agent)
    compacted.delete(agent.session)
    if (!isAny(added) || !proceeds(step, decision)) return decision
    return { ...decision, messages: [...decision.messages, messageOf(added)] }
  }

  /** @param {any} step @param {() => Promise<any>} next */
  async function request(step, next) {
    const { agent, turn, signal } = step
    const config = await next()
    // A retry after an overflow skips pre-step, so this is the only way into its request.
    if (compacted.delete(agent.session) && bridge.wants('agent/retry')) {
      const added = await ask('step', step, () => ({ turn, step: step.step, retry: true }))
      // DSH has no way to reject a retry, so the turn is stopped as by the user.
      if (added?.proceeds === false) agent.cancel({ kind: 'hook', reason: ORIGIN }, { keepInbox: true })
      try {
        if (!signal.aborted && isAny(added)) agent.session.append('user/message', messageOf(added), { surfaceOp: 'append' })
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
    if (event.type === 'compaction/summary') compacted.add(session)
  })
}
