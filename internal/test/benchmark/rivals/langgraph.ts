// The task on LangGraph, with its most durable setting: a SQLite checkpoint before each next node.
import { ChatBedrockConverse } from "@langchain/aws";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { schema, serve, setting, tools, type Persisted } from "./task";

const persisted: Persisted = { commits: 0, bytes: 0 };

function counted<Args extends unknown[], Result>(commit: (...args: Args) => Result): (...args: Args) => Result {
  return (...args) => {
    persisted.commits++;
    return commit(...args);
  };
}

const saver = SqliteSaver.fromConnString(`${setting("STATE")}/checkpoints.db`);
const encode = saver.serde.dumpsTyped.bind(saver.serde);
saver.put = counted(saver.put.bind(saver));
saver.putWrites = counted(saver.putWrites.bind(saver));
saver.serde.dumpsTyped = async (value: unknown) => {
  const encoded = await encode(value);
  persisted.bytes += encoded[1].length;
  return encoded;
};

const agent = createReactAgent({
  llm: new ChatBedrockConverse({ model: setting("MODEL"), region: setting("AWS_REGION"), maxTokens: 4096, streaming: true }),
  prompt: setting("PROMPT"),
  tools: tools.map(({ name, description, run }) => tool(run, { name, description, schema })),
  checkpointer: saver,
});

void serve(async (job) => {
  const config = { configurable: { thread_id: job.request_id }, recursionLimit: 1000, durability: "sync" as const };
  const begun = await saver.getTuple(config);
  await agent.invoke(begun ? null : { messages: [{ role: "user", content: job.input }] }, config);
  return persisted;
});
