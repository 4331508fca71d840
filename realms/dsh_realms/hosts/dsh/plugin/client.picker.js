// The window picker, left of the model button.

/** @import { Part } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.picker.js',
  /** @param {any} take DSH's `require`. @returns {Part} */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useState } = take('react')
    const { Menu, Toast, Tooltip } = take('@deepseek-ai/dsh-client-ui-primitives')

    const texts = {
      en: {
        title: 'Context window',
        current: 'Context window: {size}',
        default: 'Default (follow model)',
        outsized: '{size} (larger than this model)',
        compacts: 'Compacts at {tokens} tokens',
        failed: 'The window was not changed. {cause}',
      },
      zh: {
        title: '上下文窗口',
        current: '上下文窗口：{size}',
        default: '默认（跟随模型）',
        outsized: '{size}（大于当前模型）',
        compacts: '在 {tokens} tokens 处压缩',
        failed: '窗口未更改。{cause}',
      },
    }

    const css = `
      .dsh-hooks-picker {
        height: 28px; padding: 0 8px; border: 0; border-radius: var(--dsw-radius-sm); outline: 0; background: none;
        color: var(--dsw-alias-label-secondary); font-size: 13px; line-height: 20px; white-space: nowrap;
        cursor: pointer;
        &:hover, &[aria-expanded=true] { background: var(--dsw-alias-interactive-bg-hover) }
      }
      .dsh-hooks-picker:focus-visible {
        box-shadow: 0 0 0 2px var(--dsw-focus-ring-color, var(--dsw-alias-state-business-primary));
      }
      .dsh-hooks-picker-seat { margin-right: -8px }
      .dsh-hooks-picker-menu { min-width: 220px; max-width: 300px }
      .dsh-hooks-picker-refused { white-space: normal; color: var(--dsw-alias-state-warn-label) }`

    /** @param {any} state @param {import('./client.js').Translate} t */
    function entriesOf({ base, override, presets, labels, compaction, refused }, t) {
      const sizes = [...new Set([...presets, ...(override ? [override] : [])])].sort((a, b) => b - a)
      const items = [
        { id: 'title', type: 'label', text: t('title') },
        { id: 'default', label: t('default') },
        ...sizes.map((size) => ({
          id: String(size),
          label: size > base ? t('outsized', { size: labels[size] }) : labels[size],
        })),
      ]
      const remarks = [
        compaction.threshold && t('compacts', { tokens: compaction.threshold.toLocaleString('en') }),
        refused && h('span', { className: 'dsh-hooks-picker-refused' }, refused),
      ]
      const footer = remarks.filter(Boolean).map((text, index) => ({ id: `remark-${index}`, type: 'label', text }))
      return { items, footer }
    }

    /** @type {Part['component']} */
    const component = (useRoute) =>
      function WindowPicker({ sessionId, t, useProjection }) {
        const { provider, model } = useProjection('modelSelection')?.next ?? {}
        const asked = { sessionId, ...(provider && model && { provider, model }) }
        const [open, setOpen] = useState(false)
        const [failure, setFailure] = useState('')
        const logged = useProjection('contextPressure')?.contextWindow
        const { data: state, post } = useRoute('dsh-window/api/state', asked, 3, [logged, open])
        useEffect(() => setOpen(false), [sessionId])
        if (!state?.effective) return null

        const selectedId = String(state.override ?? 'default')
        /** @param {string} id */
        function onSelect(id) {
          setOpen(false)
          if (id === selectedId && !state.refused) return
          post('dsh-window/api/set', { ...asked, window: id === 'default' ? null : Number(id) }).catch((error) =>
            setFailure(t('failed', { cause: error.message })),
          )
        }

        const size = state.labels[state.effective]
        const name = t('current', { size })
        const aria = { 'aria-label': name, 'aria-haspopup': 'menu', 'aria-expanded': open }
        const onClick = () => setOpen(!open)
        const button = h('button', { type: 'button', className: 'dsh-hooks-picker', ...aria, onClick }, size)
        return h(
          Fragment,
          null,
          h(Menu, {
            ...entriesOf(state, t),
            open,
            anchor: h(Tooltip, { label: t('title'), side: 'top', delayMs: 400, disabled: open }, button),
            selectedId,
            onSelect,
            onClose: () => setOpen(false),
            side: 'top',
            align: 'end',
            portal: true,
            className: 'dsh-hooks-picker-seat',
            listClassName: 'dsh-hooks-picker-menu',
          }),
          failure && h(Toast, { text: failure, holdMs: 6000, onDone: () => setFailure('') }),
        )
      }

    return { slot: 'conversation.input.right', texts, css, component }
  },
})
