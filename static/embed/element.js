// <a2ui-gateway>, in a host's page. It is served as embed.js, inside a function that is given `gateway`:
// the folder of the static files, the names of the design tokens, and the origins that may embed.
if (customElements.get('a2ui-gateway')) return;

const home = new URL('.', document.currentScript.src);
const LOOK_MS = 400;
const keysInUse = new Set();
const pixel = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :host { display: flex; flex-direction: column; }
  :host([hidden]) { display: none; }
  iframe { flex: 1 1 auto; width: 100%; height: 0; min-height: 0; border: 0; }
`);

// Many dark pages declare no color-scheme, but all have light text.
function schemeOf(colour) {
  pixel.fillStyle = colour;
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue] = pixel.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140 ? 'dark' : 'light';
}

function lookOf(element) {
  const style = getComputedStyle(element);
  const tokens = {'--a2ui-font': style.fontFamily, '--a2ui-font-size': style.fontSize};
  for (const name of gateway.tokens) tokens[name] = style.getPropertyValue(name) || tokens[name];
  return {colour: style.color, scheme: schemeOf(style.color), tokens};
}

// Another site's stylesheet cannot be read, and so gives no fonts.
function* fontRules(holder) {
  let rules = [];
  try {
    rules = holder?.cssRules ?? [];
  } catch {}
  for (const rule of rules) {
    if (rule instanceof CSSFontFaceRule) yield rule;
    else yield* fontRules(rule.styleSheet ?? rule);
  }
}

// The frame is handed each font's bytes, so that the host needs no CORS headers for them.
async function fontOf({style, parentStyleSheet}, families) {
  const [family, weight, slant, range, source] = ['font-family', 'font-weight', 'font-style', 'unicode-range', 'src']
    .map(name => style.getPropertyValue(name).replaceAll('"', ''));
  const file = (/url\(([^)]+)\) format\(woff/.exec(source) ?? /url\(([^)]+)\)/.exec(source))?.[1];
  const used = !range || [...document.fonts].some(face => face.unicodeRange == range && face.status == 'loaded');
  if (!file || !used || !families.includes(family.toLowerCase())) return;
  const response = await fetch(new URL(file, parentStyleSheet.href ?? document.baseURI));
  const descriptors = {weight: weight || undefined, style: slant || undefined, unicodeRange: range || undefined};
  return [family, await response.arrayBuffer(), descriptors];
}

// Where storage is refused, a conversation lasts as long as the page.
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {}
}

class Gateway extends HTMLElement {
  static observedAttributes = ['token', 'agent', 'prompt', 'conversation', 'surfaces-only', 'inline'];
  #port;
  #running;
  #unsaid = [];

  send(text) {
    if (this.#port) this.#port.postMessage({say: String(text)});
    else this.#unsaid.push(text);
  }

  get token() {
    return this.getAttribute('token');
  }

  set token(value) {
    if (value) this.setAttribute('token', value);
    else this.removeAttribute('token');
  }

  connectedCallback() {
    // A framework may have set it before this script ran.
    if (Object.hasOwn(this, 'token')) {
      const {token} = this;
      delete this.token;
      this.token = token;
    }
    const {signal} = (this.#running = new AbortController());
    const shadow = this.shadowRoot ?? this.attachShadow({mode: 'open'});
    shadow.adoptedStyleSheets = [sheet];
    const key = this.#claimKey(signal);
    if (this.hasAttribute('inline')) this.#inline(shadow, key, signal);
    else this.#framed(shadow, key, signal);
  }

  disconnectedCallback() {
    this.#running?.abort();
    this.#running = this.#port = null;
  }

  attributeChangedCallback(name, old, value) {
    if (!this.#running || old == value) return;
    if (name == 'token') return this.#port?.postMessage({token: value});
    this.disconnectedCallback();
    this.connectedCallback();
  }

  // Under this name the tab remembers the element's conversation. One with an id keeps it from page to page.
  #claimKey(signal) {
    const place = this.id || location.pathname + location.search;
    const stem = JSON.stringify([home, place, this.getAttribute('agent'), this.getAttribute('prompt')]);
    let count = 0;
    while (keysInUse.has(stem + count)) count++;
    keysInUse.add(stem + count);
    signal.addEventListener('abort', () => keysInUse.delete(stem + count));
    return `a2ui-embed-${stem}${count}`;
  }

  async #inline(shadow, key, signal) {
    if (home.origin != location.origin) {
      throw new Error(`<a2ui-gateway inline> needs the gateway on this page's origin, not on ${home.origin}`);
    }
    const address = new URL(`${gateway.files}embed.css`, home).href;
    const styles = Object.assign(document.createElement('link'), {rel: 'stylesheet', href: address});
    const holder = Object.assign(document.createElement('div'), {className: 'a2ui-embed'});
    shadow.replaceChildren(document.createElement('slot'));
    this.replaceChildren(styles, holder);
    const styled = new Promise(done => (styles.onload = styles.onerror = done));
    const [{serve}] = await Promise.all([import(new URL(`${gateway.files}embed/inline.js`, home)), styled]);
    if (!signal.aborted) serve(holder, this.#open(key, signal), home.pathname);
  }

  #framed(shadow, key, signal) {
    if (![home.origin, ...gateway.origins].includes(location.origin)) {
      console.error(`To be embedded here, the gateway must be started with --allow-origin ${location.origin}`);
    }
    const frame = Object.assign(document.createElement('iframe'), {
      src: new URL('frame', home),
      title: this.getAttribute('aria-label') ?? 'Assistant',
      referrerPolicy: 'no-referrer',
      allow: 'fullscreen; clipboard-write',
    });
    shadow.replaceChildren(frame);
    // The greeting is the only window message. All else goes by a channel that no other window holds.
    addEventListener('message', ({source, origin, data}) => {
      if (source != frame.contentWindow || origin != home.origin || data != 'a2ui-ready') return;
      source.postMessage('a2ui-port', home.origin, [this.#open(key, signal, frame)]);
    }, {signal});
  }

  // Gives the conversation's end of a new channel.
  #open(key, signal, frame) {
    const {port1: port, port2} = new MessageChannel();
    const memory = JSON.parse(stored(storage => storage.getItem(key)) ?? '{}');
    const remember = () => stored(storage => storage.setItem(key, JSON.stringify(memory)));
    let shown, families;
    memory.conversation ??= crypto.getRandomValues(new Uint32Array(3)).join('-');
    remember();

    // Polled, since no event tells of a change in inherited style.
    const dress = () => {
      const look = lookOf(this);
      if (shown == (shown = JSON.stringify(look))) return;
      port.postMessage({look});
      if (!frame) return;
      frame.style.colorScheme = look.scheme; // a frame is see-through only if both sides agree on it
      if (families != (families = look.tokens['--a2ui-font'])) lendFonts(port, families);
    };
    const fit = () => port.postMessage({bounded: Math.abs(frame.offsetHeight - parseInt(frame.style.height)) > 1});
    const sizes = new ResizeObserver(fit);
    const timer = setInterval(() => document.hidden || dress(), LOOK_MS);
    if (frame) sizes.observe(frame);
    signal.addEventListener('abort', () => {
      clearInterval(timer);
      sizes.disconnect();
      port.postMessage({close: true});
    });

    port.onmessage = ({data: {height, badge, event, detail}}) => {
      if (height != null) {
        frame.style.height = `${height}px`;
        fit();
      } else if (badge) {
        memory.badge = badge;
        remember();
      } else if (event && !signal.aborted) {
        this.dispatchEvent(new CustomEvent(`a2ui-${event}`, {bubbles: true, composed: true, detail}));
      }
    };
    dress();
    const [agent, prompt, conversation] = ['agent', 'prompt', 'conversation'].map(name => this.getAttribute(name));
    const surfacesOnly = this.hasAttribute('surfaces-only');
    const open = {...memory, agent, prompt, surfacesOnly, token: this.token, ...(conversation && {conversation})};
    port.postMessage({open});
    this.#port = port;
    for (const text of this.#unsaid.splice(0)) this.send(text);
    return port2;
  }
}

async function lendFonts(port, list) {
  const families = list.toLowerCase().split(',').map(each => each.replace(/["']/g, '').trim());
  await document.fonts.ready;
  for (const rule of [...document.styleSheets].flatMap(each => [...fontRules(each)])) {
    fontOf(rule, families).then(font => font && port.postMessage({font}), console.warn);
  }
}

customElements.define('a2ui-gateway', Gateway);
