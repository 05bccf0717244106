// Posts go one at a time and in order, and each is repeated until the server answers.
// The server knows a repeat by its page and count, so nothing happens twice.
import htmx from '../vendor/htmx/htmx.esm.min.js';

const TYPING_MS = 60;
const LATER = {0: 'offline', 401: 'signed-out', 429: 'slow-down'};
const sleep = ms => new Promise(wake => setTimeout(wake, ms));

export class Outbox {
  #page = crypto.getRandomValues(new Uint32Array(3)).join('-');
  #count = 0;
  #queue = [];
  #sending = false;

  constructor(root, link, source, probe, note, answered) {
    const {signal} = link;
    Object.assign(this, {root, link, source, probe, note, answered});
    addEventListener('pagehide', () => {
      if (!this.#queue.length) return;
      const options = {method: 'POST', keepalive: true, headers: link.headers?.(), body: this.#body(this.#last())};
      fetch(root.dataset.send, options).catch(() => {});
    }, {signal});
    addEventListener('beforeunload', event => this.#queue[0]?.tries && event.preventDefault(), {signal});
  }

  edit(name, values) {
    const post = this.#draft();
    post.fields.set(name, values);
    setTimeout(() => this.#flush(), TYPING_MS);
    return post;
  }

  // The edits so far travel with it.
  send(name, value) {
    const post = Object.assign(this.#draft(), {sealed: true, name, value});
    this.#flush();
    return post;
  }

  // Whether nothing has happened since this post, and the server has not answered it.
  isLatest = post => post && post == this.#queue.at(-1);

  #draft() {
    const last = this.#queue.at(-1);
    if (!last || last.sealed) this.#queue.push({count: ++this.#count, fields: new Map()});
    return this.#queue.at(-1);
  }

  // One post for a page that is closing: everything up to the first click or message.
  #last() {
    const merged = {fields: new Map()};
    for (const post of this.#queue) {
      Object.assign(merged, post, {fields: new Map([...merged.fields, ...post.fields])});
      if (post.name) break;
    }
    return merged;
  }

  #body({count, fields, name, value}) {
    const pairs = [['page', this.#page], ['count', count]];
    for (const [field, values] of fields) pairs.push(['field', field], ...values.map(each => [field, each]));
    if (name) pairs.push([name, value]);
    const body = pairs.some(([, each]) => each instanceof File) ? new FormData() : new URLSearchParams();
    for (const pair of pairs) body.append(...pair);
    return body;
  }

  async #flush() {
    if (this.#sending) return;
    this.#sending = true;
    for (let post; (post = this.#queue[0]) && this.root.isConnected; ) {
      post.sealed = true;
      const options = {source: this.source, swap: 'none', headers: this.link.headers?.(), body: this.#body(post)};
      const {response, text} = await new Promise(done => htmx.ajax('POST', this.root.dataset.send, {...options, done}));
      const answer = response?.status == 200 && text?.[0] == '{' && JSON.parse(text);
      let status = response?.status ?? 0;
      // A sign-in proxy answers with a redirect or a 403. So may a firewall, but to this post alone.
      if (response?.raw.type == 'opaqueredirect' || (status == 403 && (await this.probe()))) status = 401;
      const full = status == 429 && response.headers.has('a2ui-full');
      if (!answer && !full && (status in LATER || status >= 500 || status == 200)) {
        post.tries = (post.tries ?? 0) + 1;
        this.note('outbox', LATER[status] ?? 'offline');
        await sleep(Math.min(post.tries * 250, 2000));
        continue;
      }
      this.note('outbox');
      this.#queue.shift();
      const failure = {number: 0, verdict: full ? 'too-many' : status == 413 ? 'too-large' : 'failed'};
      this.answered(Object.assign(post, answer || failure));
    }
    this.#sending = false;
  }
}
