// @ts-check
// What every page shares. Each file's script stands in a block of its own, since they are served as one.
{
  // A page that answers a form is reloaded as a plain visit, so that the form isn't sent twice.
  history.replaceState(null, '', location.href);

  const clock = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' }); // as ISO 8601 has it
  const localise = () => {
    for (const time of /** @type {NodeListOf<HTMLTimeElement>} */ (document.querySelectorAll('time[datetime]'))) {
      time[time.classList.contains('at') ? 'textContent' : 'title'] = clock.format(new Date(time.dateTime));
    }
  };
  localise();

  document.addEventListener('submit', event => {
    const question = /** @type {HTMLFormElement} */ (event.target).dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });

  document.addEventListener('click', event => {
    const button = /** @type {HTMLElement} */ (event.target);
    if (!button.dataset?.copied || !button.previousElementSibling) return;
    getSelection()?.selectAllChildren(button.previousElementSibling);
    if (document.execCommand('copy')) button.textContent = button.dataset.copied; // navigator.clipboard needs HTTPS
  });

  // Each element with an id and data-live="SECONDS" is fetched again that often, unless someone is working in it.
  // A page that can't be refreshed says so: a frozen screen must never pass for a quiet network.
  const first = /** @type {HTMLElement | null} */ (document.querySelector('[data-live]'));
  const stale = /** @type {HTMLElement} */ (document.getElementById('stale'));
  const period = 1000 * Number(first?.dataset.live);
  let freshAt = new Date();
  const refresh = async () => {
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(20_000) });
      const page = new DOMParser().parseFromString(await response.text(), 'text/html');
      let held = false;
      for (const old of document.querySelectorAll('[data-live]')) {
        const next = page.getElementById(old.id);
        if (!response.ok || !next) throw new Error(response.statusText);
        if (old.querySelector('input:checked, input:focus, select:focus, textarea:focus, details[open]')) {
          held = true;
        } else if (!old.isEqualNode(next)) {
          const focusable = (/** @type {Element} */ root) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll('a, button, summary')]);
          const focused = focusable(old).indexOf(/** @type {HTMLElement} */ (document.activeElement));
          old.replaceWith(next);
          focusable(next)[focused]?.focus({ preventScroll: true });
        }
      }
      localise();
      document.dispatchEvent(new Event('refreshed'));
      if (!held) freshAt = new Date();
      stale.hidden = Date.now() - freshAt.getTime() < 4 * period;
    } catch {
      stale.hidden = false;
    }
    /** @type {HTMLElement} */ (stale.querySelector('time')).textContent = clock.format(freshAt);
    setTimeout(refresh, period);
  };
  if (first) setTimeout(refresh, period);
}
