// A DSH plugin whose tools run nothing. Each call gets the result that was recorded for the same call.

import { readFileSync } from 'node:fs'

export const inject = ['tools']

/** `results` names a JSON file of `{session: [{name, arguments, result, error}]}`, in the order of the calls. */
export function apply(ctx, { results, names }) {
  const waiting = JSON.parse(readFileSync(results, 'utf8'))
  for (const name of names) {
    ctx.tools.register({
      name,
      description: `The ${name} tool.`,
      parameters: { type: 'object', additionalProperties: true },
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      async execute(args, { agent }) {
        const calls = waiting[agent.session.id]
        const index = calls.findIndex((call) => call.name === name && JSON.stringify(call.arguments) === JSON.stringify(args))
        if (index < 0) throw new Error('This call was not recorded.')
        const [{ result, error }] = calls.splice(index, 1)
        if (error) throw new Error(result)
        return result
      },
    })
  }
}
