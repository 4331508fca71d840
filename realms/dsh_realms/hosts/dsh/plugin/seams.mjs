// Finds out which of the parts of DSH that we rely on are missing. Python says what is lost, in `seams.py`.

import { placeOf, takesSummary } from './engines.mjs'

/** @import { Agent, Context } from './types.mjs' */

/** @param {any} object @param {string[]} names */
const has = (object, ...names) => names.every((name) => typeof object?.[name] === 'function')

/**
 * Name the missing parts. A profile with no engine, or with no web server, lacks nothing of theirs.
 * @param {Context} ctx @param {Agent} agent
 */
export function missingSeams(ctx, agent) {
  const { engine } = placeOf(ctx, agent)
  const llm = ctx.get('llm')
  const web = ctx.get('webServer')
  const present = {
    'session.eventAt or requestHeader': has(agent.session, 'eventAt', 'requestHeader'),
    'tools.register': has(ctx.get('tools'), 'register'),
    'llm.resolveModelInfo': has(llm, 'resolveModelInfo'),
    'llm.prepareCall or agents.currentInitiator': has(llm, 'prepareCall') && has(ctx.get('agents'), 'currentInitiator'),
    'sessionPersistence.locate': has(ctx.get('sessionPersistence'), 'locate'),
    'sessions.flush': has(ctx.get('sessions'), 'flush'),
    'compaction.compactIfNeeded': !engine || has(engine, 'compactIfNeeded'),
    'compaction.compactRegion': !engine || has(engine, 'compactRegion'),
    'way to hand compaction a summary': !has(engine, 'compactRegion') || takesSummary(engine),
    'commands.register': !web || has(ctx.get('commands'), 'register'),
    'connection.requestRejection': !web || has(ctx.get('connection'), 'requestRejection'),
  }
  return Object.entries(present).flatMap(([name, found]) => (found ? [] : [name]))
}
