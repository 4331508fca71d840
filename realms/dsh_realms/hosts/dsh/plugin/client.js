// Our part of DSH's web UI. DSH serves this file and its `client.*.js` siblings as they are, with no build step.
// They only draw: every figure and every verdict comes from Python.

/**
 * @typedef {(key: string, values?: Record<string, string | number>) => string} Translate
 * @typedef {{sessionId: string, t: Translate, useProjection: (name: string) => any}} SlotProps
 * @typedef {{data: any, error: string, post: (path: string, body: object) => Promise<void>}} Route
 * @typedef {(path: string, query: Record<string, string>, seconds: number, signs: unknown[]) => Route} UseRoute
 * @typedef {object} Part One control: where it goes, and what it needs in the page.
 * @property {string} slot
 * @property {{en: Record<string, string>, zh: Record<string, string>}} texts
 * @property {string} css
 * @property {(useRoute: UseRoute) => (props: SlotProps) => unknown} component
 */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const { useEffect, useState } = take('react')
    const LONGEST_PAUSE_SECONDS = 60

    /** Tells every control to ask again. */
    const changes = new EventTarget()
    const changed = () => void changes.dispatchEvent(new Event('change'))

    /** Paths are relative, since DSH may be served under a prefix. @param {string} url @param {RequestInit} init */
    async function ask(url, init) {
      const response = await fetch(url, init)
      const body = await response.json().catch(() => null)
      if (body?.ok) return body
      // DSH itself answers, and not in our form, for a route that was never registered.
      const absent = response.status === 404 || (response.ok && !body)
      throw Object.assign(new Error(body?.error ?? `HTTP ${response.status}`), { absent })
    }

    /**
     * A route's latest answer for this session: null until there is one, and while the route's hook is off.
     * It is fetched again when one of `signs` changes, and every few seconds, since a script can change it unseen.
     * @type {UseRoute}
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
        changes.addEventListener('change', refresh)
        return () => {
          stop()
          changes.removeEventListener('change', refresh)
        }
      }, [url, seconds, ...signs])

      /** @param {string} target @param {object} body */
      async function post(target, body) {
        const headers = { 'content-type': 'application/json' }
        await ask(target, { method: 'POST', headers, body: JSON.stringify(body) }).finally(changed)
      }
      return { ...(seen.sessionId === sessionId ? seen : { data: null, error: '' }), post }
    }

    /** @param {any} ctx @param {string} name */
    async function mount(ctx, name) {
      const { slot, texts, css, component } = /** @type {Part} */ (await take.async(`./client.${name}.js`))
      const id = `dsh-hooks-${name}`
      ctx.effect(() => ctx.locale.register(id, texts))
      ctx.effect(() => {
        const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: css }))
        return () => style.remove()
      })
      ctx.slots.inject(slot, () => ctx.slots.register({ name: slot, id, order: 100, locale: id }, component(useRoute)))
    }

    return {
      inject: ['slots', 'locale'],
      /** @param {any} ctx */
      apply(ctx) {
        ctx.on('command/executed', changed)
        ctx.effect(() => {
          document.addEventListener('visibilitychange', changed)
          return () => document.removeEventListener('visibilitychange', changed)
        })
        // Not awaited: DSH shows no page at all while a plugin is pending or has failed.
        for (const name of ['picker', 'panel']) {
          mount(ctx, name).catch((error) => console.error(`dsh-hooks: the ${name} was not loaded`, error))
        }
      },
    }
  },
})
