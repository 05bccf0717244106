// What stream.js uses of EventSource, which cannot send headers. It reads the gateway's own events only.
export class FetchedEvents extends EventTarget {
  readyState = EventSource.CONNECTING;
  #stop = new AbortController();

  constructor(address, headers) {
    super();
    const ended = () => this.#stop.signal.aborted || this.onerror();
    this.#read(address, headers).then(ended, ended);
  }

  close() {
    this.#stop.abort();
  }

  async #read(address, headers) {
    const response = await fetch(address, {
      headers: {...headers, accept: 'text/event-stream'},
      cache: 'no-store',
      redirect: 'manual',
      signal: this.#stop.signal,
    });
    if (!response.headers.get('content-type')?.startsWith('text/event-stream')) {
      this.readyState = EventSource.CLOSED;
      return;
    }
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = '';
    let event = {data: []};
    for (let chunk; (chunk = (await reader.read()).value) != null && !this.#stop.signal.aborted; ) {
      const lines = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) {
        const [start, field] = /^(\w*):? ?/.exec(line);
        if (field == 'data') event.data.push(line.slice(start.length));
        else if (field) event[field] = line.slice(start.length);
        if (line) continue;
        if (event.event) this.dispatchEvent(new MessageEvent(event.event, {data: event.data.join('\n')}));
        else if (event.data.length) this.onmessage({data: event.data.join('\n'), lastEventId: event.id});
        event = {data: []};
      }
    }
  }
}
