// Registers Python's tools, commands and routes. None is ever taken back while we are loaded: a tool list that
// changed with each restart of the child would void the provider's cache.

import { serveRoute } from './routes.mjs'
import { causeOf } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Agent, Context, Manifest } from './types.mjs' */

const CALL_PATIENCE_SECONDS = 180

/** What we have registered with DSH for Python. */
export class Offers {
  /** @type {Set<string>} */
  #known = new Set()
  #ctx
  #bridge

  /** @param {Context} ctx @param {Bridge} bridge */
  constructor(ctx, bridge) {
    this.#ctx = ctx
    this.#bridge = bridge
  }

  /** @param {Manifest} manifest */
  declare({ tools, commands, routes }) {
    this.#register('tools', tools, ({ name }) => name, (ctx, tool) => ctx.tools.register(this.#tool(tool)))
    this.#register('commands', commands, ({ name }) => name, (ctx, each) => ctx.commands.register(this.#command(each)))
    this.#register('webServer', routes, String, (ctx, path) => serveRoute(ctx, this.#bridge, path))
  }

  /**
   * A profile without the service simply never gets these.
   * @template T
   * @param {string} service @param {T[]} items @param {(item: T) => string} nameOf @param {(ctx: Context, item: T) => void} add
   */
  #register(service, items, nameOf, add) {
    const fresh = items.filter((item) => !this.#known.has(`${service} ${nameOf(item)}`))
    if (fresh.length === 0) return
    for (const item of fresh) this.#known.add(`${service} ${nameOf(item)}`)
    this.#ctx.inject([service], (/** @type {Context} */ ctx) => {
      for (const item of fresh) {
        try {
          add(ctx, item)
        } catch (error) {
          this.#bridge.complain(`${nameOf(item)} could not be registered`, error)
        }
      }
    })
  }

  /** @param {Manifest['tools'][number]} tool */
  #tool(tool) {
    return {
      ...tool,
      output: {
        schema: { type: 'string' },
        render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
      },
      execute: async (/** @type {unknown} */ args, /** @type {any} */ { agent, signal }) => {
        const { value, error } = await this.#call('tool', { name: tool.name, arguments: args }, agent, signal)
        if (error) throw new Error(value)
        return value
      },
    }
  }

  /** @param {Manifest['commands'][number]} command */
  #command({ name, description, hint }) {
    return {
      name,
      description,
      input: hint ? { hint } : undefined,
      handler: async (/** @type {any} */ { agent, rawInput, signal }) => {
        const { value, error } = await this.#call('command', { name, text: rawInput.trim() }, agent, signal)
        return { kind: error ? 'error' : 'success', text: value }
      },
    }
  }

  /** @param {string} method @param {object} params @param {Agent} agent @param {AbortSignal} [signal] */
  #call(method, params, agent, signal) {
    return this.#bridge
      .request(method, params, { agent, session: agent.session, signal, patience: CALL_PATIENCE_SECONDS })
      .catch((error) => ({ value: `dsh-hooks: ${causeOf(error)}`, error: true }))
  }
}
