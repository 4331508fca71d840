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

  /** What the user will say when asked, by session. @type {Record<string, string[]>} */
  const answers = {};

  /** @param {any} request */
  function nextAnswer({ agent }) {
    const answer = answers[agent.session.id]?.shift();
    if (answer === undefined) throw new Error("the test has queued no answer");
    return answer;
  }

  /** An answer that is the label of an option picks it, and any other is typed. @param {any} request */
  const answerQuestions = async (request) => ({
    answers: request.questions.map((/** @type {any} */ { id, options = [] }) => {
      const answer = nextAnswer(request);
      const offered = options.some((/** @type {any} */ option) => option.label === answer);
      return offered ? { id, selected: [answer] } : { id, selected: [], custom: answer };
    }),
  });

  /** Answer in the user's place if the test has queued something, and otherwise leave it to the browser.
   * @param {string} event @param {(request: any) => unknown} answer */
  function standIn(event, answer) {
    const listener = (/** @type {any} */ request, /** @type {() => unknown} */ next) =>
      answers[request.agent?.session.id]?.length ? answer(request) : next();
    ctx.on(event, listener, { prepend: true });
  }

  standIn("user-questions/request", answerQuestions);
  standIn("approval/request", (request) => (nextAnswer(request) === "Approve" ? "allowed-once" : "rejected"));
  // The preset `cordis` waits for this service. The real one is turned off, because it reaches package registries.
  ctx.provide("pluginManager", {});

  /** @type {Record<string, (params: any) => unknown>} */
  const methods = {
    initialize: async ({ cwd }) => (await ctx.workspaceRegistry.create(cwd)).id,
    "session/create": async (request) => (await sessions.create(request)).sessionId,
    "session/resume": async ({ sessionId }) => (await open(sessionId)).id,
    "session/prompt": ({ sessionId, contentBlocks }) =>
      sessions.prompt({ sessionId, content: contentBlocks, requestId: randomUUID(), mode: "queue" }, signal),
    "session/select": (request) => sessions.selectModel(request),
    "session/fork": async (request) => (await sessions.fork(request)).sessionId,
    "session/upload": async ({ sessionId, name, data }) =>
      (await ctx.get("fileUploads").upload(await open(sessionId), { name, data }, signal)).receiptId,
    "session/answer": ({ sessionId, texts }) => (answers[sessionId] ??= []).push(...texts),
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
