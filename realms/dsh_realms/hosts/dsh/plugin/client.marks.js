// The marks in the conversation: one where each window began, and under a turn whatever else happened in it.
// They hang on events that DSH logs anyway, so they are there after a reload and add nothing to the log.

/** @import { SlotProps } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.marks.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, useState } = take('react')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { useRoute } = take('dsh-hooks').parts.routes
    const { chevron, Opening, span } = take('dsh-hooks').parts.widgets

    const css = `.dsh-hooks-mark {
      color: var(--dim);
      font-size: var(--dsh-content-font-size-secondary, 13px); line-height: 24px;
      .line { display: flex; align-items: baseline; gap: 6px }
      .line > svg { align-self: start; margin-top: 5px }
      .line > .chevron { margin-top: 6px }
      .title { color: var(--dsw-alias-label-secondary); font-weight: 500 }
      .title.warning { color: var(--warning) }
      .fact { display: inline-block }
      summary { width: fit-content }
      .cause { margin-left: 20px }
      .opening {
        max-height: 360px; margin-top: 6px; padding: 10px 14px; overflow-y: auto; line-height: 20px;
        border-radius: var(--dsw-radius-md); background: var(--dsw-alias-markdown-code-block);
      }
    }`

    /** @param {any} props */
    function Mark({ mark: { title, facts, cause, window, warns }, asked }) {
      const calm = window || !warns
      const [open, setOpen] = useState(false)
      const icon = h(calm ? ui.IconContextInjectionOutlineRegular : ui.IconWarningOutlineRegular, {
        size: 14,
        className: calm ? '' : 'warning',
      })
      const said = facts.flatMap((/** @type {string} */ fact) => [' · ', span('fact', fact)])
      const line = span('', span(calm ? 'title' : 'title warning', title), ...said)
      const opening = { className: 'opening', tabIndex: 0, role: 'region', 'aria-label': title }
      const onToggle = (/** @type {any} */ event) => setOpen(event.target.open)
      const unfolded = open && h('div', opening, h(Opening, { asked, window }))
      return h(
        'div',
        { className: 'dsh-hooks dsh-hooks-mark' },
        window
          ? h('details', { onToggle }, h('summary', { className: 'line' }, icon, line, chevron), unfolded)
          : h('p', { className: 'line' }, icon, line),
        cause && h('p', { className: 'cause text' }, cause),
      )
    }

    /**
     * Give the route's answer, with the marks drawn that stand at a seq, or with null those of the running turn.
     * @param {SlotProps} props @param {number | null} at
     */
    function useMarks({ sessionId, t, useProjection }, at) {
      const asked = { sessionId, language: t('language') }
      const pressure = useProjection('contextPressure')?.pressureTokens
      const { marks = [], ...state } = useRoute('dsh-hooks/api/marks', asked, 4, [pressure]).data ?? {}
      const drawn = marks
        .filter((/** @type {any} */ mark) => mark.at === at)
        .map((/** @type {any} */ mark, /** @type {number} */ key) => h(Mark, { key, mark, asked }))
      return { ...state, drawn }
    }

    /** Gives each compaction that succeeded a row in the chat, outside the steps that DSH folds away. */
    const rows = {
      kind: 'dsh-hooks',
      target: 'chat',
      match: (/** @type {any} */ { type, seq, data }) =>
        type === 'compaction/end' && !data.error ? { id: String(seq), role: 'start' } : null,
      start: () => ({}),
      update: () => ({}),
      /** @param {any} context */
      buildViewNode({ key, id, start }) {
        const place = { anchorSeq: Number(id), location: start.location, groupTree: 'turn' }
        return { key, id, kind: 'dsh-hooks', target: 'chat', visibility: 'visible', data: {}, ...place }
      },
    }

    return {
      css,
      useMarks,
      slots: {
        'conversation.chat.node': (/** @type {any} */ props) => useMarks(props, props.node.anchorSeq).drawn,
        'conversation.chat.turnTail': (/** @type {any} */ props) => useMarks(props, props.turn.end?.seq).drawn,
      },
      apply: (/** @type {any} */ ctx) =>
        ctx.inject(['uiConversation'], (/** @type {any} */ inner) => void inner.uiConversation.events.register(rows)),
    }
  },
})
