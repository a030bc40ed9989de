/* A table of numbered cells, such as work-items or elements, with some marked. However large it
 * is, only the cells at its edges and around the marks are drawn.
 *
 * An axis is {first, count, block}; `block` is the size of a group, if any. A mark is {first, last,
 * badge, colour}, where the two corners are lists with a number per axis. */
/* global html */
/* exported drawCells */
'use strict';

const CELL_WIDTH = 44, MOST_WHOLE_ROWS = 8, MOST_NAMED_GROUPS = 3, ELLIPSIS = null;

/* The numbers to draw, with an ELLIPSIS wherever some are left out. */
function chooseNumbers({first, count}, marked, most) {
  const last = first + count - 1, radius = Math.min(3, Math.floor((most - 6) / 4));
  const chosen = new Set([first, last, ...marked]);
  for (let at = first; count <= most && at < last; at++) chosen.add(at);
  for (const mark of marked) {
    const near = Math.max(first, Math.min(last, mark));
    for (let at = Math.max(first, near - radius); at <= Math.min(last, near + radius); at++) {
      chosen.add(at);
    }
  }
  return [...chosen].sort((a, b) => a - b).flatMap((at, index, all) => {
    const skipped = index ? at - all[index - 1] - 1 : 0;
    return skipped > 1 ? [ELLIPSIS, at] : skipped ? [at - 1, at] : [at];
  });
}

function blockOf({first, block}, at) {
  return block && at !== ELLIPSIS ? Math.floor((at - first) / block) : null;
}

/* Neighbours of one group share a heading, also across an ellipsis. */
function drawGroupHeadings(axis, numbers, label) {
  const spans = [];
  numbers.forEach((at, index) => {
    const [before, after] = [-1, 1].map((step) => blockOf(axis, numbers[index + step]));
    const block = at === ELLIPSIS && before === after ? before : blockOf(axis, at);
    const last = spans[spans.length - 1];
    if (last && last.block === block) last.count++;
    else spans.push({block, count: 1});
  });
  const isCrowded = spans.filter(({block}) => block !== null).length > MOST_NAMED_GROUPS;
  return spans.map(({block, count}, index) => block === null ? html('td') :
    html('th', {class: 'group', colspan: count}, `${index && isCrowded ? '' : label}${block}`));
}

function drawCell(axes, point, marks) {
  const isOutside = axes.some(({first, count}, d) =>
    point[d] !== ELLIPSIS && (point[d] < first || point[d] >= first + count));
  if (point.includes(ELLIPSIS)) {
    const [isAcross, isDown] = [point[0] === ELLIPSIS, point[1] === ELLIPSIS];
    return html('td', {class: 'ellipsis'},
      !isOutside && isAcross !== isDown && (isAcross ? '⋯' : '⋮'));
  }
  const own = marks.filter(({first, last}) =>
    point.every((at, d) => first[d] <= at && at <= last[d]));
  if (isOutside && !own.length) return html('td');
  const begins = (d) =>
    axes[d] && axes[d].block && (point[d] - axes[d].first) % axes[d].block === 0;
  const kinds = ['cell', isOutside && 'outside', begins(0) && 'begins-x', begins(1) && 'begins-y',
    own.length && `marked ${own[0].colour}`];
  return html('td', {class: kinds.filter(Boolean).join(' '), 'data-at': point.join(',')},
    own.filter(({first}) => point.every((at, d) => at === first[d])).map((mark) => mark.badge));
}

function drawPlane(axes, marks, [columns, rows], depth) {
  const heading = (at) => html('th', {}, at !== ELLIPSIS && String(at));
  const corner = (text) => rows && html('th', {}, text);
  return html('table', {},
    depth.length > 0 && html('caption', {}, `z = ${depth[0]}`),
    axes[0].block && html('tr', {}, corner(),
      drawGroupHeadings(axes[0], columns, rows ? 'group x=' : 'group ')),
    html('tr', {}, corner('y \\ x'), columns.map(heading)),
    (rows || [0]).map((y) => html('tr', {}, rows && heading(y),
      columns.map((x) => drawCell(axes, [x, y, ...depth].slice(0, axes.length), marks)))));
}

/* Of three dimensions, it draws each plane that has a mark. */
function drawCells(axes, marks, room) {
  const numbers = axes.slice(0, 2).map((axis, d) =>
    chooseNumbers(axis, marks.flatMap(({first, last}) => [first[d], last[d]]),
      d ? MOST_WHOLE_ROWS + 2 : Math.floor(room / CELL_WIDTH)));
  const planes = [...new Set(marks.map(({first}) => first[2]))].sort((a, b) => a - b);
  return html('div', {class: 'cells'},
    planes.map((z) => drawPlane(axes, marks, numbers, z === undefined ? [] : [z])));
}
