// Runs just before our htmx, which would replace a host's own and read that one's configuration.
const before = Object.getOwnPropertyDescriptor(window, 'htmx');
const metas = document.querySelectorAll('meta[name=htmx-config]');
for (const meta of metas) meta.name = '';

export function restore() {
  if (before) Object.defineProperty(window, 'htmx', before);
  else delete window.htmx;
  for (const meta of metas) meta.name = 'htmx-config';
}
