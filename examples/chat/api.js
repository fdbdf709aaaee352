// The routes that a chat page needs.

/**
 * @typedef {{ name: string, media_type: string, data: string }} Upload
 * @typedef {{ run_id: string, name: string, media_type: string, sha256: string }} Attachment
 * @typedef {{ status: string, summary: string }} Action
 * @typedef {{ name: string, was: string, now: string }} Change
 * @typedef {{ id: string, kind: string, digest: string, summary: string, preview?: string, reason: string,
 *   arguments: Record<string, unknown>, changes?: Change[] }} Approval
 * @typedef {{ role: "user" | "assistant" | "harness", text: string, run_id: string, status: string,
 *   attachments?: Attachment[], actions?: Action[], waiting_for?: Approval[] }} Message
 * @typedef {{ handed_off: boolean, messages: Message[] }} Transcript
 * @typedef {{ type: string, delta?: string, aside?: boolean }} StreamEvent
 */

/** An answer from the API that is not a success. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Api {
  /**
   * @param {string} url The stack's ChatUrl, or "" for the page's own origin.
   * @param {() => Promise<Record<string, string>>} credentials The headers that say who the user is.
   */
  constructor(url, credentials) {
    this.url = url.replace(/\/$/, "");
    this.credentials = credentials;
  }

  /** @param {string} path @param {Record<string, string>} [headers] @param {object} [body] Makes it a POST. */
  async #fetch(path, headers, body) {
    const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
    const type = body && { "Content-Type": "application/json" };
    const response = await fetch(this.url + path, { ...init, headers: { ...(await this.credentials()), ...type, ...headers } });
    if (!response.ok) {
      const cause = await response.json().catch(() => ({}));
      throw new Refusal(response.status, cause.message ?? `The server answered ${response.status}.`);
    }
    return response;
  }

  /** @param {string} id @returns {Promise<Transcript>} */
  async transcript(id) {
    try {
      return JSON.parse(await (await this.#fetch(`/v1/conversations?id=${encodeURIComponent(id)}`)).text(), keepDigits);
    } catch (error) {
      if (error instanceof Refusal && error.status === 404) return { handed_off: false, messages: [] };
      throw error;
    }
  }

  /**
   * The same key always gives the same run, so this is safe to repeat.
   * @param {string} key @param {{ agent: string, conversation_id: string, input: string, attachments: Upload[] }} request
   */
  async send(key, request) {
    await this.#fetch("/v1/runs", { "Idempotency-Key": key }, request);
  }

  /** @param {Approval} confirmation @param {"approve" | "reject"} decision */
  async decide(confirmation, decision) {
    await this.#fetch(`/v1/approvals/${confirmation.id}/decision`, {}, { decision, digest: confirmation.digest });
  }

  /** @param {string} runID */
  async cancel(runID) {
    await this.#fetch(`/v1/runs/${runID}/cancel`, {}, {});
  }

  /** @param {Attachment} file @returns {Promise<Upload>} */
  async attachment(file) {
    return (await this.#fetch(`/v1/runs/${file.run_id}/attachments/${file.sha256}`)).json();
  }

  /**
   * Reads a run's stream until it closes. EventSource will not do, since it cannot send a token.
   * @param {string} runID @param {{ lastEventID: string }} place Is kept up to date, to resume from. @param {(event: StreamEvent) => void} see
   */
  async stream(runID, place, see) {
    const response = await this.#fetch(`/v1/runs/${runID}/stream`, place.lastEventID ? { "Last-Event-ID": place.lastEventID } : {});
    const reader = /** @type {ReadableStream<BufferSource>} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read = await reader.read(); !read.done; read = await reader.read()) {
      const events = (rest + read.value).split("\n\n");
      rest = events.pop() ?? "";
      for (const lines of events.map((event) => event.split("\n"))) {
        const field = (/** @type {string} */ name) => lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
        const id = field("id");
        if (id === undefined) continue;
        see(JSON.parse(field("data") ?? "{}"));
        place.lastEventID = id;
      }
    }
  }
}

/**
 * Keeps a long number as it was written, since a user must confirm the exact one.
 * @param {string} _ @param {unknown} value @param {{ source?: string }} [context]
 */
function keepDigits(_, value, context) {
  return typeof value === "number" && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}
