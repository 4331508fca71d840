// Applies the ceilings that Python computed to each session's requests, also while Python is down.

/** @import { Agent, Context, Limit, Log } from './types.mjs' */

// What is kept here lives as long as DSH's process, so that it outlasts a reload of our settings.

/** By session id. @type {Map<string, Limit>} */
const held = new Map()
/** The limit of each agent's running step. @type {WeakMap<Agent, Limit>} */
const latched = new WeakMap()
/** Agents whose next request gets its own `maxTokens` back. @type {Set<Agent>} */
const owed = new Set()
/** Every wrapper that is in place, whichever load of the plugin made it. @type {Set<Function>} */
const wrappers = new Set()

export class Limits {
  #applying = true
  #heard = false
  #narrowedCalls = 0
  #ctx
  #log

  /** @param {Context} ctx @param {Log} log */
  constructor(ctx, log) {
    this.#ctx = ctx
    this.#log = log
    ctx.inject(['llm'], (/** @type {Context} */ inner) => {
      inner.effect(() => this.#wrap(inner.llm[Symbol.for('cordis.original')] ?? inner.llm))
    })
  }

  get held() {
    return Object.fromEntries(held)
  }

  get patches() {
    return { prepareCall: wrappers.size, maxTokensRestores: owed.size, narrowedCalls: this.#narrowedCalls }
  }

  /** @param {{sessionId: string, limit: Limit | null}} params */
  set({ sessionId, limit }) {
    if (limit) held.set(sessionId, limit)
    else held.delete(sessionId)
    this.#applying = this.#heard = true
  }

  /** Limits from before a reload hold while Python starts. If it is off, and so renews none, they rest from here on. */
  started() {
    this.#applying = this.#heard
  }

  /** A step keeps the limit that it began with. @param {Agent} agent */
  latch(agent) {
    const limit = this.#applying ? held.get(agent.session.id) : undefined
    if (limit) latched.set(agent, limit)
    else latched.delete(agent)
  }

  /** Shadow `prepareCall` with an own property, and return the undo. @param {any} llm */
  #wrap(llm) {
    const before = Object.getOwnPropertyDescriptor(llm, 'prepareCall')
    const inner = llm.prepareCall
    const limits = this
    /** @this {unknown} @param {any} config @param {AbortSignal} [signal] @param {Function} [configure] */
    function prepareCall(config, signal, configure) {
      const prepare = (/** @type {Function | undefined} */ chosen) => inner.call(this, config, signal, chosen)
      // A caller with a `configure` of its own, such as the one that writes titles, is not making a step's request.
      const agent = configure || !wrappers.has(prepareCall) ? undefined : limits.#initiator()
      const limit = agent && latched.get(agent)
      return limit ? limits.#narrow(agent, limit, config, prepare) : prepare(configure)
    }
    wrappers.add((llm.prepareCall = prepareCall))
    return () => {
      wrappers.delete(prepareCall)
      if (llm.prepareCall !== prepareCall) return // another plugin has wrapped ours, which now only passes calls on
      if (before) Object.defineProperty(llm, 'prepareCall', before)
      else delete llm.prepareCall
    }
  }

  /** @returns {Agent | undefined} */
  #initiator() {
    try {
      return this.#ctx.get('agents')?.currentInitiator()
    } catch {
      return undefined // DSH is shutting down
    }
  }

  /** @param {Agent} agent @param {Limit} limit @param {any} config @param {Function} prepare */
  async #narrow(agent, limit, config, prepare) {
    const narrows = (/** @type {any} */ described) => described.context?.contextWindow > limit.window
    /** @type {boolean | undefined} */
    let clamped
    const call = await prepare((/** @type {any} */ controls, /** @type {any} */ model) => {
      // Where DSH knows no cap, the provider has one of its own, and naming ours might raise it.
      clamped = narrows(model) && (controls.maxTokens ?? model.defaultMaxTokens) > limit.maxTokens
      return clamped ? { ...controls, maxTokens: limit.maxTokens } : controls
    })
    if (!narrows(call)) return call
    if (this.#narrowedCalls++ === 0 && clamped === undefined) {
      this.#log('this DSH offers no way to lower maxTokens, so replies in a narrowed window keep their usual cap')
    }
    const context = Object.freeze({ ...call.context, contextWindow: limit.window })
    // DSH starts each request from the one before, less what is marked as the adapter's default.
    const implicit = clamped && config.maxTokens === undefined
    const adapterDefaults = Object.freeze({ ...call.adapterDefaults, ...(implicit && { maxTokens: true }) })
    if (clamped && !implicit) giveBack(agent, config.maxTokens, limit.maxTokens)
    return Object.freeze({ ...call, context, adapterDefaults })
  }
}

/**
 * Propose an explicit cap again in the agent's next request, or the lowered one would stick.
 * The listener belongs to the agent, so it does its one job even if we have been unloaded by then.
 * @param {Agent} agent @param {number} asked @param {number} lowered
 */
function giveBack(agent, asked, lowered) {
  if (owed.has(agent)) return
  const dispose = agent.ctx.effect(() => {
    const off = agent.ctx.on('agent/request', async (/** @type {any} */ step, /** @type {() => any} */ next) => {
      const config = await next()
      if (step.agent !== agent) return config
      dispose()
      return config.maxTokens === lowered ? { ...config, maxTokens: asked } : config
    })
    owed.add(agent)
    return () => {
      owed.delete(agent)
      off()
    }
  })
}
