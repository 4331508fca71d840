// Which model a session's next request will go to, and what DSH will put before its messages.

/** @import { Agent, Context } from './types.mjs' */
/** @typedef {{provider: string, name: string, window?: number, maxTokens: number}} Model */

/** Looks up models, and keeps the latest prompt that DSH assembled for each agent. */
export class Models {
  /** The choice in the web UI shows in the prompt's variables a step before it is logged. @type {WeakMap<Agent, any>} */
  #assemblies = new WeakMap()
  /** What a hook made of the latest request. @type {WeakMap<Agent, any>} */
  changed = new WeakMap()
  #ctx

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    const remember = async (/** @type {any} */ _, /** @type {any} */ context, /** @type {() => any} */ next) => {
      const assembly = await next()
      if (context?.agent) this.#assemblies.set(context.agent, assembly)
      return assembly
    }
    ctx.on('system-prompt/assemble', remember, { prepend: true })
  }

  /** The model of an agent's next request, before any limit. @param {Agent} agent @returns {Promise<Model | undefined>} */
  async of(agent) {
    const header = agent.session.requestHeader()
    const changed = this.changed.get(agent)
    const candidates = [this.#picked(agent), changed, this.#assemblies.get(agent)?.variables, header?.config, agent.options]
    const route = candidates.find((each) => each?.provider && each.model)
    const model = await this.describe(route?.provider, route?.model)
    const asked = header?.adapterDefaults?.maxTokens ? undefined : header?.config.maxTokens
    return model && { ...model, maxTokens: changed?.maxTokens ?? agent.options.maxTokens ?? asked ?? model.maxTokens }
  }

  /** A choice made in the web UI since the last turn, which no prompt shows yet. @param {Agent} agent */
  #picked(agent) {
    if (agent.status !== 'idle' || !this.#ctx.get('sessionController')) return undefined
    return this.#ctx.get('sessionProjections')?.stateOf?.(agent.session, 'modelSelection')?.pending
  }

  /** Look up a model, or the default one. @param {string} [provider] @param {string} [name] @returns {Promise<Model | undefined>} */
  async describe(provider, name) {
    const route = provider && name ? { provider, model: name } : this.#ctx.get('agentDefaultModel')?.currentSelection()
    try {
      const info = await this.#ctx.get('llm').resolveModelInfo(route.provider, route.model)
      const window = info.context?.contextWindow
      return { provider: route.provider, name: route.model, window, maxTokens: info.defaultMaxTokens ?? 0 }
    } catch {
      return undefined // an unknown model: DSH tells the user so when it makes the request
    }
  }

  /** The sections of the system prompt and the tool schemas, until they are in the log. @param {Agent} agent */
  preamble(agent) {
    const assembly = this.#assemblies.get(agent)
    if (!assembly || agent.session.requestHeader()) return {}
    return { prompt: assembly.sections.map((/** @type {any} */ section) => section.text), tools: assembly.tools }
  }
}
