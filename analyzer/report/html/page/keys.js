/* The keyboard. */
/* global byId, switchTheme */
/* exported handleKey */
'use strict';

/* The arrows still scroll the detail, and work the filters, when those have the focus. */
function handleKey(event, move) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const toList = () => byId('findings').focus(), go = (step) => () => move(step, !event.repeat);
  const letters = {j: go(1), k: go(-1), t: switchTheme, '/': () => byId('search').focus()};
  const arrows = {ArrowDown: go(1), ArrowUp: go(-1), Home: go(-Infinity), End: go(Infinity),
    Enter: () => byId('detail').focus()};
  let actions = {...letters, Escape: toList};
  if (event.target === byId('search')) actions = {Escape: toList, Enter: toList};
  else if (event.target.closest('select')) actions = {Escape: toList};
  else if (event.target.matches('body, #findings')) actions = {...actions, ...arrows};
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}
