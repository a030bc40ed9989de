/* What the drawing of order shows: the calls around a finding, and the fault among them. */
/* global sideOf */
/* exported chooseCalls */
'use strict';

/* A site that is no OpenCL call, such as a free, supplies its own name. The two ends of the
 * missing edge may be one call, which runs a command buffer; each then gets a box. */
function markSites(finding, nodes) {
  return finding.sites.map((site, index) => {
    let node = nodes.find((n) => n.thread === site.thread && n.time_ns === site.time_ns);
    if (!node || !site.thread) return null;
    if (node.side && !Object.values(finding.missing_edge).includes(index)) return node;
    if (node.side) nodes.push(node = {...node, commands_before: null});
    const isDeed = node.kind === 'unknown' || node.kind === 'sync';
    return Object.assign(node, {side: sideOf(index), role: site.role, at: site.place,
      kernel: site.kernel || node.kernel,
      call: (!isDeed && node.call) || site.call || `${site.role} by the host`,
      kind: isDeed ? (node.queue ? 'command' : 'call') : node.kind});
  });
}

/* Threads that merely start or join the ones in question would each cost a lane. */
function prune(nodes, edges) {
  const threads = new Set(nodes.filter((node) => node.side).map((node) => node.thread));
  const keptEdges = edges.filter(({kind, from, to}) => from !== to &&
    (kind !== 'host' || (threads.has(from.thread) && threads.has(to.thread))));
  const linked = new Set(keptEdges.flatMap(({from, to}) => [from, to]));
  const keptNodes = nodes.filter((node) => node.side || node.queue || linked.has(node) ||
    (node.kind !== 'sync' && threads.has(node.thread)));
  return {nodes: keptNodes.sort((a, b) => a.time_ns - b.time_ns), edges: keptEdges};
}

/* Adds a box for something that the trace has no call for, on the thread of `beside`. */
function addGhost(scene, beside, place, ghost) {
  const node = {thread: beside.thread, queue: 0, returned: true, commands_before: null, ...ghost};
  const at = scene.nodes.indexOf(beside);
  scene.nodes.splice({before: at, after: at + 1, last: scene.nodes.length}[place], 0, node);
  return node;
}

function addMissingEdge(scene, from, to, caption) {
  scene.edges.push({kind: 'missing', from, to});
  scene.captions.add(caption || `${from.side.letter} before ${to.side.letter}`);
}

/* The call belongs before `needy`, or with none at the end, and would let `targets` go on. */
function addMissingCall(scene, call, needy, targets) {
  const ghost = addGhost(scene, needy || targets[0], needy ? 'before' : 'last',
    {kind: 'lacking', call, role: 'missing'});
  const letters = targets.map((target) => target.side.letter).join(', ');
  for (const target of targets) addMissingEdge(scene, ghost, target, `${call} for ${letters}`);
}

/* Each blocked call is followed by the command, if any, that waits for the event on its behalf. */
function addMissingSignals(scene, sites, call) {
  const isHeld = (site) => site && site.role === 'held';
  const release = sites.find((site) => site.role === 'release');
  const waits = sites.filter((site) => site.role === 'blocked');
  if (!waits.length) addMissingCall(scene, call, sites[0], sites.filter(isHeld));
  for (const wait of waits) {
    const next = sites[sites.indexOf(wait) + 1];
    addMissingCall(scene, call, release || wait, [isHeld(next) ? next : wait]);
  }
}

function addMissingWait(scene, command, place, deed, at) {
  const ghost = addGhost(scene, command, place, {kind: 'deed', call: deed, at});
  addMissingEdge(scene, command, ghost, `a wait for ${command.side.letter}`);
}

/* By what the fix supplies, for a finding that names no missing edge between two of its sites. */
const FAULTS = {
  wait(scene, [command, deed], finding) {
    if (deed) addMissingEdge(scene, command, deed);
    else addMissingWait(scene, command, 'after', finding.deed, 'at an unknown line');
  },
  finish(scene, [command]) {
    addMissingWait(scene, command, 'last', 'the program ends');
  },
  flush(scene, sites) {
    const commands = sites.filter((site) => site.role === 'unflushed');
    addMissingCall(scene, `clFlush of queue ${commands[0].queue}`,
      commands.includes(sites[0]) ? null : sites[0], commands);
  },
  unmap(scene, [, command]) {
    addMissingCall(scene, 'an unmap', command, [command]);
  },
  set(scene, sites) {
    addMissingSignals(scene, sites, 'clSetUserEventStatus');
  },
  signal(scene, sites) {
    addMissingSignals(scene, sites, 'a semaphore signal');
  },
  life(scene, [release, use]) {
    addMissingEdge(scene, use, release);
  },
  removal(scene, sites, finding) {
    sites[finding.sites[0].role === 'blocks' ? 0 : sites.length - 1].objection = 'not allowed here';
  },
};

/* For a finding whose neighbourhood was not kept. */
function graphOfSites(sites) {
  const calls = new Map(sites.filter((site) => site.thread)
    .map((site) => [`${site.thread} ${site.time_ns}`, site]).reverse());
  return {edges: [], nodes: [...calls.values()].map(({thread, queue = 0, time_ns, role}) =>
    ({kind: 'unknown', thread, queue, time_ns, returned: role !== 'blocked',
      commands_before: null}))};
}

/* Gives the nodes from top to bottom, the edges, and captions for those that are missing. */
function chooseCalls(finding) {
  const graph = finding.graph || graphOfSites(finding.sites);
  const all = graph.nodes.map((node) => ({...node}));
  const sites = markSites(finding, all);
  const scene = {captions: new Set(), ...prune(all,
    graph.edges.map(({kind, from, to}) => ({kind, from: all[from], to: all[to]})))};
  const [from, to] = [sites[finding.missing_edge.from], sites[finding.missing_edge.to]];
  const hasEdge = from && to && from !== to;
  if (finding.proof && finding.proof.outcome === 'ordered') {
    if (hasEdge) scene.edges.push({kind: 'unseen', from, to});
  } else if (hasEdge) {
    addMissingEdge(scene, from, to);
  } else if (finding.lack) {
    FAULTS[finding.lack](scene, [...new Set(sites.filter(Boolean))], finding);
  }
  return scene;
}
