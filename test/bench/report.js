// The benchmark's Markdown tables. A result is `{bench, run, start, floor}`, with times in seconds.

const TIMES_FEWER = 20
const TIMES_FLOOR = 2
const MEGABYTES = 200

const row = (cells) => `| ${cells.join(' | ')} |`
const head = (names) => `${row(names)}\n${row(names.map((_, index) => (index > 0 ? '--:' : '---')))}`
const table = (names, rows) => (rows.length > 0 ? `\n${[head(names), ...rows.map(row)].join('\n')}` : '')
const bold = (text, missed) => (missed ? `**${text}**` : text)
const rounded = (value) => Number(value.toPrecision(3))

export const TIMES_HEAD = head(['Command', 'Requests', 'Writes', 'Git', 'Seconds', 'Floor', '× floor', 'MB'])

export function timesRow({bench, run, floor}) {
  const ratio = (run.seconds / floor).toFixed(1)
  return row([
    bench.name,
    run.requests,
    run.writes,
    run.gitRequests,
    run.seconds.toFixed(2),
    floor.toFixed(2),
    bold(ratio, ratio > TIMES_FLOOR),
    bold(Math.round(run.megabytes), run.megabytes > (bench.target?.megabytes ?? MEGABYTES)),
  ])
}

export function baselineTable(results) {
  const rows = results.flatMap(({bench: {name, baseline}, run}) => {
    if (!baseline) return []
    const pair = (key) => `${rounded(run[key])} / ${baseline[key]}`
    const times = (key) => bold((baseline[key] / run[key]).toFixed(1), baseline[key] / run[key] < TIMES_FEWER)
    return [[name, pair('requests'), times('requests'), pair('writes'), pair('seconds'), times('seconds')]]
  })
  return table(['ducks / autoducks', 'Requests', '× fewer', 'Writes', 'Seconds', '× faster'], rows)
}

/** A case's own targets and figures, each `{name, value, unit}`, with `most` or `least` where it has a bound. */
function figuresOf({bench: {target = {}}, run, start}) {
  const values = {...run, timesStart: run.seconds / start}
  const bounds = Object.entries(target).map(([key, most]) => ({
    name: key === 'timesStart' ? "× Node's start" : key,
    value: values[key],
    most,
  }))
  return [...bounds, ...run.others]
}

export function figuresTable(results) {
  const rows = results.flatMap((result) =>
    figuresOf(result).map(({name, value, unit = '', most, least}, index) => [
      index === 0 ? result.bench.name : '',
      name,
      bold(`${rounded(value)} ${unit}`.trim(), value > most || value < least),
      (most === undefined ? '' : `≤ ${most}`) + (least === undefined ? '' : `≥ ${least}`),
    ]),
  )
  return table(['Command', 'Figure', 'Measured', 'Target'], rows)
}
