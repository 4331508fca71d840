// Which model a session's next request will go to, and what DSH will put before its messages.

import { capBeforeLimit } from './limits.mjs'

/** @import { Agent, Context } from './types.mjs' */
/** @typedef {{provider: string, name: string, window?: number, maxTokens: number, shrinksCap: boolean}} Model */

/** Looks up models, and keeps the latest prompt that DSH assembled for each agent. */
export class Models {
  /**
   * The prompt of each agent's latest step, what DSH made it for, and the state of our tools at `updateTools`.
   * @type {WeakMap<Agent, {assembly: any, context: any, toolChanges: number}>}
   */
  #prompts = new WeakMap()
  /** What a hook made of the latest request. @type {WeakMap<Agent, any>} */
  changed = new WeakMap()
  #ctx
  #toolChanges

  /** @param {Context} ctx @param {() => number} toolChanges Returns a number that grows whenever our tools change. */
  constructor(ctx, toolChanges) {
    this.#ctx = ctx
    this.#toolChanges = toolChanges
    const remember = async (/** @type {any} */ _, /** @type {any} */ context, /** @type {() => any} */ next) => {
      // DSH has collected its tools some time before it calls us, so only the step before tells what it may have missed.
      const seen = this.#prompts.get(context?.agent)?.toolChanges ?? toolChanges()
      const assembly = await next()
      if (context?.agent) this.#prompts.set(context.agent, { assembly, context, toolChanges: seen })
      return assembly
    }
    ctx.on('system-prompt/assemble', remember, { prepend: true })
  }

  /** The model of an agent's next request, before any limit. @param {Agent} agent @returns {Promise<Model | undefined>} */
  async of(agent) {
    const header = agent.session.requestHeader()
    const changed = this.changed.get(agent)
    // A choice in the web UI shows in the prompt's variables a step before it is logged.
    const candidates = [this.#picked(agent), changed, this.#prompts.get(agent)?.assembly.variables, header?.config, agent.options]
    const route = candidates.find((each) => each?.provider && each.model)
    const model = await this.describe(route?.provider, route?.model)
    const asked = header?.adapterDefaults?.maxTokens ? undefined : (capBeforeLimit(agent) ?? header?.config.maxTokens)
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
      const llm = this.#ctx.get('llm')
      const info = await llm.resolveModelInfo(route.provider, route.model)
      const shrinksCap = llm.registration?.(route.provider).adapter?.constructor.name === 'PiAiAdapter'
      const window = info.context?.contextWindow
      return { provider: route.provider, name: route.model, window, maxTokens: info.defaultMaxTokens ?? 0, shrinksCap }
    } catch {
      return undefined // an unknown model: DSH tells the user so when it makes the request
    }
  }

  /**
   * DSH assembles a step's prompt while Python looks for edits. If one has changed our tools, assemble it again.
   * @param {Agent} agent
   */
  async updateTools(agent) {
    const prompt = this.#prompts.get(agent)
    if (!prompt || prompt.toolChanges === this.#toolChanges()) return
    prompt.toolChanges = this.#toolChanges()
    const { tools, sections } = await this.#ctx.get('systemPrompt').assemble(prompt.context)
    prompt.assembly.tools.splice(0, Infinity, ...tools)
    prompt.assembly.sections.splice(0, Infinity, ...sections)
  }

  /** The sections of the system prompt and the tool schemas, until they are in the log. @param {Agent} agent */
  preamble(agent) {
    const assembly = this.#prompts.get(agent)?.assembly
    if (!assembly || agent.session.requestHeader()) return {}
    return { prompt: assembly.sections.map((/** @type {any} */ section) => section.text), tools: assembly.tools }
  }
}
