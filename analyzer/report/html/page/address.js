/* What is shown lives in the address, as in #finding-3?rule=deadlock, so that a link, a reload
 * and Back all bring it again. */
/* exported readAddress, writeAddress, FILTERS */
'use strict';

const FILTERS = ['severity', 'rule', 'search'];

function readAddress() {
  const [name, ...query] = location.hash.slice(1).split('?');
  const values = new URLSearchParams(query.join('?'));
  return {name, ...Object.fromEntries(FILTERS.map((key) => [key, values.get(key) || '']))};
}

/* Only a step that `isNew` is one that Back undoes. */
function writeAddress(view, isNew) {
  const query = new URLSearchParams(
    FILTERS.filter((key) => view[key]).map((key) => [key, view[key]]));
  const hash = `#${view.name}${String(query) && `?${query}`}`;
  if (hash !== location.hash) history[isNew ? 'pushState' : 'replaceState'](null, '', hash);
}
