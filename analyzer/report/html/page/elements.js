/* Making elements, and the small pieces that all parts of the page share. */
/* exported html, svg, byId, plural, section, sideOf, badge, rangeText */
'use strict';

/* Children that are strings become text nodes, so nothing from a trace is ever parsed as markup. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function plural(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/* As the text writes it, with the last byte and not the end. */
function rangeText({first, end}) {
  return end - first === 1 ? `byte ${first}` : `bytes ${first}..${end - 1}`;
}

function section(kind, title, ...children) {
  return html('section', {class: kind}, html('h3', {}, title), children);
}

/* A site has one letter and one colour in every drawing, and above its code. */
function sideOf(index) {
  return {letter: index < 26 ? String.fromCharCode(65 + index) : '#', colour: `side${index % 3}`};
}

function badge(index, kind = '') {
  const {letter, colour} = sideOf(index);
  return html('span', {class: `badge ${colour} ${kind}`}, letter);
}
