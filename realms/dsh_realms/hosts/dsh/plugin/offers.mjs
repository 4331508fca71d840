// Registers Python's tools, commands and routes with DSH. Only an edit by the user takes one back: a list of tools that
// changed whenever the child restarted would void the provider's cache.

import { UnseenResults } from './pruning.mjs'
import { serveFaults, serveRoute } from './routes.mjs'
import { causeOf } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Agent, Context, Manifest } from './types.mjs' */

const CALL_PATIENCE_SECONDS = 180

/** The offers of one kind. They are registered while DSH has the service that takes them, which a profile may lack. */
class Registry {
  /** @type {Map<string, any>} */
  #wanted = new Map()
  /** @type {Map<string, {json: string, undo: () => void}>} */
  #registered = new Map()
  /** @type {Context | undefined} */
  #ctx
  #add
  #bridge
  /** How many times what is registered has changed. */
  changes = 0

  /** @param {Context} ctx @param {Bridge} bridge @param {string} service @param {(ctx: Context, offer: any) => () => void} add */
  constructor(ctx, bridge, service, add) {
    this.#add = add
    this.#bridge = bridge
    ctx.inject([service], (/** @type {Context} */ inner) => {
      inner.effect(() => {
        this.#ctx = inner
        this.#registered.clear()
        this.#sync()
        return () => (this.#ctx = undefined)
      })
    })
  }

  /** Add or update offers, and with `exactly` take back all others. @param {{name: string}[]} offers @param {boolean} exactly */
  set(offers, exactly) {
    if (exactly) this.#wanted.clear()
    for (const offer of offers) this.#wanted.set(offer.name, offer)
    if (this.#ctx) this.#sync()
  }

  #sync() {
    for (const name of new Set([...this.#registered.keys(), ...this.#wanted.keys()])) {
      const offer = this.#wanted.get(name)
      const json = JSON.stringify(offer)
      if (json === this.#registered.get(name)?.json) continue
      this.changes++
      this.#registered.get(name)?.undo()
      this.#registered.delete(name)
      try {
        if (offer) this.#registered.set(name, { json, undo: this.#add(this.#ctx, offer) })
      } catch (error) {
        this.#registered.set(name, { json, undo() {} })
        this.#bridge.complain(`${name} could not be registered`, error)
      }
    }
  }
}

/** What we have registered with DSH for Python. */
export class Offers {
  #bridge
  #tools
  #commands
  #routes
  #unseen

  /** @param {Context} ctx @param {Bridge} bridge */
  constructor(ctx, bridge) {
    this.#bridge = bridge
    this.#unseen = new UnseenResults(ctx)
    this.#tools = new Registry(ctx, bridge, 'tools', (ctx, tool) => ctx.tools.register(this.#tool(tool)))
    this.#commands = new Registry(ctx, bridge, 'commands', (ctx, command) => ctx.commands.register(this.#command(command)))
    this.#routes = new Registry(ctx, bridge, 'webServer', (ctx, { name }) => serveRoute(ctx, bridge, name))
    ctx.inject(['webServer'], (/** @type {Context} */ inner) => void serveFaults(inner, bridge))
  }

  /** A number that grows whenever our tools change. */
  get toolChanges() {
    return this.#tools.changes
  }

  /** Register what a manifest lists. @param {Manifest} manifest */
  declare({ tools, commands, routes, edited }) {
    this.#tools.set(tools, edited)
    this.#commands.set(commands, edited)
    this.#routes.set(routes, edited)
  }

  /** @param {Manifest['tools'][number]} tool */
  #tool(tool) {
    return {
      ...tool,
      output: {
        schema: { type: 'string' },
        render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
      },
      execute: async (/** @type {unknown} */ args, /** @type {any} */ { agent, signal, callId }) => {
        this.#unseen.spare(agent, callId)
        const { value, error } = await this.#call('tool', { name: tool.name, arguments: args }, agent, signal)
        if (error) throw new Error(value)
        return value
      },
    }
  }

  /** @param {Manifest['commands'][number]} command */
  #command({ name, description, hint, private: isPrivate }) {
    return {
      name,
      description,
      input: hint ? { hint } : undefined,
      recordInput: !isPrivate,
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
