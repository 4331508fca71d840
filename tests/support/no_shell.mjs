// A DSH plugin with a tool `bash` that knows a few plain commands, and needs no shell. See no_shell.py.

import { appendFileSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'

export const inject = ['tools']

const COMMANDS = {
  true: () => '',
  echo: (words) => `${words.join(' ')}\n`,
  cat: (names, cwd) => names.map((name) => readFileSync(resolve(cwd, name), 'utf8')).join(''),
  touch: (names, cwd) => names.forEach((name) => appendFileSync(resolve(cwd, name), '')),
  seq(words) {
    const [first, last] = words.length > 1 ? words.map(Number) : [1, Number(words[0])]
    return Array.from({ length: last - first + 1 }, (_, index) => `${first + index}\n`).join('')
  },
}

export function apply(ctx) {
  ctx.tools.register({
    name: 'bash',
    description: 'Run a command.',
    parameters: { type: 'object', additionalProperties: true },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    async execute({ command }, { agent }) {
      const [name, ...words] = command.split(' ')
      return COMMANDS[name](words, agent.session.header.cwd) || '(no output)'
    },
  })
}
