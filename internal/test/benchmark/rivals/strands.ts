// The task on Strands Agents, with its most durable session setting: a snapshot file after every message.
import { Agent, BedrockModel, NullConversationManager, SessionManager, tool } from "@strands-agents/sdk";
import { LocalFileStorage } from "@strands-agents/sdk/storage";
import { schema, serve, setting, tools, type Persisted } from "./task";

const persisted: Persisted = { commits: 0, bytes: 0 };

class CountedStorage extends LocalFileStorage {
  override write(key: string, data: Uint8Array): Promise<void> {
    persisted.commits++;
    persisted.bytes += data.length;
    return super.write(key, data);
  }
}

const model = new BedrockModel({ modelId: setting("MODEL"), maxTokens: 4096 });

void serve(async (job) => {
  const agent = new Agent({
    model,
    systemPrompt: setting("PROMPT"),
    tools: tools.map(({ name, description, run }) => tool({ name, description, inputSchema: schema, callback: run })),
    printer: false,
    // Its default window would drop messages that the others send.
    conversationManager: new NullConversationManager(),
    sessionManager: new SessionManager({ sessionId: job.request_id, storage: new CountedStorage(setting("STATE")), saveLatestOn: "message" }),
  });
  await agent.initialize();
  await agent.invoke(agent.messages.length > 0 ? [] : job.input);
  return persisted;
});
