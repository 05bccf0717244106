// Our side of an embed's iframe.
import {serve} from './conversation.js';

const DIALOG_ROOM = 64;
const holder = document.querySelector('.a2ui-embed');
const hosts = [location.origin, ...holder.dataset.origins.split(' ')];

function greeted({source, origin, data, ports: [port]}) {
  if (source != parent || !hosts.includes(origin) || data != 'a2ui-port') return;
  removeEventListener('message', greeted);
  const body = serve(holder, port, '', {
    bounded: on => holder.toggleAttribute('data-bounded', on),
    font: face => new FontFace(...face).load().then(font => document.fonts.add(font), console.warn),
  });

  // An open dialog takes no room in the page, but needs it in the frame.
  function measure() {
    const dialogs = [...body.querySelectorAll('dialog[open]')];
    for (const part of dialogs.flatMap(dialog => [...dialog.children])) sizes.observe(part);
    const heights = dialogs.map(dialog => dialog.scrollHeight + DIALOG_ROOM);
    port.postMessage({height: Math.ceil(Math.max(body.getBoundingClientRect().height, ...heights))});
  }
  const sizes = new ResizeObserver(measure);
  sizes.observe(body);
  // A browser may not draw a frame that is empty or out of sight, and then reports no resize.
  new MutationObserver(measure).observe(body, {subtree: true, attributeFilter: ['open', 'data-seen', 'data-live']});
  new MutationObserver(measure).observe(body, {childList: true});
}

addEventListener('message', greeted);
parent.postMessage('a2ui-ready', '*');
