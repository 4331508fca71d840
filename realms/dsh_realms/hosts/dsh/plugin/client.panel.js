// The context panel, opened from beside DSH's own meter under the composer. Text only ever becomes text nodes.

/** @import { Part, Route, Translate } from './client.js' */
/** @typedef {{data: any, t: Translate}} Shown */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.panel.js',
  /** @param {any} take DSH's `require`. @returns {Part} */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useRef, useState } = take('react')
    const { createPortal } = take('react-dom')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')

    /** English, then Chinese. */
    const phrases = {
      title: ['Context', '上下文'],
      'title.window': ['Context · window {number}', '上下文 · 第 {number} 个窗口'],
      'room.compacts': ['{tokens} tokens until compaction', '距压缩还有 {tokens} tokens'],
      'room.full': ['{tokens} tokens until the window is full', '距用满还有 {tokens} tokens'],
      'past.compacts': ['Compaction is due', '已到压缩点'],
      'past.full': ['The window is full', '窗口已满'],
      unknown: ["DSH does not know this model's window", 'DSH 不知道该模型的窗口大小'],
      reminder: ['Reminder', '提醒'],
      'point.window': ['Compaction (chosen window)', '压缩（所选窗口）'],
      'point.host': ["Compaction (DSH's rule)", '压缩（DSH 规则）'],
      'point.model': ["Model's limit", '模型上限'],
      parts: ['What fills it', '占用构成'],
      system: ['System and tools', '系统提示词与工具'],
      user: ['User', '用户'],
      context: ['Injected context', '注入的上下文'],
      assistant: ['Assistant', '助手'],
      tool: ['Tool results', '工具结果'],
      largest: ['Largest items', '最大的条目'],
      notes: ['Notes', '笔记'],
      'notes.some': ['latest {shown} of {total}', '最近 {shown} 条，共 {total} 条'],
      'notes.none': ['None yet.', '暂无。'],
      'source.model': ['Model', '模型'],
      'source.user': ['You', '你'],
      'source.auto': ['Automatic', '自动'],
      checkpoint: ['Checkpoint to carry over (optional)', '要带入新窗口的检查点（可选）'],
      newWindow: ['New window', '新窗口'],
      waiting: ['A new window opens at the next step.', '将在下一步开启新窗口。'],
    }
    const inColumn = (/** @type {number} */ column) =>
      Object.fromEntries(Object.entries(phrases).map(([key, both]) => [key, both[column]]))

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
        [data-kind=system] { --tint: var(--dsw-static-neutral-bluish-400) }
        [data-kind=user] { --tint: var(--dsw-static-green-500) }
        [data-kind=context] { --tint: #2fb8c6 }
        [data-kind=assistant] { --tint: var(--dsw-static-blue-450) }
        [data-kind=tool] { --tint: #a78bfa }
        [data-kind=reminder] { --tint: var(--dsw-alias-state-warn-primary) }
        [data-kind=point] { --tint: var(--dsw-alias-state-error-primary) }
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
        .lead { font-size: 14px; line-height: 22px; font-weight: 500; color: var(--dsw-alias-label-primary) }
        .lead[data-late=true], .waiting { color: var(--dsw-alias-state-warn-label) }
        .error { color: var(--dsw-alias-state-error-primary); overflow-wrap: anywhere }
        .share { width: 32px; text-align: right }
        .swatch { flex: none; width: 8px; height: 8px; border-radius: 2px; background: var(--tint) }
        .tick { flex: none; width: 2px; height: 10px; border-radius: 1px; background: var(--tint) }
        .legend { flex-wrap: wrap; justify-content: space-between; gap: 0 12px }
        .bar { position: relative; margin: 10px 0 8px }
        .bar .tick { position: absolute; top: -3px; height: 14px; translate: -100% }
        .fill {
          display: flex; height: 8px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2);
        }
        .fill > * { background: var(--tint) }
        .note {
          max-height: 200px; margin: 0 0 6px 14px; overflow-y: auto; white-space: pre-wrap; overflow-wrap: anywhere;
        }
        .chevron { flex: none; margin: 0 -2px }
        details[open] .chevron { rotate: 90deg }
        details[open] .first { visibility: hidden }
      }`

    const figure = (/** @type {number} */ tokens) => tokens.toLocaleString('en')
    const percent = (/** @type {number} */ share) => `${share * 100}%`
    /** @param {string} className @param {...unknown} children */
    const span = (className, ...children) => h('span', { className }, ...children)
    /** @param {string} className @param {string} kind @param {object} [style] */
    const tinted = (className, kind, style) => h('span', { key: kind, className, 'data-kind': kind, style })
    /** @param {string} title @param {string} aside @param {...unknown} children */
    const section = (title, aside, ...children) =>
      h('section', { 'aria-label': title }, h('h3', { className: 'row' }, span('grow', title), aside), ...children)

    /** @param {Shown} props */
    function Summary({ data, t }) {
      const { used, window, room, marks, parts } = data
      const ending = data.compacts ? 'compacts' : 'full'
      const lead = room === null ? t('unknown') : t(`${room > 0 ? 'room' : 'past'}.${ending}`, { tokens: figure(room) })
      const title = data.compactions ? t('title.window', { number: data.compactions + 1 }) : t('title')
      const total = `${data.estimated ? '~' : ''}${figure(used)}${window ? ` / ${figure(window)}` : ''}`
      const range = { 'aria-valuemin': 0, 'aria-valuemax': Math.max(window, used), 'aria-valuenow': used }
      const segment = (/** @type {any} */ part) => tinted('', part.kind, { width: percent(part.width) })
      /** @param {any} mark */
      const legend = ({ kind, tokens }) => {
        const name = t(kind === 'point' ? `point.${data.cause}` : kind)
        return h('li', { key: kind, className: 'row' }, tinted('tick', kind), span('dim', name), figure(tokens))
      }
      return h(
        'header',
        null,
        h('h3', { className: 'row' }, span('grow', title), span('strong', total)),
        h('p', { className: 'lead', 'data-late': data.pastReminder }, lead),
        h(
          'div',
          { className: 'bar', role: 'meter', 'aria-label': t('title'), ...range },
          h('div', { className: 'fill' }, parts.map(segment)),
          marks.map((/** @type {any} */ mark) => tinted('tick', mark.kind, { left: percent(mark.at) })),
        ),
        h('ul', { className: 'row legend' }, marks.map(legend)),
      )
    }

    /** @param {Shown} props */
    function Contents({ data, t }) {
      /** @param {any} item */
      const row = ({ kind, seq, label, preview, tokens, pct }) =>
        h(
          'li',
          { key: seq ?? kind, className: 'row', title: preview && `seq ${seq}: ${preview}` },
          tinted('swatch', kind),
          span('grow', h('bdi', null, label || t(kind)), preview && span('dim', ' · ', h('bdi', null, preview))),
          span('strong', figure(tokens)),
          span('dim share', pct ? `${pct}%` : '<1%'),
        )
      const parts = data.parts.filter((/** @type {any} */ part) => part.tokens > 0)
      return h(
        Fragment,
        null,
        parts.length > 0 && section(t('parts'), '', h('ul', null, parts.map(row))),
        data.largest?.length > 0 && section(t('largest'), '', h('ul', null, data.largest.map(row))),
      )
    }

    /** @param {Shown} props */
    function Notes({ data, t }) {
      const { latest, total, warnings } = data.notes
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
            `source.${source}` in phrases && span('', t(`source.${source}`)),
            h('bdi', { className: source === 'auto' ? 'grow first dim' : 'grow first strong' }, text),
            span('dim', ts ? new Date(ts).toLocaleString(document.documentElement.lang || undefined, format) : ''),
          ),
          h('p', { className: 'note strong' }, tag && h('bdi', { className: 'dim' }, `#${tag}\n`), text),
        )
      return section(
        t('notes'),
        total > latest.length ? t('notes.some', { shown: latest.length, total }) : '',
        latest.map(row),
        total + warnings.length === 0 && h('p', null, t('notes.none')),
        ...warnings.map((/** @type {string} */ warning) => h('p', { className: 'error' }, warning)),
      )
    }

    /** @param {Shown & {post: Route['post'], draft: [string, (text: string) => void]}} props */
    function NewWindow({ data, t, post, draft: [checkpoint, setCheckpoint] }) {
      const [busy, setBusy] = useState(false)
      const [failure, setFailure] = useState('')
      /** @param {Event} event */
      async function onSubmit(event) {
        event.preventDefault()
        setBusy(true)
        try {
          await post('dsh-hooks/api/new-window', { sessionId: data.sessionId, checkpoint })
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
        h('input', { value: checkpoint, onChange, placeholder: t('checkpoint'), 'aria-label': t('checkpoint') }),
        h(ui.Button, { type: 'submit', variant: 'primary', size: 'sm', disabled: busy }, t('newWindow')),
        data.newWindow.waiting && h('p', { className: 'waiting', role: 'status' }, t('waiting')),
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

    /** @type {Part['component']} */
    const component = (useRoute) =>
      function ContextPanel({ sessionId, t, useProjection }) {
        const [open, setOpen] = useState(false)
        const draft = useState('')
        const anchorRef = useRef(null)
        const pressure = useProjection('contextPressure')?.pressureTokens
        const query = { sessionId, details: String(open) }
        const { data, error, post } = useRoute('dsh-hooks/api/context', query, open ? 2 : 15, [pressure])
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
          h('button', { ...button, ...state, onClick: () => setOpen(!open) }, icon, t('title')),
          open &&
            h(
              Popover,
              { anchorRef, label: t('title'), close: () => setOpen(false) },
              h(Summary, { data, t }),
              error && h('section', { className: 'error', role: 'alert' }, error),
              h('div', { className: 'scroll' }, h(Contents, { data, t }), data.notes && h(Notes, { data, t })),
              data.newWindow && h(NewWindow, { data, t, post, draft }),
            ),
        )
      }

    return { slot: 'conversation.composer.dock', texts: { en: inColumn(0), zh: inColumn(1) }, css, component }
  },
})
