/* The bytes of two commands in one storage, as bars: the whole, and where needed a close-up. */
/* global html, plural, rangeText, section, sideOf, badge, runsWithin, commonRuns */
/* exported drawBytes */
'use strict';

const PIXELS_PER_RUN = 8, MOST_COUNTED_RUNS = 4096, STRIDES_IN_CLOSE_UP = 6, SMALL_SHARE = 0.02;

function drawSpan({first, end}, view, kind) {
  const span = html('span', {class: `span ${kind}`}), size = view.end - view.first;
  span.style.left = `min(${100 * (first - view.first) / size}%, 100% - 2px)`;
  span.style.width = `${100 * (end - first) / size}%`;
  return span;
}

/* Runs too many to tell apart are one striped span, so that they never pass for solid. */
function drawRow({colour, label, region, runs, text}, view) {
  const kind = region.possible ? 'possible' : '';
  const hull = {first: Math.max(region.first, view.first), end: Math.min(region.end, view.end)};
  return html('div', {class: `bytes ${colour}`}, html('span', {class: 'label'}, label),
    html('span', {class: 'range'}, text),
    html('span', {class: 'bar'}, runs ? runs.map((run) => drawSpan(run, view, kind)) :
      drawSpan(hull, view, `striped ${kind}`)));
}

function describeRegion(region) {
  const pattern = (region.strides || []).map(({stride, count}) =>
    `${count} times, ${stride} apart`);
  return [region.possible && 'possibly', rangeText(region),
    pattern.length && `in strides: ${plural(region.run, 'byte')}, ${pattern.join('; that ')}`]
    .filter(Boolean).join(' ');
}

/* The finding names one common run. The others follow from the regions, unless they are many. */
function overlapRow(overlap, regions, view, mostRuns) {
  const runs = regions.map((region) => runsWithin(region, view, MOST_COUNTED_RUNS));
  const common = runs.every(Boolean) ? commonRuns(...runs) : [];
  const [first, last] = [common[0] || overlap, common[common.length - 1] || overlap];
  const text = common.length > 1 ? `${plural(common.length, 'run')}, from ${rangeText(first)}` :
    `${common.length ? '' : 'at least '}${rangeText(first)}`;
  return {colour: 'overlap', label: 'both', text: `${overlap.possible ? 'possibly ' : ''}${text}`,
    region: {first: first.first, end: last.end, possible: overlap.possible},
    runs: common.length > mostRuns ? null : common.length ? common : runsWithin(overlap, view, 1)};
}

function drawView(finding, view, mostRuns, isWhole) {
  const rows = finding.sites.map(({bytes: region, role}, index) => region &&
    {region, colour: sideOf(index).colour, label: [badge(index), role],
      text: describeRegion(region), runs: runsWithin(region, view, mostRuns)}).filter(Boolean);
  const {overlap} = finding.storage;
  if (overlap) rows.push(overlapRow(overlap, rows.map((row) => row.region), view, mostRuns));
  return html('div', {class: isWhole ? 'storage' : 'storage close-up'},
    !isWhole && html('p', {class: 'quiet'}, `Close-up of ${rangeText(view)}`),
    rows.map((row) => drawRow(isWhole ? row : {...row, text: ''}, view)));
}

/* A few strides, or a little room, around the overlap; null if the whole shows as much. */
function closeUpOf({sites, storage: {size, overlap}}) {
  const regions = sites.map((site) => site.bytes).filter(Boolean);
  const pitch = Math.max(0, ...regions.filter((region) => region.strides)
    .map((region) => Math.min(...region.strides.map(({stride}) => stride))));
  const focus = overlap ? overlap.end - overlap.first : 0;
  if (!pitch && !(focus && focus < size * SMALL_SHARE)) return null;
  const unit = Math.max(pitch, focus), length = unit * STRIDES_IN_CLOSE_UP;
  const centre = overlap ? overlap.first : Math.max(...regions.map((region) => region.first));
  const first = Math.max(0, Math.min(centre - 2 * unit, size - length));
  return length * 2 < size ? {first, end: first + length} : null;
}

function drawBytes(finding, room) {
  const {size, name, overlap} = finding.storage, mostRuns = Math.floor(room / PIXELS_PER_RUN);
  const closeUp = closeUpOf(finding);
  return section('bars', 'Bytes',
    html('p', {class: 'quiet'}, `Counted from the start of ${name}: ${plural(size, 'byte')}.`,
      !overlap && ' No byte is in both.'),
    drawView(finding, {first: 0, end: size}, mostRuns, true),
    closeUp && drawView(finding, closeUp, mostRuns, false));
}
