/* Keeps the list, the filters and the detail in step with the address. */
/* global html, byId, plural, readAddress, writeAddress, FILTERS, makeEntries, passesFilters,
   highlight, runLine, hasFailed, startTheme, switchTheme, handleKey */
'use strict';

const report = JSON.parse(byId('data').textContent);
const entries = makeEntries(report);
const state = {view: null, shown: [], selected: null, room: 0};

function measureRoom() {
  const detail = byId('detail');
  return detail.clientWidth - 2 * parseFloat(getComputedStyle(detail).paddingLeft);
}

function drawDetail() {
  state.room = measureRoom();
  byId('detail').replaceChildren(state.selected ? state.selected.describe(state.room) :
    html('h2', {class: 'nothing'}, 'No finding matches the filters'));
}

function select(entry) {
  if (state.selected) state.selected.item.setAttribute('aria-selected', false);
  state.selected = entry;
  byId('findings').setAttribute('aria-activedescendant', entry ? entry.item.id : '');
  drawDetail();
  byId('detail').scrollTop = 0;
  if (!entry) return;
  entry.item.setAttribute('aria-selected', true);
  entry.item.scrollIntoView({block: 'nearest'});
}

/* A value that the report does not have, as from the address of another, filters nothing. */
function applyFilters(view) {
  for (const key of FILTERS) {
    const control = byId(key);
    if (control.value !== view[key]) control.value = view[key];
    if (control.selectedIndex < 0) control.value = view[key] = '';
  }
  for (const entry of entries) entry.item.hidden = !passesFilters(entry, view);
  state.shown = entries.filter((entry) => !entry.item.hidden);
  const isFiltered = FILTERS.some((key) => view[key]);
  const count = state.shown.filter((entry) => entry.kind === 'finding').length;
  byId('count').textContent =
    `${isFiltered ? `${count} of ` : ''}${plural(report.findings.length, 'finding')}`;
  byId('reset').hidden = !isFiltered;
}

function show(view) {
  applyFilters(view);
  const {shown} = state;
  const entry = shown.find(({name}) => name === view.name) ||
    shown.find(({kind}) => kind === 'finding') || shown[0];
  if (entry !== state.selected) select(entry);
  state.view = {...view, name: entry ? entry.name : view.name};
  highlight(byId('detail'), view.search);
}

function change(changes, isNewStep) {
  show({...state.view, ...changes});
  writeAddress(state.view, isNewStep);
}

function move(step, isNewStep) {
  const {shown, selected} = state;
  const entry = shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(selected) + step))];
  if (entry) change({name: entry.name}, isNewStep);
}

function listen() {
  for (const {item, name} of entries) item.addEventListener('click', () => change({name}, true));
  for (const key of FILTERS) {
    /* Typing a word is one step. */
    byId(key).addEventListener(key === 'search' ? 'input' : 'change', () =>
      change({[key]: byId(key).value}, key !== 'search' || !state.view.search));
  }
  byId('reset').addEventListener('click', () => {
    change(Object.fromEntries(FILTERS.map((key) => [key, ''])), true);
    byId('findings').focus();
  });
  byId('filters').addEventListener('submit', (event) => event.preventDefault());
  byId('theme').addEventListener('click', switchTheme);
  document.addEventListener('keydown', (event) => handleKey(event, move));
  for (const type of ['popstate', 'pageshow']) addEventListener(type, () => show(readAddress()));
  addEventListener('resize', () => {
    if (measureRoom() === state.room) return;
    drawDetail();
    highlight(byId('detail'), state.view.search);
  });
}

function start() {
  startTheme();
  byId('subject').textContent = runLine(report.summary);
  byId('subject').classList.toggle('failed', hasFailed(report.summary));
  entries.forEach((entry) => byId('findings').append(entry.item));
  byId('rule').append(...Object.keys(report.rules).map((rule) => html('option', {}, rule)));
  listen();
  show(readAddress());
}

start();
