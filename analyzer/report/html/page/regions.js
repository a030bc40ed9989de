/* Strided sets of bytes, as the sites of a JSON report have them. A run is {first, end}. */
/* exported runsWithin, commonRuns */
'use strict';

/* The region's runs in a window, ascending and cut to it; null if there are more than `most`. */
function runsWithin(region, view, most) {
  const strides = [...region.strides || []].sort((a, b) => b.stride - a.stride), runs = [];
  let budget = most * (strides.length + 1);
  function descend(first, span, level) {
    if (level === strides.length) {
      runs.push({first: Math.max(first, view.first), end: Math.min(first + span, view.end)});
      return;
    }
    const {stride, count} = strides[level], inner = span - stride * (count - 1);
    const from = Math.max(0, Math.floor((view.first - first - inner) / stride) + 1);
    for (let i = from; i < count && first + i * stride < view.end && budget-- > 0; i++) {
      descend(first + i * stride, inner, level + 1);
    }
  }
  descend(region.first, region.end - region.first, 0);
  if (budget < 0 || runs.length > most) return null;
  return joinRuns(runs.filter((run) => run.first < run.end));
}

function joinRuns(runs) {
  const joined = [];
  for (const run of runs.sort((a, b) => a.first - b.first)) {
    const last = joined[joined.length - 1];
    if (last && run.first <= last.end) last.end = Math.max(last.end, run.end);
    else joined.push(run);
  }
  return joined;
}

function commonRuns(left, right) {
  const common = [];
  for (let i = 0, j = 0; i < left.length && j < right.length;) {
    const first = Math.max(left[i].first, right[j].first);
    const end = Math.min(left[i].end, right[j].end);
    if (first < end) common.push({first, end});
    if (left[i].end === end) i++;
    else j++;
  }
  return common;
}
