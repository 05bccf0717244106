// Patches from the server. A browser allows six HTTP/1.1 connections to a host, so only the few
// pages last used hold a stream; the others poll, and hidden ones wait.
const STREAMS = 3;
const POLL_MS = 500;
const IDLE_POLL_MS = 5000;
const FIRST_EVENT_MS = 5000;
const SILENCE_MS = 40000;

export function listen(root, link, seen, note, apply) {
  const {signal} = link;
  const tabs = new BroadcastChannel('a2ui-streams');
  const me = Math.random();
  const newer = new Set();
  let source, timer, polling, buffered;
  let failures = 0;
  let pause = POLL_MS;
  let applied = Promise.resolve();

  const address = once => `${root.dataset.events}&seen=${seen()}${once ? '&once' : ''}`;

  function later(ms) {
    source?.close();
    source = null;
    clearTimeout(timer);
    timer = setTimeout(() => applied.then(connect), ms);
  }

  function connect() {
    if (source || document.hidden || signal?.aborted) return;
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
    source = link.events?.(address(polling)) ?? new EventSource(address(polling));
    source.addEventListener('ping', alive);
    source.onmessage = ({data, lastEventId}) => {
      alive();
      pause = POLL_MS;
      applied = applied.then(() => signal?.aborted || apply(data, +lastEventId)).catch(reportError);
    };
    source.onerror = async () => {
      if (heard) return later(polling ? (pause = Math.min(pause * 1.2, IDLE_POLL_MS)) : 100);
      const refused = source.readyState == EventSource.CLOSED;
      later(Math.min(++failures * 300, 3000) * (0.5 + Math.random()));
      const trouble = refused ? await probe() : 'offline';
      if (!trouble) buffered = failures > 2;
      else if (failures) note('stream', trouble);
    };
    expect(FIRST_EVENT_MS);
  }

  // What, if anything, keeps this page from its conversation. EventSource does not tell the status.
  async function probe() {
    const options = {redirect: 'manual', headers: link.headers?.()};
    const {ok, type, status} = await fetch(address(true), options).catch(() => ({}));
    if (type == 'opaqueredirect' || status == 401 || status == 403) return 'signed-out';
    if (!ok) return status == 429 ? 'slow-down' : 'offline';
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
  document.addEventListener('visibilitychange', claim, {signal});
  for (const use of ['pointerdown', 'keydown', 'input']) root.addEventListener(use, claim);
  for (const change of ['online', 'offline']) addEventListener(change, () => later(0), {signal});
  signal?.addEventListener('abort', () => {
    later(0);
    tabs.close();
  });
  tabs.postMessage(me);
  connect();

  return {
    probe,
    // A page that polls has reason to look now.
    hasten() {
      pause = POLL_MS;
      if (polling && !source) later(0);
    },
  };
}
