// The notices above the composer: each fault with its fix, the marks of the running turn, a request that is waiting,
// and a command's reply where DSH would show none or only its start.

/** @import { SlotProps } from './client.js' */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.notices.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useState } = take('react')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { routes, widgets, panel, marks } = take('dsh-hooks').parts
    const HIDDEN = 'dsh-hooks.hidden-faults'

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
      .reply { align-items: start }
      .reply .text { flex: 1; min-width: 0 }
    }
    .dsh-hooks-blank { display: flex; justify-content: center }`

    /** @param {string} language @param {() => void} onClick */
    const cross = (language, onClick) =>
      widgets.iconButton(routes.WORDS[language].hide, ui.IconCloseOutlineRegular, onClick)

    /** Draw the faults that the user has not hidden. @param {string} language @param {any} data */
    function useFaults(language, data) {
      const words = routes.WORDS[language]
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
        const button = cross(language, () => hide([...hidden, text]))
        return h(
          'div',
          { key: text, className: 'fault', role: 'alert' },
          h('div', { className: 'row warning' }, icon, widgets.span('grow', 'dsh-hooks'), button),
          h('p', { className: 'text' }, text),
          h('p', { className: 'strong' }, fix),
        )
      }
      return present.filter((/** @type {any} */ fault) => !hidden.includes(fault.text)).map(row)
    }

    /**
     * Draw the latest reply of a command of ours, until the session's next request. DSH shows no reply in a session
     * without a turn, and cuts a refusal off at the end of its line.
     * @param {SlotProps} props @param {any} faults The answer of that route.
     */
    function useReply({ sessionId, session, t, useProjection }, faults) {
      const [reply, setReply] = useState(null)
      const pressure = useProjection('contextPressure')?.pressureTokens
      useEffect(() => {
        const hear = (/** @type {any} */ { detail }) => detail && setReply(detail)
        document.addEventListener('dsh-hooks/changed', hear)
        return () => document.removeEventListener('dsh-hooks/changed', hear)
      }, [])
      useEffect(() => setReply(null), [pressure])
      const isOurs = reply?.sessionId === sessionId && (faults?.down || faults?.commands?.includes(reply.name))
      const isRefusal = reply?.kind === 'error'
      if (!(isOurs && reply.text && (session.blank || isRefusal))) return null
      const text = h('p', { className: isRefusal ? 'text error' : 'text strong' }, `/${reply.name}: ${reply.text}`)
      const button = cross(t('language'), () => setReply(null))
      return h('div', { className: 'row reply', role: isRefusal ? 'alert' : 'status' }, text, button)
    }

    /** @param {SlotProps} props */
    function Notices(props) {
      const asked = { sessionId: props.sessionId, language: props.t('language') }
      const { data } = routes.useRoute('dsh-hooks/api/faults', { language: asked.language }, 4)
      const { drawn, waiting, words } = marks.useMarks(props, null)
      const request = waiting && h(widgets.Waiting, { asked, words })
      const all = [...useFaults(asked.language, data), ...drawn, useReply(props, data), request].filter(Boolean)
      return h(
        Fragment,
        null,
        all.length > 0 && h('div', { className: 'dsh-hooks dsh-hooks-notices' }, ...all),
        // DSH leaves out the place of the panel's button until the first message.
        props.session.blank && h('div', { className: 'dsh-hooks-blank' }, h(panel.Button, props)),
      )
    }

    return { css, slots: { 'conversation.input.dock': Notices } }
  },
})
