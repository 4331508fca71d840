// One Python process, and JSON-RPC with it. When the process dies, the bridge replaces the whole peer.

import { AsyncLocalStorage } from 'node:async_hooks'
import { spawn } from 'node:child_process'
import { homedir } from 'node:os'
import { causeOf } from './types.mjs'

/** @import { Errand, Log } from './types.mjs' */

export const SILENCE_SECONDS = 5
const START_SECONDS = 30
const PATIENCE_SECONDS = 60
const EXIT_SECONDS = 3
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024
const HEAD = /^\{"jsonrpc":"2\.0","id":(\d+),"(\w+)"/

/**
 * @typedef {object} Owner
 * @property {Log} log
 * @property {(method: string, params: any, errand: Errand) => unknown} serve Python's calls and notifications.
 * @property {(params: any, errand: Errand) => object | undefined} report What to send along with an answer.
 * @property {(cause: string) => void} died
 */

/**
 * A request that Python has not answered yet.
 * @typedef {object} Pending
 * @property {Errand} errand
 * @property {(value: any) => void} resolve
 * @property {(error: Error) => void} reject
 * @property {ReturnType<typeof AsyncLocalStorage.snapshot>} inContext DSH finds the running agent in async context.
 * @property {Set<Promise<void>>} calls The calls that Python has made for it, and that we are still serving.
 * @property {number} seconds How long Python has worked on it.
 */

/**
 * Write a message as JSON. JavaScript allows half of a surrogate pair in a string and Python's parser does not, so
 * those are replaced.
 * @param {object} message
 */
function encode(message) {
  const line = JSON.stringify(message)
  // Only such a half is written as an escape. An escaped backslash is matched too, so that what follows it stays text.
  return line.includes('\\ud') ? line.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === '\\\\' ? found : '\ufffd')) : line
}

/**
 * Pass on each line of a stream. Node's `readline` would also end a line at U+2028 and U+2029, which JSON leaves as they are.
 * @param {import('node:stream').Readable} stream @param {(line: string) => void} receive
 */
function readLines(stream, receive) {
  let unfinished = ''
  stream.setEncoding('utf8').on('data', (/** @type {string} */ chunk) => {
    const lines = chunk.split('\n')
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop() ?? ''
    for (const line of lines) receive(line)
  })
  stream.on('end', () => unfinished && receive(unfinished))
}

/** Starts a Python child and talks to it. */
export class Peer {
  /** @type {Map<number, Pending>} */
  #pending = new Map()
  /** @type {NodeJS.Timeout | undefined} */
  #ticker
  #lastId = 0
  #silent = 0
  #limit = START_SECONDS
  #dead = ''
  #owner
  #process

