// Small pieces and styles that the panel, the marks and the notices share.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.widgets.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useState } = take('react')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { post, usePages } = take('dsh-hooks').parts.routes

    // DSH's own faint, blue, amber and red have too little contrast for small text, so each is mixed with the text's.
    const css = `[class*=dsh-hooks] {
      --dim: color-mix(in srgb, var(--dsw-alias-label-tertiary) 65%, var(--dsw-alias-label-primary));
      --link: color-mix(in srgb, var(--dsw-alias-link) 75%, var(--dsw-alias-label-primary));
      --warning: color-mix(in srgb, var(--dsw-alias-state-warn-label) 65%, var(--dsw-alias-label-primary));
      --error: color-mix(in srgb, var(--dsw-alias-state-error-primary) 75%, var(--dsw-alias-label-primary));
    }
    .dsh-hooks-unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
    .dsh-hooks {
      font-variant-numeric: tabular-nums;
      h3, p, ul { margin: 0; padding: 0; font: inherit; list-style: none }
      summary, .plain { cursor: pointer; border-radius: var(--dsw-radius-sm) }
      summary, .plain, [tabindex='0'] {
        outline: 0;
        &:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -2px }
      }
      .plain { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-align: start }
      :is(summary, .plain):hover { background: var(--dsw-alias-interactive-bg-hover) }
      .link { color: var(--link) }
      .more { margin: 6px 0 }
      .icon { display: grid; flex: none; place-items: center; width: 20px; height: 20px }
      .row { display: flex; align-items: center; gap: 6px; white-space: nowrap }
      .grow { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis }
      .dim, h3 { color: var(--dim) }
      .strong { color: var(--dsw-alias-label-primary) }
      .warning { color: var(--warning) }
      .error { color: var(--error); overflow-wrap: anywhere }
      .text { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext }
      .label { margin-bottom: 4px; color: var(--dsw-alias-label-secondary); font-weight: 600 }
      .text + h3 { margin-top: 12px }
      svg { flex: none }
      details[open] > summary .chevron { rotate: 90deg }
      form { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 8px }
      form :is(p, .waiting) { flex-basis: 100% }
      input, textarea {
        flex: 1; min-width: 0; min-height: 28px; max-height: 120px; box-sizing: border-box; padding: 3px 8px;
        font: inherit; outline: 0; field-sizing: content; resize: none;
        border: 1px solid var(--dsw-alias-border-l2); border-radius: var(--dsw-radius-sm); background: none;
        color: var(--dsw-alias-label-primary);
        &:focus { border-color: var(--dsw-alias-state-business-primary) }
        &::placeholder { color: var(--dim) }
      }
    }`

    /** @param {string} className @param {...unknown} children */
    const span = (className, ...children) => h('span', { className }, ...children)
    /** @param {string} title @param {unknown} aside @param {...unknown} children */
    const section = (title, aside, ...children) =>
      h('section', { 'aria-label': title }, h('h3', { className: 'row' }, span('grow', title), aside), ...children)
    /** A button with no frame. @param {string} className @param {object} props @param {...unknown} children */
    const plain = (className, props, ...children) =>
      h('button', { type: 'button', className: `plain ${className}`, ...props }, ...children)
    /** @param {string} name @param {unknown} icon @param {() => void} onClick */
    const iconButton = (name, icon, onClick) =>
      plain('icon dim', { 'aria-label': name, title: name, onClick }, h(icon, { size: 14 }))
    /** @param {string} [text] */
    const problem = (text) => text && h('p', { key: text, className: 'error', role: 'alert' }, text)
    const chevron = h(ui.IconChevronRightOutlineRegular, { size: 12, className: 'dim chevron' })
    /** Spell a time briefly, in the page's language. @param {number} milliseconds */
    function when(milliseconds) {
      const time = new Date(milliseconds)
      /** @type {Intl.DateTimeFormatOptions} */
      const day = time.toDateString() === new Date().toDateString() ? {} : { month: 'short', day: 'numeric' }
      const language = document.documentElement.lang || undefined
      const spelled = time.toLocaleString(language, { ...day, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
      return milliseconds ? spelled : ''
    }

    /**
     * One field and its button. As in the composer, Enter sends and Shift+Enter breaks the line. The text stays if
     * `send` fails, and the cause is shown. @param {any} props
     */
    function Form({ hint, action, variant, draft: [text, setText], send, children }) {
      const [busy, setBusy] = useState(false)
      const [failure, setFailure] = useState('')
      /** @param {Event} event */
      async function onSubmit(event) {
        event.preventDefault()
        if (busy) return
        setBusy(true)
        try {
          await send(text)
          setText('')
          setFailure('')
        } catch (error) {
          setFailure(/** @type {Error} */ (error).message)
        }
        setBusy(false)
      }
      const onChange = (/** @type {any} */ event) => setText(event.target.value)
      /** @param {any} event */
      const onKeyDown = (event) => event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing && onSubmit(event)
      return h(
        'form',
        { onSubmit },
        h('textarea', { value: text, onChange, onKeyDown, rows: 1, placeholder: hint, 'aria-label': hint }),
        h(ui.Button, { type: 'submit', variant, size: 'sm' }, action),
        children,
        problem(failure),
      )
    }

    /** Says that a request for a new window is waiting, and offers to cancel it. @param {any} props */
    function Waiting({ asked, words }) {
      const [failure, setFailure] = useState('')
      const failed = (/** @type {Error} */ error) => setFailure(error.message)
      const onClick = () => post('dsh-hooks/api/new-window/cancel', asked).catch(failed)
      const status = h('span', { className: 'warning', role: 'status' }, words.waiting)
      return h('div', { className: 'waiting' }, status, ' ', plain('link', { onClick }, words.cancel), problem(failure))
    }

    /** The texts with which a window began, or with no `window` would begin now. @param {any} props */
    function Opening({ asked, window }) {
      const { pages, error } = usePages('dsh-hooks/api/opening', { ...asked, window })
      /** Our own lines are dimmed, so that what they quote stands out. @param {any} opening */
      function block({ label, text, ours }) {
        const draw = (/** @type {string} */ line, /** @type {number} */ number) =>
          ours.includes(number) ? span('dim', line) : line
        const lines = h('p', { className: 'text strong' }, ...text.split(/(?<=\n)/).map(draw))
        return h(Fragment, { key: label }, h('h3', { className: 'label' }, label), lines)
      }
      return h(Fragment, null, pages[0]?.texts.map(block), problem(error))
    }

    return { css, chevron, Form, iconButton, Opening, plain, problem, section, span, Waiting, when }
  },
})
