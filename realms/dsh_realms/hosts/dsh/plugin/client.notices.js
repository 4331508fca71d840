// The notices above the composer: each fault with its fix, and a request that failed in the turn that is still running.

/** @import { SlotProps } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.notices.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, useEffect, useState } = take('react')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { routes, widgets, marks } = take('dsh-hooks').parts
    const HIDDEN = 'dsh-hooks.hidden-faults'

    /** The only words that Python cannot give, since they are needed while it is down. @type {Record<string, any>} */
    const WORDS = {
      en: {
        down: 'Its Python process is down, so turns go on with no budget line, brief or new window. ',
        fix: 'It is tried again by itself. If it stays down, run `dsh-hooks doctor`. Meanwhile the tool calls that a hook of yours guards fail, unless its table in config.toml has required = false.',
        hide: 'Hide',
      },
      zh: {
        down: 'Python 进程已停止，对话将在没有预算行、简报和新窗口的情况下继续。',
        fix: '它会自动重试。若一直无法恢复，请运行 `dsh-hooks doctor`。在此期间，由你的 hook 把关的工具调用会失败，除非它在 config.toml 中的表写有 required = false。',
        hide: '隐藏',
      },
    }

    const css = `.dsh-hooks-notices {
      flex: none; box-sizing: border-box; margin: 0 auto; padding: 8px 12px; max-height: 45vh; overflow-y: auto;
      width: calc(100% - 2 * var(--dsh-composer-side-clearance) - 4 * var(--dsh-composer-dock-inset));
      max-width: calc(var(--dsh-composer-card-max-width) - 4 * var(--dsh-composer-dock-inset));
      border-radius: var(--dsw-radius-md); background: var(--dsw-alias-bg-layer-2);
      --dsw-elevation-stroke-color: var(--dsw-alias-border-l1); box-shadow: var(--dsw-elevation-panel);
      color: var(--dsw-alias-label-secondary); font-size: 13px; line-height: 20px;
      > * + * { margin-top: 8px }
      .fault { overflow-wrap: anywhere }
      /* A long cause scrolls, so that it does not push the fix out of sight. */
      .fault .text { max-height: 22vh; margin: 2px 0 4px; overflow-y: auto }
    }`

    /** @param {SlotProps} props */
    function Notices(props) {
      const language = props.t('language')
      const words = WORDS[language]
      const { data } = routes.useRoute('dsh-hooks/api/faults', { language }, 4)
      const present = data?.down ? [{ text: words.down + data.down, fix: words.fix }] : (data?.faults ?? [])
      const texts = present.map((/** @type {any} */ fault) => fault.text)
      const [hidden, setHidden] = useState(() => JSON.parse(localStorage.getItem(HIDDEN) ?? '[]'))
      /** Hide these for as long as they last, so that a fault which comes back shows again. @param {string[]} wanted */
      function hide(wanted) {
        const lasting = wanted.filter((text) => texts.includes(text))
        localStorage.setItem(HIDDEN, JSON.stringify(lasting))
        setHidden(lasting)
      }
      useEffect(() => void (data && hide(hidden)), [data && texts.join()])
      /** @param {any} fault */
      function row({ text, fix }) {
        const icon = h(ui.IconWarningOutlineRegular, { size: 14 })
        const cross = widgets.iconButton(words.hide, ui.IconCloseOutlineRegular, () => hide([...hidden, text]))
        return h(
          'div',
          { key: text, className: 'fault', role: 'alert' },
          h('div', { className: 'row warning' }, icon, widgets.span('grow', 'dsh-hooks'), cross),
          h('p', { className: 'text' }, text),
          h('p', { className: 'strong' }, fix),
        )
      }
      const shown = present.filter((/** @type {any} */ fault) => !hidden.includes(fault.text)).map(row)
      const failed = marks.useMarks(props, null)
      return shown.length + failed.length > 0 && h('div', { className: 'dsh-hooks dsh-hooks-notices' }, shown, failed)
    }

    return { css, slots: { 'conversation.input.dock': Notices } }
  },
})
