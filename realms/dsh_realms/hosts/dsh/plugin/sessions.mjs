// Tells Python when a session opens or closes, and asks it before a turn ends.

import { messageOf } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Interests } from './interests.mjs' */
/** @import { Reports } from './reports.mjs' */
/** @import { Context, Session } from './types.mjs' */

/**
 * Whether the model's last reply was an answer. DSH also stops a turn at a reply that was cut off at its cap, and when
 * a tool concludes it, as the review of a plan does if the user dismisses it.
 * @param {Session} session
 */
function hasAnswered(session) {
  let seq = session.seq - 1
  while (seq > 0 && session.eventAt(seq).type !== 'assistant/message') seq--
  const { message, stream } = session.eventAt(seq).data
  const isCut = stream?.some((/** @type {any} */ { chunk }) => chunk?.reason?.kind === 'max-tokens')
  return !isCut && !message?.content.some((/** @type {any} */ block) => block.type === 'tool-call')
}

/** Listen to DSH's sessions and turns. @param {Context} ctx @param {{bridge: Bridge, reports: Reports, interests: Interests}} parts */
export function forwardSessions(ctx, { bridge, reports, interests }) {
  ctx.on('agent/created', async (/** @type {any} */ { agent, source, signal }) => {
    await bridge.started()
    if (!interests.of(agent).opened) return
    const { session } = agent
    const { origin, isSeeded } = session.header
    await bridge
      .request('opened', { source, origin, isSeeded }, { agent, session, signal })
      .catch((error) => bridge.complain('a session opened without hooks', error, signal))
  })

  ctx.on('agent/turn-stopping', async (/** @type {any} */ { agent, turn, signal }) => {
    if (!interests.of(agent).stopping) return
    try {
      if (!hasAnswered(agent.session)) return
      // A hook may run a project's tests here. It has its own deadline, and a frozen child still misses its pings.
      const sections = await bridge.request('stopping', { turn }, { session: agent.session, signal, patience: Infinity })
      if (sections.length > 0 && !signal.aborted) agent.steer(messageOf({ sections }))
    } catch (error) {
      bridge.complain('a turn ended without hooks', error, signal)
    }
  })

  ctx.on('session/event', (/** @type {Session} */ session, /** @type {any} */ event) => {
    const track = reports.follow(session, event.seq)
    // Other events go with the next step. After these two there may be no step for a long time.
    if (event.type !== 'turn/end' && event.type !== 'compaction/end') return
    setImmediate(() => track.sent <= event.seq && bridge.tell('report', {}, session))
  })

  ctx.on('session/disposed', (/** @type {Session} */ session) => {
    if (reports.follows(session)) bridge.tell('closed', {}, session)
  })
}
