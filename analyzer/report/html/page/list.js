/* The entries of the list: findings, withdrawn findings, notes, and the run. */
/* global html, labelOf, describeFinding, describeRun, searchableText, searchKey */
/* exported makeEntries, passesFilters */
'use strict';

/* Drawings for the search alone are wide enough to have all their words. */
const SEARCHED_WIDTH = 4000;

function makeItem(name, ...children) {
  return html('li', {id: `entry-${name}`, role: 'option', 'aria-selected': false}, children);
}

function entryOfFinding(report, kind, finding, number) {
  const entry = {kind, finding, number, name: `${kind}-${number}`,
    ruleSummary: report.rules[finding.rule], describe: (room) => describeFinding(entry, room)};
  entry.item = makeItem(entry.name, labelOf(entry),
    finding.count > 1 && html('span', {class: 'count'}, `×${finding.count.toLocaleString('en')}`),
    html('p', {}, finding.message),
    html('p', {class: 'places'}, [...new Set(finding.sites.map((site) => site.place))].join(', ')));
  return entry;
}

function entryOfRun(report) {
  const count = report.summary.not_checked.length;
  return {kind: 'run', name: 'run', finding: {}, describe: () => describeRun(report),
    item: makeItem('run', html('span', {class: 'severity run'}, 'the run'),
      count > 0 && html('b', {class: 'unchecked'}, `${count} not checked`))};
}

function makeEntries(report) {
  const lists = {finding: report.findings, withdrawn: report.withdrawn, note: report.notes};
  return [entryOfRun(report), ...Object.entries(lists).flatMap(([kind, list]) =>
    list.map((finding, index) => entryOfFinding(report, kind, finding, index + 1)))];
}

function passesFilters(entry, {severity, rule, search}) {
  if (severity && (entry.kind !== 'finding' || entry.finding.severity !== severity)) return false;
  if (rule && entry.finding.rule !== rule) return false;
  if (!searchKey(search)) return true;
  entry.text = entry.text ||
    `${searchableText(entry.item)}\n${searchableText(entry.describe(SEARCHED_WIDTH))}`;
  return entry.text.includes(searchKey(search));
}
