// A DSH plugin with commands for what users do beside typing a prompt: rewinding, interjecting, and coming back later.

import { randomUUID } from 'node:crypto'

export const inject = ['commands']

const message = (text, source) => ({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source })

export function apply(ctx) {
  const now = Date.now
  const actions = {
    /** Replace all that is in view from a seq on, with no compaction. */
    rewind({ session }, seq) {
      const nodes = [...session.surface.nodes]
      const span = nodes.slice(nodes.indexOf(Number(seq)))
      session.append('user/message', message('(Rewound.)', { kind: 'session-reference' }), {
        surfaceOp: { op: 'replace', startSeq: span[0], endSeq: span.at(-1) },
        sourceEventSeqs: span,
      })
    },
    interject: (agent, text) => agent.steer(message(text, { kind: 'user' })),
    /** Make DSH log its events so many days in the past. */
    ago(agent, days) {
      Date.now = () => now() - Number(days) * 86_400_000
    },
  }
  for (const [name, act] of Object.entries(actions)) {
    ctx.commands.register({
      name,
      description: name,
      input: { hint: 'value' },
      handler: ({ agent, rawInput }) => (act(agent, rawInput.trim()), { kind: 'success' }),
    })
  }
}
