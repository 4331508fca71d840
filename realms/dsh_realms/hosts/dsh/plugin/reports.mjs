// Describes sessions to Python, with the events that it has not had yet. Nothing is buffered: DSH keeps the log.

import { placeOf, ruleOf } from './engines.mjs'

/** @import { Model, Models } from './models.mjs' */
/** @import { Agent, Context, Session } from './types.mjs' */

/**
 * What we keep for a session that we follow.
 * @typedef {object} Track
 * @property {number} sent The first seq that the present child has not been sent.
 * @property {number} handled The first that no child has confirmed, from which a new child starts.
 * @property {number} child The number of the child that `sent` counts for.
 * @property {Model} [model]
 * @property {ReturnType<typeof ruleOf>} [rule]
 * @property {string} [transcript]
 * @property {ReturnType<typeof placeOf>} place
 */

/** Makes the reports that go with our messages to Python. */
export class Reports {
  /** @type {WeakMap<Session, Track>} */
  #tracks = new WeakMap()
  /** @type {Set<string> | null} */
  #types = new Set()
  #child = 0
  #ctx
  #models

  /** @param {Context} ctx @param {Models} models */
  constructor(ctx, models) {
    this.#ctx = ctx
    this.#models = models
  }

  /** Choose the types of logged event to send, or all with null. @param {string[] | null} types */
  subscribe(types) {
    this.#types = types && new Set(types)
  }

  /** Find an open session. @param {string} id @returns {Session | undefined} */
  find(id) {
    return this.#ctx.get('agents')?.get(id)?.session
  }

  /** Start following a session at this event, unless it is followed already. @param {Session} session @param {number} seq */
  follow(session, seq = session.seq) {
    let track = this.#tracks.get(session)
    if (!track) this.#tracks.set(session, (track = { sent: seq, handled: seq, child: this.#child, place: { realm: '' } }))
    if (track.child !== this.#child) Object.assign(track, { sent: track.handled, child: this.#child })
    return track
  }

  /** Whether a session is followed. @param {Session} session */
  follows(session) {
    return this.#tracks.has(session)
  }

  /** Look up what can change between steps. @param {Agent} agent */
  async refresh(agent) {
    const track = this.follow(agent.session)
    track.place = placeOf(this.#ctx, agent)
    track.model = await this.#models.of(agent)
    track.rule = track.place.engine && ruleOf(track.place.engine, track.model)
  }

  /** A text that changes whenever a session logs an event, or `refresh` finds something new. @param {Session} session */
  fingerprint(session) {
    const { place, model, rule } = this.follow(session)
    return JSON.stringify([session.seq, place.realm, place.engineRealm, model, rule])
  }

  /** A session as Python's `Session` takes it. @param {Session} session */
  describe(session) {
    const track = this.follow(session)
    track.transcript ??= this.#ctx.get('sessionPersistence')?.locate?.(session.header)?.path
    return {
      id: session.id,
      realm: track.place.realm,
      cwd: this.#ctx.get('workingDirectory')?.get(session) ?? session.header.cwd,
      workspace: session.header.cwd,
      parent: session.header.parentSession,
      transcript: track.transcript,
      spills: this.#ctx.get('spillStore')?.root,
      seq: session.seq - 1,
      model: track.model,
      engine: track.rule,
    }
  }

  /** The report for a message that is about to be sent. @param {Session | undefined} session */
  take(session) {
    if (!session) return undefined
    const track = this.follow(session)
    const events = []
    for (; track.sent < session.seq; track.sent++) {
      const event = session.eventAt(track.sent)
      if (this.#types?.has(event.type) ?? true) events.push(this.#translate(session, event))
    }
    return { session: this.describe(session), engineRealm: track.place.engineRealm, events }
  }

  /** Note that Python has handled the events up to this one. @param {Session} session @param {number} seq */
  acknowledge(session, seq) {
    const track = this.follow(session)
    track.handled = Math.max(track.handled, seq + 1)
  }

  /** A new child gets again whatever the last one may have died with. */
  rewind() {
    this.#child++
  }

  /** What the model sees, as Python's `Snapshot` takes it. @param {Session} session */
  snapshot(session) {
    const summaries = []
    let header
    for (let seq = 0; seq < session.seq; seq++) {
      const event = session.eventAt(seq)
      if (event.type === 'request/header') header = event
      if (event.type === 'compaction/summary') summaries.push({ ...event, data: { provider: event.data.provider } })
    }
    const inView = session.surface.nodes.map((/** @type {number} */ seq) => session.eventAt(seq))
    const events = [...(header ? [header] : []), ...inView, ...summaries]
    return { seq: session.seq - 1, events: events.map((event) => this.#translate(session, event)) }
  }

  /** An event as Python takes it, without the parts that only repeat its message. @param {Session} session @param {any} event */
  #translate(session, event) {
    const { type, seq, time, surfaceOp: op } = event
    const data = { ...event.data, stream: undefined, rawOutput: undefined, meta: undefined }
    const message = op && session.deriveEventMessage(event)
    return {
      sessionId: session.id,
      type,
      seq,
      time,
      data,
      onSurface: op !== undefined,
      replaces: typeof op === 'object' ? [op.startSeq, op.endSeq] : undefined,
      price: message ? this.#ctx.get('tokenMeter')?.estimateMessage?.(message) : undefined,
    }
  }
}
