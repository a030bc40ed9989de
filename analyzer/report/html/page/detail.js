/* The page of one finding or note. */
/* global html, section, copyButton, describeSite, describeProof, describeVariable, drawOrder,
   drawBytes, drawGrid, drawAccesses, drawLoops */
/* exported describeFinding, labelOf */
'use strict';

function labelOf({kind, number, finding}) {
  const severity = kind === 'finding' ? finding.severity : kind;
  return [html('span', {class: 'ordinal'}, kind === 'finding' && `#${number}`),
    html('span', {class: `severity ${severity}`}, severity), html('b', {}, finding.rule)];
}

/* clrace's sentences put code between backticks. */
function withCode(sentence = '') {
  return sentence.split(/`([^`]+)`/).map((part, index) =>
    index % 2 ? html('code', {}, part) : part);
}

function drawFinding(finding, room) {
  return [
    (finding.graph || finding.undrawn) && drawOrder(finding, room),
    finding.storage && drawBytes(finding, room),
    drawAccesses(finding, room),
    finding.grid && drawGrid(finding, room),
    drawLoops(finding),
  ];
}

/* `room` is the width of the drawings. */
function describeFinding(entry, room) {
  const {finding} = entry;
  const link = Object.assign(new URL(location.href), {hash: entry.name}).href;
  return html('div', {class: 'page'},
    html('p', {class: 'kind'}, labelOf(entry), html('span', {class: 'quiet'}, entry.ruleSummary),
      html('span', {class: 'actions'}, copyButton('link', link, 'Copy link'),
        finding.suppression && copyButton('suppression', finding.suppression, 'Copy suppression'))),
    html('h2', {}, finding.message),
    html('p', {}, withCode(finding.explanation)),
    finding.fix && entry.kind !== 'withdrawn' &&
      html('p', {class: 'fix'}, html('b', {}, 'Fix'), html('span', {}, withCode(finding.fix))),
    finding.proof && describeProof(finding),
    drawFinding(finding, room),
    finding.sites.length > 0 &&
      section('', 'Code', html('div', {class: 'sites'}, finding.sites.map(describeSite))),
    finding.created && html('p', {class: 'quiet'}, finding.created),
    finding.stop && describeVariable('Stop a debugger there with', 'CLRACE_STOP', finding.stop));
}
