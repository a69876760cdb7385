// @ts-check
// Draws #drawing into #map, and keeps the two in step. A map with data-about can also be explored, and one with data-movable edited.
/** @typedef {{id: string, name: string, label?: string, device?: string, nms?: string, role: string, x: number, y: number, locked?: boolean, alarms?: number, severity?: string}} MapNode */
/** @typedef {{a: string, b: string, count: number, missing?: number, inferred?: boolean, ports?: string}} MapLink */
/** @template T @typedef {{data: T, element: SVGElement, drawnFrom: string, dressed?: boolean}} Drawn */
if (document.getElementById('map')) {
  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const svg = byId('map');

  /** @type {(parent: Element, tag: string, attributes?: Record<string, string | number>, text?: string) => SVGElement} */
  const add = (parent, tag, attributes = {}, text = '') => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const name in attributes) element.setAttribute(name, String(attributes[name]));
    if (text) element.textContent = text;
    return parent.appendChild(element);
  };
  const world = add(svg, 'g');
  const [soundLinks, missingLinks, quietNodes, alarmedNodes, criticalNodes] = [1, 2, 3, 4, 5].map(() => add(world, 'g')); // trouble goes on top

  /** @type {Map<string, Drawn<MapNode>>} */ const nodes = new Map();
  /** @type {Map<string, Drawn<MapLink>>} */ const links = new Map();
  /** Moves that the server's drawing may not have yet. @type {Map<string, {x: number, y: number, savedAt: number}>} */ const moves = new Map();
  const node = (/** @type {string} */ id) => /** @type {Drawn<MapNode>} */ (nodes.get(id)).data;
  const linksOf = (/** @type {string} */ id) => [...links].filter(([, { data }]) => data.a === id || data.b === id);
  const caption = (/** @type {MapNode} */ n) => n.label || n.name;
  const ends = (/** @type {MapLink} */ l) => `${caption(node(l.a))} – ${caption(node(l.b))}`;

  const placeNode = (/** @type {Drawn<MapNode>} */ { data, element }) => element.setAttribute('transform', `translate(${data.x} ${data.y})`);
  const placeLink = (/** @type {Drawn<MapLink>} */ { data, element }) => {
    const a = node(data.a), b = node(data.b);
    for (const path of element.querySelectorAll('path')) path.setAttribute('d', `M${a.x} ${a.y}L${b.x} ${b.y}`);
    element.querySelector('text')?.setAttribute('transform', `translate(${(a.x + b.x) / 2} ${(a.y + b.y) / 2})`);
  };
  // Drawing makes only what shows from afar. Dressing adds the rest, once it is needed.
  const copy = (/** @type {Element} */ icon, /** @type {string} */ id) => icon.appendChild(/** @type {Element} */ (byId(id).cloneNode())).removeAttribute('id'); // faster than <use>
  const drawNode = (/** @type {MapNode} */ n) => {
    const layer = n.severity === 'critical' ? criticalNodes : n.alarms ? alarmedNodes : quietNodes;
    const element = add(layer, 'g', { class: `node ${n.severity ?? ''}`, 'data-id': n.id, 'data-role': n.role || 'unknown' });
    add(element, 'title', {}, n.name);
    const icon = add(element, 'g');
    if (n.alarms) add(icon, 'circle', { class: 'ring', r: 23 });
    copy(icon, `shape-${n.role || 'unknown'}`);
    return element;
  };
  const dressNode = (/** @type {Drawn<MapNode>} */ drawn) => {
    if (drawn.dressed) return;
    drawn.dressed = true;
    const n = drawn.data, icon = /** @type {Element} */ (drawn.element.lastElementChild), letters = [...caption(n)];
    icon.prepend(add(icon, 'circle', { class: 'halo', r: 30 }));
    if (n.role !== 'edge') copy(icon, 'arrows');
    if (n.alarms) {
      const count = n.alarms > 999 ? '999+' : String(n.alarms), width = 11 + 7 * count.length;
      add(icon, 'rect', { class: 'count', x: 10, y: -27, width, height: 17, rx: 8.5 });
      add(icon, 'text', { x: 10 + width / 2, y: -18.5 }, count);
    }
    // Names differ at their ends, so a long one loses its middle.
    add(icon, 'text', { class: 'name', y: n.alarms ? 27 : 18, dy: '.7em' }, (letters.length > 20 ? [...letters.slice(0, 9), '…', ...letters.slice(-10)] : letters).join(''));
  };
  const drawLink = (/** @type {MapLink} */ l, /** @type {string} */ id) => {
    const element = add(l.missing ? missingLinks : soundLinks, 'g', { class: 'wire', 'data-id': id });
    add(element, 'path', { class: `cable${l.count > 1 ? ' bundle' : ''}${l.inferred ? ' inferred' : ''}${l.missing ? ' missing' : ''}` });
    return element;
  };
  const dressLink = (/** @type {Drawn<MapLink>} */ drawn) => {
    if (drawn.dressed) return;
    drawn.dressed = true;
    const { data: l, element } = drawn;
    element.prepend(add(element, 'title', {}, `${ends(l)}\n${l.ports ?? ''}`), add(element, 'path', { class: 'reach' }));
    if (l.count > 1) add(element, 'text', {}, l.missing ? `${l.count - l.missing}/${l.count}` : `×${l.count}`);
    placeLink(drawn);
  };

  /**
   * Makes drawn hold the items, and redraws only those that changed.
   * @template T @param {Map<string, Drawn<T>>} drawn @param {Map<string, T>} items @param {(item: T) => unknown} looks
   * @param {(item: T, id: string) => SVGElement} draw @param {(drawn: Drawn<T>) => void} place
   */
  const reconcile = (drawn, items, looks, draw, place) => {
    for (const [id, { element }] of drawn) if (!items.has(id) && drawn.delete(id)) element.remove();
    for (const [id, data] of items) {
      const old = drawn.get(id), drawnFrom = JSON.stringify(looks(data));
      if (old?.drawnFrom === drawnFrom) continue;
      old?.element.remove();
      const next = { data, element: draw(data, id), drawnFrom };
      drawn.set(id, next);
      place(next);
    }
  };
  const redraw = (began = 0) => {
    /** @type {{nodes: MapNode[], links: MapLink[]}} */ const drawing = JSON.parse(byId('drawing').textContent ?? '');
    for (const [id, { savedAt }] of moves) if (savedAt < began) moves.delete(id);
    reconcile(nodes, new Map(drawing.nodes.map(n => [n.id, { ...n, x: moves.get(n.id)?.x ?? n.x, y: moves.get(n.id)?.y ?? n.y }])), n => n, drawNode, placeNode);
    const end = (/** @type {MapNode} */ n) => [n.x, n.y, caption(n)];
    reconcile(links, new Map(drawing.links.map(l => [`${l.a}-${l.b}`, l])), l => [l, end(node(l.a)), end(node(l.b))], drawLink, placeLink);
    const roles = new Set(drawing.nodes.map(n => n.role || 'unknown'));
    for (const key of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('.legend [data-role]'))) key.hidden = !roles.has(key.dataset.role ?? '');
    document.getElementById('inferred')?.toggleAttribute('hidden', !drawing.links.some(l => l.inferred && !l.missing));
  };

  // The camera: the map's point (x, y) is in the middle of the canvas.
  const camera = { x: 0, y: 0, zoom: 1, fitted: true };
  const look = (/** @type {Partial<typeof camera>} */ change) => {
    const { x, y, zoom } = Object.assign(camera, { fitted: false }, change), { clientWidth, clientHeight } = svg;
    world.setAttribute('transform', `translate(${clientWidth / 2} ${clientHeight / 2}) scale(${zoom}) translate(${-x} ${-y})`);
    const step = 2 ** (Math.round(2 * Math.log2(zoom)) / 2), far = step < .35; // resizing every icon is slow, so sizes change in steps
    const icon = Math.max(step, Math.min(1, Math.sqrt(step) * (far ? .7 : 1.05)));
    world.classList.toggle('far', far);
    if (!far) { // these restyle all that shows, which from afar is everything
      world.style.setProperty('--icon', String(icon / step));
      world.style.setProperty('--letter', String(Math.max(12, 11.5 / icon)));
    }
    // What is out of sight costs nothing once it is hidden.
    const [wide, high] = [clientWidth, clientHeight].map(size => nodes.size < 200 ? Infinity : (size / 2 + 100) / zoom + 100);
    const sides = (/** @type {MapNode} */ n) => +(n.x < x - wide) | +(n.x > x + wide) << 1 | +(n.y < y - high) << 2 | +(n.y > y + high) << 3;
    for (const drawn of links.values()) {
      const { data, element } = drawn, away = element.classList.toggle('away', !!(sides(node(data.a)) & sides(node(data.b))));
      if (!away && (!far || element.classList.contains('chosen'))) dressLink(drawn);
    }
    for (const drawn of nodes.values()) {
      const { data, element } = drawn, chosen = element.classList.contains('chosen');
      if (element.classList.toggle('away', !!sides(data))) continue;
      if (!far || chosen) dressNode(drawn);
      const shape = element.lastElementChild, size = `scale(${(far && chosen ? 1 : icon) / step})`;
      if (shape?.getAttribute('transform') !== size) shape?.setAttribute('transform', size);
    }
  };
  const fit = (shown = [...nodes.values()].map(n => n.data)) => {
    if (!shown.length) return;
    const [[left, right], [top, bottom]] = /** @type {const} */ (['x', 'y']).map(axis => [Math.min, Math.max].map(most => shown.reduce((v, n) => most(v, n[axis]), shown[0][axis])));
    const zoom = Math.min(1.3, Math.max(svg.clientWidth - 110, 1) / (right - left), Math.max(svg.clientHeight - 110, 1) / (bottom - top));
    look({ x: (left + right) / 2, y: (top + bottom) / 2 + 6 / zoom, zoom, fitted: shown.length === nodes.size });
  };
  const aim = () => camera.fitted ? fit() : look({});
  world.classList.add('away'); // or the first aim would lay out every name
  redraw();
  aim();
  world.classList.remove('away');
  new ResizeObserver(aim).observe(svg);
  document.addEventListener('refreshed', event => {
    redraw(/** @type {CustomEvent<number>} */ (event).detail);
    aim();
  });

  if (svg.dataset.about) {
    const mark = (/** @type {string} */ kind, /** @type {string | undefined} */ lines) => {
      const names = new Set(lines?.split('\n'));
      for (const drawn of nodes.values()) if (drawn.element.classList.toggle(kind, names.has(drawn.data.name))) dressNode(drawn);
      return [...nodes.values()].map(n => n.data).filter(n => names.has(n.name));
    };

    // Choosing a device or a link.
    let chosen = '', asking = new AbortController();
    const showAbout = (/** @type {HTMLElement} */ about) => {
      if (!byId('about').contains(document.activeElement) || !about.firstChild) byId('about').replaceWith(about);
      mark('isolated', about.dataset.isolated);
      mark('exposed', about.dataset.exposed);
    };
    const noAbout = () => showAbout(Object.assign(document.createElement('div'), { id: 'about' }));
    const ask = async () => {
      const n = nodes.get(chosen)?.data, l = links.get(chosen)?.data;
      (nodes.get(chosen) ?? links.get(chosen))?.element.classList.add('chosen');
      aim();
      asking.abort();
      byId('chosen').hidden = !n && !l;
      if (!n && !l) return noAbout();
      const { signal } = asking = new AbortController();
      const query = new URLSearchParams(n ? { node: n.id, ne_id: n.nms || n.name } : { a: l?.a ?? '', b: l?.b ?? '' });
      const html = await fetch(`${svg.dataset.about}?${query}`, { signal }).then(response => response.text()).catch(() => '');
      if (signal.aborted) return;
      const about = new DOMParser().parseFromString(html, 'text/html').getElementById('about');
      byId('unanswered').hidden = !!about;
      if (about) showAbout(about); else noAbout();
    };
    const choose = (/** @type {string} */ id) => {
      world.querySelector('.chosen')?.classList.remove('chosen');
      chosen = id;
      const n = nodes.get(id)?.data, l = links.get(id)?.data, open = /** @type {HTMLAnchorElement} */ (byId('open'));
      /** @type {HTMLElement} */ (byId('chosen').querySelector('h2')).textContent = n ? n.name : l ? ends(l) : '';
      byId('ports').textContent = l?.ports ?? '';
      open.hidden = !n?.device;
      open.href = `/devices/${encodeURIComponent(n?.device ?? '')}`;
      // A device's buttons lead to its links and a link's to its ends, so the keyboard reaches both.
      const next = l ? [l.a, l.b].map(end => ({ id: end, text: caption(node(end)), missing: 0 }))
        : linksOf(id).map(([link, { data }]) => ({ id: link, text: caption(node(data.a === id ? data.b : data.a)), missing: data.missing }));
      byId('neighbours').replaceChildren(...next.map(to => Object.assign(document.createElement('button'), {
        textContent: to.text, className: to.missing ? 'critical' : '', onclick: () => { choose(to.id); byId('neighbours').querySelector('button')?.focus(); },
      })));
      if (n) reveal(n);
      noAbout();
      ask();
    };
    const reveal = (/** @type {MapNode} */ n) => {
      const margin = 20, { x, y, zoom } = camera;
      if (Math.abs(n.x - x) * zoom > svg.clientWidth / 2 - margin || Math.abs(n.y - y) * zoom > svg.clientHeight / 2 - margin) look({ x: n.x, y: n.y });
    };
    const blame = () => mark('blamed', [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[open] > [data-devices]'))].map(s => s.dataset.devices).join('\n'));
    document.addEventListener('refreshed', () => { ask(); blame(); });
    document.addEventListener('toggle', blame, true);
    document.addEventListener('click', event => {
      const target = /** @type {HTMLElement} */ (event.target), incident = /** @type {HTMLElement | null} */ (target.closest('details:not([open]) > [data-devices]'));
      if (incident && world.classList.contains('far')) fit(mark('blamed', incident.dataset.devices));
      if (target.dataset.key) press(target.dataset.key, false);
    });

    const search = /** @type {HTMLInputElement} */ (byId('find').querySelector('input'));
    const matches = (text = search.value.trim().toLowerCase()) => [...nodes.values()].map(n => n.data)
      .filter(n => `${n.name}\n${n.label ?? ''}`.toLowerCase().includes(text)).sort((a, b) => a.name.length - b.name.length);
    search.addEventListener('input', () => {
      search.setCustomValidity('');
      byId('names').replaceChildren(...matches().slice(0, 20).map(n => new Option('', n.name)));
    });
    byId('find').addEventListener('submit', event => {
      event.preventDefault();
      const [n] = matches();
      search.setCustomValidity(n ? '' : search.dataset.miss ?? '');
      if (!search.reportValidity()) return;
      if (camera.zoom < .6) look({ x: n.x, y: n.y, zoom: 1 });
      choose(n.id);
      svg.focus();
    });

    // Moving a device. Saves go one at a time, so that the last one stands.
    const movable = (/** @type {string} */ id) => 'movable' in svg.dataset && nodes.has(id) && !node(id).locked;
    const move = (/** @type {string} */ id, /** @type {number} */ x, /** @type {number} */ y) => {
      const drawn = nodes.get(id), to = { x: Math.round(x), y: Math.round(y) };
      if (!drawn) return;
      camera.fitted = false;
      moves.set(id, { ...to, savedAt: Infinity });
      Object.assign(drawn.data, to);
      placeNode(drawn);
      drawn.drawnFrom = '';
      for (const [, link] of linksOf(id)) placeLink(Object.assign(link, { drawnFrom: '' }));
    };
    let saving = Promise.resolve();
    const save = (/** @type {string} */ id) => saving = saving.then(async () => {
      const to = moves.get(id);
      if (!to || to.savedAt < Infinity) return;
      const body = new URLSearchParams({ action: 'move', fabric_node_id: id, x: String(to.x), y: String(to.y) });
      const answer = await fetch(location.pathname, { method: 'POST', body, keepalive: true, headers: { Accept: 'application/json' }, signal: AbortSignal.timeout(20_000) })
        .then(response => response.json()).catch(() => ({}));
      const saved = answer.view_id && !answer.skipped_locked;
      byId('unsaved').hidden = !!saved;
      if (saved) return void (to.savedAt = Date.now());
      /** @type {HTMLElement} */ (byId('unsaved').lastElementChild).textContent = answer.detail ?? '';
      moves.delete(id);
      redraw();
      aim();
    });

    const zoomAt = (/** @type {number} */ factor, dx = 0, dy = 0) => { // dx and dy are from the middle to the point that stays still
      const zoom = Math.min(4, Math.max(camera.zoom * factor, Math.min(camera.zoom, .01))), shift = 1 / camera.zoom - 1 / zoom;
      look({ zoom, x: camera.x + dx * shift, y: camera.y + dy * shift });
    };
    svg.addEventListener('wheel', event => {
      event.preventDefault();
      const box = svg.getBoundingClientRect();
      zoomAt(2 ** (-event.deltaY / (event.deltaMode ? 10 : 400)), event.clientX - box.x - box.width / 2, event.clientY - box.y - box.height / 2);
    }, { passive: false });

    /** @type {{id: string, from: PointerEvent, x: number, y: number, dragged: boolean} | undefined} */ let grip;
    svg.addEventListener('pointerdown', event => {
      if (event.button || !event.isPrimary) return;
      const id = /** @type {Element} */ (event.target).closest('[data-id]')?.getAttribute('data-id') ?? '', { x, y } = movable(id) ? node(id) : camera;
      grip = { id, from: event, x, y, dragged: false };
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener('pointermove', event => {
      if (!grip || !event.isPrimary) return;
      const dx = event.clientX - grip.from.clientX, dy = event.clientY - grip.from.clientY;
      if (!(grip.dragged ||= Math.hypot(dx, dy) > 4)) return;
      if (movable(grip.id)) move(grip.id, grip.x + dx / camera.zoom, grip.y + dy / camera.zoom);
      else look({ x: grip.x - dx / camera.zoom, y: grip.y - dy / camera.zoom });
    });
    svg.addEventListener('lostpointercapture', () => {
      if (grip?.dragged) save(grip.id);
      else if (grip) choose(grip.id);
      grip = undefined;
    });

    /** The node that costs least, if any costs less than Infinity. */
    const best = (/** @type {(n: MapNode) => number} */ cost) => [...nodes.values()]
      .reduce((least, { data }) => cost(data) < least.cost ? { id: data.id, cost: cost(data) } : least, { id: chosen, cost: Infinity }).id;
    /** @type {Record<string, number[]>} */ const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    /** @type {Record<string, () => void>} */ const commands = {
      '+': () => zoomAt(1.4), '=': () => zoomAt(1.4), '-': () => zoomAt(1 / 1.4), 0: () => fit(),
      Enter: () => choose(nodes.has(chosen) ? chosen : best(n => Math.hypot(n.x - camera.x, n.y - camera.y))),
      Escape: () => { choose(''); svg.focus(); },
    };
    const press = (/** @type {string} */ key, /** @type {boolean} */ shift) => {
      if (!directions[key]) return commands[key]();
      const [dx, dy] = directions[key], from = nodes.get(chosen)?.data;
      if (!from) {
        look({ x: camera.x + 80 * dx / camera.zoom, y: camera.y + 80 * dy / camera.zoom });
      } else if (!shift) {
        choose(best(n => {
          const ahead = (n.x - from.x) * dx + (n.y - from.y) * dy, aside = Math.abs((n.x - from.x) * dy + (n.y - from.y) * dx);
          return ahead > 0 ? ahead + 2 * aside : Infinity;
        }));
      } else if (movable(chosen)) {
        move(chosen, from.x + 20 * dx, from.y + 20 * dy);
        reveal(from);
        save(chosen);
      }
    };
    svg.addEventListener('keydown', event => {
      if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in directions || event.key in commands)) return;
      event.preventDefault();
      press(event.key, event.shiftKey);
    });
  }
}
