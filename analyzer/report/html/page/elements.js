/* exported html, svg, placeOf, ownFrames, leadingFrame, sideOf, plural */
'use strict';

/* Children that are strings become text nodes, so nothing from a trace is ever parsed as markup. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function plural(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

function fileName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

function placeOf(frame) {
  if (frame.file && frame.line) return `${fileName(frame.file)}:${frame.line}`;
  if (frame.module) return `${fileName(frame.module)}+0x${(frame.offset || 0).toString(16)}`;
  return 'generated code';
}

function ownFrames(stack) {
  const own = stack.filter((frame) => frame.own);
  return [...own.filter((frame) => frame.script), ...own.filter((frame) => !frame.script)];
}

function leadingFrame(stack) {
  const own = ownFrames(stack);
  return own.find((frame) => frame.line) || own[0] || stack[0];
}

/* A site has one letter and one colour in the diagram, in the bar of bytes and above its code. */
function sideOf(index) {
  return {letter: index < 26 ? String.fromCharCode(65 + index) : '#', colour: `side${index % 3}`};
}
