/**
 * Lets a test drive DSH's web profile with no browser. It answers JSON-RPC lines on standard input, much as the SDK
 * profiles do, by calling the services that the web UI calls.
 */

import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

export const name = "dsh-hooks-test-driver";
export const inject = ["sessionController", "workspaceRegistry", "commands"];

/** @param {object} message */
function send(message) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

/** @param {any} ctx DSH ships no types. */
export function apply(ctx) {
  const { signal } = new AbortController();
  const sessions = ctx.sessionController;

  /** @param {string} sessionId */
  async function open(sessionId) {
    const { agent, error } = await sessions.resolveAgent(sessionId);
    if (error) throw error;
    return agent;
  }

  /** @type {Record<string, (params: any) => unknown>} */
  const methods = {
    initialize: async ({ cwd }) => (await ctx.workspaceRegistry.create(cwd)).id,
    "session/create": async (request) => (await sessions.create(request)).sessionId,
    "session/resume": async ({ sessionId }) => (await open(sessionId)).id,
    "session/prompt": ({ sessionId, contentBlocks }) =>
      sessions.prompt({ sessionId, content: contentBlocks, requestId: randomUUID(), mode: "queue" }, signal),
    "session/cancel": (request) => sessions.cancel(request),
    "session/command": async ({ sessionId, line }) => {
      const done = await ctx.commands.execute(await open(sessionId), line, [], signal);
      return done?.result ?? { kind: "error", text: "no such command" };
    },
    shutdown: () => ctx.get("appExit")(0),
  };

  ctx.on("session/event", (/** @type {any} */ session, /** @type {object} */ event) =>
    send({ method: "session.event", params: { sessionId: session.id, event } }),
  );
  ctx.on("agent/status", (/** @type {any} */ { agent, status }) =>
    send({ method: "session.status", params: { sessionId: agent.session.id, status } }),
  );
  ctx.effect(() => {
    const lines = createInterface({ input: process.stdin });
    lines.on("line", async (line) => {
      const { id, method, params } = JSON.parse(line);
      try {
        send({ id, result: await methods[method](params) });
      } catch (error) {
        send({ id, error: { message: String(error) } });
      }
    });
    // The test's process has died, and nobody else would end this one.
    process.stdin.once("end", methods.shutdown);
    return () => lines.close();
  });
}
