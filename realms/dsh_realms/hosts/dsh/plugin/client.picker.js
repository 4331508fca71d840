// The window picker, left of the model button.

/** @import { SlotProps } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.picker.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useState } = take('react')
    const { Menu, Toast, Tooltip } = take('@deepseek-ai/dsh-client-ui-primitives')
    const { post, useRoute } = take('dsh-hooks').parts.routes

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
      .dsh-hooks-picker-menu { min-width: 220px; max-width: 300px; background: var(--dsw-alias-bg-layer-2) }
      .dsh-hooks-picker-refused { white-space: normal; color: var(--dsw-alias-state-warn-label) }`

    /** @param {SlotProps} props */
    function WindowPicker({ sessionId, t, useProjection }) {
      const { provider, model } = useProjection('modelSelection')?.next ?? {}
      const asked = { sessionId, language: t('language'), ...(provider && model && { provider, model }) }
      const [open, setOpen] = useState(false)
      const [failure, setFailure] = useState('')
      const logged = useProjection('contextPressure')?.contextWindow
      const { menu, refused } = useRoute('dsh-window/api/state', asked, 3, [logged, open]).data ?? {}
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
      const remarks = [menu.remark, refused && h('span', { className: 'dsh-hooks-picker-refused' }, refused)]
      const list = h(Menu, {
        open,
        anchor: h(Tooltip, { label: menu.title, side: 'top', delayMs: 400, disabled: open }, button),
        items: [{ id: 'title', type: 'label', text: menu.title }, ...menu.entries],
        footer: remarks.filter(Boolean).map((text, index) => ({ id: `remark-${index}`, type: 'label', text })),
        selectedId: menu.selected,
        onSelect,
        onClose: () => setOpen(false),
        side: 'top',
        align: 'end',
        portal: true,
        className: 'dsh-hooks-picker-seat',
        listClassName: 'dsh-hooks-picker-menu',
      })
      return h(Fragment, null, list, failure && h(Toast, { text: failure, holdMs: 6000, onDone: () => setFailure('') }))
    }

    return { css, slots: { 'conversation.input.right': WindowPicker } }
  },
})
