// Who owns a field. From an edit until the page shows the entry that holds it, the visitor does, and
// no patch alters it. After that the server's value stands, so a newer write by the agent gets through.
export const morphed = new Set();

const ticks = input => input.type == 'checkbox' || input.type == 'radio';

export class Fields {
  held = new Map();
  #composing;

  constructor(root) {
    this.root = root;
    root.addEventListener('compositionstart', ({target}) => (this.#composing = target));
    root.addEventListener('compositionend', () => (this.#composing = null));
  }

  named = name => [...document.getElementsByName(name)];

  read(input) {
    // One byte past the limit is enough for the server to refuse a file.
    const cut = file => new File([file.slice(0, +input.dataset.size + 1 || file.size)], file.name, {type: file.type});
    if (input.type == 'file') return [...input.files].map(cut);
    if (input.selectedOptions) return [...input.selectedOptions].map(option => option.value);
    if (!ticks(input)) return [input.value];
    return this.named(input.name).filter(each => each.checked).map(each => each.value);
  }

  hold(name, values, post) {
    this.held.set(name, {values, post});
    if (values[0] instanceof File) this.named(name)[0].ariaBusy = true;
  }

  reconcile(settled) {
    for (const [name, {values, post}] of this.held) {
      if (settled.includes(post)) this.held.delete(name);
      for (const input of this.named(name)) {
        if (this.held.has(name)) this.#show(input, values);
        else morphed.add(input);
      }
    }
    for (const input of morphed) {
      if (input.isConnected && !this.root.contains(input)) continue;
      if (!this.held.has(input.name)) this.#reset(input);
      morphed.delete(input);
    }
  }

  #reset(input) {
    if (input.options) {
      this.#show(input, [...input.options].filter(each => each.defaultSelected).map(each => each.value));
    } else if (ticks(input)) {
      input.checked = input.defaultChecked;
    } else if (input.type == 'file') {
      input.value = '';
      input.ariaBusy = null;
    } else if (input.type != 'password' || !input.hasAttribute('data-filled')) {
      this.#show(input, [input.defaultValue]);
    }
  }

  #show(input, values) {
    if (input == this.#composing || ['submit', 'file', 'hidden'].includes(input.type)) return;
    if (input.options) for (const option of input.options) option.selected = values.includes(option.value);
    else if (ticks(input)) input.checked = values.includes(input.value);
    else if (input.value != values[0]) input.value = values[0];
  }

  // Call before a patch. The function that it returns finds the focus again if the agent moved its field.
  focus() {
    const was = document.activeElement;
    const {id, name, value, type} = was ?? {};
    const range = was?.selectionStart != null && [was.selectionStart, was.selectionEnd];
    return () => {
      const now = id && document.activeElement == document.body && document.getElementById(id);
      if (!now) return;
      if (type == 'password' && now.name == name) now.value = value;
      now.focus({preventScroll: true});
      if (range && now.selectionStart != null) now.setSelectionRange(...range);
    };
  }
}
