// Asks Python ahead of a step whether its hooks have anything to do, so that it can answer while DSH assembles the prompt.

/** @import { Bridge } from './bridge.mjs' */
/** @import { Reports } from './reports.mjs' */
/** @import { Agent, Context, Session } from './types.mjs' */

/** Holds each session's latest answer, and what Python knew when it gave it. An answer serves one step at most. */
export class Forecasts {
  /** @type {WeakMap<Session, {known: string, isIdle: Promise<boolean>}>} */
  #latest = new WeakMap()
  #reports

  /** @param {Context} ctx @param {Bridge} bridge @param {Reports} reports */
  constructor(ctx, bridge, reports) {
    this.#reports = reports
    ctx.on('session/event', (/** @type {Session} */ session, /** @type {any} */ event) => {
      if (event.type !== 'step/end' || bridge.down) return
      const isIdle = bridge.request('idle', {}, { session }).catch((error) => {
        bridge.complain('hooks could not be asked ahead of a step', error)
        return false
      })
      this.#latest.set(session, { known: reports.fingerprint(session), isIdle })
    })
  }

  /** Whether Python has found every hook idle, and nothing about the session has changed since. @param {Agent} agent */
  async isIdle(agent) {
    const forecast = this.#latest.get(agent.session)
    this.#latest.delete(agent.session)
    if (!(await forecast?.isIdle)) return false
    await this.#reports.refresh(agent)
    return forecast?.known === this.#reports.fingerprint(agent.session)
  }
}
