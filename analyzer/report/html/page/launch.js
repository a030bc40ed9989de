/* What happened within a launch: the work-items on its grid, and their accesses in an object. */
/* global html, plural, rangeText, section, sideOf, badge, drawCells */
/* exported drawGrid, drawAccesses */
'use strict';

function pointText(point) {
  return point.length > 1 ? `(${point.join(', ')})` : String(point[0]);
}

function markOf(index, first, last, text, kind) {
  return {first, last, colour: sideOf(index).colour, badge: badge(index, kind),
    key: html('span', {}, badge(index, kind), text)};
}

function drawMarks(caption, axes, marks, room) {
  return [html('p', {class: 'quiet'}, caption), drawCells(axes, marks, room),
    html('p', {class: 'keys'}, marks.map((mark) => mark.key))];
}

function marksOnGrid(site, index, {offset, global, local}) {
  if (site.group) {
    const first = site.group.map((id, d) => offset[d] + id * local[d]);
    const last = first.map((at, d) => Math.min(at + local[d], offset[d] + global[d]) - 1);
    return [markOf(index, first, last, `group ${pointText(site.group)}: ${site.role}`)];
  }
  return (site.work_items || []).map(({id, deed}, number) =>
    markOf(index, id, id, `work-item ${pointText(id)}: ${deed || site.role}`,
      number ? 'hollow' : ''));
}

function drawGrid({grid, sites}, room) {
  const marks = sites.flatMap((site, index) => marksOnGrid(site, index, grid));
  const axes = grid.global.map((count, d) =>
    ({first: grid.offset[d], count, block: grid.local && grid.local[d]}));
  const groups = grid.local ? `in groups of ${grid.local.join(' by ')}` :
    'in groups that the driver chooses';
  return marks.length > 0 && section('grid', 'Work-items',
    drawMarks(`The launch has ${grid.global.join(' by ')} work-items, ${groups}.`, axes, marks,
      room));
}

function drawIndex({access: {object, index: point, extent}, index, role}, room) {
  const isImage = extent.length > 1;
  return drawMarks(isImage ? `${object} has ${extent.join(' by ')} texels.` :
    `The array within ${object} has ${plural(extent[0], 'element')}.`,
  extent.map((count) => ({first: 0, count})),
  [markOf(index, point, point, `${role} of ${isImage ? 'texel' : 'index'} ${pointText(point)}`)],
  room);
}

/* Cells are elements if all the accesses agree on their size, and else bytes. */
function drawElements(users, room) {
  const {object, object_size: total, size} = users[0].access;
  const unit = users.every(({access}) => access.size === size && access.offset % size === 0) ?
    size : 1;
  const count = Math.floor(total / unit);
  const marks = users.map(({access: {offset, size: length}, role, index}) => {
    const fate = offset < 0 ? ', before the start' :
      offset + length > total ? ', past the end' : '';
    return markOf(index, [offset / unit], [(offset + length) / unit - 1],
      `${role === 'atomic' ? 'atomic use' : role} of ${unit > 1 ? `index ${offset / unit}, ` : ''}` +
      `${rangeText({first: offset, end: offset + length})}${fate}`);
  });
  const elements = unit > 1 ? `: ${plural(count, 'element')} of ${unit} bytes` : '';
  return drawMarks(`${object} has ${plural(total, 'byte')}${elements}.`, [{first: 0, count}],
    marks, room);
}

function drawAccesses({sites}, room) {
  const users = sites.map((site, index) => ({...site, index})).filter((site) => site.access);
  const objects = [...new Set(users.map(({access}) => access.object))];
  return users.length > 0 && section('accesses', 'Memory', objects.map((object) => {
    const own = users.filter(({access}) => access.object === object);
    return own[0].access.index ? drawIndex(own[0], room) : drawElements(own, room);
  }));
}
