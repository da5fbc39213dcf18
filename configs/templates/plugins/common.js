// Written by `palace-keeper install-workspace`, which replaces this file; uninstalling removes it.
// It is the same on every machine, and does nothing on one without palace-keeper.
import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";

const HOST = $host;
const SECONDS_TO_WAIT = $timeouts;

function startHook(event) {
  const launcher = join(homedir(), ".palace-keeper/launcher");
  const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
  return process.platform === "win32"
    ? spawn(`"${launcher}.cmd" hook ${event}`, { ...options, shell: true })
    : spawn(launcher, ["hook", event], options);
}

/** A hook's reply. It is empty if anything goes wrong, or takes too long. */
async function callHook(event, fields) {
  let hook, timer;
  try {
    return await new Promise((resolve, reject) => {
      const output = [];
      hook = startHook(event).on("error", reject);
      hook.stdout.on("data", (data) => output.push(data));
      hook.stdout.on("end", () => resolve(Buffer.concat(output)));
      hook.stdin.on("error", reject);
      hook.stdin.end(JSON.stringify({ ...fields, hook_event_name: event, palace_keeper_plugin: HOST }));
      timer = setTimeout(reject, 1000 * SECONDS_TO_WAIT[event]);
    }).then((output) => JSON.parse(output) ?? {});
  } catch {
    hook?.kill();
    hook?.stdout?.destroy();
    return {};
  } finally {
    clearTimeout(timer);
  }
}

/** A handler that never throws into the host. */
const quietly = (handler) => async (...values) => {
  try {
    return await handler(...values);
  } catch {}
};

/** One chat. Hosts do not store the text that we add, so this holds it for every request. */
class Chat {
  #start = "load"; // why a brief is due, if one is
  #recalled = [];
  #busy = Promise.resolve();

  /** `fields` go into each payload. `show` takes a notice for the person. */
  constructor(fields, show = () => {}) {
    Object.assign(this, { fields, show: quietly(show) });
  }

  prompted(prompt) {
    this.#brief({ prompt });
    return this.#call("UserPromptSubmit", { prompt });
  }

  /** What to add to the system text of a request, if anything. */
  async recalled() {
    await this.#brief();
    return this.#recalled.join("\n\n");
  }

  replied() {
    return this.#call("Stop");
  }

  compacted() {
    this.#start = "compact";
  }

  ended() {
    return this.#call("SessionEnd");
  }

  #brief(fields) {
    const source = this.#start;
    this.#start = "";
    return source ? this.#call("SessionStart", { ...fields, source }) : this.#busy;
  }

  #call(event, fields) {
    return (this.#busy = this.#busy.then(async () => {
      const reply = await callHook(event, { ...this.fields, ...fields });
      const context = reply.hookSpecificOutput?.additionalContext;
      if (context) this.#recalled = event === "SessionStart" ? [context] : [...this.#recalled, context];
      if (reply.systemMessage) this.show(reply.systemMessage);
    }));
  }
}

/** The chats that this copy of the plugin serves. A project may have a copy beside the user's. */
class Chats extends Map {
  static #served = (globalThis[Symbol.for("palace-keeper")] ??= new Set());

  /** The chat with this id, which `make` returns the first time. Undefined if it is not ours. */
  async open(id, make) {
    if (id && !Chats.#served.has(id)) {
      Chats.#served.add(id);
      this.set(id, quietly(make)());
    }
    return this.get(id);
  }

  async end() {
    const chats = [...this.values()];
    for (const id of this.keys()) Chats.#served.delete(id);
    this.clear();
    await Promise.all(chats.map(async (chat) => (await chat)?.ended()));
  }
}
