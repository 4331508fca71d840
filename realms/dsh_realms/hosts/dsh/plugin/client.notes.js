// The part of the panel that lists the pins and the notes.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.notes.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useRef, useState } = take('react')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { post, usePages } = take('dsh-hooks').parts.routes
    const { chevron, Form, iconButton, plain, problem, section, span, when } = take('dsh-hooks').parts.widgets

    const css = `.dsh-hooks-panel {
      .pin { align-items: start }
      .pin .text { display: block; max-height: 100px; overflow-y: auto }
      .pin .removed { text-decoration: line-through }
      .pin > svg { margin-top: 4px }
      section form { margin-top: 6px }
      .note { max-height: 200px; margin: 0 0 6px 18px; overflow-y: auto }
      details[open] .first { visibility: hidden }
    }`

    /**
     * A removed pin keeps its row, with a button to undo, until the panel closes. So no other pin's cross moves under
     * the pointer. @param {any} props
     */
    function Pins({ notes, words, asked, draft, keep }) {
      const [failure, setFailure] = useState('')
      const [removals, setRemovals] = useState([])
      const field = useRef(null)
      /** @param {any} removal */
      const drop = (removal) => setRemovals((/** @type {any[]} */ all) => all.filter((each) => each !== removal))
      /** The button is about to go, so the keyboard moves on to the field. @param {string} route @param {any} pin */
      function change(route, { number }) {
        field.current.querySelector('textarea').focus()
        setFailure('')
        return post(`dsh-hooks/api/${route}`, { ...asked, number })
      }
      /** @param {any} pin */
      function unpin(pin) {
        const removal = { ...pin, sessionId: asked.sessionId }
        removal.sent = change('unpin', pin).catch((/** @type {Error} */ error) => {
          setFailure(error.message)
          drop(removal)
        })
        setRemovals([...removals, removal])
      }
      /** @param {any} removal */
      const undo = (removal) =>
        removal.sent
          .then(() => change('repin', removal))
          .then(
            () => drop(removal),
            (/** @type {Error} */ error) => setFailure(error.message),
          )
      /** @param {any} pin */
      const remember = (pin) =>
        change('memory/keep-pin', pin).catch((/** @type {Error} */ error) => setFailure(error.message))
      /** @param {any} pin */
      const controls = (pin) =>
        pin.sent
          ? [plain('link', { onClick: () => undo(pin) }, words.undo), span('icon')]
          : [
              span('dim', `#${pin.number} · ${words[`by.${pin.source}`]}`),
              keep && iconButton(`${keep}: #${pin.number}`, ui.IconPlusOutlineRegular, () => remember(pin)),
              iconButton(`${words.unpin} #${pin.number}`, ui.IconCloseOutlineRegular, () => unpin(pin)),
            ]
      /** @param {any} pin */
      const row = (pin) =>
        h(
          'li',
          { key: pin.number, className: 'row pin' },
          h(ui.IconPinOutlineRegular, { size: 12, className: 'dim' }),
          span(pin.sent ? 'grow text dim removed' : 'grow text strong', pin.text),
          ...controls(pin),
        )
      const removed = removals.filter((/** @type {any} */ each) => each.sessionId === asked.sessionId)
      const byNumber = new Map([...notes.pins, ...removed].map((pin) => [pin.number, pin]))
      const send = (/** @type {string} */ text) => post('dsh-hooks/api/pin', { ...asked, text })
      const form = h(Form, { hint: words.pinHint, action: words.pin, variant: 'outline', draft, send })
      const list = h('ul', null, [...byNumber.values()].sort((a, b) => a.number - b.number).map(row))
      return section(words.pins, '', list, problem(failure), h('div', { ref: field }, form))
    }

    /** A note's first line, which unfolds to its text. @param {any} props */
    function Note({ note: { ts, source, tag, text, kept }, words }) {
      const author = [words[`tag.${tag}`], words[`by.${source}`]].filter(Boolean).join(' · ')
      const first = h('bdi', { className: kept ? 'grow first strong' : 'grow first dim' }, text)
      return h(
        'details',
        null,
        h('summary', { className: 'row' }, chevron, author, first, span('dim', when(ts))),
        h('p', { className: 'note text strong' }, tag && h('bdi', { className: 'dim' }, `#${tag}\n`), text),
      )
    }

    /** @param {any[]} notes @param {object} words */
    const rows = (notes, words) => notes.map((note) => h(Note, { key: note.number, note, words }))

    /** The first few notes, and a button for all of them if there are more. @param {any} props */
    function Notes({ notes: { latest, total, warnings }, words, openAll }) {
      const none = total + warnings.length === 0 && h('p', null, words.noNotes)
      const all = words.allNotes && plain('link', { onClick: openAll }, words.allNotes)
      return section(words.notes, all, rows(latest, words), none, warnings.map(problem))
    }

    /** @param {any} props */
    function AllNotes({ asked, words }) {
      const { pages, error, more } = usePages('dsh-hooks/api/notes', asked)
      const offset = pages.at(-1)?.next_offset
      const notes = pages.flatMap((/** @type {any} */ page) => page.notes)
      const button = offset && plain('link more', { onClick: () => more({ offset }) }, words.more)
      return h(Fragment, null, rows(notes, words), button, problem(error))
    }

    return { css, AllNotes, Notes, Pins }
  },
})
