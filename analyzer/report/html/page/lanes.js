/* Where things go in the drawing of order: a column per thread and per queue, and a row per call.
 * Where the lanes have no room for boxes, the calls are dots and their words stand to the right. */
/* exported layOut, DOT, LINE */
'use strict';

const DOT = 5, SITE_DOT = 10, LINE = 14, PADDING = 8, ROW_GAP = 12, SLIM_ROW = 24;
/* From the widest to the narrowest. */
const STYLES = [{box: 216, gutter: 60, slimLane: 120}, {box: 184, gutter: 44, slimLane: 110},
  ...[88, 56, 40, 28].map((gutter) => ({box: 0, gutter, slimLane: gutter}))];
const HEAD = 34, SLANTED_LETTER = 4.6, LEAST_SCALE = 0.95;
const WORDS_WIDTH = 230, LEAST_WORDS_WIDTH = 150;

function titleOf(node) {
  if (node.kind === 'command' && node.kernel) return `kernel ${node.kernel}`;
  if (node.call) return node.queue ? node.call.replace(/^clEnqueue/, '') : node.call;
  if (node.kind === 'callback') return 'callback';
  return node.queue ? 'an earlier command' : 'an earlier call';
}

/* Its lines of text, by their class. */
function wordsOf(node) {
  if (node.kind === 'sync') return [];
  const alarm = node.returned ? node.objection : 'never returned';
  const role = !titleOf(node).startsWith(node.role) && node.role;
  const state = [role, node.blocking && 'blocking'].filter(Boolean).join(' · ');
  return [['name', titleOf(node)], ['place', node.at], alarm ? ['alarm', alarm] : ['state', state]]
    .filter(([, text]) => text);
}

function layOutLanes(nodes, style) {
  const distinct = (key) =>
    [...new Set(nodes.map((node) => node[key]))].filter(Boolean).sort((a, b) => a - b);
  const lanes = [...distinct('thread').map((thread) => ({thread})),
    ...distinct('queue').map((queue) => ({queue}))];
  let width = 0;
  for (const lane of lanes) {
    const own = nodes.filter((n) => n.queue ? n.queue === lane.queue : n.thread === lane.thread);
    lane.width = own.some((node) => node.words.length) ? style.box + style.gutter : style.slimLane;
    lane.x = width + lane.width / 2;
    width += lane.width;
    const isOutOfOrder = own.some((node) => node.out_of_order);
    lane.title = lane.thread ? `thread ${lane.thread}` :
      `queue ${lane.queue}${isOutOfOrder ? ', out of order' : ''}`;
  }
  return {lanes, width};
}

function placeNode(node, lanes, style, top) {
  const caller = lanes.find((lane) => lane.thread === node.thread);
  const home = lanes.find((lane) => lane.queue === node.queue) || caller || lanes[0];
  const height = node.words.length ? node.words.length * LINE + PADDING : SLIM_ROW - ROW_GAP;
  const isBox = style.box > 0 && node.words.length > 0, radius = node.side ? SITE_DOT : DOT;
  Object.assign(node, {x: home.x, callerX: (caller || home).x, y: top + (height + ROW_GAP) / 2,
    isBox, reach: isBox ? style.box / 2 : radius, rise: isBox ? height / 2 : radius});
  return height + ROW_GAP;
}

function layOutRows(nodes, lanes, style, head) {
  const breaks = [];
  let y = head + 4, commands = null;
  for (const node of nodes) {
    if (node.commands_before !== null) {
      if (commands !== null && node.commands_before > commands) {
        breaks.push({y: y + SLIM_ROW / 2, count: node.commands_before - commands});
        y += SLIM_ROW;
      }
      commands = node.commands_before + (node.kind === 'command' ? 1 : 0);
    }
    y += placeNode(node, lanes, style, y);
  }
  return {breaks, height: y + (nodes.every((node) => node.returned) ? 8 : 28)};
}

function fits(nodes, style, room) {
  const {width} = layOutLanes(nodes, style);
  return style.box ? width * LEAST_SCALE <= room : width + WORDS_WIDTH <= room;
}

/* Gives each node its words and its position. `wordsX` is 0 if the words are in boxes. */
function layOut(nodes, room) {
  for (const node of nodes) node.words = wordsOf(node);
  const style = STYLES.find((each) => fits(nodes, each, room)) || STYLES[STYLES.length - 1];
  const {lanes, width} = layOutLanes(nodes, style);
  const wordsX = style.box ? 0 : width + 18;
  const longestTitle = Math.max(...lanes.map((lane) => lane.title.length));
  const head = style.box ? HEAD : 20 + SLANTED_LETTER * longestTitle;
  return {lanes, wordsX, head, gutter: style.gutter,
    width: wordsX ? Math.max(room, wordsX + LEAST_WORDS_WIDTH) : width,
    ...layOutRows(nodes, lanes, style, head)};
}
