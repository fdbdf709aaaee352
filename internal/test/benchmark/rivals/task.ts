// What both rivals share: the task's tools, and the least of a Lambda runtime.
import { request, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "zod";

export interface Job {
  request_id: string;
  input: string;
}

export interface Persisted {
  commits: number;
  bytes: number;
}

export function setting(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`${name} is not set`);
  return value;
}

function exchange(method: string, url: string, body = ""): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => request(url, { method }, resolve).on("error", reject).end(body));
}

export const schema = z.object({ item: z.string() });

type Input = z.infer<typeof schema>;

export const tools = [
  { name: "look_up", description: "Looks an item up.", run: async ({ item }: Input): Promise<string> => JSON.stringify({ text: item.padEnd(1024, " lorem ipsum 42") }) },
  { name: "charge", description: "Charges for an item.", run: async ({ item }: Input): Promise<string> => text(await exchange("POST", `${setting("AWS_ENDPOINT_URL")}/charges`, item)) },
];

export async function serve(handle: (job: Job) => Promise<Persisted>): Promise<never> {
  const api = `http://${setting("AWS_LAMBDA_RUNTIME_API")}/2018-06-01/runtime/invocation`;
  for (;;) {
    const next = await exchange("GET", `${api}/next`);
    const persisted = await handle(JSON.parse(await text(next)) as Job);
    await text(await exchange("POST", `${api}/${String(next.headers["lambda-runtime-aws-request-id"])}/response`, JSON.stringify(persisted)));
  }
}
