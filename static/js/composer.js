// The Message box. Without script it is a one-line input, so that Enter sends; here it becomes a text area.
export function composer(root, say) {
  const form = root.querySelector('.a2ui-composer');
  const plain = form.elements.say;
  const box = document.createElement('textarea');
  const key = `a2ui-draft-${root.dataset.key}`;
  const focused = plain == document.activeElement;

  // Storage is refused in some frames; the draft then lasts as long as the page.
  function stored(use) {
    try {
      return use(sessionStorage);
    } catch {}
  }
  const keep = () => stored(storage => (box.value ? storage.setItem(key, box.value) : storage.removeItem(key)));

  for (const {name, value} of plain.attributes) box.setAttribute(name, value);
  box.rows = 1;
  box.value = plain.value || stored(storage => storage.getItem(key)) || '';
  plain.replaceWith(box);
  // On a touch screen, focus would raise the keyboard.
  const invite = () => matchMedia('(pointer: fine)').matches && box.focus({preventScroll: true});
  if (focused) box.focus();
  else if (window == top && document.activeElement == document.body && root.closest('.a2ui-page')) invite();
  // These buttons vanish when pressed, and focus would fall to the top of the page.
  root.addEventListener('click', ({target}) => target.closest('[name=say], [name=stop], [name=retry]') && invite());

  box.addEventListener('input', keep);
  box.addEventListener('keydown', event => {
    // Safari ends a composition before its Enter arrives, but still marks the key as 229.
    if (event.key != 'Enter' || event.shiftKey || event.isComposing || event.keyCode == 229) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener('submit', event => {
    event.preventDefault();
    if (box.value.trim()) say(box.value);
    box.value = '';
  });

  return {
    answered(post) {
      if (post.name != 'say') return;
      if (post.verdict != 'done') box.value = post.value + (box.value && `\n${box.value}`);
      keep();
    },
  };
}
