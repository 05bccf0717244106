// What native elements cannot do alone: tabs that switch at once, modal dialogs, the dark switch.
export function widgets(root, fields, edit) {
  const dialogs = root.getElementsByTagName('dialog');

  root.addEventListener('keydown', event => {
    const {target, key} = event;
    if (target.getAttribute('role') != 'tab') return;
    const tabs = fields.named(target.name);
    const forward = target.matches(':dir(rtl)') ? -1 : 1;
    const at = tabs.indexOf(target);
    const next = {ArrowRight: at + forward, ArrowLeft: at - forward, Home: 0, End: -1}[key];
    if (next == null) return;
    event.preventDefault();
    tabs.at(next % tabs.length).focus();
    tabs.at(next % tabs.length).click();
  });

  // Tab stops once in a row of tabs. The server cannot set this, for without script each tab needs a stop.
  document.addEventListener('keydown', ({key}) => {
    if (key != 'Tab') return;
    for (const tab of root.querySelectorAll('[role=tab]')) tab.tabIndex = tab.ariaSelected == 'true' ? 0 : -1;
  });

  // The dark switch acts at once, and its form only makes the choice last.
  document.querySelector('.a2ui-scheme')?.addEventListener('submit', event => {
    const {target: form, submitter} = event;
    event.preventDefault();
    document.documentElement.dataset.scheme = submitter.value;
    form.querySelector(`button:not([value=${submitter.value}])`).focus();
    const body = new URLSearchParams({scheme: submitter.value});
    fetch(form.action, {method: 'POST', body, redirect: 'manual', keepalive: true}).catch(() => {});
  });

  root.addEventListener('cancel', ({target}) => target.dataset.view && edit(target.dataset.view, ['']), true);

  root.addEventListener('click', event => {
    const {target, clientX: x, clientY: y} = event;
    if (target.localName == 'dialog') {
      const box = target.getBoundingClientRect();
      if (x < box.left || x > box.right || y < box.top || y > box.bottom) edit(target.dataset.view, ['']);
    }
    const most = target.checked && target.closest('[data-most]')?.dataset.most;
    if (most && fields.read(target).length > most) event.preventDefault();
  });

  root.addEventListener('input', ({target}) => {
    const shown = target.type == 'range' && target.parentNode.querySelector('.a2ui-slider__value');
    if (shown) shown.textContent = +(+target.value).toPrecision(10);
  });

  return function refresh() {
    for (const [name, {values}] of fields.held) {
      for (const tab of fields.named(name).filter(each => each.getAttribute('role') == 'tab')) {
        tab.setAttribute('aria-selected', tab.value == values[0]);
        document.getElementById(tab.getAttribute('aria-controls')).hidden = tab.value != values[0];
      }
    }
    for (const dialog of dialogs) {
      const wanted = !!(fields.held.get(dialog.dataset.view)?.values[0] ?? 'open' in dialog.dataset);
      if (dialog.open && !(wanted && dialog.matches(':modal'))) dialog.close();
      if (wanted && !dialog.open && dialog.parentNode.getClientRects().length) dialog.showModal();
    }
  };
}
