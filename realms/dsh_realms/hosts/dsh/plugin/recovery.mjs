// Gives Python a say where DSH compacts by itself: after the provider has refused a request as too long, and around each
// call of the summariser. If Python has no answer, DSH does what it would do without us.

import { randomUUID } from 'node:crypto'
import { isCompactingForHooks, placeOf, readySummary } from './engines.mjs'
import { shadow } from './limits.mjs'
import { causeOf } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Agent, Context, Session } from './types.mjs' */

/** The messages in view that hold AGENTS.md and its like. @param {Session} session @returns {any[]} */
const instructionsIn = (session) =>
  session.surface.nodes
    .map((/** @type {number} */ seq) => session.eventAt(seq))
    .filter((/** @type {any} */ event) => event.data.source?.kind === 'agent-instructions')

/** Listen to DSH's overflows and compactions. @param {Context} ctx @param {Bridge} bridge */
export function forwardRecovery(ctx, bridge) {
  /** For each engine whose `summarize` we have shadowed, the undo. @type {Map<object, () => void>} */
  const shadowed = new Map()
  /** Sessions whose latest compaction came from `/compact`. @type {WeakSet<Session>} */
  const commanded = new WeakSet()

  /** How often each agent's latest refused step has been refused. @type {WeakMap<Agent, {at: string, count: number}>} */
  const refusals = new WeakMap()

  /** @param {string} method @param {object} params @param {Agent} agent @param {AbortSignal} [signal] */
  const ask = (method, params, agent, signal) =>
    bridge
      .request(method, params, { agent, session: agent.session, signal })
      .catch((error) => bridge.complain('DSH compacts without hooks', error, signal))

  /** @param {any} step @param {() => Promise<any>} next */
  async function recover({ agent, turn, step, failure, signal }, next) {
    if (failure.code !== 'CONTEXT_WINDOW_EXCEEDED' || signal.aborted) return next()
    const { session } = agent
    const { replaceGeneration } = session.surface
    const instructions = instructionsIn(session)
    const at = `${turn}.${step}`
    const earlier = refusals.get(agent)
    const count = earlier?.at === at ? earlier.count + 1 : 1
    refusals.set(agent, { at, count })
    await ask('overflow', { count }, agent, signal)
    const action = session.surface.replaceGeneration > replaceGeneration ? { kind: 'retry' } : await next()
    // DSH puts these back in a pre-step, and a retry has none.
    for (const { seq, data } of action?.kind === 'retry' && !signal.aborted ? instructions : []) {
      if (session.surface.nodes.includes(seq)) continue
      session.append('user/message', { ...data, id: randomUUID() }, { surfaceOp: 'append' })
    }
    return action
  }

  /** @param {() => Promise<any>} summarise @param {any[]} messages @param {Agent} agent @param {AbortSignal} [signal] */
  async function summariseOrStandIn(summarise, messages, agent, signal) {
    const { session } = agent
    const leaving = new Set(messages.filter(({ role }) => role !== 'system').map(({ id }) => id))
    const staying = session.surface.nodes.filter(
      (/** @type {number} */ seq) => !leaving.has(session.deriveEventMessage(session.eventAt(seq))?.id),
    )
    /** @param {string} failure */
    const fromPython = async (failure) => {
      const text = await ask('summarising', { staying, failure, byCommand: commanded.has(session) }, agent, signal)
      return text ? readySummary(text) : undefined
    }
    const price = (/** @type {any} */ message) => ctx.get('tokenMeter').estimateMessage(message)
    try {
      const written = (await fromPython('')) ?? (await summarise())
      const replaced = messages.reduce((sum, message) => sum + (leaving.has(message.id) ? price(message) : 0), 0)
      if (!written.llmStreamCall || price({ role: 'user', content: written.summary }) < replaced) return written
      return (await fromPython('the summary is not smaller than what it replaces')) ?? written
    } catch (error) {
      // DSH answers this one by dropping images, and calls us again.
      const isRetried = Object(error).code === 'IMAGE_OFFLOAD_REQUIRED'
      const standIn = signal?.aborted || isRetried ? undefined : await fromPython(causeOf(error) || 'no cause was given')
      if (!standIn) throw error
      return standIn
    }
  }

  /** Let Python change what the summariser wrote. @param {any} written @param {Agent} agent @param {AbortSignal} [signal] */
  async function reviewed(written, agent, signal) {
    if (bridge.down) return written
    const said = written.summary.map((/** @type {any} */ block) => block.text ?? '').join('\n')
    const text = await ask('summarised', { text: said }, agent, signal)
    return text ? { ...written, summary: [{ type: 'text', text }] } : written
  }

  /** What an engine's `summarize` becomes. @param {Function} inner @param {any} input @param {Agent} agent @param {AbortSignal} [signal] */
  function summarize(inner, input, agent, signal) {
    const summarise = async () => reviewed(await inner(input, agent, signal), agent, signal)
    return bridge.down || isCompactingForHooks(agent) ? summarise() : summariseOrStandIn(summarise, input.messages, agent, signal)
  }

  ctx.on('agent/request-error', recover, { prepend: true })
  // Presets bring their engines at any time, so each is met when it first compacts.
  ctx.on('session/event', (/** @type {Session} */ session, /** @type {any} */ event) => {
    const agent = event.type === 'compaction/start' && ctx.get('agents')?.get(session.id)
    if (!agent) return
    if (event.data.turn === null) commanded.add(session)
    else commanded.delete(session)
    const { engine } = placeOf(ctx, agent)
    const original = engine?.[Symbol.for('cordis.original')] ?? engine
    if (typeof original?.summarize !== 'function' || shadowed.has(original)) return
    shadowed.set(original, shadow(original, 'summarize', summarize))
  })
  ctx.effect(() => () => shadowed.forEach((undo) => undo()))
}
