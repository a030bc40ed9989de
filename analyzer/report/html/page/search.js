/* Searching the text that an element shows, and no other. */
/* exported searchableText, searchKey, highlight */
'use strict';

/* Buttons, tooltips, and frames that are folded away. */
const UNSEARCHED = 'button, title, details > :not(summary)';

function shownTextNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT,
    (node) => node.nodeType === Node.TEXT_NODE ? NodeFilter.FILTER_ACCEPT :
      node.matches(UNSEARCHED) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/* Spaces do not count, as the layout makes some of those that one sees. */
function searchKey(text) {
  return text.toLowerCase().replace(/\s+/g, '');
}

function searchableText(root) {
  return searchKey(shownTextNodes(root).map((node) => node.data).join(''));
}

function rangesOf(pattern, node) {
  return [...node.data.matchAll(pattern)].map(({0: match, index}) =>
    new StaticRange({startContainer: node, startOffset: index, endContainer: node,
      endOffset: index + match.length}));
}

function highlight(root, text) {
  if (!CSS.highlights) return;
  const pattern = new RegExp(text.trim().replace(/\W/g, '\\$&'), 'gi');
  const nodes = text.trim() ? shownTextNodes(root) : [];
  CSS.highlights.set('match', new window.Highlight(...nodes.flatMap((n) => rangesOf(pattern, n))));
}
