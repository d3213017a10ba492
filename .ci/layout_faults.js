// Lists the faults of the open page as it is laid out now. browser.py evaluates it.
() => {
  const root = document.documentElement, faults = [];
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const sticksOut = (inner, outer) => {
    const [part, whole] = [inner, outer].map(it => it.getBoundingClientRect());
    return part.left < whole.left - 1 || part.right > whole.right + 1;
  };

  if (root.scrollWidth > root.clientWidth) faults.push('is wider than the window');
  for (const text of all('svg text'))
    if (sticksOut(text, text.ownerSVGElement)) faults.push(`cuts off ${text.textContent}`);
  for (const link of all('a[href^="#"]:not([href="#top"])'))
    if (!document.getElementById(link.hash.slice(1))) faults.push(`links nowhere: ${link.hash}`);

  for (const section of all('section[id^="dataset-"]')) {
    const name = section.querySelector('h2').textContent;
    for (const title of all('figcaption b', section))
      if (!title.textContent.includes(name)) faults.push(`omits its dataset: ${title.textContent}`);
  }

  if (matchMedia('print').matches) {
    for (const part of all('figure, .panels > svg, table'))
      if (!part.checkVisibility()) faults.push('leaves something out of print');
    for (const table of all('table')) {
      const box = table.parentElement;
      if (sticksOut(table, box) || table.offsetHeight > box.clientHeight + 1)
        faults.push(`prints only a part of ${box.ariaLabel}`);
    }
    return faults;
  }

  // A table's setting and effect must be in view and apart, however far it is scrolled.
  for (const box of all('.scroll')) {
    const headings = all('th', box), cells = all('tbody tr:last-child td', box);
    const isKey = (_, at) => at === 0 || /^(setting|effect)$/.test(headings[at].textContent);
    const keys = cells.filter(isKey);
    for (const end of [box.scrollWidth, 0]) {
      box.scrollLeft = end;
      const sides = keys.map(cell => cell.getBoundingClientRect());
      const overlap = sides.slice(1).some((side, at) => side.left < sides[at].right - 1);
      if (overlap || keys.some(cell => sticksOut(cell, box)))
        faults.push(`hides the setting or the effect in ${box.ariaLabel}`);
    }
  }
  return faults;
}
