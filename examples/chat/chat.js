// A chat page. The stored conversation is the truth, and a streamed reply is shown only until that has it.

import { Api, Refusal } from "./api.js";
import { drawDraft, drawMessage } from "./view.js";

/** @import { StreamEvent, Transcript, Upload } from "./api.js" */
/** @typedef {{ api: string, label: string, agents: { name: string, headers: Record<string, string> }[] }} Settings */
/** @typedef {{ text: string, aside: string, lastEventID: string, open: boolean }} Draft */

/** How often the page looks for an answer that depends on a person, or tries again after a failure. */
const pollMS = 2000;

/** @template {Element} T @param {string} selector @param {new () => T} type @returns {T} */
function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

const list = find("#messages", HTMLElement);
const problem = find("#problem", HTMLElement);
const text = find("#text", HTMLTextAreaElement);
const files = find("#files", HTMLInputElement);
const composer = find("#composer", HTMLFormElement);
const send = find("#send", HTMLButtonElement);

/** @type {Settings} */
const settings = await (await fetch("settings.json")).json();
// The address holds the conversation, so a reload finds it again.
const address = new URLSearchParams(location.hash.slice(1));
const agent = settings.agents.find(({ name }) => name === address.get("agent")) ?? settings.agents[0];
const conversation = address.get("conversation") ?? crypto.randomUUID();
history.replaceState(null, "", `#${new URLSearchParams({ agent: agent.name, conversation })}`);

// In your copy, return { Authorization: `Bearer ${token}` }, with the token of your signed-in user.
const api = new Api(settings.api, async () => agent.headers);

/** @type {Transcript} */
let transcript = { handed_off: false, messages: [] };
/** @type {Map<string, Draft>} The replies that are being written, by run. */
const drafts = new Map();
/** @type {Map<string, HTMLElement>} What is on the page, by content, so that what has not changed keeps its focus. */
let drawn = new Map();
let refreshes = 0;
let timer = 0;
/** The key stays with a message until that is changed, so that sending it again cannot make it twice. */
let key = crypto.randomUUID();

function draw() {
  /** @type {Map<string, HTMLElement>} */
  const next = new Map();
  const keep = (/** @type {string} */ content, /** @type {() => HTMLElement} */ make) => next.set(content, drawn.get(content) ?? make());
  for (const message of transcript.messages) {
    if (message.role === "user") keep(message.run_id, () => drawMessage({ api, act }, message));
    else if (!drafts.has(message.run_id)) keep(JSON.stringify(message), () => drawMessage({ api, act }, message));
  }
  for (const [id, draft] of drafts) {
    const shown = draft.text || draft.aside;
    keep(JSON.stringify([id, shown, draft.text === ""]), () => drawDraft(shown, draft.text === ""));
  }
  for (const [content, element] of drawn) if (!next.has(content)) element.remove();
  [...next.values()].forEach((element, i) => list.children[i] === element || list.insertBefore(element, list.children[i] ?? null));
  drawn = next;
  find("#handed-off", HTMLElement).hidden = !transcript.handed_off;
}

/** @param {unknown} error Null clears it. */
function report(error) {
  problem.hidden = error === null;
  problem.textContent = error instanceof Refusal ? error.message : "The server cannot be reached.";
  problem.dataset.passing = String(!(error instanceof Refusal) || error.status >= 500);
}

async function refresh() {
  const turn = ++refreshes;
  clearTimeout(timer);
  let expectsMore = true;
  try {
    const stored = await api.transcript(conversation);
    if (turn !== refreshes) return;
    transcript = stored;
    if (problem.dataset.passing === "true" && text.value === "") report(null);
    const working = stored.messages.filter(({ status }) => status === "queued" || status === "running").map((message) => message.run_id);
    for (const [id, draft] of drafts) if (!draft.open && !working.includes(id)) drafts.delete(id);
    working.forEach((id) => void watch(id));
    expectsMore = stored.handed_off || stored.messages.some((message) => message.status !== "done" || message.actions?.some(({ status }) => status === "uncertain"));
    draw();
  } catch (error) {
    report(error);
  }
  if (expectsMore && turn === refreshes) timer = window.setTimeout(refresh, pollMS);
}

/** Streams a run, from where it was left if its stream broke. @param {string} id */
async function watch(id) {
  const draft = drafts.get(id) ?? { text: "", aside: "", lastEventID: "", open: false };
  if (draft.open) return;
  drafts.set(id, Object.assign(draft, { open: true }));
  const see = (/** @type {StreamEvent} */ event) => {
    if (event.type === "text") draft.text += event.delta;
    if (event.type === "discard") Object.assign(draft, { aside: event.aside ? draft.text : "", text: "" });
    draw();
  };
  const before = draft.lastEventID;
  await api.stream(id, draft, see).catch(() => {}); // The next refresh says why, and resumes it.
  draft.open = false;
  if (draft.lastEventID !== before) await refresh();
}

/** @param {HTMLButtonElement} button @param {string | null} runID The run that it sets going. @param {() => Promise<void>} action */
async function act(button, runID, action) {
  button.disabled = true;
  report(null);
  try {
    await action();
    if (runID) void watch(runID);
  } catch (error) {
    report(error);
  }
  button.disabled = false;
  await refresh();
}

/** @param {File} file @returns {Promise<Upload>} */
function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, media_type: file.type, data: String(reader.result) });
    reader.onerror = () => reject(new Refusal(400, `${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

function edited() {
  key = crypto.randomUUID();
  find("#chosen", HTMLElement).hidden = !files.files?.length;
  find("#chosen span", HTMLElement).textContent = [...(files.files ?? [])].map((file) => file.name).join(", ");
}

composer.addEventListener("input", edited);
composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (send.disabled || (text.value.trim() === "" && !files.files?.length)) return;
  const [sentKey, typed] = [key, text.value];
  void act(send, null, async () => {
    const attachments = await Promise.all([...(files.files ?? [])].map(upload));
    await api.send(sentKey, { agent: agent.name, conversation_id: conversation, input: typed.trim(), attachments });
    text.value = text.value.startsWith(typed) ? text.value.slice(typed.length).trimStart() : text.value; // What was typed meanwhile stays.
    files.value = "";
    edited();
  });
});
text.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});
find("#attach", HTMLElement).addEventListener("click", () => files.click());
find("#chosen button", HTMLElement).addEventListener("click", () => {
  files.value = "";
  edited();
});

const agents = find("#agent", HTMLSelectElement);
agents.append(...settings.agents.map(({ name }) => new Option(name, name, false, name === agent.name)));
const start = () => (location.hash = String(new URLSearchParams({ agent: agents.value })));
agents.addEventListener("change", start);
find("#new", HTMLElement).addEventListener("click", start);
window.addEventListener("hashchange", () => location.reload());
find("#label", HTMLElement).textContent = settings.label;

await refresh();
