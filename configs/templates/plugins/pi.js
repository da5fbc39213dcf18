export default function (pi) {
  const chats = new Chats();
  const open = ({ sessionManager: session, cwd, ui }) =>
    chats.open(session.getSessionId(), () => {
      const fields = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd };
      return new Chat(fields, (message) => ui.notify(message, "info"));
    });
  pi.on("before_agent_start", quietly(async ({ prompt, systemPrompt }, context) => {
    const chat = await open(context);
    if (prompt) await chat?.prompted(prompt);
    const text = await chat?.recalled();
    if (text) return { systemPrompt: `${systemPrompt}\n\n${text}` };
  }));
  pi.on("agent_settled", quietly(async (_, context) => {
    // Under `--no-session` there is nothing to capture.
    if (context.sessionManager.getSessionFile()) (await open(context))?.replied();
  }));
  pi.on("session_compact", quietly(async (_, context) => (await open(context))?.compacted()));
  pi.on("session_shutdown", quietly(() => chats.end()));
}
