// The context panel, opened from beside DSH's own meter under the composer.

/** @import { SlotProps } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.panel.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useRef, useState } = take('react')
    const { createPortal } = take('react-dom')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { routes, widgets, usage, notes, memory, history } = take('dsh-hooks').parts
    const { chevron, Form, iconButton, Opening, plain, problem, span, Waiting } = widgets

    const css = `
      .dsh-hooks-panel-button {
        display: inline-flex; flex: none; align-items: center; gap: 6px; padding: 1px 8px; border: 0; background: none;
        border-radius: var(--dsw-radius-sm); color: var(--dim); white-space: nowrap;
        cursor: pointer;
        font: inherit; font-size: var(--dsh-content-font-size-secondary, 13px); line-height: 20px;
        &:hover, &[aria-expanded=true] {
          background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-secondary);
        }
        &[data-late=true] { color: var(--warning) }
      }
      .dsh-hooks-panel {
        position: fixed; z-index: 1100; display: flex; flex-direction: column; outline: 0; container-type: inline-size;
        background: var(--dsw-alias-bg-layer-2); /* a menu is translucent, which small figures cannot afford */
        --width: min(760px, 100vw - 24px);
        width: var(--width); max-height: calc(100vh - 72px); border-radius: var(--dsw-radius-lg);
        --dsw-elevation-stroke-color: var(--dsw-alias-border-l1); box-shadow: var(--dsw-elevation-prominent);
        color: var(--dsw-alias-label-secondary); font-size: 12px; line-height: 20px;
        --line: .5px solid var(--dsw-alias-border-l2);
        header, section, footer, .layer { padding: 10px 14px }
        header { padding: 12px 14px 6px }
        section + section, footer, .body, .side + .side { border-top: var(--line) }
        .lead[data-late=true] { color: var(--warning) }
        .search { margin: 4px 14px 10px }
        .body { position: relative; display: flex; flex: 0 1 auto; min-height: 0 }
        .body > :has(~ .layer) { visibility: hidden }
        .scroll { flex: 1; min-width: 0; overflow-y: auto }
        .sides { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; min-height: 280px }
        .layer { position: absolute; inset: 0; display: flex; flex-direction: column; gap: 4px; padding-bottom: 0 }
        .layer .scroll { margin: 0 -14px; padding: 0 14px 10px }
        .next { width: 100% }
        @container (min-width: 600px) {
          .sides { grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); align-content: stretch }
          .side + .side { border-top: 0; border-left: var(--line) }
        }
        .side:empty { display: none }
      }`

    /** A text that covers the panel's body. Going back returns the keyboard to what opened it. @param {any} props */
    function Layer({ title, words, back, opener, children }) {
      const textRef = useRef(null)
      useEffect(() => {
        textRef.current.focus()
        return () => opener.focus()
      }, [])
      const backButton = iconButton(words.back, ui.IconChevronLeftOutlineRegular, back)
      return h(
        'div',
        { className: 'layer' },
        h('div', { className: 'row' }, backButton, span('grow', title)),
        h('div', { ref: textRef, className: 'scroll', tabIndex: 0, role: 'region', 'aria-label': title }, children),
      )
    }

    /** The panel's frame. It lies at the end of the page, so Tab past either end returns to its button. @param {any} props */
    function Popover({ anchorRef, label, close, leave, onEscape, children }) {
      const panelRef = useRef(null)
      const above = { side: 'top', align: 'end', gap: 8, margin: 12 }
      const place = ui.useAnchoredPosition({ open: true, anchorRef, panelRef, ...above })
      ui.useDismissOnOutsidePointer(anchorRef, true, close, panelRef)
      useEffect(() => void (place && panelRef.current.focus()), [Boolean(place)])
      useEffect(() => {
        /** @param {KeyboardEvent} event */
        function onKeyDown(event) {
          if (event.key !== 'Escape' || event.isComposing) return
          event.preventDefault() // or the same key would count towards stopping the turn
          onEscape()
        }
        document.addEventListener('keydown', onKeyDown, true)
        return () => document.removeEventListener('keydown', onKeyDown, true)
      })
      const { right } = anchorRef.current.getBoundingClientRect()
      const centred = `clamp(12px, ${right}px - var(--width) / 2, 100vw - 12px - var(--width))`
      const style = place ? { ...place, left: centred } : { visibility: 'hidden', left: 0, top: 0 }
      const props = { ref: panelRef, role: 'dialog', 'aria-label': label, tabIndex: -1, style }
      const surface = h(ui.MenuSurface, { ...props, className: 'dsh-hooks dsh-hooks-panel' }, children)
      const exit = h('span', { className: 'dsh-hooks-unseen', tabIndex: 0, onFocus: leave, style: { top: 0 } })
      return createPortal(h(Fragment, null, exit, surface, exit), document.body)
    }

    /** The open panel. Escape closes the text that is open, then the search, and then the panel. @param {any} props */
    function Panel({ view, error, asked, drafts, anchorRef, close }) {
      const { words } = view
      const project = memory.useMemory(asked)
      const [typed, setTyped] = useState('')
      const [query, setQuery] = useState('')
      const [searches, setSearches] = useState(0)
      const [layer, setLayer] = useState(null)
      /** @param {string} title @param {unknown} children */
      const cover = (title, children) => setLayer({ title, children, opener: document.activeElement })
      const openHit = (/** @type {any} */ hit) => cover(hit.label, h(history.HitText, { asked, hit, words }))
      const openAll = () => cover(words.notes, h(notes.AllNotes, { asked, words }))
      /** @param {number | null} window @param {string} title */
      const openWindow = (window, title) => cover(title, h(Opening, { asked, window }))
      /** @param {string} text @param {boolean} [afresh] */
      function search(text, afresh) {
        if (afresh || text !== query) setLayer(null)
        if (afresh) setSearches(searches + 1)
        setQuery(text)
      }
      function leave() {
        close()
        anchorRef.current.focus()
      }
      function onEscape() {
        if (layer) return setLayer(null)
        if (typed || query) {
          setTyped('')
          return setQuery('')
        }
        leave()
      }

      const onClick = () => openWindow(null, words.next)
      const next = plain('row next strong', { onClick }, span('grow', words.next), chevron)
      const kept = h(
        'div',
        { className: 'side' },
        view.notes && h(notes.Pins, { ...view, asked, draft: drafts.pin, keep: project.data?.words.keepPin }),
        h(memory.Memory, { memory: project, asked, draft: drafts.entry }),
        view.notes && h(notes.Notes, { ...view, openAll }),
        view.hasBrief && h('section', null, next),
      )
      const chart = h(usage.Chart, { ...view, openWindow })
      const used = h('div', { className: 'side' }, h(usage.Contents, view), chart, h(usage.Cost, { ...view, asked }))
      const hits = h('div', { className: 'scroll' }, h(history.Hits, { key: searches, asked, query, words, openHit }))
      /** @param {string} checkpoint */
      const send = (checkpoint) => routes.post('dsh-hooks/api/new-window', { ...asked, checkpoint })
      const form = { hint: words.checkpoint, action: words.newWindow, variant: 'primary', draft: drafts.checkpoint }
      const waiting = view.newWindow?.waiting && h(Waiting, { asked, words })
      return h(
        Popover,
        { anchorRef, label: words.title, close, leave, onEscape },
        h(usage.Summary, view),
        h(history.SearchBox, { words, draft: [typed, setTyped], search }),
        h(
          'div',
          { className: 'body' },
          h('div', { className: 'scroll' }, h('div', { className: 'sides' }, kept, used)),
          query && h('div', { className: 'layer' }, hits),
          layer && h(Layer, { ...layer, words, back: () => setLayer(null) }),
        ),
        error && h('footer', { role: 'group' }, problem(error)),
        view.newWindow && h('footer', { role: 'group' }, h(Form, { ...form, send }, waiting)),
      )
    }

    /** The button. It keeps what was typed into the panel while that is closed. @param {SlotProps} props */
    function PanelButton({ sessionId, t, useProjection }) {
      const [open, setOpen] = useState(false)
      const drafts = { checkpoint: useState(''), pin: useState(''), entry: useState('') }
      const anchorRef = useRef(null)
      const pressure = useProjection('contextPressure')?.pressureTokens
      const asked = { sessionId, language: t('language') }
      const query = { ...asked, details: open }
      const { data: view, error } = routes.useRoute('dsh-hooks/api/context', query, open ? 2 : 15, [pressure])
      useEffect(() => setOpen(false), [Boolean(view)])
      if (!view) return null

      const button = { ref: anchorRef, type: 'button', className: 'dsh-hooks-panel-button' }
      const icon = h(ui.IconContextInjectionOutlineRegular, { size: 14 })
      const state = { 'aria-haspopup': 'dialog', 'aria-expanded': open, 'data-late': view.pastReminder }
      return h(
        Fragment,
        null,
        h('button', { ...button, ...state, onClick: () => setOpen(!open) }, icon, view.words.title),
        open && h(Panel, { view, error, asked, drafts, anchorRef, close: () => setOpen(false) }),
      )
    }

    const Button = (/** @type {SlotProps} */ props) => h(PanelButton, { ...props, key: props.sessionId })
    return { css, Button, slots: { 'conversation.composer.dock': Button } }
  },
})
