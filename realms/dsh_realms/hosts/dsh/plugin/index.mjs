// The Cordis plugin. It starts the Python child and translates; every decision is made in Python.

import { Bridge } from './bridge.mjs'
import { compact, offerEngine, relieve } from './engines.mjs'
import { Forecasts } from './forecasts.mjs'
import { Interests } from './interests.mjs'
import { Limits } from './limits.mjs'
import { Models } from './models.mjs'
import { Offers } from './offers.mjs'
import { forwardRecovery } from './recovery.mjs'
import { Reports } from './reports.mjs'
import { forwardSessions } from './sessions.mjs'
import { forwardSteps } from './steps.mjs'
import { forwardToolCalls } from './tools.mjs'

/** @import { Context, Errand } from './types.mjs' */

export const name = 'dsh-hooks'

/** Load the plugin for one row of a patch file. @param {Context} ctx @param {{python?: string, realmRollover?: boolean} | null} [config] */
export async function apply(ctx, config) {
  const { python = process.platform === 'win32' ? 'python' : 'python3', realmRollover, ...row } = config ?? {}
  // DSH's logger only fills a buffer, and on the SDK profiles standard output is the protocol.
  const log = (/** @type {string} */ text) =>
    void process.stderr.write(`dsh-hooks: ${text.replace(/[^\P{Cc}\t\n]/gu, encodeURIComponent)}\n`)
  if (typeof (realmRollover ?? false) !== 'boolean') {
    return log(`off: realmRollover in cordis.patch.yml must be true or false, not ${JSON.stringify(realmRollover)}`)
  }
  if (realmRollover) return offerEngine(ctx)

  const home = ctx.get('dshHomePath')?.()
  const interests = new Interests(ctx, home, row)
  const models = new Models(ctx, () => offers.toolChanges)
  const reports = new Reports(ctx, models)
  const limits = new Limits(ctx, (seam) => bridge.tell('missing', [seam]))

  /** @param {string} id */
  function agentOf(id) {
    const agent = ctx.get('agents')?.get(id)
    if (!agent) throw new Error('that session is not open in this DSH')
    return agent
  }

  /** What Python can ask of DSH. @type {Record<string, (params: any, errand: Errand) => unknown>} */
  const services = {
    next: (_, errand) => errand.next?.(),
    compact: (params, errand) => compact(ctx, agentOf(params.sessionId), params, errand.signal),
    relieve: ({ sessionId, force }, errand) => relieve(ctx, agentOf(sessionId), force, errand.signal),
    flush: async ({ sessionId }) => void (await ctx.get('sessions').flush?.(agentOf(sessionId).session)),
    snapshot: ({ sessionId }) => reports.snapshot(agentOf(sessionId).session),
    model: ({ provider, name }) => models.describe(provider, name),
    limit: (params) => limits.set(params),
    patches: () => limits.patches,
    async session({ sessionId }) {
      if (!reports.find(sessionId)) return null
      const agent = agentOf(sessionId)
      await reports.refresh(agent)
      return reports.describe(agent.session)
    },
  }

  /** @type {Bridge} */
  const bridge = new Bridge({
    python,
    log,
    reports,
    greeting: () => ({ home, row, limits: limits.held, requiredFile: interests.file }),
    serve: (method, params, errand) => services[method]?.(params, errand),
    declared(manifest) {
      reports.subscribe(manifest.logged)
      interests.listening = manifest.listening
      offers.declare(manifest)
    },
  })
  /** @type {Offers} */
  const offers = new Offers(ctx, bridge)
  forwardSessions(ctx, { bridge, reports, interests })
  forwardSteps(ctx, { bridge, forecasts: new Forecasts(ctx, bridge, reports), models, limits })
  forwardRecovery(ctx, bridge)
  forwardToolCalls(ctx, { bridge, interests })
  ctx.effect(() => () => bridge.stop())
  // DSH's boot waits here, so that the tools are in the very first request.
  await bridge.start()
  limits.started()
}
