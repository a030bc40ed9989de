/* The arrows in the drawing of order. */
/* global svg, DOT */
/* exported drawEdge, drawArrowheads, EDGE_NAMES */
'use strict';

const EDGE_NAMES = {queue: 'queue order', event: 'event or wait', host: 'lock, join or the like',
  unseen: 'ordered by something unseen', missing: 'missing'};

/* Within a lane an edge goes straight if nothing is in its way, and else around the side. */
function routeWithinLane(from, to, nodes, isFault) {
  const isBlocked = nodes.some((n) => n.x === to.x && (n.y - from.y) * (n.y - to.y) < 0);
  if (!isBlocked && !isFault) {
    const direction = Math.sign(to.y - from.y);
    return `M${from.x},${from.y + direction * from.rise} V${to.y - direction * to.rise}`;
  }
  const bulge = from.x + Math.max(from.reach, to.reach) + (isFault ? 26 : 16);
  return `M${from.x + from.reach},${from.y} C${bulge},${from.y} ${bulge},${to.y} ` +
    `${to.x + to.reach + 2},${to.y}`;
}

/* A row holds one call, so an edge is clear if it keeps to its row until the target's gutter. */
function routeAcrossLanes(from, to, gutter, isFault) {
  const direction = Math.sign(to.x - from.x);
  const offset = (node) => isFault || !node.isBox ? 0 : 8;
  const x1 = from.x + direction * from.reach, x2 = to.x - direction * (to.reach + 2);
  const y1 = from.y + offset(from), y2 = to.y - offset(to);
  const run = Math.min(Math.abs(x2 - x1), to.isBox ? gutter - 2 : gutter / 2);
  const turn = x2 - direction * run;
  return `M${x1},${y1} H${turn} C${turn + direction * run * 0.6},${y1} ` +
    `${x2 - direction * run * 0.9},${y2} ${x2},${y2}`;
}

/* Host synchronisation follows the call that enqueued a command, not the command. */
function drawEdge({kind, ...ends}, nodes, gutter) {
  const [from, to] = [ends.from, ends.to].map((node) =>
    kind === 'host' && node.queue ? {x: node.callerX, y: node.y, reach: DOT, rise: DOT} : node);
  const isFault = kind === 'missing' || kind === 'unseen';
  return svg('path', {class: `edge ${kind}`, 'marker-end': `url(#arrow-${kind})`,
    d: from.x === to.x ? routeWithinLane(from, to, nodes, isFault) :
      routeAcrossLanes(from, to, gutter, isFault)});
}

function drawArrowheads() {
  return svg('defs', {}, Object.keys(EDGE_NAMES).map((kind) =>
    svg('marker', {id: `arrow-${kind}`, class: kind, viewBox: '0 0 8 8', refX: 7, refY: 4,
      markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse', orient: 'auto'},
    svg('path', {d: 'M0,0 L8,4 L0,8 Z'}))));
}
