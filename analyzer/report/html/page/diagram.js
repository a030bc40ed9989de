/* global html, svg, sideOf, plural */
/* exported drawOrder */
'use strict';

/* A column per thread and per queue, and a row per call in the order in which they were made. */
const BOX = 196, BOX_HEIGHT = 36, GUTTER = 64, SLIM_LANE = 116, DOT = 5;
const HEAD = 34, ROW = 44, SLIM_ROW = 22, LABEL_ROOM = 36;
const EDGE_NAMES = {queue: 'queue order', event: 'event or wait', host: 'lock, join or the like'};

const hasBox = (node) => node.kind !== 'sync';

function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function titleOf(node) {
  if (node.kind === 'command' && node.kernel) return `kernel ${node.kernel}`;
  if (node.call) return node.queue ? node.call.replace(/^clEnqueue/, '') : node.call;
  if (node.kind === 'callback') return 'callback';
  return node.queue ? 'an earlier command' : 'an earlier call';
}

/* A site that is no OpenCL call, such as a free, supplies its own name. */
function markSites(finding, nodes) {
  return finding.sites.map((site, index) => {
    const node = nodes.find((n) => n.thread === site.thread && n.time_ns === site.time_ns);
    if (!node) return null;
    node.call = node.call || site.call || site.role;
    node.at = site.place;
    node.side = node.side || sideOf(index);
    if (!hasBox(node)) node.kind = 'call';
    return node;
  });
}

/* Threads that merely start or join the ones in question would each cost a lane. */
function prune(nodes, edges) {
  const threads = new Set(nodes.filter((node) => node.side).map((node) => node.thread));
  const keptEdges = edges.filter(({kind, from, to}) => from !== to &&
    (kind !== 'host' || (threads.has(from.thread) && threads.has(to.thread))));
  const linked = new Set(keptEdges.flatMap(({from, to}) => [from, to]));
  const keptNodes = nodes.filter((node) => node.side || node.queue || linked.has(node) ||
    (hasBox(node) && threads.has(node.thread)));
  return {nodes: keptNodes.sort((a, b) => a.time_ns - b.time_ns), edges: keptEdges};
}

function layOutLanes(nodes) {
  const distinct = (key) =>
    [...new Set(nodes.map((node) => node[key]))].filter(Boolean).sort((a, b) => a - b);
  const lanes = [...distinct('thread').map((thread) => ({thread})),
    ...distinct('queue').map((queue) => ({queue}))];
  let left = 0;
  for (const lane of lanes) {
    const own = nodes.filter((n) => n.queue ? n.queue === lane.queue : n.thread === lane.thread);
    lane.width = own.some(hasBox) ? BOX + GUTTER : SLIM_LANE;
    lane.x = left + lane.width / 2;
    left += lane.width;
    lane.title = lane.thread ? `thread ${lane.thread}` :
      `queue ${lane.queue}${own.some((node) => node.out_of_order) ? ' · out of order' : ''}`;
  }
  return {lanes, width: left};
}

function layOutRows(nodes, lanes) {
  const breaks = [];
  let y = HEAD + 4, commands = null;
  for (const node of nodes) {
    if (node.commands_before !== null) {
      if (commands !== null && node.commands_before > commands) {
        breaks.push({y: y + SLIM_ROW / 2, count: node.commands_before - commands});
        y += SLIM_ROW;
      }
      commands = node.commands_before + (node.kind === 'command' ? 1 : 0);
    }
    const caller = lanes.find((lane) => lane.thread === node.thread);
    const home = lanes.find((lane) => lane.queue === node.queue) || caller || {x: 0};
    const row = hasBox(node) ? ROW : SLIM_ROW;
    Object.assign(node, {x: home.x, callerX: (caller || home).x, y: y + row / 2,
      reach: hasBox(node) ? BOX / 2 : DOT});
    y += row;
  }
  return {breaks, height: y + 8};
}

function drawLane(lane, height) {
  return svg('g', {class: `lane ${lane.thread ? 'thread' : 'queue'}`},
    svg('rect', {x: lane.x - lane.width / 2 + 1, y: 1, width: lane.width - 8, height: height - 2,
      rx: 8}),
    svg('line', {x1: lane.x, x2: lane.x, y1: HEAD, y2: height - 6}),
    svg('text', {x: lane.x, y: 22}, lane.title));
}

function drawBreak({y, count}, width) {
  return svg('g', {class: 'break'},
    svg('line', {x1: 2, x2: width - 8, y1: y, y2: y}),
    svg('text', {x: 12, y: y + 4}, `${plural(count, 'command')} not drawn`));
}

function drawEnqueue(node) {
  return svg('g', {class: 'enqueue'},
    svg('line', {x1: node.callerX, x2: node.x - BOX / 2, y1: node.y, y2: node.y}),
    svg('circle', {cx: node.callerX, cy: node.y, r: DOT - 1.5}));
}

