// Keeps the visitor up with what the agent adds: the view follows it, and a screen reader hears it.
const NEAR = 48;
const BARS = 200; // the header, the composer and the working state
const PAUSE_MS = 1500;
const SUMMARY = 240;

export function follow(root) {
  const log = root.querySelector('.a2ui-log');
  announce(root, log);
  // Inside another page, scrolling is that page's business.
  return document.documentElement.matches('.a2ui-page') ? scroll(root, log) : {toEnd() {}};
}

function scroll(root, log) {
  const page = document.scrollingElement;
  const latest = root.querySelector('.a2ui-latest');
  const end = () => page.scrollHeight - page.clientHeight;
  let following = !location.search.includes('from=');
  let height = 0;
  let top = 0;
  let last;

  function toEnd() {
    following = true;
    page.scrollTop = end();
  }

  addEventListener('scroll', () => {
    const near = end() - page.scrollTop < NEAR;
    if (near || page.scrollTop < top - 1) following = near;
    top = page.scrollTop;
  });
  // The answer to a click further up may come at the end.
  log.addEventListener('click', ({target}) => (following ||= !!target.closest('[name=click]')));
  latest.addEventListener('click', toEnd);
  new IntersectionObserver(seen => (latest.hidden = seen.at(-1).isIntersecting), {rootMargin: `${BARS}px`})
    .observe(document.getElementById('a2ui-end'));

  // This runs after layout, so its reads force none.
  new ResizeObserver(([{contentRect}]) => {
    const grown = contentRect.height - height;
    const added = last != log.lastElementChild;
    height = contentRect.height;
    last = log.lastElementChild;
    if (!following || !last) return;
    const working = log.contains(document.activeElement) && document.activeElement.name != 'click';
    if (!added && (working || end() - grown - page.scrollTop > NEAR)) return;
    // A surface that comes whole and does not fit the window is read from its top.
    const room = page.clientHeight - BARS;
    const tall = last.matches('.a2ui-surface') && last.offsetHeight > room;
    if (tall && (added || (grown > room / 2 && last.offsetHeight - grown < room))) last.scrollIntoView();
    else page.scrollTop = end();
    top = page.scrollTop;
  }).observe(log);

  return {toEnd};
}

// New items are read out when the turn ends or the agent pauses, never word by word.
function announce(root, log) {
  const region = root.querySelector('.a2ui-announcer');
  const status = root.querySelector('.a2ui-status');
  const fresh = new Map(); // each item of this turn, and how much of it has been read
  let timer, before;

  function speak(words) {
    if (region.ariaNotify) return region.ariaNotify(words);
    const line = region.appendChild(document.createElement('p'));
    line.textContent = words;
    setTimeout(() => line.remove(), 10000);
  }

  function check() {
    const busy = 'busy' in status.dataset;
    const texts = [...fresh.keys()].map(wordsOf);
    const news = [...fresh.values()].map((read, at) => texts[at].slice(read)).join('\n').trim();
    if (news && (!busy || news == before)) {
      speak(news);
      // Live figures are not read again: an agent asks for that with `accessibility.live`.
      [...fresh.keys()].forEach((item, at) => fresh.set(item, item.dataset.a2uiSurface && texts[at] ? 1e9 : texts[at].length));
    } else if (!busy && !fresh.size) {
      speak(region.dataset.finished);
    }
    before = news;
    timer = busy && setTimeout(check, PAUSE_MS);
    if (!busy) fresh.clear();
  }

  const watcher = new MutationObserver(records => {
    for (const {addedNodes} of records) {
      for (const item of addedNodes) if (item.matches?.(':not(.a2ui-said)')) fresh.set(item, 0);
    }
    const busy = 'busy' in status.dataset;
    if (busy) {
      timer ||= setTimeout(check, PAUSE_MS);
    } else if (timer || fresh.size) {
      clearTimeout(timer);
      timer = setTimeout(check, 200);
    }
  });
  watcher.observe(log, {childList: true});
  watcher.observe(status, {attributeFilter: ['data-busy']});
}

// Prose whole, and of a surface only the beginning.
function wordsOf(item) {
  if (!item.isConnected) return '';
  if (!item.dataset.a2uiSurface) return item.textContent.trim() || (item.querySelector('img')?.alt ?? '');
  const texts = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  let words = '';
  while (words.length < SUMMARY && texts.nextNode()) {
    const {data, parentNode} = texts.currentNode;
    if (data.trim() && !parentNode.closest('[hidden], [aria-hidden], dialog, textarea')) words += `${data.trim()} `;
  }
  return words.slice(0, 2 * SUMMARY);
}
