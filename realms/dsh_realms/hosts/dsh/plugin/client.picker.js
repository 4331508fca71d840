// The window picker, left of the model button.

/** @import { SlotProps } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.picker.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useState } = take('react')
    const { Menu, Toast, Tooltip } = take('@deepseek-ai/dsh-client-ui-primitives')
    const { post, useRoute, WORDS } = take('dsh-hooks').parts.routes
    const { span } = take('dsh-hooks').parts.widgets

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
      .dsh-hooks-picker-menu {
        min-width: 220px; max-width: 300px; background: var(--dsw-alias-bg-layer-2);
        .remark, .warning { display: block; white-space: normal; font-size: 12px; color: var(--dim) }
        .warning { color: var(--warning) }
        .estimate { margin-left: 8px; color: var(--dim) }
      }`

    /** Give what the session would have cost in each window of the menu, while that is open. @param {any} props */
    function Estimates({ asked, entries, onAnswer }) {
      const sizes = [...new Set(entries.map((/** @type {any} */ entry) => entry.size))].join()
      const { data } = useRoute('dsh-hooks/api/estimates', { sessionId: asked.sessionId, language: asked.language, sizes }, 30)
      useEffect(() => onAnswer(data), [data])
      return null
    }

    /** @param {SlotProps} props */
    function WindowPicker({ sessionId, t, useProjection }) {
      const { provider, model } = useProjection('modelSelection')?.next ?? {}
      const asked = { sessionId, language: t('language'), ...(provider && model && { provider, model }) }
      const [open, setOpen] = useState(false)
      const [failure, setFailure] = useState('')
      const logged = useProjection('contextPressure')?.contextWindow
      const [costs, setCosts] = useState(null)
      const { data, error } = useRoute('dsh-window/api/state', asked, 3, [logged, open])
      const { menu, refused } = data ?? {}
      useEffect(() => setOpen(false), [sessionId])
      if (!menu) return null

      /** @param {string} id */
      function onSelect(id) {
        setOpen(false)
        const failed = (/** @type {Error} */ error) => setFailure(`${menu.failed} ${error.message}`)
        if (id !== menu.selected || refused) post('dsh-window/api/set', { ...asked, window: id }).catch(failed)
      }

      const aria = { 'aria-label': menu.name, 'aria-haspopup': 'menu', 'aria-expanded': open }
      const onClick = () => setOpen(!open)
      const button = h('button', { type: 'button', className: 'dsh-hooks-picker', ...aria, onClick }, menu.size)
      /** @param {any} entry */
      function item({ id, label, size, warning }) {
        const estimate = costs?.estimates[size] && span('estimate', ` ${costs.estimates[size]}`)
        const chosen = id === menu.selected && span('dsh-hooks-unseen', ` (${menu.selectedWord})`)
        const caution = warning && id !== menu.selected && span('warning', ` ${warning}`)
        return { id, label: h(Fragment, null, label, chosen, estimate, caution), disabled: Boolean(error) }
      }
      const plainly = error ? [] : [menu.remark, costs?.remark].filter(Boolean)
      const warnings = error ? [WORDS[asked.language].unanswered] : menu.warnings
      const remarks = [
        ...plainly.map((text) => span('remark', text)),
        ...warnings.map((/** @type {string} */ text) => span('warning', text)),
      ]
      const list = h(Menu, {
        open,
        anchor: h(Tooltip, { label: menu.title, side: 'top', delayMs: 400, disabled: open }, button),
        items: [{ id: 'title', type: 'label', text: span('remark', menu.title) }, ...menu.entries.map(item)],
        footer: remarks.map((text, index) => ({ id: `remark-${index}`, type: 'label', text })),
        selectedId: menu.selected,
        onSelect,
        onClose: () => setOpen(false),
        side: 'top',
        align: 'end',
        portal: true,
        className: 'dsh-hooks-picker-seat',
        listClassName: 'dsh-hooks-picker-menu',
      })
      const toast = failure && h(Toast, { text: failure, holdMs: 6000, onDone: () => setFailure('') })
      return h(Fragment, null, list, toast, open && h(Estimates, { asked, entries: menu.entries, onAnswer: setCosts }))
    }

    return { css, slots: { 'conversation.input.right': WindowPicker } }
  },
})
