// The inspector's panel. The server draws it; this asks again whenever the page or a choice changes.
const panel = document.querySelector('.a2ui-inspector');
const conversation = document.querySelector('.a2ui-conversation');
const opener = document.querySelector('.a2ui-inspector-opener');
const past = document.querySelector('.a2ui-inspector-past');
const [tabs, body, slider, position, live] = [
  '.a2ui-inspector__tabs', '.a2ui-inspector__body', 'input', 'output', '[data-do=live]',
].map(selector => panel.querySelector(selector));

const PAUSE_MS = 150;
const POLL_MS = 300;
const TOKEN = /("(?:[^"\\\n]|\\.)*")(:)?|(?<=: |^ +)(?:-?\d[\d.e+-]*|true|false|null)(?=,?$)/gm;

const expanded = new Set();
let tab = +panel.dataset.faulty ? 'problems' : sessionStorage.a2uiInspectorTab ?? 'traffic';
let at = null;
let rows = '';
let drawn, drawnTab, target, busy, stale, marked;

async function refresh() {
  stale = true;
  if (busy || panel.hidden) return;
  busy = true;
  while (stale) {
    stale = false;
    const query = new URLSearchParams([
      ['tab', tab], ['at', at ?? ''], ['rows', rows], ...[...expanded].map(key => ['open', key]),
    ]);
    const answer = await fetch(`${panel.dataset.content}&${query}`).catch(() => null);
    if (answer?.ok) draw(await answer.text(), query.get('tab'));
    if (stale) await new Promise(resume => setTimeout(resume, PAUSE_MS));
  }
  busy = false;
}

function draw(html, shownTab) {
  if (html == drawn) return;
  const [heads, content] = new DOMParser().parseFromString(html, 'text/html').body.children;
  const focused = panel.contains(document.activeElement) && document.activeElement.id;
  const grew = slider.max != heads.dataset.steps || body.children.length < content.children.length - expanded.size;
  const atEnd = body.scrollHeight - body.scrollTop - body.clientHeight < 8;
  for (const block of content.querySelectorAll('[data-json]')) colour(block);
  tabs.replaceChildren(...heads.children);
  body.replaceChildren(...content.children);
  const isList = ['traffic', 'changes'].includes(shownTab);
  if (shownTab != drawnTab) body.scrollTop = isList ? body.scrollHeight : 0;
  else if (isList && atEnd && grew && !expanded.size) body.scrollTop = body.scrollHeight;
  if (focused) document.getElementById(focused)?.focus({preventScroll: true});
  if (target && shownTab == 'changes') {
    document.getElementById(`a2ui-i-${target}`)?.scrollIntoView();
    target = null;
  }
  [drawn, drawnTab] = [html, shownTab];
  slider.max = heads.dataset.steps;
  showPosition();
}

function colour(block) {
  const text = block.textContent;
  if (text.length > 50000) return;
  let done = 0;
  block.replaceChildren();
  for (const {0: all, 1: string, 2: colon, index} of text.matchAll(TOKEN)) {
    const token = document.createElement('span');
    token.dataset.token = colon ? 'key' : string ? 'string' : 'other';
    token.append(all);
    block.append(text.slice(done, index), token);
    done = index + all.length;
  }
  block.append(text.slice(done));
}

function showPosition() {
  slider.value = at ?? slider.max;
  position.value = `${slider.value} of ${slider.max}`;
  live.setAttribute('aria-pressed', at == null);
}

function travel(step) {
  at = step == null || step >= +slider.max ? null : Math.max(step, 0);
  conversation.inert = at != null;
  if (at == null) past.hidden = true;
  else past.contentWindow.location.replace(new URL(`${panel.dataset.past}&at=${at}`, document.baseURI));
  showPosition();
  refresh();
}

function show(open) {
  panel.hidden = !open;
  opener.hidden = open;
  sessionStorage.a2uiInspectorOpen = +open;
  travel(null);
}

const commands = {
  back: () => travel(+slider.value - 1),
  forward: () => travel(+slider.value + 1),
  live: () => travel(null),
  close: () => (show(false), opener.focus()),
};

panel.addEventListener('click', event => {
  const asked = event.target.closest('button')?.dataset;
  if (!asked) return;
  if (asked.do) return commands[asked.do]();
  if (asked.at) return travel(+asked.at);
  if (asked.open && !expanded.delete(asked.open)) expanded.add(asked.open);
  if (asked.show) [tab, rows] = ['changes', slider.max, expanded.add(target = asked.show)];
  if (asked.tab) tab = sessionStorage.a2uiInspectorTab = asked.tab;
  rows = asked.rows ?? rows;
  refresh();
});
panel.addEventListener('pointerover', event => mark(event.target.closest('[data-element]')?.dataset.element));
panel.addEventListener('pointerleave', () => mark());
slider.addEventListener('input', () => travel(+slider.value));
opener.addEventListener('click', () => (show(true), body.focus()));
past.addEventListener('load', () => {
  past.hidden = at == null;
  past.contentWindow.scrollTo(0, past.contentDocument.body.scrollHeight);
});

// An animation outlines the element and changes none of its attributes, which patches compare.
function mark(id) {
  marked?.cancel();
  const element = id && (at == null
    ? document.getElementById(conversation.dataset.key + id.slice(1))
    : past.contentDocument.getElementById(id));
  const outline = `2px solid ${getComputedStyle(live).accentColor}`;
  marked = element?.animate({outline: [outline, outline]}, {fill: 'forwards'});
}

new MutationObserver(refresh).observe(conversation, {attributeFilter: ['data-seen']});
show(!!+(sessionStorage.a2uiInspectorOpen ?? +(innerWidth >= 900)));

// A preview follows its file.
while (panel.dataset.version) {
  await new Promise(resume => setTimeout(resume, POLL_MS));
  const version = await fetch('preview-version').then(answer => answer.ok && answer.text(), () => null);
  if (version && version != panel.dataset.version) {
    if (location.search || location.hash) location.replace('./');
    else location.reload();
    break;
  }
}
