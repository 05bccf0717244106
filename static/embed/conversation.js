// An embedded conversation, in a frame or inline. It does what <a2ui-gateway> tells it over a channel.
// It is known by request headers, so it needs no cookie and puts no token in a URL.
import {start} from '../js/gateway.js';
import {FetchedEvents} from './events.js';

const RETRY_MS = 3000;

// `base` is the gateway's path, or nothing in our own frame. `more` handles the messages of a frame.
export function serve(holder, port, base = '', more = {}) {
  const body = Object.assign(document.createElement('div'), {className: 'a2ui'});
  const unsaid = [];
  let options, running, live, retry, loading, signedOut;
  holder.replaceChildren(body);

  const headers = () => ({
    'a2ui-visitor': options.badge ?? 'new',
    ...(options.token && {authorization: `Bearer ${options.token}`}),
  });

  function noted(name) {
    if (name == 'signed-out' && !signedOut) port.postMessage({event: name});
    signedOut = name == 'signed-out';
  }

  function clear() {
    running?.abort();
    loading?.abort();
    clearTimeout(retry);
    live = null;
  }

  // What is on show stays, with its draft, until there is something to replace it.
  async function load(from) {
    clearTimeout(retry);
    loading?.abort();
    const {signal} = (loading = new AbortController());
    const query = Object.entries({a: options.agent, c: options.conversation, base, from}).filter(([, value]) => value);
    const address = `${base}conversation?${new URLSearchParams(query)}`;
    const response = await fetch(address, {headers: headers(), redirect: 'manual', signal}).catch(() => {});
    const text = await response?.text().catch(() => {});
    if (signal.aborted) return;
    if (response?.ok && text) return show(text, response.headers.get('a2ui-visitor'));

    const challenge = response?.headers.get('www-authenticate');
    if (challenge) console.error(`a2ui-gateway refused the token: ${challenge}`);
    if (response?.status == 401 || response?.type == 'opaqueredirect') noted('signed-out');
    if (!live && response?.headers.get('content-type')?.startsWith('text/plain')) {
      body.replaceChildren(Object.assign(document.createElement('p'), {className: 'a2ui-notice', role: 'status'}));
      body.firstChild.textContent = text;
    }
    if (![400, 404].includes(response?.status)) retry = setTimeout(load, RETRY_MS, from);
  }

  function show(html, badge) {
    clear();
    if (badge) port.postMessage({badge: (options.badge = badge)});
    body.innerHTML = html;
    body.querySelector('#a2ui-end')?.remove();
    const root = body.querySelector('.a2ui-conversation');
    const {signal} = (running = new AbortController());
    live = start(root, {headers, signal, noted, events: address => new FetchedEvents(address, headers())});
    port.postMessage({event: 'ready'});
    if (options.prompt && root.dataset.seen == 0) unsaid.unshift(options.prompt);
    options.prompt = '';
    for (const text of unsaid.splice(0)) handlers.say(text);
  }

  const handlers = {
    ...more,
    close: clear,
    open(given) {
      options = given;
      body.classList.toggle('a2ui--surfaces', options.surfacesOnly);
      load();
    },
    say(text) {
      if (!live) unsaid.push(text);
      else if (text.trim()) live.say(text);
    },
    // A fresh token of the same user changes nothing on show. Another user's brings that user's conversation.
    async token(token) {
      options.token = token;
      if (!token) {
        clear();
        body.replaceChildren();
      }
      if (!live || (await live.probe()) == 'signed-out') load();
    },
    look({colour, scheme, tokens}) {
      Object.assign(base ? holder.style : document.documentElement.style, {color: colour, colorScheme: scheme});
      for (const [name, value] of Object.entries(tokens)) body.style.setProperty(name, value ?? '');
    },
  };
  port.onmessage = ({data}) => Object.entries(data).forEach(([name, value]) => handlers[name](value));

  body.addEventListener('a2ui-action', event => {
    event.stopPropagation();
    port.postMessage({event: 'action', detail: event.detail});
  });
  body.addEventListener('click', event => {
    const earlier = event.target.closest('a.a2ui-earlier');
    if (!earlier) return;
    event.preventDefault();
    load(new URL(earlier.href).searchParams.get('from'));
  });
  return body;
}
