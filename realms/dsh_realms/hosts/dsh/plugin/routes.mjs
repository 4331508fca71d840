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

/** Register a path with DSH's web server. @param {Context} ctx @param {Bridge} bridge @param {string} path */
export function serveRoute(ctx, bridge, path) {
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
    const { status, body, headers } = await ask(request, loggedIn).catch((error) => ({
      status: 503,
      body: { ok: false, error: loggedIn ? causeOf(error) : 'dsh-hooks is not running.' }, // a cause can name paths
    }))
    request.resume()
    response.writeHead(status, { ...HEADERS, ...headers })
    response.end(JSON.stringify(body))
  }

  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, handler }))
}
