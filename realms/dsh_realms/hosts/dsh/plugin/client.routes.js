// Asks Python's routes, and keeps their answers up to date.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.routes.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { useEffect, useRef, useState } = take('react')
    const LONGEST_PAUSE_SECONDS = 15
    /** Events of the document on which every control asks again. */
    const CHANGES = ['dsh-hooks/changed', 'visibilitychange']

    /** The only words that Python cannot give, since they are needed while it is down. @type {Record<string, any>} */
    const WORDS = {
      en: {
        down: 'Its Python process is down, so turns go on with no budget line, brief or new window. ',
        fix: 'It is tried again by itself. If it stays down, run `dsh-hooks doctor`. Meanwhile the tool calls that a hook of yours guards fail, unless its table in config.toml has required = false.',
        unanswered: 'dsh-hooks does not answer. Until it is back, it compacts nothing and the window cannot be changed.',
        hide: 'Hide',
      },
      zh: {
        down: 'Python 进程已停止，对话将在没有预算行、简报和新窗口的情况下继续。',
        fix: '它会自动重试。若一直无法恢复，请运行 `dsh-hooks doctor`。在此期间，由你的 hook 把关的工具调用会失败，除非它在 config.toml 中的表写有 required = false。',
        unanswered: 'dsh-hooks 没有响应。恢复之前，它不会压缩，也无法更改窗口。',
        hide: '隐藏',
      },
    }

    /**
     * Fetch a route's answer, or throw its error. Paths are relative, since DSH may be served under a prefix.
     * @param {string} url @param {RequestInit} init
     */
    async function ask(url, init) {
      const response = await fetch(url, init)
      const body = await response.json().catch(() => null)
      if (body?.ok) return body
      // DSH itself answers, and not in our form, for a route that was never registered.
      const absent = response.status === 404 || (response.ok && !body)
      throw Object.assign(new Error(body?.error ?? `HTTP ${response.status}`), { absent })
    }

    /** @param {string} path @param {object} query Values that are null or undefined are left out. */
    const urlOf = (path, query) =>
      `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`

    /** Ask once. @param {string} path @param {object} query */
    const get = (path, query) => ask(urlOf(path, query), {})

    /** Change something, and have every control ask again. @param {string} path @param {object} body */
    function post(path, body) {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
      return ask(path, init).finally(() => document.dispatchEvent(new Event('dsh-hooks/changed')))
    }

    /** Asks one address for all the controls that show it, such as the marks of a conversation. */
    class Poller {
      /** @type {Map<string, Poller>} */
      static byUrl = new Map()
      /** @type {Set<(answer: any) => void>} */
      #listeners = new Set()
      #answer = null
      #timer = 0
      #failures = 0
      #busy = false
      #outdated = false

      /** @param {string} url @param {number} seconds */
      constructor(url, seconds) {
        this.url = url
        this.seconds = seconds
        Poller.byUrl.set(url, this)
        for (const name of CHANGES) document.addEventListener(name, this.refresh)
      }

      /** Pass each answer or error to a listener. The result stops that. @param {(answer: any) => void} listener */
      listen(listener) {
        this.#listeners.add(listener)
        if (this.#answer) listener(this.#answer)
        return () => {
          this.#listeners.delete(listener)
          if (this.#listeners.size > 0) return
          Poller.byUrl.delete(this.url)
          for (const name of CHANGES) document.removeEventListener(name, this.refresh)
        }
      }

      /** Ask again at once, or as soon as the request in flight has ended. */
      refresh = () => {
        this.#outdated = true
        this.#askIn(0)
      }

      /** @param {number} seconds */
      #askIn(seconds) {
        window.clearTimeout(this.#timer)
        this.#timer = window.setTimeout(() => this.#ask(), seconds * 1000)
      }

      async #ask() {
        if (this.#busy || document.hidden || this.#listeners.size === 0) return
        this.#busy = true
        this.#outdated = false
        const answer = (this.#answer = await ask(this.url, {}).catch((error) => error))
        this.#busy = false
        this.#failures = answer.ok ? 0 : this.#failures + 1
        for (const listener of this.#listeners) listener(answer)
        // The first tries come soon: DSH shows a stored session a moment before it has opened it.
        const pause = this.#failures ? Math.min(2 ** this.#failures / 4, LONGEST_PAUSE_SECONDS) : this.seconds
        this.#askIn(this.#outdated ? 0 : pause)
      }
    }

    /**
     * Give a route's latest answer as `data`, which is null until there is one and while the route's hook is off.
     * It is fetched again when one of `signs` changes, and every few seconds, since a script can change it unseen.
     * @param {string} path @param {{sessionId?: string}} query @param {number} seconds @param {unknown[]} signs
     */
    function useRoute(path, query, seconds, signs = []) {
      const { sessionId } = query
      const url = urlOf(path, query)
      const [seen, setSeen] = useState({ sessionId, data: null, error: '' })
      /** @param {any} answer */
      const hear = (answer) =>
        setSeen((/** @type {any} */ last) => {
          if (answer.ok) return { sessionId, data: answer, error: '' }
          const kept = last.sessionId === sessionId && !answer.absent
          return { sessionId, data: kept ? last.data : null, error: answer.message }
        })
      useEffect(() => (Poller.byUrl.get(url) ?? new Poller(url, seconds)).listen(hear), [url])
      useEffect(() => Poller.byUrl.get(url)?.refresh(), [url, ...signs])
      return seen.sessionId === sessionId ? seen : { data: null, error: '' }
    }

    /**
     * Give the pages of a route that is asked once for each. `more` fetches another, with further arguments.
     * @param {string} path @param {object} query
     */
    function usePages(path, query) {
      const url = urlOf(path, query)
      const [{ pages, error }, setSeen] = useState({ pages: [], error: '' })
      const latest = useRef(0)
      /** @param {object} further @param {object[]} before */
      async function more(further, before = pages) {
        const mine = ++latest.current
        const page = await get(path, { ...query, ...further }).catch((failure) => failure)
        if (mine === latest.current) setSeen({ pages: page.ok ? [...before, page] : before, error: page.message })
      }
      useEffect(() => void more({}, []), [url])
      return { pages, error, more }
    }

    return { post, usePages, useRoute, WORDS }
  },
})
