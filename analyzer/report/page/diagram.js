/* global html, svg, sideOf, plural */
/* exported drawOrder */
'use strict';

/* A column per thread and per queue, and a row per call in the order in which they were made. */
const LANE = 280, BOX = 204, HEAD = 34, ROW = 44, BOX_HEIGHT = 36, BREAK = 22, MARGIN = 8;
const EDGE_NAMES = {queue: 'queue order', event: 'event or wait', host: 'host synchronisation'};

function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

function titleOf(node) {
  if (node.kind === 'command' && node.kernel) return `kernel ${node.kernel}`;
  if (node.call) return node.queue ? node.call.replace(/^clEnqueue/, '') : node.call;
  if (node.kind === 'callback') return 'callback';
  if (node.kind === 'sync') return 'synchronises';
  return node.queue ? 'an earlier command' : 'an earlier call';
}

/* A site that is no OpenCL call, such as a free, supplies its own name. */
function markSites(finding, nodes) {
  return finding.sites.map((site, index) => {
    const node = nodes.find((n) => n.thread === site.thread && n.time_ns === site.time_ns);
    if (!node) return null;
    node.call = node.call || site.call || site.role;
    node.at = site.place;
    node.sides.push({...sideOf(index), role: site.role});
    return node;
  });
}

function layOut(nodes) {
  const distinct = (key) => [...new Set(nodes.map((n) => n[key]))].filter(Boolean);
  const lanes = [
    ...distinct('thread').sort((a, b) => a - b).map((thread) => ({thread})),
    ...distinct('queue').sort((a, b) => a - b).map((queue) => ({queue})),
  ];
  lanes.forEach((lane, index) => {
    lane.x = MARGIN + LANE * (index + 0.5);
    const isOutOfOrder = nodes.some((n) => n.queue === lane.queue && n.out_of_order);
    lane.title = lane.thread ? `thread ${lane.thread}` :
      `queue ${lane.queue}${isOutOfOrder ? ' · out of order' : ''}`;
  });
  const breaks = [];
  let y = HEAD + 8, commands = null;
  for (const node of [...nodes].sort((a, b) => a.time_ns - b.time_ns)) {
    if (node.commands_before !== null) {
      if (commands !== null && node.commands_before > commands) {
        breaks.push({y: y + BREAK / 2, count: node.commands_before - commands});
        y += BREAK;
      }
      commands = node.commands_before + (node.kind === 'command' ? 1 : 0);
    }
    const caller = lanes.find((lane) => lane.thread === node.thread);
    const home = lanes.find((lane) => lane.queue === node.queue) || caller || {x: 0};
    Object.assign(node, {x: home.x, callerX: (caller || home).x, y: y + ROW / 2});
    y += ROW;
  }
  return {lanes, breaks, width: lanes.length * LANE + 2 * MARGIN, height: y + 6};
}

function drawLane(lane, height) {
  return svg('g', {class: `lane ${lane.thread ? 'thread' : 'queue'}`},
    svg('rect', {x: lane.x - LANE / 2 + 4, y: 0, width: LANE - 8, height, rx: 8}),
    svg('line', {x1: lane.x, x2: lane.x, y1: HEAD, y2: height - 4}),
    svg('text', {x: lane.x, y: 21}, lane.title));
}

function drawBreak({y, count}, width) {
  return svg('g', {class: 'break'},
    svg('line', {x1: MARGIN + 4, x2: width - MARGIN - 4, y1: y, y2: y}),
    svg('text', {x: MARGIN + 14, y: y + 4}, `${plural(count, 'command')} not drawn`));
}

function drawEnqueue(node) {
  return svg('g', {class: 'enqueue'},
    svg('line', {x1: node.callerX, x2: node.x - BOX / 2, y1: node.y, y2: node.y}),
    svg('circle', {cx: node.callerX, cy: node.y, r: 3.5}));
}

function drawNode(node) {
  const left = node.x - BOX / 2, [side] = node.sides;
  const notes = [node.at, node.kind === 'call' && node.kernel,
    node.returned ? node.blocking && node.queue && 'blocking' : 'never returned'].filter(Boolean);
  const textX = left + (side ? 34 : 12), room = side ? 23 : 26;
  return svg('g', {class: `node ${side ? `site ${side.colour}` : ''}`},
    svg('title', {}, [titleOf(node), ...notes, `${(node.time_ns / 1e6).toFixed(3)} ms`].join('\n')),
    svg('rect', {x: left, y: node.y - BOX_HEIGHT / 2, width: BOX, height: BOX_HEIGHT, rx: 6}),
    side && svg('circle', {cx: left + 17, cy: node.y, r: 10}),
    side && svg('text', {class: 'letter', x: left + 17, y: node.y + 4}, side.letter),
    svg('text', {class: 'name', x: textX, y: node.y + (notes.length ? -3 : 4)},
      shorten(titleOf(node), room)),
    svg('text', {class: 'place', x: textX, y: node.y + 11}, shorten(notes.join(' · '), room + 4)));
}

