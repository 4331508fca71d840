// Applies a session's limit, such as a window and a cap on replies. Python computes the numbers. They are held here so
// that they also hold while Python is down.

import { placeOf } from './engines.mjs'

/** @import { Agent, Context } from './types.mjs' */
/**
 * Python's `Limit`, which describes each field.
 * @typedef {{window: number, maxTokens: number, alwaysCaps: boolean, hostCompacts: boolean, summaryTokens: number | null}} Limit
 */

const ORIGINAL = Symbol.for('cordis.original')

// What is kept here lives as long as DSH's process, so that it outlasts a reload of our settings.

/** By session id. @type {Map<string, Limit>} */
const held = new Map()
/** The limit of each agent's running step. @type {WeakMap<Agent, Limit>} */
const latched = new WeakMap()
/** Agents whose next request gets its own `maxTokens` back, with that cap. @type {Map<Agent, number>} */
const owed = new Map()
/** The undo of every wrapper round `prepareCall`, whichever load of the plugin made it. @type {Set<Function>} */
const wrappers = new Set()

/** The explicit cap that an agent asked for, if we lowered it in its last request. @param {Agent} agent */
export const capBeforeLimit = (agent) => owed.get(agent)

/** Holds the limits, and wraps methods of DSH's `llm` and of its engines to apply them. */
export class Limits {
  #applying = true
  #heard = false
  #narrowedCalls = 0
  #heldBack = new WeakSet()
  #ctx
  #lacks

  /** @param {Context} ctx @param {(seam: string) => void} lacks Told if DSH offers no way to lower the cap. */
  constructor(ctx, lacks) {
    this.#ctx = ctx
    this.#lacks = lacks
    ctx.inject(['llm'], (/** @type {Context} */ inner) => {
      inner.effect(() => this.#wrap(inner.llm[ORIGINAL] ?? inner.llm))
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
    this.#holdBack(this.#ctx.get('agents')?.get(sessionId))
  }

  /** Python has started. Limits from before a reload held until now; if it has renewed none, they stop applying. */
  started() {
    this.#applying = this.#heard
  }

  /** Fix the limit of an agent's step, so that a change does not land in the middle of it. @param {Agent} agent */
  latch(agent) {
    const limit = this.#limitOf(agent.session.id)
    if (limit) latched.set(agent, limit)
    else latched.delete(agent)
    this.#holdBack(agent)
  }

  /** @param {string | undefined} sessionId */
  #limitOf(sessionId) {
    return this.#applying && sessionId ? held.get(sessionId) : undefined
  }

  /** Apply limits to the steps' requests and to the summariser's, and return the undo. @param {any} llm */
  #wrap(llm) {
    const restorePrepare = shadow(llm, 'prepareCall', (inner, config, signal, configure) => {
      // A caller with a `configure` of its own, such as the one that writes titles, is not making a step's request.
      const agent = configure ? undefined : this.#initiator()
      const limit = agent && latched.get(agent)
      const prepare = (/** @type {Function | undefined} */ chosen) => inner(config, signal, chosen)
      return limit ? this.#narrow(agent, limit, config, prepare) : prepare(configure)
    })
    const restoreStream = shadow(llm, 'stream', (inner, options) => {
      const most = options.purpose === 'compaction' && this.#limitOf(options.sessionId)?.summaryTokens
      return inner(most && options.maxTokens > most ? { ...options, maxTokens: most } : options)
    })
    wrappers.add(restorePrepare)
    return () => {
      wrappers.delete(restorePrepare)
      restorePrepare()
      restoreStream()
    }
  }

  /** Make an agent's engine skip its own threshold where a limit says so. @param {Agent | undefined} agent */
  #holdBack(agent) {
    const limit = this.#limitOf(agent?.session.id)
    const found = agent && limit && (limit.alwaysCaps || !limit.hostCompacts) && placeOf(this.#ctx, agent).engine
    const engine = found?.[ORIGINAL] ?? found
    if (!engine || this.#heldBack.has(engine)) return
    this.#heldBack.add(engine)
    this.#ctx.effect(() =>
      shadow(engine, 'compactIfNeeded', async (inner, whose, trigger, signal) => {
        const its = trigger === 'pressure' && this.#limitOf(whose.session.id)
        // The engine reserves the cap of the last request, which may be from before it was lowered.
        const isEarly = its && its.alwaysCaps && whose.session.requestHeader()?.config.maxTokens > its.maxTokens
        return its && (isEarly || !its.hostCompacts) ? null : inner(whose, trigger, signal)
      }),
    )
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
      clamped = (narrows(model) || limit.alwaysCaps) && (controls.maxTokens ?? model.defaultMaxTokens) > limit.maxTokens
      return clamped ? { ...controls, maxTokens: limit.maxTokens } : controls
    })
    if (!narrows(call) && !clamped) return call
    if (this.#narrowedCalls++ === 0 && clamped === undefined) this.#lacks('way to lower maxTokens')
    const context = narrows(call) ? Object.freeze({ ...call.context, contextWindow: limit.window }) : call.context
    // DSH starts each request from the one before, less what is marked as the adapter's default.
    const implicit = clamped && config.maxTokens === undefined
    const adapterDefaults = Object.freeze({ ...call.adapterDefaults, ...(implicit && { maxTokens: true }) })
    if (clamped && !implicit) giveBack(agent, config.maxTokens, limit.maxTokens)
    return Object.freeze({ ...call, context, adapterDefaults })
  }
}

/**
 * Put a wrapper in the place of an object's method, as an own property, and return the undo.
 * @param {any} object @param {string} name
 * @param {(inner: Function, ...args: any[]) => any} wrap Gets the method, and then the call's arguments.
 */
export function shadow(object, name, wrap) {
  const before = Object.getOwnPropertyDescriptor(object, name)
  const inner = object[name]
  let isInPlace = true
  /** @this {unknown} @param {any[]} args */
  function wrapper(...args) {
    return isInPlace ? wrap(inner.bind(this), ...args) : inner.apply(this, args)
  }
  object[name] = wrapper
  return () => {
    isInPlace = false
    if (object[name] !== wrapper) return // another plugin has wrapped ours, which now only passes calls on
    if (before) Object.defineProperty(object, name, before)
    else delete object[name]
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
    owed.set(agent, asked)
    return () => {
      owed.delete(agent)
      off()
    }
  })
}
