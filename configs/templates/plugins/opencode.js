const TITLE_REQUEST = /^You are a title generator/;
const TURN_END = /^session\.execution\.(succeeded|failed|interrupted)$/;

/** Subagents have chats of their own, which are neither briefed nor kept. */
const chatFor = (session, cwd, show) =>
  session.parentID ? undefined : new Chat({ session_id: session.id, cwd }, show);

/** opencode 1.x and Kilo call this. */
async function server({ client, directory }) {
  const chats = new Chats();
  const compacting = new Set();
  const show = (message) => client.tui.showToast({ body: { message, variant: "info" } });
  const open = (id) =>
    chats.open(id, async () => {
      const { data } = await client.session.get({ path: { id } });
      return chatFor(data, data.directory ?? directory, show);
    });
  return {
    "chat.message": quietly(async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      await (await open(sessionID))?.prompted(typed.map((part) => part.text).join("\n\n"));
    }),
    "experimental.session.compacting": quietly(({ sessionID }) => void compacting.add(sessionID)),
    "experimental.chat.system.transform": quietly(async ({ sessionID }, { system }) => {
      if (TITLE_REQUEST.test(system[0]) || compacting.delete(sessionID)) return;
      const text = await (await open(sessionID))?.recalled();
      // Some model servers refuse a second system message.
      if (text) system[0] += `\n\n${text}`;
    }),
    event: quietly(async ({ event }) => {
      if (event.type === "session.idle") await (await open(event.properties.sessionID))?.replied();
      if (event.type === "session.compacted") (await chats.get(event.properties.sessionID))?.compacted();
    }),
    dispose: quietly(() => chats.end()),
  };
}

/** opencode 2.x calls this. So does 1.x, with no `session` in the context. */
async function setup(context) {
  if (!context.session?.hook) return;
  const chats = new Chats();
  const open = (sessionID) =>
    chats.open(sessionID, async () => {
      const session = await context.session.get({ sessionID });
      return chatFor(session, session.location?.directory ?? context.location.directory);
    });
  await context.session.hook("prompt", quietly(async ({ sessionID, prompt }) => {
    await (await open(sessionID))?.prompted(prompt.text);
  }));
  await context.session.hook("context", quietly(async ({ sessionID, system }) => {
    const text = await (await open(sessionID))?.recalled();
    if (text) system.push({ type: "text", text });
  }));
  quietly(async () => {
    for await (const { type, data } of context.event.subscribe()) {
      const chat = await chats.get(data?.sessionID);
      if (TURN_END.test(type)) chat?.replied();
      if (type === "session.compaction.ended") chat?.compacted();
    }
  })();
  return quietly(() => chats.end());
}

export default { id: "palace-keeper", server, setup: quietly(setup) };
