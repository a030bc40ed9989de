/* global html, describeFinding */
'use strict';

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId('data').textContent);
let shown = [];
let selected = null;

function makeEntry(finding, index) {
  const item = html('li', {id: `finding-${index + 1}`, role: 'option', 'aria-selected': false},
    html('span', {class: `severity ${finding.severity}`}, finding.severity),
    html('b', {}, finding.rule),
    finding.count > 1 && html('span', {class: 'count'}, `×${finding.count.toLocaleString('en')}`),
    html('p', {}, finding.message),
    html('p', {class: 'places'}, [...new Set(finding.sites.map((site) => site.place))].join(', ')));
  const names = finding.sites.flatMap((site) => [site.detail, site.call, site.kernel,
    ...site.stack.flatMap((frame) => [frame.function, frame.file])]);
  const entry = {finding, item, words: [item.textContent, ...names].join('\n').toLowerCase()};
  item.addEventListener('click', () => select(entry));
  return entry;
}

function describeNothing() {
  const isFiltered = report.findings.length > 0;
  return html('div', {class: 'nothing'},
    html('h2', {}, isFiltered ? 'No finding matches the filters' :
      report.gaps.length ? 'No findings, but not everything was checked' : 'No findings'),
    html('p', {class: 'quiet'}, report.headline));
}

function select(entry) {
  if (selected) selected.item.setAttribute('aria-selected', false);
  selected = entry;
  byId('detail').scrollTop = 0;
  byId('findings').setAttribute('aria-activedescendant', entry ? entry.item.id : '');
  if (!entry) {
    byId('detail').replaceChildren(describeNothing());
    return;
  }
  entry.item.setAttribute('aria-selected', true);
  entry.item.scrollIntoView({block: 'nearest'});
  const {finding} = entry;
  byId('detail').replaceChildren(...describeFinding(finding, report.rules[finding.rule]));
}

function applyFilters(entries) {
  const [severity, rule, search] = ['severity', 'rule', 'search'].map((id) => byId(id).value);
  for (const {finding, item, words} of entries) {
    item.hidden = Boolean((severity && finding.severity !== severity) ||
      (rule && finding.rule !== rule) || !words.includes(search.trim().toLowerCase()));
  }
  shown = entries.filter((entry) => !entry.item.hidden);
  if (!shown.includes(selected)) select(shown[0]);
}

function move(step) {
  const entry = shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(selected) + step))];
  if (entry !== selected) select(entry);
}

function switchTheme() {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark';
}

/* The arrows still scroll the detail, and work the filters, when those have the focus. */
function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const toList = () => byId('findings').focus();
  const letters = {j: () => move(1), k: () => move(-1), t: switchTheme,
    '/': () => byId('search').focus()};
  const arrows = {ArrowDown: () => move(1), ArrowUp: () => move(-1), Home: () => move(-Infinity),
    End: () => move(Infinity), Enter: () => byId('detail').focus()};
  let actions = {...letters, Escape: toList};
  if (event.target === byId('search')) actions = {Escape: toList, Enter: toList};
  else if (event.target.closest('select')) actions = {Escape: toList};
  else if (event.target.matches('body, #findings')) actions = {...actions, ...arrows};
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

function listRemarks(kind, title, texts) {
  if (!texts.length) return;
  byId('remarks').append(html('section', {class: kind}, html('h3', {}, title),
    html('ul', {}, texts.map((text) => html('li', {}, text)))));
}

function start() {
  const {summary} = report;
  const entries = report.findings.map(makeEntry);
  entries.forEach((entry) => byId('findings').append(entry.item));
  byId('rule').append(...Object.keys(report.rules).map((rule) => html('option', {}, rule)));
  listRemarks('gaps', 'Not checked', report.gaps);
  listRemarks('notes', 'Withdrawn', report.withdrawn);
  listRemarks('unused', 'Unused suppressions',
    summary.unused_suppressions.map(({file, line, text}) => `${file}:${line}: ${text}`));
  listRemarks('notes', 'Notes', summary.notes);
  if (matchMedia('(prefers-color-scheme: dark)').matches) switchTheme();
  byId('theme').addEventListener('click', switchTheme);
  for (const type of ['input', 'change']) {
    byId('filters').addEventListener(type, () => applyFilters(entries));
  }
  byId('filters').addEventListener('submit', (event) => event.preventDefault());
  document.addEventListener('keydown', handleKey);
  applyFilters(entries);
}

start();
