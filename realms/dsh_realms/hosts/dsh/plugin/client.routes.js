// Asks Python's routes, and keeps their answers up to date.

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  chunk: 'client.routes.js',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { useEffect, useState } = take('react')
    const LONGEST_PAUSE_SECONDS = 60
    /** Events of the document on which every control asks again. */
    const CHANGES = ['dsh-hooks/changed', 'visibilitychange']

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

    /** Change something, and have every control ask again. @param {string} path @param {object} body */
    function post(path, body) {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
      return ask(path, init).finally(() => document.dispatchEvent(new Event('dsh-hooks/changed')))
    }

    /**
     * Give a route's latest answer as `data`, which is null until there is one and while the route's hook is off.
     * It is fetched again when one of `signs` changes, and every few seconds, since a script can change it unseen.
     * @param {string} path @param {Record<string, string>} query @param {number} seconds @param {unknown[]} signs
     */
    function useRoute(path, query, seconds, signs) {
      const { sessionId } = query
      const url = `${path}?${new URLSearchParams(query)}`
      const [seen, setSeen] = useState({ sessionId, data: null, error: '' })

      useEffect(() => {
        let asking = new AbortController()
        let timer = 0
        let failures = 0
        function stop() {
          asking.abort()
          window.clearTimeout(timer)
        }
        async function refresh() {
          stop()
          if (document.hidden) return
          const { signal } = (asking = new AbortController())
          const answer = await ask(url, { signal }).catch((error) => error)
          if (signal.aborted) return
          failures = answer.ok ? 0 : failures + 1
          setSeen((/** @type {any} */ last) => {
            if (answer.ok) return { sessionId, data: answer, error: '' }
            const kept = last.sessionId === sessionId && !answer.absent
            return { sessionId, data: kept ? last.data : null, error: answer.message }
          })
          // The first tries come soon: DSH shows a stored session a moment before it has opened it.
          const pause = failures ? Math.min(2 ** failures / 4, LONGEST_PAUSE_SECONDS) : seconds
          timer = window.setTimeout(refresh, pause * 1000)
        }
        void refresh()
        for (const name of CHANGES) document.addEventListener(name, refresh)
        return () => {
          stop()
          for (const name of CHANGES) document.removeEventListener(name, refresh)
        }
      }, [url, seconds, ...signs])
      return seen.sessionId === sessionId ? seen : { data: null, error: '' }
    }

    return { post, useRoute }
  },
})
