// The part of the panel that searches the session's history, and opens a hit.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.history.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { createElement: h, Fragment, useEffect, useRef, useState } = take('react')
    const ui = take('@deepseek-ai/dsh-client-ui-primitives')
    const { usePages } = take('dsh-hooks').parts.routes
    const { plain, problem, span, when } = take('dsh-hooks').parts.widgets
    const TYPING_PAUSE_MS = 250
    const CHARS_BEFORE_MATCH = 2000

    const css = `.dsh-hooks-panel {
      .search { position: relative; display: flex }
      .search svg { position: absolute; top: 7px; left: 8px }
      .search input { padding-left: 28px }
      .hit { display: block; width: calc(100% + 12px); margin: 0 -6px; padding: 4px 6px }
      .excerpt { overflow-wrap: anywhere; unicode-bidi: isolate }
      mark { background: var(--dsw-alias-bg-document-selection); color: var(--dsw-alias-label-primary) }
    }`

    /** The search box. `search` is called when the typing pauses, and on Enter with `true`. @param {any} props */
    function SearchBox({ words, draft: [text, setText], search }) {
      const [composing, setComposing] = useState(false)
      useEffect(() => {
        const timer = composing ? 0 : window.setTimeout(() => search(text.trim()), TYPING_PAUSE_MS)
        return () => window.clearTimeout(timer)
      }, [text, composing])
      const input = h('input', {
        type: 'search',
        value: text,
        placeholder: words.search,
        'aria-label': words.search,
        onChange: (/** @type {any} */ event) => setText(event.target.value),
        onKeyDown: (/** @type {any} */ event) => event.key === 'Enter' && !composing && search(text.trim(), true),
        onCompositionStart: () => setComposing(true),
        onCompositionEnd: () => setComposing(false),
      })
      const icon = h(ui.IconSearchOutlineRegular, { size: 14, className: 'dim' })
      return h('div', { className: 'search', role: 'search' }, icon, input)
    }

    /** @param {any} props */
    function Hits({ asked, query, words, openHit }) {
      const { pages, error, more } = usePages('dsh-hooks/api/search', { ...asked, query })
      const { tally, cursor, warnings = [] } = pages.at(-1) ?? {}
      /** @param {any} hit @param {number} index */
      function row(hit, index) {
        const heading = span('row dim', h('bdi', { className: 'grow' }, hit.label), when(hit.time))
        const excerpt = span('excerpt', hit.before, h('mark', null, hit.match), hit.after)
        return h('li', { key: index }, plain('hit', { onClick: () => openHit(hit) }, heading, excerpt))
      }
      return h(
        Fragment,
        null,
        h('p', { className: 'dim', role: 'status' }, tally),
        h('ul', null, pages.flatMap((/** @type {any} */ page) => page.hits).map(row)),
        cursor && plain('link more', { onClick: () => more({ cursor }) }, words.more),
        [...warnings, error].map(problem),
      )
    }

    /** A hit's text, scrolled to the match. Offsets count code points, as Python does. @param {any} props */
    function HitText({ asked, hit, words }) {
      const [offset, setOffset] = useState(Math.max(hit.offset - CHARS_BEFORE_MATCH, 0))
      const { pages, error, more } = usePages('dsh-hooks/api/read', { ...asked, seq: hit.seq, note: hit.note, offset })
      const markRef = useRef(null)
      useEffect(() => void markRef.current?.scrollIntoView({ block: 'center' }), [pages.length > 0])
      const { next_offset: next, warnings = [] } = pages.at(-1) ?? {}
      const letters = [...pages.map((/** @type {any} */ page) => page.text).join('')]
      const start = hit.offset - (pages[0]?.offset ?? 0)
      const end = start + [...hit.match].length
      const [before, match, after] = [[0, start], [start, end], [end]].map((ends) => letters.slice(...ends).join(''))
      return h(
        Fragment,
        null,
        offset > 0 && plain('link more', { onClick: () => setOffset(0) }, words.earlier),
        h('p', { className: 'text strong' }, before, match && h('mark', { ref: markRef }, match), after),
        next != null && plain('link more', { onClick: () => more({ offset: next }) }, words.more),
        [...warnings, error].map(problem),
      )
    }

    return { css, Hits, HitText, SearchBox }
  },
})
