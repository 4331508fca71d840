// The part of the panel that shows how full the window is, what fills it,
// how large the earlier ones grew, and the cost.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.usage.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment } = take('react')
    const { useRoute } = take('dsh-hooks').parts.routes
    const { plain, problem, section, span } = take('dsh-hooks').parts.widgets

    const css = `.dsh-hooks-panel {
      [data-kind=system] { --tint: var(--dsw-static-neutral-bluish-400) }
      [data-kind=user] { --tint: var(--dsw-static-green-500) }
      [data-kind=context] { --tint: #2fb8c6 }
      [data-kind=assistant] { --tint: var(--dsw-static-blue-450) }
      [data-kind=tool] { --tint: #a78bfa }
      [data-kind=reminder] { --tint: var(--dsw-alias-state-warn-primary) }
      [data-kind=point] { --tint: var(--dsw-alias-state-error-primary) }
      [data-kind=window] { --tint: var(--dsw-static-neutral-bluish-400) }
      .lead { font-size: 14px; line-height: 22px; font-weight: 500; color: var(--dsw-alias-label-primary) }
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
      [data-kind=began] { --tint: var(--dsw-static-blue-450) }
      [data-kind=grew] { --tint: color-mix(in srgb, var(--dsw-static-blue-450) 30%, transparent) }
      .chart { display: flex; gap: 3px; margin-top: 4px }
      .chart .plain {
        flex: 0 1 52px; min-width: 0; container-type: inline-size; font-size: 10px; line-height: 16px;
        text-align: center;
      }
      @container (max-width: 44px) { .peak { display: none } }
      .chart .plain:disabled { cursor: default; background: none }
      .chart .plain:last-child { color: var(--dsw-alias-label-primary) }
      .chart:has(> :nth-child(13)) .plain:nth-last-child(even) .number { visibility: hidden }
      .column, .column span { display: flex; flex-direction: column; justify-content: end }
      .column { height: 44px }
      .column span { min-height: 1px; background: var(--tint) }
      .column > span { overflow: hidden; border-radius: 3px 3px 0 0 }
    }`

    const figure = (/** @type {number} */ tokens) => tokens.toLocaleString('en')
    const percent = (/** @type {number} */ share) => `${share * 100}%`
    /** @param {string} className @param {string} kind @param {object} [style] */
    const tinted = (className, kind, style) => h('span', { key: kind, className, 'data-kind': kind, style })

    /** The total, and a bar as long as the window. @param {any} view */
    function Summary({ used, window, marks, parts, pastReminder, words }) {
      const range = { 'aria-valuemin': 0, 'aria-valuemax': Math.max(window, used), 'aria-valuenow': used }
      const segment = (/** @type {any} */ part) => tinted('', part.kind, { width: percent(part.width) })
      const legend = (/** @type {any} */ { kind, tokens }) =>
        h('li', { key: kind, className: 'row' }, tinted('tick', kind), span('dim', words[kind]), figure(tokens))
      return h(
        'header',
        { role: 'group' },
        h('h3', { className: 'row' }, span('grow', words.heading), span('strong', words.total)),
        h('p', { className: 'lead', 'data-late': pastReminder }, words.lead),
        h(
          'div',
          { className: 'bar', role: 'meter', 'aria-label': words.title, ...range },
          h('div', { className: 'fill' }, parts.map(segment)),
          marks.map((/** @type {any} */ mark) => tinted('tick', mark.kind, { left: percent(mark.at) })),
        ),
        h('ul', { className: 'row legend' }, marks.map(legend)),
      )
    }

    /** The tokens of each kind of message, and the largest messages. @param {any} view */
    function Contents({ parts, largest, words }) {
      /** @param {any} item */
      const row = ({ kind, seq, label, preview, tokens, pct }) =>
        h(
          'li',
          { key: seq ?? kind, className: 'row', title: preview && `seq ${seq}: ${preview}` },
          tinted('swatch', kind),
          span('grow', h('bdi', null, label || words[kind]), preview && span('dim', ' · ', h('bdi', null, preview))),
          span('strong', figure(tokens)),
          span('dim share', pct ? `${pct}%` : '<1%'),
        )
      const list = (/** @type {string} */ title, /** @type {any[]} */ items) =>
        items.length > 0 && section(title, '', h('ul', null, items.map(row)))
      const filled = parts.filter((/** @type {any} */ part) => part.tokens > 0)
      return h(Fragment, null, list(words.parts, filled), list(words.largest, largest))
    }

    /** A column for each window, which opens the texts that it began with. @param {any} props */
    function Chart({ windows, words, openWindow }) {
      /** @param {any} bar */
      function column({ window, name, peak, height, kept }) {
        const start = tinted('', 'began', { height: percent(kept) })
        const whole = h('span', { 'data-kind': 'grew', style: { height: percent(height) } }, start)
        const props = { key: window, title: name, 'aria-label': name, disabled: window === 1 }
        const onClick = () => openWindow(window, name)
        return plain('dim', { ...props, onClick }, span('peak', figure(peak)), span('column', whole), span('number', window))
      }
      const legend = span('row', tinted('swatch', 'began'), words.began, tinted('swatch', 'grew'), words.grew)
      return windows.length > 1 && section(words.windows, legend, h('div', { className: 'chart' }, windows.map(column)))
    }

    /** What the session has cost so far. @param {any} props */
    function Cost({ asked, used }) {
      const { data, error } = useRoute('dsh-hooks/api/cost', asked, 15, [used])
      const { title, amount, caveats } = data?.cost ?? {}
      const lines = caveats?.map((/** @type {string} */ text) => h('p', { key: text, className: 'dim text' }, text))
      return Boolean(title) && section(title, span('strong', amount), lines, problem(error))
    }

    return { css, Chart, Contents, Cost, Summary }
  },
})
