// A DSH plugin that finds, by bisection on the real engine, the size at which it acts for each window and reply cap.

import { writeFileSync } from 'node:fs'

export const inject = ['compaction', 'loader']

const ACTS = new Error('the engine has begun to make room')

/** Run the engine's own check on a session of this size. Its first step past the threshold is to call the pruner. */
async function acts(engine, rule, [contextWindow, maxTokens], totalTokens) {
  const ctx = {
    tokenMeter: { measure: () => ({ totalTokens }) },
    llm: { resolveModelInfo: async () => ({ context: { contextWindow }, defaultMaxTokens: maxTokens }) },
    get: () => ({ pruneSession() { throw ACTS } }),
  }
  const probe = Object.create(engine, { ctx: { value: ctx }, config: { value: { ...engine.config, ...rule } } })
  const session = { seq: 0, requestHeader: () => ({ config: { provider: 'p', model: 'm' } }) }
  return probe.compactIfNeeded({ session }, 'pressure').then(() => false, (error) => error === ACTS)
}

async function threshold(engine, rule, model) {
  let [below, above] = [0, model[0]]
  if (!(await acts(engine, rule, model, above))) return null
  while (above - below > 1) {
    const middle = Math.floor((below + above) / 2)
    if (await acts(engine, rule, model, middle)) above = middle
    else below = middle
  }
  return above
}

export async function apply(ctx, { rules, grid, out }) {
  const { builtinProviders, getBuiltinModels } = await ctx.loader.import('@earendil-works/pi-ai/providers/all')
  const catalogue = builtinProviders().flatMap(({ id }) => getBuiltinModels(id))
  // DSH reserves a model's reply cap only if the user configures it, so each model is tried with and without.
  const listed = catalogue.flatMap(({ contextWindow, maxTokens }) => [[contextWindow, maxTokens], [contextWindow, 0]])
  const models = new Map([...grid, ...listed].map((model) => [String(model), model]))
  const engine = ctx.compaction[Symbol.for('cordis.original')] ?? ctx.compaction
  const found = []
  for (const rule of rules) {
    for (const model of models.values()) found.push([rule, ...model, await threshold(engine, rule, model)])
  }
  writeFileSync(out, JSON.stringify({ catalogue: catalogue.length, found }))
  console.error('the engine has been probed')
}
