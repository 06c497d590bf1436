// Regenerates docs/demo.svg from a run of the built CLI in a pseudo-terminal.
import assert from 'node:assert/strict'
import {writeFileSync} from 'node:fs'
import xterm from '@xterm/headless'
import {demoWorld} from './story.js'

const COLUMNS = 96
const CELL = {width: 8.4, height: 20}
const MARGIN = 20
const PALETTE = ['#6e7681', '#ff7b72', '#3fb950', '#d29922', '#58a6ff', '#bc8cff', '#39c5cf', '#e6edf3']
const CAPTION = 'A real run, against a local stand-in for GitHub and a scripted model.'

async function record() {
  const {w, bug, feature} = await demoWorld({port: 8484})
  const ducks = async (command) => {
    const run = await w.terminal(command, {columns: COLUMNS}).done
    assert.equal(run.code, 0, run.screen)
    return `\u001B[32m$\u001B[0m \u001B[1mducks ${command}\u001B[0m\r\n${run.stdout}\r\n`
  }
  try {
    const fixing = await ducks(`fix ${bug.number}`)
    w.repo.pulls[0].merge()
    return `${fixing}${await ducks(`execute ${feature.number} --yes`)}\u001B[2m# ${CAPTION}`
  } finally {
    await w.close()
  }
}

const styleOf = (cell) =>
  [
    cell.isFgPalette() && ` fill="${PALETTE[cell.getFgColor() % 8]}"`,
    cell.isBold() && ' font-weight="bold"',
    cell.isDim() && ' opacity=".6"',
  ]
    .filter(Boolean)
    .join('')

/** Each word is placed by its column, so that columns line up in any font. */
function drawLine(line, row) {
  const words = []
  for (let column = 0; column < COLUMNS; column++) {
    const cell = line.getCell(column)
    const [text, style, last] = [cell.getChars().trim(), styleOf(cell), words.at(-1)]
    if (last?.style === style && last.column + last.text.length === column) last.text += text
    else if (text) words.push({column, text, style})
  }
  const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
  const spans = words.map(
    ({column, text, style}) =>
      `<tspan x="${(MARGIN + column * CELL.width).toFixed(1)}"${style}>${escaped(text)}</tspan>`,
  )
  return `<text y="${MARGIN + 14 + row * CELL.height}">${spans.join(' ')}</text>`
}

const terminal = new xterm.Terminal({cols: COLUMNS, rows: 200, allowProposedApi: true})
const output = await record()
await new Promise((resolve) => terminal.write(output, resolve))
const screen = terminal.buffer.active
const lines = Array.from({length: screen.cursorY + 1}, (_, row) => drawLine(screen.getLine(row), row))
const [width, height] = [Math.ceil(COLUMNS * CELL.width), lines.length * CELL.height].map((size) => size + 2 * MARGIN)
writeFileSync(
  new URL('../../docs/demo.svg', import.meta.url),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>ducks fixes a bug and builds a feature. ${CAPTION}</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
<g fill="${PALETTE[7]}" font-size="14" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace">
${lines.join('\n')}
</g>
</svg>
`,
)
