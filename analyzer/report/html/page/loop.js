/* A loop in a kernel that may never end: what it goes round, and the way out that it lacks. */
/* global html, section, sideOf, badge */
/* exported drawLoops */
'use strict';

function drawLoop(sites, index) {
  const next = sites[index + 1], polls = next && ['read', 'atomic'].includes(next.role);
  const step = (at) => html('p', {class: `step ${sideOf(at).colour}`}, badge(at),
    html('span', {}, `${sites[at].role} at ${sites[at].place}`));
  return html('div', {class: 'loop'},
    html('div', {class: 'round'}, step(index), polls && step(index + 1),
      html('span', {class: 'again'}, 'again')),
    html('p', {class: 'exit'}, 'may never come'),
    html('p', {class: 'step lacking'}, 'the end of the kernel'));
}

function drawLoops({sites}) {
  const loops = sites.map((site, index) => site.role === 'loop' && drawLoop(sites, index));
  return loops.some(Boolean) && section('loops', 'Loop', loops);
}
