// Finds the compaction engine of a session, wherever DSH has isolated it, and runs it for Python.

import { ORIGIN } from './types.mjs'

/** @import { Agent, Context } from './types.mjs' */

/** Contexts of `realmRollover` rows, with their row ids. The module is loaded once for all rows. @type {Map<Context, string>} */
const offered = new Map()

/** What `takesSummary` found for each class of engine. @type {WeakMap<object, boolean>} */
const derivable = new WeakMap()

/** Agents whose running compaction Python asked for. @type {WeakSet<Agent>} */
const compactingForHooks = new WeakSet()

/** Whether Python asked for an agent's running compaction, and so deals with its failure itself. @param {Agent} agent */
export const isCompactingForHooks = (agent) => compactingForHooks.has(agent)

/** What an engine's `summarize` returns for a text that Python wrote. @param {string} text */
export const readySummary = (text) => ({ summary: [{ type: 'text', text }], provider: ORIGIN, model: 'brief' })

/** Make the engine of an isolate group reachable. This is all that a `realmRollover: true` row does. @param {Context} ctx */
export function offerEngine(ctx) {
  const name = ctx.fiber?.entry?.options?.id ?? 'isolate'
  ctx.inject(['compaction'], (/** @type {Context} */ inner) => {
    inner.effect(() => {
      offered.set(inner, name)
      return () => offered.delete(inner)
    })
  })
}

/**
 * Find an agent's realm and its engine: that of its preset, else the root's, else one that a `realmRollover` row offers.
 * @param {Context} ctx @param {Agent} agent
 * @returns {{realm: string, engine?: any, engineRealm?: string}} The root realm is named ''.
 */
export function placeOf(ctx, agent) {
  const presets = ctx.get('agentPresets')
  const preset = presets?.composedPreset?.(agent.ctx)
  const realm = preset ?? ''
  const own = presets?.serviceFor?.(agent, 'compaction')
  if (own) return { realm, engine: own, engineRealm: realm }
  const root = ctx.get('compaction')
  if (root) return { realm, engine: root, engineRealm: '' }
  for (const [group, name] of offered) {
    const home = presets?.composedPreset?.(group)
    if (home === undefined || home === preset) {
      return { realm: realm || name, engine: group.compaction, engineRealm: realm || name }
    }
  }
  return { realm }
}

/** Find the service that shortens long results for an engine, if it has one. @param {any} engine */
export function prunerOf(engine) {
  const original = Symbol.for('cordis.original')
  const pruner = (engine[original] ?? engine).ctx?.get('toolResultPruner')
  return pruner?.[original] ?? pruner
}

/** Read the settings by which an engine compacts the sessions of a model. @param {any} engine @param {{provider: string, name: string}} [model] */
export function ruleOf(engine, model) {
  const config = engine.config ?? {}
  const special = config.modelPolicies?.find(
    (/** @type {any} */ policy) => policy.provider === model?.provider && policy.model === model?.name,
  )
  const { retainTokens, retainRatio } = (special?.retainTokens ?? special?.retainRatio) === undefined ? config : special
  return {
    retainTokens,
    retainRatio,
    pruning: prunerOf(engine)?.config,
    thresholdRatio: special?.thresholdRatio ?? config.thresholdRatio,
    headroomTokens: special?.headroomTokens ?? config.headroomTokens ?? 0,
    automatic: config.auto,
    takesSummary: takesSummary(engine),
  }
}

/**
 * Whether we can give this engine a ready summary. We do that through an object derived from the engine, and a method
 * that uses private fields would throw on such an object.
 * @param {any} engine
 */
export function takesSummary(engine) {
  const first = Object.getPrototypeOf(engine)
  if (!derivable.has(first)) {
    let fits = typeof engine.summarize === 'function' && typeof engine.compactRegion === 'function'
    for (let prototype = first; prototype; prototype = Object.getPrototypeOf(prototype)) {
      fits &&= !/\.#\w/.test(String(prototype.constructor))
    }
    derivable.set(first, fits)
  }
  return derivable.get(first)
}

/**
 * Compact a region, or else whatever the engine picks, and return the span that was replaced.
 * @param {Context} ctx @param {Agent} agent
 * @param {{realm: string, region?: {first: number, last: number, summary: string | null}}} params
 * @param {AbortSignal} [signal]
 */
export async function compact(ctx, agent, { realm, region }, signal) {
  let { engine, engineRealm } = placeOf(ctx, agent)
  if (!engine || engineRealm !== realm) throw new Error('this realm has no compaction engine for that session')
  if (typeof region?.summary === 'string') {
    const ready = readySummary(region.summary)
    engine = Object.create(engine, { summarize: { value: async () => ready } })
  }
  compactingForHooks.add(agent)
  try {
    const result = await (region
      ? engine.compactRegion(region.first, region.last, agent, signal)
      : engine.compactIfNeeded(agent, 'context-overflow', signal))
    return result && { first: result.shadowedRange.start, last: result.shadowedRange.end, tokens: result.shadowedTokenCount }
  } finally {
    compactingForHooks.delete(agent)
  }
}

/**
 * Run the engine's own check of its threshold, pruning included, but stop it where it would compact.
 * @param {Context} ctx @param {Agent} agent @param {boolean} force Whether to prune below the threshold too.
 * @param {AbortSignal} [signal] @returns {Promise<boolean>} Whether it would.
 */
export async function relieve(ctx, agent, force, signal) {
  const { engine } = placeOf(ctx, agent)
  if (!engine || engine.config?.auto === false) return false
  const wouldCompact = Symbol()
  const stopping = Object.create(engine, { compactRegion: { value: () => Promise.reject(wouldCompact) } })
  try {
    await stopping.compactIfNeeded(agent, force ? 'context-overflow' : 'pressure', signal)
  } catch (error) {
    if (error === wouldCompact) return true
    // An error with a `targetKey` says that the engine's settings leave this model no threshold.
    if (!Object(error).targetKey) throw error
  }
  return false
}
