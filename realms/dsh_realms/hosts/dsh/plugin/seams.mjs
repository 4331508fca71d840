// Says once which parts of DSH that we rely on are missing, and what that costs. Whoever uses one copes without it.

import { placeOf, ruleOf } from './engines.mjs'

/** @import { Agent, Context, Log } from './types.mjs' */

/** @param {any} object @param {string[]} names */
const has = (object, ...names) => names.every((name) => typeof object?.[name] === 'function')

/**
 * Each seam's name, whether it is there, and what happens if not. A profile may have no engine and no web server.
 * @param {Context} ctx @param {Agent} agent @returns {[string, boolean, string][]}
 */
function seamsOf(ctx, agent) {
  const { engine } = placeOf(ctx, agent)
  const llm = ctx.get('llm')
  const web = ctx.get('webServer')
  return [
    ['session.eventAt or requestHeader', has(agent.session, 'eventAt', 'requestHeader'), 'no hook can follow a session'],
    ['tools.register', has(ctx.get('tools'), 'register'), 'the model gets no context tools'],
    ['llm.resolveModelInfo', has(llm, 'resolveModelInfo'), 'the window is unknown, and no reminder is given'],
    [
      'llm.prepareCall or agents.currentInitiator',
      has(llm, 'prepareCall') && has(ctx.get('agents'), 'currentInitiator'),
      'replies in a narrowed window keep their usual cap',
    ],
    ['sessionPersistence.locate', has(ctx.get('sessionPersistence'), 'locate'), 'the history tools, the brief and handoff are off'],
    ['sessions.flush', has(ctx.get('sessions'), 'flush'), 'the history tools may miss the latest events'],
    ['compaction.compactIfNeeded', !engine || has(engine, 'compactIfNeeded'), 'a new window may fail to open'],
    ['compaction.compactRegion', !engine || has(engine, 'compactRegion'), 'no new window can be opened'],
    ['way to hand compaction a summary', !has(engine, 'compactRegion') || !!ruleOf(engine).takesSummary, 'each new window calls the summariser'],
    ['commands.register', !web || has(ctx.get('commands'), 'register'), 'the slash commands are off'],
    ['connection.requestRejection', !web || has(ctx.get('connection'), 'requestRejection'), 'the context panel is off'],
  ]
}

/** Look at a session's first step, because DSH's services may still be loading when we are. @param {Context} ctx @param {Log} log */
export function watchSeams(ctx, log) {
  /** @type {WeakSet<Agent>} */
  const seen = new WeakSet()
  /** @type {Set<string>} */
  const told = new Set()

  /** @param {Agent} agent */
  function look(agent) {
    seen.add(agent)
    for (const [name, present, cost] of seamsOf(ctx, agent)) {
      if (present || told.has(name)) continue
      told.add(name)
      log(`this DSH has no ${name}, so ${cost}`)
    }
  }

  ctx.on('agent/pre-step', (/** @type {any} */ { agent }, /** @type {() => unknown} */ next) => {
    try {
      if (!seen.has(agent)) look(agent)
    } catch (error) {
      log(`this DSH could not be examined: ${error}`)
    }
    return next()
  })
}
