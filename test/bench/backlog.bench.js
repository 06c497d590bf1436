import assert from 'node:assert/strict'
import {BUGS, connectMentu, judging, manyBugs, scriptFixes, SHOP} from '../backlog/fixtures.js'
import {diagnosed} from '../coding/scripts.js'
import {sleep} from '../sandbox/model.js'

const PAGE = 100
/** The model's time for a diagnosis, and again for a change. */
const THINKING_MS = 2000

/** Figures of earlier rows, which later targets are multiples of. */
const seen = {}

function seedBugs(w, size, random) {
  for (const bug of manyBugs(size, random)) w.repo.issue({...bug, labels: ['bug']})
}

function assertTriaged({json}, size) {
  assert.equal(json.fetched, size)
  assert.equal(json.filtered.filter(({gate}) => gate === 'duplicates').length, Math.floor(size / 50))
}

const byCode = (size, most) => ({
  name: `triage --no-model, ${size} issues`,
  seed(w, random) {
    seedBugs(w, size, random)
    return 'triage --no-model --json'
  },
  check: (w, run) => assertTriaged(run, size),
  serial: 1 + Math.ceil(size / PAGE),
  runs: size > 1000 ? 1 : undefined,
  target: {requests: most.requests, megabytes: 400},
  figures: (w, run) => [{name: 'CPU', value: run.cpuSeconds, unit: 's', most: most.cpuSeconds}],
})

const byModel = (size, cached) => ({
  name: `triage, ${size} issues${cached ? ', unchanged' : ''}`,
  async seed(w, random) {
    seedBugs(w, size, random)
    w.model.on('triage', judging())
    if (cached) await w.ducks('triage')
    w.model.requests.length = 0
    return 'triage --json'
  },
  check: (w, run) => assertTriaged(run, size),
  serial: 1 + Math.ceil(size / PAGE),
  figures: (w) => [{name: 'model calls', value: w.model.requests.length, unit: '', most: cached ? 0 : size / 20}],
})

const status = (size) => ({
  name: `status, ${size} issues`,
  seed(w, random) {
    const at = new Date(Date.now() - 30 * 86_400_000).toISOString()
    for (const bug of manyBugs(size, random)) w.repo.issue({...bug, labels: ['bug'], at})
    return 'status --json'
  },
  check: (w, {json}) => assert.equal(json.counts.open, size),
  serial: 1 + Math.ceil(size / PAGE),
})

function scriptSlowFixes(w) {
  scriptFixes(w.model, sleep(THINKING_MS))
  w.model.on('investigator', sleep(THINKING_MS), diagnosed())
}

const thinking = (2 * THINKING_MS) / 100

const oneFix = {
  name: 'run: one fix by itself, the model taking 4 s',
  world: SHOP,
  seed(w) {
    scriptSlowFixes(w)
    return `fix ${w.repo.issue({...BUGS[0], labels: ['bug']}).number}`
  },
  check: (w) => assert.equal(w.repo.pulls.length, 1),
  serial: 11 + thinking,
  figures(w, {seconds}) {
    seen.fixSeconds = Math.min(seconds, seen.fixSeconds ?? Infinity)
    return []
  },
}

const wave = (size) => ({
  name: `run: a wave of five from ${size} issues, the model taking 4 s a fix`,
  world: SHOP,
  seed(w, random) {
    seedBugs(w, size, random)
    scriptSlowFixes(w)
    return 'run --max-waves 1'
  },
  check: (w) => assert.equal(w.repo.pulls.length, 5),
  serial: oneFix.serial + 1 + Math.ceil(size / PAGE),
  figures: (w, {seconds}) =>
    seen.fixSeconds && size === 5
      ? [{name: 'against one fix', value: seconds / seen.fixSeconds, unit: '×', most: 1.5}]
      : [],
})

const fromMentu = (size) => {
  let mentu
  return {
    name: `triage --no-model, ${size} Mentu memories`,
    async seed(w, random) {
      mentu = await connectMentu(w)
      for (const {title, body} of manyBugs(size, random)) mentu.report(`# ${title}\n\n${body}`)
      return 'triage --no-model --json'
    },
    check: (w, run) => assertTriaged(run, size),
    serial: 1 + Math.ceil(size / 1000),
    figures: () => [{name: 'Mentu requests', value: mentu.requests.length, unit: ''}],
  }
}

const pastTheLimit = {
  name: 'triage refuses 50,001 Mentu memories',
  async seed(w) {
    const mentu = await connectMentu(w)
    for (let index = 0; index <= 50_000; index++) mentu.report(`Page ${index} is blank`)
    return 'triage --no-model'
  },
  code: 2,
  check: (w, {stderr}) => assert.match(stderr, /limit of 50,000 tickets/),
  serial: 1 + 51,
  runs: 1,
}

export default [
  byCode(50, {requests: 3}),
  byCode(1000, {requests: 14, cpuSeconds: 1.5}),
  byCode(10_000, {requests: 12 * 14, cpuSeconds: 12 * 1.5}),
  byModel(100, false),
  byModel(1000, false),
  byModel(1000, true),
  fromMentu(1000),
  pastTheLimit,
  status(50),
  status(1000),
  oneFix,
  wave(5),
  wave(1000),
]