function drawNode(node) {
  if (!hasBox(node)) return svg('circle', {class: 'sync', cx: node.x, cy: node.y, r: DOT - 1});
  const left = node.x - BOX / 2, {side} = node;
  const textX = left + (side ? 33 : 10), room = side ? 21 : 25;
  const state = node.returned ? node.blocking && 'blocking' : 'never returned';
  /* Of a long place it is the end, with the line, that matters. */
  const place = node.at && node.at.length > room + 4 ? `…${node.at.slice(-room - 3)}` : node.at;
  const note = [place, state].filter(Boolean).join(' · ');
  return svg('g', {class: `node ${side ? `site ${side.colour}` : ''}`},
    svg('title', {}, [titleOf(node), node.at, state, `${(node.time_ns / 1e6).toFixed(3)} ms`]
      .filter(Boolean).join('\n')),
    svg('rect', {x: left, y: node.y - BOX_HEIGHT / 2, width: BOX, height: BOX_HEIGHT, rx: 6}),
    side && svg('circle', {cx: left + 17, cy: node.y, r: 10}),
    side && svg('text', {class: 'letter', x: left + 17, y: node.y + 4}, side.letter),
    svg('text', {class: 'name', x: textX, y: node.y + (note ? -3 : 4)},
      shorten(titleOf(node), room)),
    svg('text', {class: 'place', x: textX, y: node.y + 11}, note.length > room + 5 ? place : note));
}

/* Within a lane an edge goes straight down if nothing is in its way, and else around the side. */
function routeWithinLane(from, to, nodes, isMissing) {
  const isBlocked = nodes.some((n) => n.x === to.x && (n.y - from.y) * (n.y - to.y) < 0);
  if (!isBlocked && !isMissing) {
    const step = Math.sign(to.y - from.y) * BOX_HEIGHT / 2;
    return `M${from.x},${from.y + step} V${to.y - step}`;
  }
  const bulge = from.x + BOX / 2 + (isMissing ? 40 : 22);
  return `M${from.x + from.reach},${from.y} C${bulge},${from.y} ${bulge},${to.y} ` +
    `${to.x + to.reach + 2},${to.y}`;
}

/* A row holds one box, so an edge is clear if it keeps to its row until the target's gutter. */
function route(from, to, nodes, isMissing) {
  if (from.x === to.x) return routeWithinLane(from, to, nodes, isMissing);
  const direction = Math.sign(to.x - from.x);
  const offset = (node) => isMissing || node.reach === DOT ? 0 : 10;
  const x1 = from.x + direction * from.reach, x2 = to.x - direction * (to.reach + 2);
  const y1 = from.y + offset(from), y2 = to.y - offset(to);
  const run = Math.min(Math.abs(x2 - x1), GUTTER - 2), turn = x2 - direction * run;
  return `M${x1},${y1} H${turn} C${turn + direction * run * 0.6},${y1} ` +
    `${x2 - direction * run * 0.8},${y2} ${x2},${y2}`;
}

/* Host synchronisation follows the call that enqueued a command, not the command. */
function drawEdge({kind, from, to}, nodes) {
  const end = (node) =>
    kind === 'host' && node.queue ? {x: node.callerX, y: node.y, reach: DOT} : node;
  return svg('path', {class: `edge ${kind}`, 'marker-end': `url(#arrow-${kind})`,
    d: route(end(from), end(to), nodes, kind === 'missing')});
}

function labelMissingEdge({from, to}) {
  const x = to.x + (from.x < to.x ? -1 : 1) * (BOX + GUTTER) / 2;
  return svg('text', {class: 'missing', x, y: to.y + (to.y < from.y ? -12 : 19)}, 'missing');
}

function drawArrowheads() {
  return svg('defs', {}, [...Object.keys(EDGE_NAMES), 'missing'].map((kind) =>
    svg('marker', {id: `arrow-${kind}`, class: kind, viewBox: '0 0 8 8', refX: 7, refY: 4,
      markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse', orient: 'auto'},
    svg('path', {d: 'M0,0 L8,4 L0,8 Z'}))));
}

function drawLegend(nodes, edges, caption) {
  const kinds = [...new Set(edges.map((edge) => edge.kind))];
  return html('p', {class: 'legend'},
    caption && html('span', {class: 'missing'}, caption),
    kinds.map((kind) => html('span', {class: kind}, EDGE_NAMES[kind])),
    nodes.some((node) => node.queue) && html('span', {class: 'enqueued'}, 'enqueued by'));
}

function drawOrder(finding) {
  const all = finding.graph.nodes.map((node) => ({...node}));
  const sites = markSites(finding, all);
  const {nodes, edges} = prune(all,
    finding.graph.edges.map(({kind, from, to}) => ({kind, from: all[from], to: all[to]})));
  const {lanes, width} = layOutLanes(nodes);
  const {breaks, height} = layOutRows(nodes, lanes);
  const [from, to] = [sites[finding.missing_edge.from], sites[finding.missing_edge.to]];
  const missing = from && to && from !== to && {kind: 'missing', from, to};
  const caption = missing ? `missing: ${from.side.letter} before ${to.side.letter}` : '';
  const picture = svg('svg', {viewBox: `0 0 ${width + LABEL_ROOM} ${height}`, role: 'img',
    'aria-label': `Calls on ${lanes.map((lane) => lane.title).join(', ')}. ${caption}`},
  drawArrowheads(),
  lanes.map((lane) => drawLane(lane, height)),
  breaks.map((gap) => drawBreak(gap, width)),
  nodes.filter((node) => node.x !== node.callerX).map(drawEnqueue),
  edges.map((edge) => drawEdge(edge, nodes)),
  nodes.map(drawNode),
  missing && [drawEdge(missing, nodes), labelMissingEdge(missing)]);
  picture.style.maxWidth = `${width + LABEL_ROOM}px`;
  picture.style.minWidth = `${Math.round(width * 0.7)}px`;
  return [html('div', {class: 'diagram'}, picture), drawLegend(nodes, edges, caption)];
}
