// Draws messages. Every text goes in as a text node, so nothing that a model or a user wrote is ever markup.

/** @import { Api, Approval, Attachment, Message } from "./api.js" */
/** @typedef {{ api: Api, act: (button: HTMLButtonElement, runID: string, action: () => Promise<void>) => void }} Page */

/** How long a new button ignores clicks, so that a double click cannot answer a question that has only just appeared. */
const settleMS = 500;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Spells out the characters by which one amount can be made to read as another. @param {string} text */
function visible(text) {
  return text.replace(/\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {Page} page @param {string} runID @param {string} label @param {string} className @param {() => Promise<void>} action */
function button(page, runID, label, className, action) {
  const made = element("button", className, label);
  made.disabled = true;
  setTimeout(() => (made.disabled = false), settleMS);
  made.addEventListener("click", () => page.act(made, runID, action));
  return made;
}

/** @param {Page} page @param {Message} message */
export function drawMessage(page, message) {
  const article = element("article", message.role, ...(message.attachments ?? []).map((file) => drawFile(page, file)));
  const confirmations = (message.waiting_for ?? []).filter((asked) => asked.kind === "confirmation");
  // The harness's first line says how a run stands, and the rest repeat its actions.
  const text = message.role === "harness" ? message.text.split("\n")[0] : message.text;
  if (text) article.append(element("p", "", text));
  for (const action of message.actions ?? []) {
    if (action.status !== "waiting" || confirmations.length === 0) article.append(element("p", `action ${action.status}`, visible(action.summary)));
  }
  article.append(...confirmations.map((asked) => drawConfirmation(page, message.run_id, asked)));
  if (message.role === "harness" && message.status === "waiting" && confirmations.length === 0) {
    article.append(button(page, message.run_id, "Withdraw", "withdraw", () => page.api.cancel(message.run_id)));
  }
  return article;
}

/** @param {Page} page @param {string} runID @param {Approval} asked */
function drawConfirmation(page, runID, asked) {
  const changes = (asked.changes ?? []).map((change) => `Changed since your yes: ${change.name} was ${change.was}`);
  const values = Object.entries(asked.arguments).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return element("section", "confirmation",
    element("p", "what", visible(asked.preview || asked.summary)),
    element("p", "detail", visible([asked.summary, ...values, ...changes].join("\n"))),
    element("p", "", asked.reason),
    element("div", "choices",
      button(page, runID, "Confirm", "confirm primary", () => page.api.decide(asked, "approve")),
      button(page, runID, "Decline", "decline", () => page.api.decide(asked, "reject"))));
}

/** @param {Page} page @param {Attachment} file */
function drawFile(page, file) {
  const url = page.api.attachment(file).then((upload) => `data:${upload.media_type};base64,${upload.data}`, () => "");
  if (file.media_type.startsWith("image/")) {
    const image = Object.assign(element("img", ""), { alt: file.name });
    void url.then((src) => (image.src = src));
    return image;
  }
  const link = Object.assign(element("a", "", file.name), { download: file.name });
  void url.then((href) => (link.href = href));
  return link;
}

/** @param {string} text @param {boolean} aside Is set for words that were said on the way to a call. */
export function drawDraft(text, aside) {
  return element("article", `assistant draft${aside ? " aside" : ""}`, element("p", "", text));
}
