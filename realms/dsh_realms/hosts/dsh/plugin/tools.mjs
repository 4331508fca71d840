// Puts tool calls and their results before Python's hooks. Whatever Python does, a tool runs at most once.

import { includes } from './interests.mjs'
import { causeOf, textOf } from './types.mjs'

/** @import { Bridge } from './bridge.mjs' */
/** @import { Interests } from './interests.mjs' */
/** @import { Context, Interest } from './types.mjs' */

/** A call as Python takes it. @param {any} exec */
const callOf = (exec) => ({ name: exec.name, arguments: exec.arguments, callId: exec.callId })

/** A result that has failed with this text, and holds nothing else of the old one. @param {any} result @param {string} text */
const failed = (result, text) => ({
  isError: true,
  error: { ...result.error, message: text },
  content: [{ type: 'text', text }],
})

/**
 * The files in which DSH has saved a command's whole output. Those of a running job are left out: they are still open.
 * @param {Context} ctx @param {any} exec @param {any} value @returns {string[]}
 */
function outputFilesOf(ctx, { name, agent }, value) {
  if (name === 'bash' || name === 'pwsh') return [value?.stdout?.spillPath, value?.stderr?.spillPath].filter(Boolean)
  if (name !== 'job_output' || !value?.job?.finishedAt) return []
  const job = ctx.get('jobs')?.list(agent.id).find((/** @type {any} */ each) => each.id === value.job.id)
  return job?.output?.spillPaths ?? []
}

/** Listen to DSH's tool calls. @param {Context} ctx @param {{bridge: Bridge, interests: Interests}} parts */
export function forwardToolCalls(ctx, { bridge, interests }) {
  /** The text that hooks have given the result of each running call. @type {WeakMap<object, string>} */
  const rewritten = new WeakMap()
  /** @type {(() => void) | undefined} */
  let stopReplacing

  /** @param {string} method @param {any} exec @param {object} [more] */
  const ask = (method, exec, more) =>
    bridge.request(method, { ...callOf(exec), ...more }, { session: exec.agent.session, signal: exec.signal })

  /** The last refusal that DSH's log was given. */
  let logged = ''

  /** @param {Interest} interest @param {any} exec @param {string} cause */
  const refusal = (interest, exec, cause) => !bridge.turnedOff && interests.refusal(interest, exec.name, cause)

  /** Why a call fails without Python, if it does. The person reads it in DSH's log. @param {Interest} interest @param {any} exec @param {unknown} error */
  function refuse(interest, exec, error) {
    const reason = refusal(interest, exec, causeOf(error))
    if (reason && reason !== logged) bridge.complain(`a call of ${exec.name} failed`, (logged = reason))
    return reason
  }

  /** Whether DSH rejects an approval without asking anybody, as it does in a subagent. @param {any} exec */
  const asksNobody = (exec) => ctx.get('approval')?.effectivePolicy?.(exec.agent.session) === 'never'

  /** Hooks can only tighten DSH's own policy, which is in `next`. @param {any} exec @param {() => Promise<any>} next */
  async function before(exec, next) {
    const interest = interests.of(exec.agent)
    const isGuardDown = bridge.down && exec.agent && refusal(interest, exec, '')
    if (!isGuardDown && !includes(interest.before, exec.name)) return next()
    const verdict = await ask('before', exec).catch((error) => {
      bridge.complain(`hooks did not see a call of ${exec.name}`, error, exec.signal)
      const reason = !exec.signal.aborted && refuse(interest, exec, error)
      return reason ? { kind: 'deny', reason } : { kind: 'allow' }
    })
    if (verdict.kind === 'deny') return verdict
    const policy = await next()
    if (verdict.kind !== 'ask' || !['allow', 'ask'].includes(policy.kind)) return policy
    if (asksNobody(exec)) return { kind: 'deny', reason: verdict.unasked }
    return policy.kind === 'ask' ? policy : { kind: 'ask', reason: verdict.reason }
  }

  /**
   * This wraps the tool itself, because only here can its structured value be replaced before anything is made of it.
   * @param {any} exec @param {() => Promise<any>} next
   */
  async function after(exec, next) {
    const result = await next()
    const interest = interests.of(exec.agent)
    if (!includes(interest.after, exec.name)) return result
    let rewrite
    try {
      rewrite = await ask('after', exec, {
        result: { text: textOf(result.content), error: result.isError },
        // The value outlives the call only if a program gets it, or if DSH logs `meta`, which it makes from the value.
        value: exec.parent !== undefined || result.meta !== undefined ? result.value : undefined,
        files: outputFilesOf(ctx, exec, result.value),
      })
    } catch (error) {
      bridge.complain(`hooks did not see a result of ${exec.name}`, error, exec.signal)
      // Of a cancelled call, DSH itself drops a result that succeeded.
      if (exec.signal.aborted) return result.isError ? failed(result, 'Error: tool call aborted') : result
      const reason = refuse(interest, exec, error)
      return reason ? failed(result, `Error: ${reason}`) : result
    }
    if (!rewrite) return result
    if (rewrite.error || result.isError) return failed(result, rewrite.text)
    rewritten.set(exec, rewrite.text)
    // The listener registered last is the innermost, so those that save a long result to a file get the new text.
    stopReplacing?.()
    stopReplacing = ctx.on('tools/post-execute', replaceText)
    return 'value' in rewrite ? { ...result, value: rewrite.value } : result
  }

  /** Put the hooks' text in place of a result's own, and keep its images. @param {any} exec @param {any} result @param {() => Promise<any>} next */
  async function replaceText(exec, result, next) {
    const decision = await next()
    const text = rewritten.get(exec)
    if (text === undefined || result.isError || decision.kind !== 'accept' || text === textOf(result.content)) return decision
    const others = result.content.filter((/** @type {any} */ block) => block.type !== 'text')
    return { kind: 'accept', content: [{ type: 'text', text }, ...others], additionalContexts: decision.additionalContexts }
  }

  ctx.on('tools/pre-execute', before, { prepend: true })
  ctx.on('tools/execute', after, { prepend: true })
}
