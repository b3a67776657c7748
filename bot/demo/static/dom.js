// Small helpers for the document. Strings only ever become text nodes.

export const find = (selector, within = document) => within.querySelector(selector);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Give `parent` a child for each item, reusing those it has, so that a press survives a redraw. */
export function reuseChildren(parent, items, create, update) {
  items.forEach((item, index) => update(parent.children[index] ?? parent.appendChild(create()), item));
  while (parent.children.length > items.length) parent.lastChild.remove();
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

let toastTimer;

export function showToast(text) {
  const toast = find(".toast");
  toast.textContent = text;
  toast.classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, 2000 + 40 * text.length);
}

export function hideToast() {
  find(".toast").classList.remove("shown");
}

export function showAlert(text) {
  find(".alert-text").textContent = text;
  find(".alert").showModal();
}
