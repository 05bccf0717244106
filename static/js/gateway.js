// Makes a conversation's plain forms live.
import htmx from '../vendor/htmx/htmx.esm.min.js';
import {composer} from './composer.js';
import {Fields, morphed} from './fields.js';
import {follow} from './follow.js';
import {Outbox} from './outbox.js';
import {listen} from './stream.js';
import {widgets} from './widgets.js';

const LARGE_PATCH = 20000;

Object.assign(htmx.config, {history: false, defaultSettleDelay: 0});
htmx.registerExtension('a2ui', {
  // No patch holds hx- attributes, so there is nothing to look for.
  htmx_before_process: () => false,
  // As htmx's own partial, but for the copy that it makes of the content.
  htmx_process_patch(patch, {tasks}) {
    const target = document.getElementById(patch.id);
    tasks.push({type: 'partial', fragment: patch.content, target, swapSpec: {style: patch.getAttribute('hx-swap')}});
  },
  htmx_before_request(_, {ctx}) {
    Object.assign(ctx.request, {body: ctx.body, redirect: 'manual'});
  },
  htmx_finally_request: (_, {ctx}) => ctx.done?.(ctx),
  htmx_before_morph_node(node, {newNode}) {
    if (node.name) morphed.add(node);
    return !newNode.hasAttribute('data-keep');
  },
  // The script opens and closes a dialog, so that it is modal.
  htmx_before_morph_attr: (node, {attrName}) => attrName != 'open' || node.localName != 'dialog',
});

// Chromium goes through a whole form for each button that is added to it, and the script needs no form.
// moveBefore keeps focus, media and dialogs as they are.
function leaveForm(form) {
  if (!form?.moveBefore) return;
  const plain = Object.assign(document.createElement('div'), {className: form.className});
  form.before(plain);
  for (const child of [...form.children]) plain.moveBefore(child, null);
  form.remove();
}

// An embed's `link` has its request `headers` and `events` source, a `signal` that ends it, and hears each note.
export function start(root, link = {}) {
  const notes = root.querySelector('.a2ui-notes');
  const fields = new Fields(root);
  const on = (type, handle) => root.addEventListener(type, e => e.target.closest('.a2ui-transcript') && handle(e));
  const scroll = follow(root);
  const trouble = {};
  let seen = +root.dataset.seen;
  let waiting = [];
  let fading, pressed;

  // Each of the stream, the outbox and the last verdict may have something to say.
  function note(source, name) {
    trouble[source] = name;
    const shown = trouble.outbox || trouble.stream || trouble.verdict;
    for (const line of notes.children) line.hidden = line.dataset.note != shown;
    link.noted?.(shown);
  }

  // A post is settled once the page shows the log entry that holds it.
  function settle() {
    const settled = waiting.filter(post => post.number <= seen);
    waiting = waiting.filter(post => post.number > seen);
    fields.reconcile(settled);
    refresh();
    for (const post of settled) {
      post.button?.removeAttribute('aria-busy');
      if (post.verdict == 'refused') document.getElementById(post.anchor)?.focus();
    }
  }

  const outbox = new Outbox(root, link, notes, () => stream.probe(), note, post => {
    stream.hasten();
    if (!['done', 'refused'].includes(post.verdict)) {
      note('verdict', post.verdict);
      clearTimeout(fading);
      fading = setTimeout(note, 8000, 'verdict');
    }
    if (post.action) root.dispatchEvent(new CustomEvent('a2ui-action', {bubbles: true, detail: post.action}));
    box.answered(post);
    waiting.push(post);
    settle();
  });

  function edit(name, values) {
    fields.hold(name, values, outbox.edit(name, values));
    refresh();
  }

  function send(name, value) {
    if (name == 'say') scroll.toEnd();
    return outbox.send(name, value);
  }

  const refresh = widgets(root, fields, edit);
  const box = composer(root, text => send('say', text));

  for (const change of ['input', 'compositionend']) {
    on(change, ({target}) => target.name && edit(target.name, fields.read(target)));
  }
  // What was entered before this script had loaded.
  for (const input of root.querySelectorAll('.a2ui-log :is(input, textarea)')) {
    const typed = /text|password|search/.test(input.type) && input.value != input.defaultValue;
    if (input.name && (typed || input.checked != input.defaultChecked)) edit(input.name, fields.read(input));
  }
  // A patch may change the row between the press and the release.
  on('pointerdown', ({target}) => {
    const button = target.closest('button');
    pressed = {button, value: button?.value};
  });
  on('click', event => {
    const button = event.target.closest('button');
    if (!button) return;
    event.preventDefault();
    const {name} = button;
    const value = event.detail && pressed?.button == button ? pressed.value : button.value;
    if (name.includes('.')) {
      edit(name, [value]);
    } else if (name && event.detail < 2 && !outbox.isLatest(button.post)) {
      button.setAttribute('aria-busy', true);
      button.post = Object.assign(send(name, value), {button});
    }
  });

  const stream = listen(root, link, () => seen, note, async (html, number) => {
    const focus = fields.focus();
    if (html.length > LARGE_PATCH) leaveForm(root.querySelector('form.a2ui-transcript'));
    if (html) await htmx.swap({text: html, target: notes, swap: 'none', sourceElement: notes});
    root.dataset.seen = seen = number;
    settle();
    focus();
  });
  root.dataset.live = '';
  refresh();
  return {say: text => send('say', text), probe: stream.probe};
}
