/* What clrace prove found, and the order that it forced. */
/* global html, section, sideOf, badge, copyButton */
/* exported describeProof, describeVariable */
'use strict';

function describeVariable(purpose, name, value) {
  const text = `${name}=${value}`;
  return html('p', {class: 'variable'}, `${purpose} `, html('code', {}, text), ' ',
    copyButton(name, text));
}

/* A step beyond the sites is a deed of the host that has none. */
function drawStep({sites, deed}, index, isHeld) {
  const site = sites[index];
  return html('li', {class: site ? sideOf(index).colour : 'deed'}, site && badge(index),
    html('span', {}, site ? `${site.role} at ${site.place}` : deed || 'the host goes on',
      isHeld && html('b', {}, ', held back')));
}

function drawForcedOrder(finding) {
  const {order} = finding.proof;
  return html('div', {class: 'forced'}, html('span', {class: 'quiet'}, 'Forced order'),
    html('ol', {},
      order.map((index, step) => drawStep(finding, index, step === order.length - 1))));
}

function describeProof(finding) {
  const {outcome, detail, schedule, order} = finding.proof;
  return section('proof', 'Proof', html('p', {}, html('b', {}, outcome), `: ${detail}`),
    order && drawForcedOrder(finding),
    schedule && describeVariable('Repeat it with', 'CLRACE_FORCE', schedule));
}
