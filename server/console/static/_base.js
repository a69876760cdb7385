// @ts-check
// What every page shares. Each file's script stands in a block of its own, since they are served as one.
{
  // A page that answers a form is reloaded as a plain visit, so that the form isn't sent twice.
  history.replaceState(null, '', location.href);

  const clock = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' }); // as ISO 8601 has it
  const localise = (/** @type {Document} */ page) => {
    for (const time of /** @type {NodeListOf<HTMLTimeElement>} */ (page.querySelectorAll('time[datetime]'))) {
      time[time.classList.contains('at') ? 'textContent' : 'title'] = clock.format(new Date(time.dateTime));
    }
  };
  localise(document);
  for (const field of /** @type {NodeListOf<HTMLInputElement | HTMLOutputElement>} */ (document.querySelectorAll('[data-zone]'))) {
    field.value ||= clock.resolvedOptions().timeZone;
  }

  document.addEventListener('submit', event => {
    const question = event.submitter?.dataset.confirm ?? /** @type {HTMLFormElement} */ (event.target).dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
    else if (event.submitter?.matches('[data-slow]')) event.submitter.ariaBusy = 'true';
  });

  document.addEventListener('change', event => {
    const all = /** @type {HTMLInputElement} */ (event.target);
    if (!all.matches('[data-all]')) return;
    for (const box of all.closest('table')?.querySelectorAll('input') ?? []) box.checked = all.checked;
  });

  document.addEventListener('click', event => {
    const button = /** @type {HTMLElement} */ (event.target);
    if (!button.dataset?.copied || !button.previousElementSibling) return;
    getSelection()?.selectAllChildren(button.previousElementSibling);
    if (document.execCommand('copy')) button.textContent = button.dataset.copied; // navigator.clipboard needs HTTPS
  });

  // Each element with an id and data-live="SECONDS" is fetched again that often, unless someone is working in it.
  // A page that can't be refreshed says so: a frozen screen must never pass for a quiet network.
  // The event "refreshed" follows each refresh, with the time at which it began as its detail.
  const stale = /** @type {HTMLElement} */ (document.getElementById('stale'));
  const period = () => 1000 * Number(document.querySelector('[data-live]')?.getAttribute('data-live'));
  const inUse = (/** @type {Element} */ region) => region.querySelector('input:checked, input:focus:not([type=checkbox]), select:focus, textarea:focus, details[open]:not([id])')
    || getSelection()?.type === 'Range' && getSelection()?.containsNode(region, true);
  const focusable = (/** @type {Element} */ root) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll('a, button, summary, input')]);
  let freshAt = new Date();
  const refresh = async () => {
    const began = Date.now();
    let failed = false;
    try {
      const response = await fetch(location.href, { headers: { 'Netx-Refresh': '1' }, signal: AbortSignal.timeout(20_000) });
      const page = new DOMParser().parseFromString(await response.text(), 'text/html');
      localise(page);
      let held = false;
      for (const old of document.querySelectorAll('[data-live]')) {
        const next = page.getElementById(old.id);
        if (!response.ok || !next) throw new Error(response.statusText);
        for (const open of old.querySelectorAll('details[open][id]')) page.getElementById(open.id)?.setAttribute('open', '');
        if (inUse(old)) {
          held = true;
        } else if (!old.isEqualNode(next)) {
          const focused = focusable(old).indexOf(/** @type {HTMLElement} */ (document.activeElement));
          old.replaceWith(next);
          focusable(next)[focused]?.focus({ preventScroll: true });
        }
      }
      document.dispatchEvent(new CustomEvent('refreshed', { detail: began }));
      if (!held) freshAt = new Date();
    } catch {
      failed = true;
    }
    document.body.classList.toggle('frozen', failed);
    stale.hidden = !failed && !(Date.now() - freshAt.getTime() > 4 * period());
    /** @type {HTMLElement} */ (stale.querySelector('time')).textContent = clock.format(freshAt);
    if (period()) setTimeout(refresh, period());
  };
  if (period()) setTimeout(refresh, document.querySelector('[data-later]') ? 0 : period());
}
