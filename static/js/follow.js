// The view follows new content, unless the visitor has scrolled up or is working in a surface.
const NEAR = 48;

export function follow(root) {
  const page = document.scrollingElement;
  const log = root.querySelector('.a2ui-log');
  // Inside another page, scrolling is that page's business.
  if (!document.documentElement.classList.contains('a2ui-page')) return {toEnd() {}};

  const end = () => page.scrollHeight - page.clientHeight;
  let following = !location.search.includes('from=');
  let height = 0;
  let top = 0;
  let last;

  addEventListener('scroll', () => {
    const near = end() - page.scrollTop < NEAR;
    if (near || page.scrollTop < top - 1) following = near;
    top = page.scrollTop;
  });

  new ResizeObserver(([{contentRect}]) => {
    const grown = contentRect.height - height;
    const added = last != log.lastElementChild;
    const wasAtEnd = end() - grown - page.scrollTop < NEAR;
    const typing = log.contains(document.activeElement) && document.activeElement.type != 'submit';
    height = contentRect.height;
    last = log.lastElementChild;
    if (!following || !last || !(added || (wasAtEnd && !typing))) return;
    // An answer that comes whole and is taller than the window is read from its top.
    const tall = Math.min(grown, last.offsetHeight) > page.clientHeight;
    if (tall && last.offsetHeight - grown < page.clientHeight) last.scrollIntoView({block: 'start'});
    else page.scrollTop = end();
    top = page.scrollTop;
  }).observe(root.querySelector('.a2ui-transcript'));

  return {
    toEnd() {
      following = true;
      page.scrollTop = end();
    },
  };
}
