// Plays a host for its plugin: node pi_and_cline.mjs HOST PLUGIN SESSION TRANSCRIPT
// Prints what the plugin adds for each of two prompts.
import { readFileSync } from "node:fs";

const [host, file, sessionId, transcript] = process.argv.slice(2);
const { default: plugin } = await import(`data:text/javascript,${encodeURIComponent(readFileSync(file))}`);
const cwd = process.cwd();

function pi() {
  const on = {};
  const sessionManager = { getSessionId: () => sessionId, getSessionFile: () => transcript };
  const context = { cwd, sessionManager, ui: { notify() {} } };
  plugin({ on: (event, handler) => (on[event] = handler) });
  return {
    async turn(prompt) {
      const { systemPrompt } = await on.before_agent_start({ prompt, systemPrompt: "" }, context);
      await on.agent_settled({}, context);
      return systemPrompt;
    },
    quit: () => on.session_shutdown({}, context),
  };
}

async function cline() {
  let rule, quit;
  const context = { cwd, session: { sessionId }, onDispose: (handler) => (quit = handler) };
  await plugin.setup({ registerRule: (given) => (rule = given) }, context);
  return {
    async turn(text) {
      const snapshot = { messages: [{ content: [{ text }] }] };
      const added = [await rule.content(), (await plugin.hooks.beforeRun({ snapshot })).appendContext];
      await plugin.hooks.afterRun({ snapshot });
      return added.join("");
    },
    quit,
  };
}

const { turn, quit } = await { pi, cline }[host]();
console.log(JSON.stringify([await turn("Why?"), await turn("And then?")]));
await quit();
