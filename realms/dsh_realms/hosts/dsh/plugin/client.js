// Our part of DSH's web UI. DSH serves this file and its `client.*.js` siblings as they are, with no build step.
// They only draw: every figure and every word comes from Python, and becomes a text node.

/**
 * @typedef {object} SlotProps What DSH gives to a control.
 * @property {string} sessionId
 * @property {{blank: boolean}} session Only above the composer. A blank one has had no turn.
 * @property {(key: 'language') => string} t Names the page's language.
 * @property {(name: string) => any} useProjection
 *
 * @typedef {object} Part What a sibling file gives. It may have any other members, for the files that load after it.
 * @property {string} [css]
 * @property {Record<string, (props: any) => unknown>} [slots] Its controls, by the slot of DSH in which each goes.
 * @property {(ctx: any) => void} [apply] Registers whatever else it needs.
 */

Reflect.get(window, '__ModuleLoader__').load({
  id: 'dsh-hooks',
  /** @param {any} take DSH's `require`. */
  factory(take) {
    const id = 'dsh-hooks'
    /** The siblings. Each finds those before it in `take('dsh-hooks').parts`. */
    const NAMES = ['routes', 'widgets', 'picker', 'usage', 'notes', 'memory', 'history', 'panel', 'marks', 'notices']
    /** @type {Record<string, Part>} */
    const parts = {}

    /** @param {any} ctx */
    async function mount(ctx) {
      for (const name of NAMES) {
        const { css = '', slots = {}, apply } = (parts[name] = await take.async(`./client.${name}.js`))
        const style = Object.assign(document.createElement('style'), { textContent: css })
        ctx.effect(() => document.head.appendChild(style).remove.bind(style))
        for (const [slot, control] of Object.entries(slots)) {
          ctx.slots.inject(slot, () => ctx.slots.register({ name: slot, id, key: id, order: 100, locale: id }, control))
        }
        apply?.(ctx)
      }
    }

    /** @param {any} ctx */
    function apply(ctx) {
      ctx.effect(() => ctx.locale.register(id, { en: { language: 'en' }, zh: { language: 'zh' } }))
      ctx.on('command/executed', (/** @type {string} */ sessionId, /** @type {string} */ name, /** @type {any} */ result) => {
        document.dispatchEvent(new CustomEvent('dsh-hooks/changed', { detail: { sessionId, name, ...result } }))
      })
      // Not awaited: DSH shows no page at all while a plugin is pending or has failed.
      mount(ctx).catch((error) => console.error('dsh-hooks: its controls were not loaded', error))
    }

    return { inject: ['slots', 'locale'], apply, parts }
  },
})
