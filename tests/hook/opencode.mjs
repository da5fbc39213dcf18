// Plays opencode for its plugins: node opencode.mjs GENERATION SESSION PLUGIN...
// Prints the system text of a chat's requests, and of a subagent's.
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

const [generation, id, ...files] = process.argv.slice(2);
const load = (file, n) => import(`data:text/javascript,${encodeURIComponent(readFileSync(file) + `//${n}`)}`);
const plugins = (await Promise.all(files.map(load))).map((module) => module.default);
const directory = process.cwd();
const session = (sessionID) => ({ id: sessionID, parentID: sessionID === id ? undefined : id });

async function first() {
  const client = { session: { get: async ({ path }) => ({ data: session(path.id) }) } };
  const all = await Promise.all(plugins.map((plugin) => plugin.server({ client, directory })));
  const call = async (name, ...values) => {
    for (const hooks of all) await hooks[name](...values);
  };
  return {
    prompt: (sessionID, text) => call("chat.message", { sessionID }, { parts: [{ type: "text", text }] }),
    async request(sessionID) {
      const system = ["Be helpful."];
      await call("experimental.chat.system.transform", { sessionID }, { system });
      return system.join("\n");
    },
    idle: (sessionID) => call("event", { event: { type: "session.idle", properties: { sessionID } } }),
    quit: () => call("dispose"),
  };
}

async function second() {
  const hooks = { prompt: [], context: [] };
  let resolve;
  const promise = new Promise((given) => (resolve = given));
  const context = {
    location: { directory },
    session: { hook: (name, handler) => hooks[name].push(handler), get: ({ sessionID }) => session(sessionID) },
    event: { subscribe: () => [promise] },
  };
  const endings = await Promise.all(plugins.map((plugin) => plugin.setup(context)));
  const call = async (name, event) => {
    for (const handler of hooks[name]) await handler(event);
    return event;
  };
  return {
    prompt: (sessionID, text) => call("prompt", { sessionID, prompt: { text } }),
    request: async (sessionID) => JSON.stringify(await call("context", { sessionID, system: [] })),
    idle: (sessionID) => pause(10, resolve({ type: "session.execution.succeeded", data: { sessionID } })),
    quit: () => Promise.all(endings.map((end) => end())),
  };
}

const host = await (generation === "1" ? first() : second());
await host.prompt(id, process.env.PROMPT ?? "Where were we?");
await host.prompt("subagent", "Look around.");
const sent = [await host.request(id), await host.request(id), await host.request("subagent")];
await host.idle(id);
await host.quit();
console.log(JSON.stringify(sent));
