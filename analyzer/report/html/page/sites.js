/* The card of a site: who made the call, its code and its callers. */
/* global html, plural, sideOf, badge, copyButton */
/* exported describeSite */
'use strict';

function fileName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

function placeOf(frame) {
  if (frame.file && frame.line) return `${fileName(frame.file)}:${frame.line}`;
  if (frame.module) return `${fileName(frame.module)}+0x${(frame.offset || 0).toString(16)}`;
  return 'generated code';
}

/* In the order of stack_own_frame. */
function ownFrames(stack) {
  const own = stack.filter((frame) => frame.own);
  return [...own.filter((frame) => frame.script), ...own.filter((frame) => !frame.script)];
}

function nameFrame(frame) {
  return html('p', {class: frame.own === false ? 'frame' : 'frame own',
    title: frame.file || frame.module || ''},
  html('span', {}, html('b', {}, placeOf(frame)), frame.function && ` in ${frame.function}`),
  frame.file && frame.line && copyButton('place', `${frame.file}:${frame.line}`));
}

function quoteFrame(frame) {
  if (!frame.excerpt) return nameFrame(frame);
  const {first_line: first, lines} = frame.excerpt;
  const indent = Math.min(...lines.map((line) => line.search(/\S/)).filter((at) => at >= 0));
  return html('figure', {}, nameFrame(frame),
    html('div', {class: 'code'}, lines.map((line, index) =>
      html('div', {class: first + index === frame.line ? 'line here' : 'line'},
        html('span', {class: 'number'}, String(first + index)),
        html('code', {}, line.slice(indent))))));
}

/* Where sites share a helper, the line that tells them apart lies `helperDepth` frames out. */
function describeStack(stack, helperDepth) {
  const own = ownFrames(stack), shown = own.length ? own : stack.slice(0, 1);
  const quoted = [shown.find((frame) => frame.line), helperDepth && own[helperDepth]];
  return [
    shown.map((frame) => quoted.includes(frame) ? quoteFrame(frame) : nameFrame(frame)),
    stack.length > shown.length &&
      html('details', {}, html('summary', {}, `All ${plural(stack.length, 'frame')}`),
        stack.map(nameFrame)),
  ];
}

function describeSite(site, index) {
  const actor = [site.queue && `queue ${site.queue}`, site.thread && `thread ${site.thread}`,
    site.time_ns && `${(site.time_ns / 1e6).toFixed(3)} ms`].filter(Boolean).join(' · ');
  const isCall = !site.source || site.stack.length > 0 || site.queue;
  return html('article', {class: `site ${sideOf(index).colour}`},
    html('h4', {}, badge(index), site.role, html('span', {class: 'quiet'}, isCall && actor)),
    html('p', {}, site.detail || (isCall && site.call)),
    site.source && quoteFrame(site.source),
    describeStack(site.stack, site.helper_depth),
    site.next_launch_stack && [html('p', {class: 'quiet'}, 'This thread’s next launch came from'),
      describeStack(site.next_launch_stack, 0)]);
}
