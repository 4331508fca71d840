// The shapes that the plugin's files share. DSH's own objects are `any`: its types are not ours to import.

/** @typedef {any} Context A Cordis context. */
/** @typedef {any} Agent */
/** @typedef {any} Session */
/** @typedef {(text: string) => void} Log */
/** @typedef {{window: number, maxTokens: number}} Limit */

/**
 * What Python wants registered and forwarded.
 * @typedef {object} Manifest
 * @property {{name: string, description: string, parameters: object}[]} tools
 * @property {{name: string, description: string, hint: string}[]} commands
 * @property {string[]} routes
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