  /** @param {string} python @param {Owner} owner */
  constructor(python, owner) {
    this.#owner = owner
    // Neither the working folder nor its modules may be the workspace's: that is somebody else's code.
    this.#process = spawn(python, ['-P', '-X', 'utf8', '-m', 'dsh_hooks.child'], { cwd: homedir(), windowsHide: true })
    this.#process.on('error', (error) => this.#die(`could not be started from ${python}: ${error.message}`))
    this.#process.on('exit', (code, signal) => this.#die(`exited with ${signal ?? `status ${code}`}`))
    this.#process.stdin.on('error', () => {}) // `exit` follows, with the better message
    readLines(this.#process.stdout, (line) => this.#receive(line))
    readLines(this.#process.stderr, (line) => owner.log(line.trimEnd()))
  }

  get pid() {
    return this.#process.pid
  }

  /**
   * Ask Python. Whatever becomes of Python, this settles only after we have finished every call that Python made for the
   * request, so that a step never goes on in the middle of a compaction.
   * @param {string} method @param {object} params @param {Errand} errand @param {object} [report]
   * @returns {Promise<any>}
   */
  async request(method, params, errand, report) {
    if (this.#dead) throw new Unavailable(this.#dead)
    const id = ++this.#lastId
    const cancel = () => this.#send({ method: 'cancel', params: { id } })
    /** @type {Set<Promise<void>>} */
    const calls = new Set()
    try {
      return await new Promise((resolve, reject) => {
        this.#send({ id, method, params, report })
        this.#pending.set(id, { errand, resolve, reject, calls, seconds: 0, inContext: AsyncLocalStorage.snapshot() })
        this.#ticker ??= setInterval(() => this.#tick(), 1000)
        if (errand.signal?.aborted) cancel()
        errand.signal?.addEventListener('abort', cancel)
      })
    } finally {
      errand.signal?.removeEventListener('abort', cancel)
      this.#pending.delete(id)
      if (this.#pending.size === 0) this.#stopTicking()
      await Promise.all(calls)
    }
  }

  /** End the process. Closing its input first lets Python finish what it is writing. */
  stop() {
    const process = this.#process
    this.#abandon('dsh-hooks was unloaded')
    process.stdin.end()
    if (process.pid === undefined || process.exitCode !== null || process.signalCode !== null) return Promise.resolve()
    const timer = setTimeout(() => process.kill('SIGKILL'), EXIT_SECONDS * 1000)
    return new Promise((resolve) => process.once('exit', resolve)).then(() => clearTimeout(timer))
  }

  /** @param {object} message */
  #send(message) {
    if (this.#dead) return
    const line = encode({ jsonrpc: '2.0', ...message })
    if (line.length * 3 >= MAX_MESSAGE_BYTES && Buffer.byteLength(line) >= MAX_MESSAGE_BYTES) {
      throw new Error(`a message is over the bridge's limit of ${MAX_MESSAGE_BYTES} bytes`)
    }
    this.#process.stdin.write(`${line}\n`)
  }

  /** @param {string} line */
  #receive(line) {
    if (this.#dead) return
    try {
      const { id, method, params, within, result, error } = JSON.parse(line)
      if (method !== 'blocked') this.#silent = 0
      if (method === undefined) {
        this.#limit = SILENCE_SECONDS
        if (error) this.#pending.get(id)?.reject(new Error(error.message))
        else this.#pending.get(id)?.resolve(result)
      } else if (id !== undefined) {
        const pending = this.#pending.get(within)
        const answer = () => this.#answer(id, method, params, pending?.errand ?? {})
        const call = (pending ? pending.inContext(answer) : answer()).then(() => void pending?.calls.delete(call))
        pending?.calls.add(call)
      } else if (method !== 'pong') {
        this.#owner.serve(method, params, {})
      }
    } catch (error) {
      this.#owner.log(`could not act on ${JSON.stringify(line.slice(0, 120))} from Python: ${causeOf(error)}`)
      this.#refuse(line, `the message could not be read: ${causeOf(error)}`)
    }
  }

  /**
   * Fail whoever waits for a line that cannot be read, and nobody else. Python writes the id first, so that we can tell.
   * @param {string} line @param {string} message
   */
  #refuse(line, message) {
    const [, id, member] = HEAD.exec(line) ?? []
    if (member === 'method') this.#send({ id: Number(id), error: { code: -32700, message } })
    else this.#pending.get(Number(id))?.reject(new Error(message))
  }

  /** Serve a call from Python and send the answer. This never rejects. @param {number} id @param {string} method @param {any} params @param {Errand} errand */
  async #answer(id, method, params, errand) {
    const fault = (/** @type {unknown} */ error) => ({ error: { code: -32000, message: causeOf(error) } })
    let outcome
    try {
      outcome = { result: (await this.#owner.serve(method, params, errand)) ?? null }
    } catch (error) {
      outcome = fault(error)
    }
    try {
      if (!this.#dead) this.#send({ id, ...outcome, report: this.#owner.report(params, errand) })
    } catch (error) {
      this.#send({ id, ...fault(error) })
    }
  }

  /**
   * Ping Python once a second while a request is open, and kill it if it stays silent or takes too long. Ticks are
   * counted in place of the time, so that Python is not blamed when DSH stalls or a laptop sleeps.
   */
  #tick() {
    if (++this.#silent >= this.#limit) return this.#die(`was silent for ${this.#limit} s`)
    for (const pending of this.#pending.values()) {
      const patience = pending.errand.patience ?? PATIENCE_SECONDS
      if (pending.calls.size === 0 && ++pending.seconds > patience) return this.#die(`gave no answer in ${patience} s`)
    }
    this.#send({ method: 'ping' })
  }

  #stopTicking() {
    clearInterval(this.#ticker)
    this.#ticker = undefined
    this.#silent = 0
  }

  /** @param {string} cause */
  #die(cause) {
    if (this.#dead) return
    this.#abandon(`Python ${cause}`)
    if (this.#process.pid !== undefined) this.#process.kill('SIGKILL')
    this.#owner.died(this.#dead)
  }

  /** @param {string} cause */
  #abandon(cause) {
    this.#dead ||= cause
    this.#stopTicking()
    for (const { reject } of this.#pending.values()) reject(new Unavailable(this.#dead))
  }
}

/** Python is not running. The cause is in the log already. */
export class Unavailable extends Error {}
