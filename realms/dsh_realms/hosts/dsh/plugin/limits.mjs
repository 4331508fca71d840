// Applies a session's limit, a window and a cap on replies, to its requests. Python computes both numbers. They are
// held here so that they also hold while Python is down.

/** @import { Agent, Context, Limit } from './types.mjs' */

// What is kept here lives as long as DSH's process, so that it outlasts a reload of our settings.

/** By session id. @type {Map<string, Limit>} */
const held = new Map()
/** The limit of each agent's running step. @type {WeakMap<Agent, Limit>} */
const latched = new WeakMap()
/** Agents whose next request gets its own `maxTokens` back. @type {Set<Agent>} */
const owed = new Set()
/** Every wrapper that is in place, whichever load of the plugin made it. @type {Set<Function>} */
const wrappers = new Set()

/** Holds the limits, and wraps `llm.prepareCall` to apply them. */
export class Limits {
  #applying = true
  #heard = false
  #narrowedCalls = 0
  #ctx
  #lacks

  /** @param {Context} ctx @param {(seam: string) => void} lacks Told if DSH offers no way to lower the cap. */
  constructor(ctx, lacks) {
    this.#ctx = ctx
    this.#lacks = lacks
    ctx.inject(['llm'], (/** @type {Context} */ inner) => {
      inner.effect(() => this.#wrap(inner.llm[Symbol.for('cordis.original')] ?? inner.llm))
    })
  }

  /** The limits by session id, to hand to a new child. */
  get held() {
    return Object.fromEntries(held)
  }

  /** Counts of what we have changed in DSH, for a health check. */
  get patches() {
    return { prepareCall: wrappers.size, maxTokensRestores: owed.size, narrowedCalls: this.#narrowedCalls }
  }

  /** Set or clear a limit. @param {{sessionId: string, limit: Limit | null}} params */
  set({ sessionId, limit }) {
    if (limit) held.set(sessionId, limit)
    else held.delete(sessionId)
    this.#applying = this.#heard = true
  }

  /** Python has started. Limits from before a reload held until now; if it has renewed none, they stop applying. */
  started() {
    this.#applying = this.#heard
  }

  /** Fix the limit of an agent's step, so that a change does not land in the middle of it. @param {Agent} agent */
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

  /** Prepare a call under a limit. @param {Agent} agent @param {Limit} limit @param {any} config @param {Function} prepare */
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
    if (this.#narrowedCalls++ === 0 && clamped === undefined) this.#lacks('way to lower maxTokens')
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
