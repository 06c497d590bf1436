// Backlogs, and what the model says of them.
import {scriptTicket} from '../coding/scripts.js'
import {startMentu} from '../sandbox/mentu.js'
import {answer, write} from '../sandbox/model.js'

const PASSING = {reproduction: null, project: null, duplicateOf: null, actionability: null}

export const ticketsIn = (prompt) => [...prompt.matchAll(/^<ticket id="([^"]+)"/gm)].map(([, id]) => id)

/** Passes every ticket, but for what `verdicts` says by id. */
export const judging =
  (verdicts = {}) =>
  ({prompt}) =>
    answer({
      tickets: ticketsIn(prompt).map((id) => ({
        id,
        ...PASSING,
        severity: 'medium',
        clarity: 'clear',
        tier: 'T2',
        ...verdicts[id],
      })),
    })

/** A project whose one check fails while there is a file named `broken`. */
export const SHOP = {
  files: {'README.md': '# Shop\n\nA web shop.\n'},
  config: {checks: {commands: [{name: 'test', run: 'test ! -e broken'}]}},
}

export const BUGS = [
  ['Cart total ignores coupons', 'Add a coupon at checkout. The sum stays the same.'],
  ['Search misses accented names', 'Looking for "Zoe" does not find "Zoë".'],
  ['Invoices show yesterday as their date', 'Order after midnight, then open the PDF.'],
  ['Avatar upload rejects PNG files', 'Choose any picture in the profile settings.'],
  ['Logging out keeps the session cookie', 'Press the back button afterwards: still signed in.'],
].map(([title, body]) => ({title, body}))

/** Every ticket's fix succeeds, unless a later script says otherwise. */
export function scriptFixes(model, ...before) {
  model.on('triage', judging())
  scriptTicket(model, [...before, write('fixed.txt', 'fixed\n')])
}

/** Gives a world a Mentu workspace, through the file that `setup` would write. */
export async function connectMentu(w, options) {
  const mentu = await startMentu(options)
  const file = {
    apiUrl: `${mentu.url}/ops`,
    apiToken: mentu.token,
    workspaceId: 'pond',
    projectDomains: ['shop.example'],
  }
  w.write({'.mentu.json': JSON.stringify(file)})
  return mentu
}

/** Reports as a form gives them, about 1 kB each, from a vocabulary in which few words are common. One in fifty is a copy. */
export function manyBugs(size, random) {
  const word = () => {
    const rank = Math.floor(20_000 ** random())
    return rank.toString(14).replaceAll(/./g, (digit) => 'bdfgklmnprstvz'[parseInt(digit, 14)] + 'aeiou'[rank % 5])
  }
  const words = (length) => Array.from({length}, word).join(' ')
  const bugs = []
  for (let index = 0; index < size; index++) {
    const body = [
      `### What happened?\n\n${words(50)}.`,
      `### Steps to reproduce\n\n1. ${words(8)}\n2. ${words(8)}\n3. ${words(8)}`,
      `### Expected behaviour\n\n${words(15)}.`,
      `### Logs\n\n\`\`\`shell\nTypeError: ${words(5)}\n    at ${word()} (src/${word()}.js:${index}:9)\n\`\`\``,
      '### Version\n\n4.1.0\n\n### Operating system\n\nLinux\n\n### Checklist\n\n- [x] I have searched the issues',
    ].join('\n\n')
    bugs.push(index % 50 === 49 ? bugs[index - 40] : {title: `[Bug]: ${words(7)}`, body})
  }
  return bugs
}
