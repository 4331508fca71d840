// Passes a web request to Python, which decides who may ask and what the answer is.

import { causeOf } from './types.mjs'

/** @import { IncomingMessage, ServerResponse } from 'node:http' */
/** @import { Bridge } from './bridge.mjs' */
/** @import { Context } from './types.mjs' */

const MAX_BODY_BYTES = 64 * 1024
const HEADERS = { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' }

/** Read a body, or return null as soon as it is too large. @param {IncomingMessage} request */
async function readBody(request) {
  const chunks = []
  let size = 0
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    if ((size += chunk.length) > MAX_BODY_BYTES) return null
    chunks.push(chunk)
  }
  return Buffer.concat(chunks).toString()
}

/** @param {any} connection @param {IncomingMessage} request */
const isLoggedIn = (connection, request) =>
  connection?.requestRejection !== undefined && connection.requestRejection(request) === undefined

/** The response while Python is down. @param {string} cause */
const unavailable = (cause) => ({ status: 503, body: { ok: false, error: cause } })

/**
 * Register a path with DSH's web server, and return the undo.
 * @param {Context} ctx @param {Bridge} bridge @param {string} path
 * @param {(cause: string) => object} [whileDown] Makes the response for a user who is logged in.
 */
export function serveRoute(ctx, bridge, path, whileDown = unavailable) {
  /** @param {IncomingMessage} request @param {boolean} loggedIn */
  async function ask(request, loggedIn) {
    const seen = {
      method: request.method,
      path,
      query: Object.fromEntries(new URL(request.url ?? '', 'http://localhost').searchParams),
      loggedIn,
      address: request.socket.remoteAddress,
      host: request.headers.host,
      origin: request.headers.origin,
      fetchSite: request.headers['sec-fetch-site'],
    }
    return bridge.request('route', { ...seen, body: await readBody(request) }, {})
  }

  /** @param {IncomingMessage} request @param {ServerResponse} response */
  async function handler(request, response) {
    const loggedIn = isLoggedIn(ctx.get('connection'), request)
    const { status, body, headers } = await ask(request, loggedIn).catch((error) =>
      // A cause can name paths, so it is not for strangers.
      loggedIn ? whileDown(causeOf(error)) : unavailable('dsh-hooks is not running.'),
    )
    request.resume()
    response.writeHead(status, { ...HEADERS, ...headers })
    response.end(JSON.stringify(body))
  }

  return ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, handler }))
}

/** Register the one route that is there without Python, to say why Python is not. @param {Context} ctx @param {Bridge} bridge */
export const serveFaults = (ctx, bridge) =>
  serveRoute(ctx, bridge, '/dsh-hooks/api/faults', (cause) => ({
    status: 200,
    body: { ok: true, down: bridge.turnedOff ? null : cause, faults: [] },
  }))
