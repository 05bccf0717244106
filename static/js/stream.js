// Patches from the server. A browser allows six HTTP/1.1 connections to a host, so only the few
// pages last used hold a stream; the others poll, and hidden ones wait.
const STREAMS = 3;
const POLL_MS = 1000;
const FIRST_EVENT_MS = 5000;
const SILENCE_MS = 40000;

export function listen(root, seen, note, apply) {
  const tabs = new BroadcastChannel('a2ui-streams');
  const me = Math.random();
  const newer = new Set();
  let source, timer, polling, buffered;
  let failures = 0;
  let applied = Promise.resolve();

  function later(ms) {
    source?.close();
    source = null;
    clearTimeout(timer);
    timer = setTimeout(() => applied.then(connect), ms);
  }

  function connect() {
    if (source || document.hidden || !root.isConnected) return;
    let heard = false;
    const expect = ms => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        buffered ||= !heard && !failures; // a proxy that holds events back still passes a poll
        later(0);
      }, ms);
    };
    const alive = () => {
      heard = true;
      failures = 0;
      note('stream');
      expect(SILENCE_MS);
    };
    polling = buffered || newer.size >= STREAMS;
    source = new EventSource(`${root.dataset.events}&seen=${seen()}${polling ? '&once' : ''}`);
    source.addEventListener('ping', alive);
    source.onmessage = ({data, lastEventId}) => {
      alive();
      applied = applied.then(() => apply(data, +lastEventId)).catch(reportError);
    };
    source.onerror = () => {
      if (heard) return later(polling ? POLL_MS : 100);
      const refused = source.readyState == EventSource.CLOSED;
      later(Math.min(++failures * 300, 3000) * (0.5 + Math.random()));
      if (refused) explain();
      else note('stream', 'offline');
    };
    expect(FIRST_EVENT_MS);
  }

  // EventSource does not tell the status, so the same request is made again.
  async function explain() {
    const address = `${root.dataset.events}&seen=${seen()}&once`;
    const answer = await fetch(address, {redirect: 'manual'}).catch(() => ({}));
    const name = answer.type == 'opaqueredirect' || answer.status == 401 ? 'signed-out' : 'offline';
    if (answer.ok) buffered = failures > 2;
    else if (failures) note('stream', name);
  }

  function claim() {
    if (document.hidden) return later(0);
    if (!newer.size && source) return;
    newer.clear();
    tabs.postMessage(me);
    if (polling || !source) later(0);
  }

  tabs.onmessage = ({data}) => {
    newer.add(data);
    if (!polling && newer.size >= STREAMS) later(POLL_MS);
  };
  document.addEventListener('visibilitychange', claim);
  for (const use of ['pointerdown', 'keydown', 'input']) root.addEventListener(use, claim);
  addEventListener('online', () => later(0));
  addEventListener('offline', () => later(0));
  tabs.postMessage(me);
  connect();
}
