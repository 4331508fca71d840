// The part of the panel that lists what is remembered for the project, and offers to continue its latest session.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.memory.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, useRef, useState } = take('react')
    const { post, useRoute } = take('dsh-hooks').parts.routes
    const { Form, plain, problem, section, span } = take('dsh-hooks').parts.widgets
    const API = 'dsh-hooks/api/memory'

    const css = `.dsh-hooks-panel {
      .entry + .entry { margin-top: 4px }
      .entry .text { max-height: 100px; overflow-y: auto }
      .entry textarea { flex-basis: 100% }
      .continue { max-width: 100%; margin-top: 6px; overflow-wrap: anywhere }
    }`

    /** The project's memory as `data`, which is null while its hook is off. @param {any} asked */
    const useMemory = (asked) => useRoute(API, asked, 4)

    /** An entry. It is removed from its editor, so that a stray click loses nothing. @param {any} props */
    function Entry({ entry: { number, text, about }, words, send }) {
      const [draft, setDraft] = useState(null)
      const row = useRef(null)
      /** The editor is about to go, so the keyboard stays on its entry. */
      function close() {
        row.current?.focus()
        setDraft(null)
      }
      const item = { ref: row, className: 'entry', tabIndex: -1 }
      const name = `${words.change} #${number}`
      if (draft === null) {
        const change = plain('link', { 'aria-label': name, onClick: () => setDraft(text) }, words.edit)
        const heading = h('div', { className: 'row' }, span('grow dim', `#${number} · ${about}`), change)
        return h('li', item, heading, h('p', { className: 'text strong' }, text))
      }
      const onChange = (/** @type {any} */ event) => setDraft(event.target.value)
      const save = () => send('write', { number, text: draft }).then((/** @type {boolean} */ done) => done && close())
      return h(
        'li',
        item,
        h(
          'form',
          null,
          h('textarea', { value: draft, onChange, rows: 2, autoFocus: true, 'aria-label': name }),
          plain('link', { onClick: save }, words.save),
          plain('link', { onClick: close }, words.cancel),
          plain('error', { onClick: () => send('remove', { number }) }, words.remove),
        ),
      )
    }

    /** @param {any} props */
    function Memory({ memory: { data, error }, asked, draft }) {
      const [failure, setFailure] = useState('')
      if (!data) return null
      const { entries, earlier, words } = data
      /** Returns whether it worked. @param {string} route @param {object} body */
      async function send(route, body) {
        const answer = await post(`${API}/${route}`, { ...asked, ...body }).catch((/** @type {Error} */ cause) => cause)
        setFailure(answer.ok ? '' : answer.message)
        return Boolean(answer.ok)
      }
      const rows = entries.map((/** @type {any} */ entry) => h(Entry, { key: entry.number, entry, words, send }))
      const add = (/** @type {string} */ text) => post(`${API}/write`, { ...asked, text })
      const onClick = () => send('continue', { earlier: earlier.id })
      return section(
        words.title,
        '',
        h('ul', null, rows),
        [data.problem, failure, error].map(problem),
        h(Form, { hint: words.hint, action: words.remember, variant: 'outline', draft, send: add }),
        earlier && plain('link continue', { onClick }, earlier.label),
        words.continues && h('p', { className: 'continue', role: 'status' }, words.continues),
      )
    }

    return { css, Memory, useMemory }
  },
})
