/* The drawing of order: the calls around a finding on their threads and queues. */
/* global html, svg, plural, section, chooseCalls, layOut, DOT, LINE, drawEdge,
   drawArrowheads, EDGE_NAMES */
/* exported drawOrder */
'use strict';

const FONTS = {name: '12px system-ui, sans-serif', place: '11px monospace',
  state: '11px system-ui, sans-serif', alarm: 'bold 11px system-ui, sans-serif'};
const RULER = html('canvas').getContext('2d');

/* Of a long place it is the end, with the line, that matters. */
function shorten(text, font, width, keepsEnd) {
  RULER.font = font;
  const fits = (part) => RULER.measureText(part).width <= width;
  if (fits(text)) return text;
  const cut = (count) => keepsEnd ? `…${text.slice(-count)}` : `${text.slice(0, count)}…`;
  let count = 1;
  while (fits(cut(count + 1))) count++;
  return cut(count);
}

function drawLane(lane, {wordsX, head, height}) {
  const margin = wordsX ? 1 : 3, top = wordsX ? head - 4 : 1;
  const slant = wordsX ? {class: 'slanted', y: head - 10,
    transform: `rotate(-40 ${lane.x} ${head - 10})`} : {y: 22};
  return svg('g', {class: `lane ${lane.thread ? 'thread' : 'queue'}`},
    svg('rect', {x: lane.x - lane.width / 2 + margin, y: top, width: lane.width - 2 * margin,
      height: height - top - 1, rx: 8}),
    svg('line', {x1: lane.x, x2: lane.x, y1: head, y2: height - 6}),
    svg('text', {x: lane.x, ...slant}, lane.title));
}

function drawBreak({y, count}, {wordsX, width}) {
  return svg('g', {class: 'break'},
    svg('line', {x1: 4, x2: width - 4, y1: y, y2: y}),
    svg('text', {x: wordsX || 12, y: y + 4}, `${plural(count, 'command')} not drawn`));
}

function drawEnqueue(node) {
  return svg('g', {class: 'enqueue'},
    svg('line', {x1: node.callerX, x2: node.x - node.reach, y1: node.y, y2: node.y}),
    svg('circle', {cx: node.callerX, cy: node.y, r: DOT - 1.5}));
}

/* A call that never returns holds its thread to the end. */
function drawHang(node, {height}) {
  return svg('path', {class: 'hang', d: `M${node.callerX},${node.y} V${height - 10} m-8,0 h16`});
}

function drawWords({words, side, y}, x, width) {
  return words.map(([kind, text], line) => {
    const font = `${side && kind === 'name' ? 'bold ' : ''}${FONTS[kind]}`;
    return svg('text', {class: kind, style: `font: ${font}`, x,
      y: y + LINE * (line + 0.8 - words.length / 2)}, shorten(text, font, width, kind === 'place'));
  });
}

function drawNode(node, {wordsX, width}) {
  if (!node.words.length) return svg('circle', {class: 'sync', cx: node.x, cy: node.y, r: DOT - 1});
  const {side, isBox, y} = node, left = node.x - node.reach;
  const dotX = isBox ? left + 16 : node.x, indent = side ? 31 : 10;
  return svg('g', {class: `node ${side ? `site ${side.colour}` : node.kind}`},
    svg('title', {}, node.words.map(([, text]) => text).join('\n')),
    isBox && svg('rect', {x: left, y: y - node.rise, width: 2 * node.reach, height: 2 * node.rise,
      rx: 6}),
    (side || !isBox) && svg('circle', {cx: dotX, cy: y, r: side ? 10 : DOT}),
    side && svg('text', {class: 'letter', x: dotX, y: y + 4}, side.letter),
    isBox ? drawWords(node, left + indent, 2 * node.reach - indent - 5) :
      drawWords(node, wordsX, width - wordsX - 3));
}

function drawLegend({nodes, edges, captions}) {
  const kinds = [...new Set(edges.map((edge) => edge.kind))].filter((kind) => kind !== 'missing');
  return html('p', {class: 'legend'},
    [...captions].map((caption) => html('span', {class: 'missing'}, `missing: ${caption}`)),
    nodes.some((node) => !node.returned) && html('span', {class: 'hangs'}, 'blocked to the end'),
    kinds.map((kind) => html('span', {class: kind}, EDGE_NAMES[kind])),
    nodes.some((node) => node.queue) && html('span', {class: 'enqueued'}, 'enqueued by'));
}

/* `room` is the width that it may take, in pixels. */
function drawOrder(finding, room) {
  const scene = chooseCalls(finding), {nodes, edges} = scene;
  if (!nodes.length) return null;
  const layout = layOut(nodes, room), {lanes, width, height} = layout;
  const picture = svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img',
    width: layout.wordsX ? width : Math.min(width, room),
    'aria-label': `Calls on ${lanes.map((lane) => lane.title).join(', ')}`},
  drawArrowheads(),
  lanes.map((lane) => drawLane(lane, layout)),
  nodes.filter((node) => node.x !== node.callerX).map(drawEnqueue),
  nodes.filter((node) => !node.returned).map((node) => drawHang(node, layout)),
  edges.map((edge) => drawEdge(edge, nodes, layout.gutter)),
  layout.breaks.map((gap) => drawBreak(gap, layout)),
  nodes.map((node) => drawNode(node, layout)));
  return section('order', 'Order', finding.undrawn && html('p', {class: 'quiet'}, finding.undrawn),
    html('div', {class: 'diagram'}, picture), drawLegend(scene));
}
