// Keeps a Python child running. The rest of the plugin sends its requests through here.

import { Peer, SILENCE_SECONDS, Unavailable } from './peer.mjs'
import { causeOf } from './types.mjs'

/** @import { Reports } from './reports.mjs' */
/** @import { Errand, Log, Manifest, Session } from './types.mjs' */

const BACKOFF_SECONDS = [0, 0.5, 1, 2, 5, 10, 30]
const HEALTHY_AFTER_SECONDS = 60

/**
 * @typedef {object} Options
 * @property {string} python
 * @property {Log} log
 * @property {Reports} reports
 * @property {() => object} greeting What a new child is handed.
 * @property {(method: string, params: any, errand: Errand) => unknown} serve
 * @property {(manifest: Manifest) => void} declared
 */

/** Starts the child, and starts it again after a growing delay whenever it dies. */
export class Bridge {
  /** @type {Set<string>} */
  #events = new Set()
  /** How often each hook has blocked a child. @type {Record<string, number>} */
  #blocked = {}
  /** @type {Peer | undefined} */
  #peer
  /** @type {Promise<unknown> | undefined} */
  #starting
  /** @type {NodeJS.Timeout | undefined} */
  #timer
  #down = 'Python is starting'
  #failures = 0
  #options
  /** Whether the config says `enabled = false`. */
  turnedOff = false

  /** @param {Options} options */
  constructor(options) {
    this.#options = options
  }

  /** Why no request can be sent, or '' while one can. */
  get down() {
    return this.#down
  }

  /** Wait for a child that is starting, if it is worth waiting for. */
  async started() {
    if (this.#down) await this.#starting
  }

  /** Whether any hook listens to an event. @param {string} name */
  wants(name) {
    return this.#events.has(name)
  }

  /** Start a child. This settles once the child is ready, has failed, or has taken too long to keep DSH waiting for it. */
  start() {
    const { python, log, reports, greeting } = this.#options
    const born = Date.now()
    const report = (/** @type {any} */ params, /** @type {Errand} */ errand) =>
      reports.take(params?.sessionId ? reports.find(params.sessionId) : errand.session)
    try {
      const serve = this.#serve.bind(this)
      this.#peer = new Peer(python, { log, serve, report, died: (cause) => this.#died(cause, born) })
    } catch (error) {
      this.#died(`Python could not be started from ${python}: ${causeOf(error)}`, born)
      return Promise.resolve()
    }
    reports.rewind()
    const greeted = this.#peer.request('initialize', { ...greeting(), blocked: this.#blocked }, {}).then(
      (answer) => this.#ready(answer),
      (error) => error instanceof Unavailable || this.#giveUp(`dsh-hooks could not start: ${causeOf(error)}`),
    )
    const starting = new Promise((resolve) => {
      const timer = setTimeout(() => {
        log(`Python has been silent for ${SILENCE_SECONDS} s since it was started; DSH goes on without it`)
        resolve(undefined)
      }, SILENCE_SECONDS * 1000)
      greeted.finally(() => clearTimeout(timer)).then(resolve, (error) => resolve(log(causeOf(error))))
    })
    // Only the first child, and the first after a healthy one, is worth holding a step for.
    this.#starting = this.#failures <= 1 ? starting : undefined
    return starting
  }

  /**
   * Ask Python. A request about a session carries that session's report.
   * @param {string} method @param {object} params @param {Errand} errand @returns {Promise<any>}
   */
  async request(method, params, errand) {
    const { reports } = this.#options
    if (errand.agent) await reports.refresh(errand.agent)
    if (this.#down) await this.started()
    if (this.#down || !this.#peer) throw new Unavailable(this.#down)
    const report = reports.take(errand.session)
    const answer = await this.#peer.request(method, params, errand, report)
    if (report) reports.acknowledge(errand.session, report.session.seq)
    return answer
  }

  /** Send a request and do not wait for it. @param {string} method @param {object} params @param {Session} [session] */
  tell(method, params, session) {
    this.request(method, params, { session }).catch((error) => this.complain(`"${method}" was not delivered`, error))
  }

  /** Log a failure that the turn survives. @param {string} what @param {unknown} error @param {AbortSignal} [signal] */
  complain(what, error, signal) {
    if (!(error instanceof Unavailable) && !signal?.aborted) this.#options.log(`${what}: ${causeOf(error)}`)
  }

  /** End the child for good. */
  async stop() {
    clearTimeout(this.#timer)
    this.#down ||= 'dsh-hooks was unloaded'
    await this.#peer?.stop()
  }

  /** @param {{enabled: boolean}} answer */
  #ready({ enabled }) {
    this.turnedOff = !enabled
    if (!enabled) return this.#giveUp('dsh-hooks is turned off')
    this.#down = ''
    if (this.#failures) this.#options.log('Python is running again')
  }

  /** End a child that has nothing to do, and start no other. @param {string} cause */
  #giveUp(cause) {
    if (!this.turnedOff) this.#options.log(cause)
    this.#down = cause
    void this.#peer?.stop()
  }

  /** @param {Manifest} manifest */
  #declare(manifest) {
    this.#events = new Set(manifest.events)
    this.#options.declared(manifest)
  }

  /** @param {string} method @param {any} params @param {Errand} errand */
  #serve(method, params, errand) {
    if (method === 'manifest') return this.#declare(params)
    if (method !== 'blocked') return this.#options.serve(method, params, errand)
    this.#blocked[params.hook] = (this.#blocked[params.hook] ?? 0) + 1
    return this.#options.log(`hook ${params.hook} is blocking the process: slow work belongs in ctx.offload`)
  }

  /** @param {string} cause @param {number} born */
  #died(cause, born) {
    if (!this.#down && Date.now() - born > HEALTHY_AFTER_SECONDS * 1000) this.#failures = 0
    const delay = BACKOFF_SECONDS[Math.min(this.#failures++, BACKOFF_SECONDS.length - 1)] ?? 0
    const repeat = cause === this.#down
    if (!repeat) this.#options.log(`${cause}. Turns go on without it; next try in ${delay} s. See \`dsh-hooks doctor\`.`)
    this.#down = cause
    this.#starting = undefined
    if (delay === 0) void this.start()
    else this.#timer = setTimeout(() => this.start(), delay * 1000).unref()
  }
}