/* Within a lane an edge goes straight down if nothing is in its way, and else around the side. */
function route(from, to, nodes, isAside) {
  const top = to.y - Math.sign(to.y - from.y) * (BOX_HEIGHT / 2 + 1);
  const bottom = from.y + Math.sign(to.y - from.y) * BOX_HEIGHT / 2;
  if (from.x === to.x) {
    const isBlocked = nodes.some((n) => n.x === to.x && (n.y - from.y) * (n.y - to.y) < 0);
    if (!isBlocked && !isAside) return `M${from.x},${bottom} L${to.x},${top}`;
    const x = from.x + BOX / 2, bulge = x + (isAside ? 44 : 22);
    return `M${x},${from.y} C${bulge},${from.y} ${bulge},${to.y} ${x + 2},${to.y}`;
  }
  const direction = Math.sign(to.x - from.x), offset = isAside ? 0 : 9;
  const x1 = from.x + direction * BOX / 2, x2 = to.x - direction * (BOX / 2 + 2);
  const y1 = from.y + offset, y2 = to.y - offset, middle = (x1 + x2) / 2;
  return `M${x1},${y1} C${middle + direction * 8},${y1} ${middle - direction * 14},${y2} ${x2},${y2}`;
}

function drawEdge(kind, path) {
  return svg('path', {class: `edge ${kind}`, d: path, 'marker-end': `url(#arrow-${kind})`});
}

function drawMissingEdge(from, to, nodes) {
  const side = from.x < to.x ? -1 : 1;
  return svg('g', {class: 'missing'}, drawEdge('missing', route(from, to, nodes, true)),
    svg('text', {x: to.x + side * (BOX / 2 + 36), y: to.y + (to.y < from.y ? -12 : 19)}, 'missing'));
}

function drawArrowheads() {
  return svg('defs', {}, [...Object.keys(EDGE_NAMES), 'missing'].map((kind) =>
    svg('marker', {id: `arrow-${kind}`, class: kind, viewBox: '0 0 8 8', refX: 7, refY: 4,
      markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse', orient: 'auto'},
    svg('path', {d: 'M0,0 L8,4 L0,8 Z'}))));
}

function drawLegend(edges, missing) {
  const kinds = [...new Set(edges.map((edge) => edge.kind))];
  return html('p', {class: 'legend'},
    missing && html('span', {class: 'missing'}, missing),
    kinds.map((kind) => html('span', {class: kind}, EDGE_NAMES[kind])),
    html('span', {class: 'enqueued'}, 'enqueued by'));
}

function drawOrder(finding) {
  const nodes = finding.graph.nodes.map((node) => ({...node, sides: []}));
  const sites = markSites(finding, nodes);
  const {lanes, breaks, width, height} = layOut(nodes);
  const {from, to} = finding.missing_edge;
  const isMissing = Boolean(sites[from] && sites[to]) && sites[from] !== sites[to];
  const missing = isMissing && `missing: ${sideOf(from).letter} before ${sideOf(to).letter}`;
  const picture = svg('svg', {viewBox: `0 0 ${width + MARGIN * 2} ${height}`, role: 'img',
    'aria-label': `Calls on ${lanes.map((lane) => lane.title).join(', ')}. ${missing || ''}`},
  drawArrowheads(),
  lanes.map((lane) => drawLane(lane, height)),
  breaks.map((gap) => drawBreak(gap, width)),
  nodes.filter((node) => node.x !== node.callerX).map(drawEnqueue),
  finding.graph.edges.filter((edge) => edge.from !== edge.to).map((edge) =>
    drawEdge(edge.kind, route(nodes[edge.from], nodes[edge.to], nodes, false))),
  nodes.map(drawNode),
  isMissing && drawMissingEdge(sites[from], sites[to], nodes));
  picture.style.maxWidth = `${width + 2 * MARGIN}px`;
  picture.style.minWidth = `${Math.round(width * 0.75)}px`;
  return [html('div', {class: 'diagram'}, picture), drawLegend(finding.graph.edges, missing)];
}
