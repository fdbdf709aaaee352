// Keeps a live page up to date. It changes only the nodes that differ, so focus, scroll and a selection stay where they are.

const everyMS = 2000;

/** Makes one node like another of the same name. @param {Node} shown @param {Node} fresh */
function patch(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  patchChildren(shown, fresh);
}

/** Matches children by their data-key, or else in order. @param {Element} shown @param {Element} fresh */
function patchChildren(shown, fresh) {
  const kindOf = (/** @type {Node} */ node) => (node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key")}` : node.nodeName);
  let next = shown.firstChild;
  for (const wanted of [...fresh.childNodes]) {
    let match = next;
    // Text is only ever matched in its place, or every line break could pass over an element.
    while (match && wanted instanceof Element && kindOf(match) !== kindOf(wanted)) match = match.nextSibling;
    if (match && kindOf(match) === kindOf(wanted)) {
      removeUpTo(next, match);
      patch(match, wanted);
      next = match.nextSibling;
    } else {
      shown.insertBefore(wanted, next);
    }
  }
  removeUpTo(next, null);
}

/** @param {ChildNode | null} from @param {ChildNode | null} end */
function removeUpTo(from, end) {
  while (from && from !== end) {
    const following = from.nextSibling;
    from.remove();
    from = following;
  }
}

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const link = document.activeElement?.getAttribute("href");
  patch(document.body, fresh.body);
  // A link that has moved takes the focus with it, so that Enter never follows another.
  if (link && document.activeElement?.getAttribute("href") !== link) {
    const moved = [...document.links].find((other) => other.getAttribute("href") === link) ?? document.querySelector("main");
    moved?.focus({ preventScroll: true });
  }
}

while (document.body.hasAttribute("data-live")) {
  await new Promise((resolve) => setTimeout(resolve, everyMS));
  await refresh().catch(() => document.body.classList.add("stale"));
}

export {};
