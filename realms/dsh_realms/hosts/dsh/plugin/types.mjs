// The shapes that the plugin's files share. DSH's own objects are `any`: its types are not ours to import.

import { randomUUID } from 'node:crypto'

/** @typedef {any} Context A Cordis context. */
/** @typedef {any} Agent */
/** @typedef {any} Session */
/** @typedef {(text: string) => void} Log */

/** @typedef {string[] | null} Names Tools, in lower case; null stands for every tool. */

/**
 * What the hooks of one realm listen to.
 * @typedef {object} Interest
 * @property {Names} before
 * @property {Names} after
 * @property {boolean} stopping
 * @property {boolean} opened
 * @property {Record<string, Names>} required By hook, the tools whose calls fail without it.
 */

/**
 * @typedef {object} Listening
 * @property {Record<string, Interest>} interests By realm.
 * @property {string} guardDown What the model reads when a call fails for a required hook, with `{hook}` and `{cause}`.
 */

/**
 * What Python wants registered and forwarded.
 * @typedef {object} Manifest
 * @property {{name: string, description: string, parameters: object}[]} tools
 * @property {{name: string, description: string, hint: string, private: boolean}[]} commands
 * @property {{name: string}[]} routes
 * @property {boolean} edited Whether to take back what is no longer listed.
 * @property {Listening} listening
 * @property {string[]} events
 * @property {string[] | null} logged Types of logged event; null for all.
 */

/**
 * What one request to Python belongs to. Calls that Python makes while it serves that request get it back.
 * @typedef {object} Errand
 * @property {Agent} [agent] Its model and its engine are looked up again before the request is sent.
 * @property {Session} [session] Its report goes with the request, and with the answer to each such call.
 * @property {AbortSignal} [signal]
 * @property {() => Promise<unknown>} [next]
 * @property {number} [patience] Seconds that Python may spend on it, not counting its calls to us.
 */

/** The message of whatever was thrown. @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error))

/** The `source.kind` of our messages, and the provider of a summary that Python wrote. */
export const ORIGIN = 'dsh-hooks'

/** The text of some content blocks. @param {any[]} blocks */
export const textOf = (blocks) => blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')

/** A message of ours for the model. @param {{sections: {name: string, text: string}[], attachments?: object[]}} added */
export function messageOf({ sections, attachments = [] }) {
  const text = sections.map((section) => section.text).join('\n\n')
  return {
    id: randomUUID(),
    role: 'user',
    content: text ? [{ type: 'text', text }, ...attachments] : attachments,
    source: { kind: ORIGIN, form: 'snapshot', sections },
  }
}
