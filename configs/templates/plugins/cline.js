import { realpathSync } from "node:fs";

function real(path) {
  try {
    return realpathSync.native(path);
  } catch {}
}

// Cline loads this afresh for each chat, and of two plugins with one name it keeps one.
let chat, folder;
let isRunning = false; // a run that starts during another is a subagent's

/** Cline warns of a hook that takes 3 seconds, so a slow one is left to finish alone. */
const briefly = (promise) => Promise.race([promise, new Promise((done) => setTimeout(done, 2500))]);

function setup(api, { session, cwd = process.cwd(), onDispose }) {
  folder = real(cwd);
  const fields = { session_id: session.sessionId, cwd: folder };
  const brief = quietly(() => (isRunning ? "" : (chat ??= new Chat(fields)).recalled()));
  api.registerRule({ id: "palace-keeper", content: async () => (await brief()) ?? "" });
  onDispose?.(quietly(() => chat && briefly(chat.ended())));
}

/** The rule was asked for before the prompt was known, so recall for it goes into the chat. */
async function beforeRun({ snapshot }) {
  if (!chat || snapshot.parentAgentId) return;
  isRunning = true;
  const texts = snapshot.messages.at(-1).content.map((part) => part.text ?? "");
  const prompt = texts.join("\n").trim().replace(/^<user_input[^>]*>|<\/user_input>$/g, "");
  const reply = await briefly(callHook("UserPromptSubmit", { ...chat.fields, prompt }));
  return { appendContext: reply?.hookSpecificOutput?.additionalContext };
}

async function afterRun({ snapshot }) {
  if (snapshot.parentAgentId) return;
  isRunning = false;
  await briefly(chat?.replied());
}

/** Its hub serves all projects, and starts their MCP servers in the folder where it began. */
function beforeTool({ toolCall, input }) {
  if (toolCall.toolName.startsWith("palace-keeper__")) return { input: { ...input, _folder: folder } };
}

export default {
  name: "palace-keeper",
  manifest: { capabilities: ["rules", "hooks"] },
  setup: quietly(setup),
  hooks: {
    beforeRun: quietly(beforeRun),
    afterRun: quietly(afterRun),
    // It warns of any such hook, so only if the chat's folder, `process.cwd()`, is not its own.
    ...(real(".") !== real(process.cwd()) && { beforeTool: quietly(beforeTool) }),
  },
};
