/* The page of the run: what ran where, how it ended, and what was not checked. */
/* global html, section, copyButton */
/* exported describeRun, runLine, hasFailed */
'use strict';

function distinct(texts) {
  return [...new Set(texts.filter(Boolean))];
}

function hasFailed({run}) {
  return Boolean(run) && run.status !== 0;
}

function factsOf({run, processes, devices}) {
  return {
    programs: run ? [run.program] : distinct(processes.map((process) => process.command)),
    hosts: distinct([run && run.host, ...processes.map((process) => process.host)]),
    levels: distinct(processes.map((process) => process.level)),
    endings: run ? [run.ending] : distinct(processes.map((process) => process.ending)),
    devices,
  };
}

/* One line for the head of every page. */
function runLine(summary) {
  const few = (texts) => texts.slice(0, 2).join(', ') + (texts.length > 2 ? ', …' : '');
  const {programs, hosts, devices, endings} = factsOf(summary);
  return [few(programs), few(endings), few(hosts), few(devices)].filter(Boolean).join(' · ');
}

function nameProcess({command, pid, rank}) {
  return `${command || 'process'} (${rank === undefined ? '' : `rank ${rank}, `}pid ${pid})`;
}

function verdictOf({findings, summary}) {
  const caveats = [hasFailed(summary) && `the program ${summary.run.ending}`,
    summary.not_checked.length > 0 && 'not everything was checked'].filter(Boolean).join(', and ');
  if (findings.length) return caveats ? caveats[0].toUpperCase() + caveats.slice(1) : 'The run';
  return caveats ? `No findings, but ${caveats}` : 'No findings';
}

function describeGap(gap) {
  return html('li', {}, html('p', {}, gap.text),
    html('p', {class: 'quiet'}, `Rules: ${gap.rules ? gap.rules.join(', ') : 'all'}. `,
      `In ${gap.processes || 'the whole run'}. `,
      gap.suppression && copyButton('suppression', gap.suppression, 'Copy suppression')));
}

function describeFacts(summary) {
  const {programs, hosts, devices, levels, endings} = factsOf(summary);
  const facts = {Program: programs, Ending: endings, Host: hosts, Device: devices, Level: levels};
  return html('dl', {}, Object.entries(facts).filter(([, texts]) => texts.length).map(
    ([name, texts]) => [html('dt', {}, name), html('dd', {}, texts.join(', '))]));
}

function listOf(kind, title, items) {
  return items.length > 0 && section(kind, title, html('ul', {}, items));
}

function describeRun(report) {
  const {summary} = report, item = (text) => html('li', {}, text);
  return html('div', {class: 'page run'},
    html('h2', {}, verdictOf(report)),
    html('p', {class: 'quiet'}, report.headline),
    describeFacts(summary),
    listOf('gaps', 'Not checked', summary.not_checked.map(describeGap)),
    listOf('unused', 'Unused suppressions',
      summary.unused_suppressions.map(({file, line, text}) => item(`${file}:${line}: ${text}`))),
    listOf('notes', 'Notes', summary.notes.map(item)),
    listOf('processes', 'Processes', summary.processes.map((process) =>
      item(`${nameProcess(process)} on ${process.host}: ${process.ending}`))));
}
