/* global html, placeOf, ownFrames, leadingFrame, sideOf, plural, drawOrder */
/* exported describeFinding */
'use strict';

function section(title, ...children) {
  return html('section', {}, html('h3', {}, title), ...children);
}

function badge(index) {
  return html('span', {class: 'badge'}, sideOf(index).letter);
}

function describeBytes(finding) {
  const {size, overlap} = finding.storage;
  const row = (colour, label, {first, end}) => {
    const span = html('span', {class: 'span'});
    span.style.left = `min(${100 * first / size}%, 100% - 3px)`;
    span.style.width = `${100 * (Math.min(end, size) - first) / size}%`;
    return html('div', {class: `bytes ${colour}`}, html('span', {class: 'label'}, label),
      html('span', {class: 'bar'}, span),
      html('span', {class: 'range'}, end - first === 1 ? `${first}` : `${first}..${end - 1}`));
  };
  return section(`Bytes, out of ${size.toLocaleString('en')}`, html('div', {class: 'storage'},
    finding.sites.map((site, index) =>
      site.bytes && row(sideOf(index).colour, [badge(index), site.role], site.bytes)),
    overlap && row('overlap', 'overlap', overlap)));
}

function describeCode(frame, caption) {
  const {first_line: first, lines} = frame.excerpt;
  const indent = Math.min(...lines.filter(Boolean).map((line) => line.search(/\S/)));
  return html('figure', {}, html('figcaption', {title: frame.file}, caption),
    html('div', {class: 'code'}, lines.map((line, index) =>
      html('div', {class: first + index === frame.line ? 'line here' : 'line'},
        html('span', {class: 'number'}, String(first + index)),
        html('code', {}, line.slice(indent))))));
}

function nameFrame(frame) {
  return [html('b', {}, placeOf(frame)), frame.function && ` in ${frame.function}`];
}

function describeStack(stack, label) {
  const frames = (list) => html('ol', {class: 'frames'}, list.map((frame) =>
    html('li', {class: frame.own ? 'own' : '', title: frame.file || frame.module || ''},
      nameFrame(frame))));
  const leading = leadingFrame(stack);
  if (!leading) return [];
  const shown = ownFrames(stack).length ? ownFrames(stack) : [leading];
  return [
    label && html('p', {class: 'quiet'}, label),
    leading.excerpt && describeCode(leading, nameFrame(leading)),
    frames(shown.filter((frame) => frame !== leading || !leading.excerpt)),
    stack.length > shown.length &&
      html('details', {}, html('summary', {}, `All ${plural(stack.length, 'frame')}`),
        frames(stack)),
  ];
}

function describeSite(site, index) {
  const actor = [site.queue && `queue ${site.queue}`, site.thread && `thread ${site.thread}`,
    site.time_ns && `${(site.time_ns / 1e6).toFixed(3)} ms`].filter(Boolean).join(' · ');
  const {source} = site;
  const isCall = !source || site.stack.length > 0 || site.queue;
  return html('article', {class: `site ${sideOf(index).colour}`},
    html('h4', {}, badge(index), site.role, html('span', {class: 'quiet'}, isCall && actor)),
    html('p', {}, site.detail || (isCall && site.call)),
    source && (source.excerpt ? describeCode(source, html('b', {}, placeOf(source))) :
      html('p', {}, placeOf(source))),
    describeStack(site.stack),
    describeStack(site.next_launch_stack || [], 'This thread’s next launch came from'));
}

function describeProof({outcome, detail, schedule}) {
  return section('Proof', html('p', {}, html('b', {}, outcome), `: ${detail}`),
    schedule && html('p', {class: 'quiet'}, 'Repeat it with ',
      html('code', {}, `CLRACE_FORCE=${schedule}`)));
}

function describeFinding(finding, ruleSummary) {
  return [
    html('p', {class: 'kind'},
      html('span', {class: `severity ${finding.severity}`}, finding.severity),
      html('b', {}, finding.rule), html('span', {class: 'quiet'}, ruleSummary)),
    html('h2', {}, finding.message),
    html('p', {}, finding.explanation),
    finding.fix && html('p', {class: 'fix'}, html('b', {}, 'Fix'), html('span', {}, finding.fix)),
    finding.proof && describeProof(finding.proof),
    finding.graph && !finding.in_kernel && section('Order', ...drawOrder(finding)),
    finding.storage && describeBytes(finding),
    section('Code', html('div', {class: 'sites'}, finding.sites.map(describeSite))),
    finding.created && html('p', {class: 'quiet'}, finding.created),
    finding.stop && html('p', {class: 'quiet'}, 'Stop a debugger there with ',
      html('code', {}, `CLRACE_STOP=${finding.stop}`)),
  ].filter(Boolean);
}
