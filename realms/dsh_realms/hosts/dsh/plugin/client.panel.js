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
    const { post, useRoute } = take('dsh-hooks').parts.routes
    const { span, section, Summary, Contents } = take('dsh-hooks').parts.usage

    const css = `
      .dsh-hooks-panel-button {
        display: inline-flex; flex: none; align-items: center; gap: 6px; padding: 1px 8px; border: 0; background: none;
        border-radius: var(--dsw-radius-sm); color: var(--dsw-alias-label-tertiary); white-space: nowrap;
        cursor: pointer;
        font: inherit; font-size: var(--dsh-content-font-size-secondary, 13px); line-height: 20px;
        &:hover, &[aria-expanded=true] {
          background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-secondary);
        }
        &[data-late=true] { color: var(--dsw-alias-state-warn-label) }
      }
      .dsh-hooks-panel {
        position: fixed; z-index: 1100; display: flex; flex-direction: column; outline: 0;
        background: var(--dsw-alias-bg-layer-2); /* a menu is translucent, which small figures cannot afford */
        width: min(400px, 100vw - 24px); max-height: calc(100vh - 72px); border-radius: var(--dsw-radius-lg);
        --dsw-elevation-stroke-color: var(--dsw-alias-border-l1); box-shadow: var(--dsw-elevation-prominent);
        color: var(--dsw-alias-label-secondary); font-size: 12px; line-height: 20px; font-variant-numeric: tabular-nums;
        h3, p, ul { margin: 0; padding: 0; font: inherit; list-style: none }
        header, section, form { padding: 10px 14px }
        header { padding-top: 12px }
        section, form { border-top: .5px solid var(--dsw-alias-border-l2) }
        form { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 8px }
        form p { flex-basis: 100% }
        input {
          flex: 1; min-width: 0; height: 28px; box-sizing: border-box; padding: 0 8px; font: inherit; outline: 0;
          border: 1px solid var(--dsw-alias-border-l2); border-radius: var(--dsw-radius-sm); background: none;
          color: var(--dsw-alias-label-primary);
          &:focus { border-color: var(--dsw-alias-state-business-primary) }
          &::placeholder { color: var(--dsw-alias-label-caption) }
        }
        summary { cursor: pointer }
        .scroll { min-height: 0; overflow-y: auto }
        .row { display: flex; align-items: center; gap: 6px; white-space: nowrap }
        .grow { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis }
        .dim, h3 { color: var(--dsw-alias-label-tertiary) }
        .strong { color: var(--dsw-alias-label-primary) }
        .lead[data-late=true], .waiting { color: var(--dsw-alias-state-warn-label) }
        .error { color: var(--dsw-alias-state-error-primary); overflow-wrap: anywhere }
        .note {
          max-height: 200px; margin: 0 0 6px 14px; overflow-y: auto; white-space: pre-wrap; overflow-wrap: anywhere;
        }
        .chevron { flex: none; margin: 0 -2px }
        details[open] .chevron { rotate: 90deg }
        details[open] .first { visibility: hidden }
      }`

    /** @param {any} view */
    function Notes({ notes: { latest, total, warnings }, words }) {
      /** @type {Intl.DateTimeFormatOptions} */
      const format = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' }
      /** @param {any} note */
      const row = ({ number, ts, source, tag, text }) =>
        h(
          'details',
          { key: number },
          h(
            'summary',
            { className: 'row' },
            h(ui.IconChevronRightOutlineRegular, { size: 12, className: 'dim chevron' }),
            words[`by.${source}`],
            h('bdi', { className: source === 'auto' ? 'grow first dim' : 'grow first strong' }, text),
            span('dim', ts ? new Date(ts).toLocaleString(document.documentElement.lang || undefined, format) : ''),
          ),
          h('p', { className: 'note strong' }, tag && h('bdi', { className: 'dim' }, `#${tag}\n`), text),
        )
      return section(
        words.notes,
        words.someNotes,
        latest.map(row),
        total + warnings.length === 0 && h('p', null, words.noNotes),
        ...warnings.map((/** @type {string} */ warning) => h('p', { className: 'error' }, warning)),
      )
    }

    /** @param {any} props */
    function NewWindow({ data: { words, newWindow }, asked, draft: [checkpoint, setCheckpoint] }) {
      const [busy, setBusy] = useState(false)
      const [failure, setFailure] = useState('')
      /** @param {Event} event */
      async function onSubmit(event) {
        event.preventDefault()
        setBusy(true)
        try {
          await post('dsh-hooks/api/new-window', { ...asked, checkpoint })
          setCheckpoint('')
          setFailure('')
        } catch (error) {
          setFailure(/** @type {Error} */ (error).message)
        }
        setBusy(false)
      }
      const onChange = (/** @type {any} */ event) => setCheckpoint(event.target.value)
      return h(
        'form',
        { onSubmit },
        h('input', { value: checkpoint, onChange, placeholder: words.checkpoint, 'aria-label': words.checkpoint }),
        h(ui.Button, { type: 'submit', variant: 'primary', size: 'sm', disabled: busy }, words.newWindow),
        newWindow.waiting && h('p', { className: 'waiting', role: 'status' }, words.waiting),
        failure && h('p', { className: 'error', role: 'alert' }, failure),
      )
    }

    /** @param {{anchorRef: any, label: string, close: () => void, children: unknown}} props */
    function Popover({ anchorRef, label, close, children }) {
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
          close()
          anchorRef.current.focus()
        }
        document.addEventListener('keydown', onKeyDown, true)
        return () => document.removeEventListener('keydown', onKeyDown, true)
      })
      const style = place ?? { visibility: 'hidden', left: 0, top: 0 }
      const props = { ref: panelRef, className: 'dsh-hooks-panel', role: 'dialog', 'aria-label': label, tabIndex: -1 }
      return createPortal(h(ui.MenuSurface, { ...props, style }, children), document.body)
    }

    /** @param {SlotProps} props */
    function ContextPanel({ sessionId, t, useProjection }) {
      const [open, setOpen] = useState(false)
      const draft = useState('')
      const anchorRef = useRef(null)
      const pressure = useProjection('contextPressure')?.pressureTokens
      const asked = { sessionId, language: t('language') }
      const { data, error } = useRoute('dsh-hooks/api/context', { ...asked, details: open }, open ? 2 : 15, [pressure])
      useEffect(() => {
        setOpen(false)
        draft[1]('')
      }, [sessionId])
      if (!data) return null

      const button = { ref: anchorRef, type: 'button', className: 'dsh-hooks-panel-button' }
      const icon = h(ui.IconContextInjectionOutlineRegular, { size: 14 })
      const state = { 'aria-haspopup': 'dialog', 'aria-expanded': open, 'data-late': data.pastReminder }
      return h(
        Fragment,
        null,
        h('button', { ...button, ...state, onClick: () => setOpen(!open) }, icon, data.words.title),
        open &&
          h(
            Popover,
            { anchorRef, label: data.words.title, close: () => setOpen(false) },
            h(Summary, data),
            error && h('section', { className: 'error', role: 'alert' }, error),
            h('div', { className: 'scroll' }, h(Contents, data), data.notes && h(Notes, data)),
            data.newWindow && h(NewWindow, { data, asked, draft }),
          ),
      )
    }

    return { css, slots: { 'conversation.composer.dock': ContextPanel } }
  },
})
