import assert from 'node:assert/strict'
import {existsSync, readdirSync, readFileSync} from 'node:fs'
import {linesOf} from '../../src/core/lines.ts'

const ROOT = new URL('../../', import.meta.url)
const read = (url) => readFileSync(url, 'utf8')
const docs = readdirSync(new URL('docs', ROOT)).filter((name) => name.endsWith('.md'))
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)].map((name) => new URL(name, ROOT))

const proseOf = (page) => linesOf(read(page)).flatMap(({text, fenced}) => (fenced ? [] : text))

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
  proseOf(page)
    .flatMap((line) => /^#+ (.*)/.exec(line)?.[1] ?? [])
    .map(
      (title) =>
        `#${title
          .toLowerCase()
          .replaceAll(/[^\w -]/g, '')
          .replaceAll(' ', '-')}`,
    )

describe('the manual', () => {
  it('links only to files and headings that exist', () => {
    const broken = pages.flatMap((page) =>
      [
        ...proseOf(page)
          .join('\n')
          .matchAll(/\]\((?!https?:)(.*?)\)/g),
      ]
        .map(([, link]) => new URL(link, page))
        .filter((to) => !existsSync(to) || (to.hash && !anchorsOf(to).includes(to.hash)))
        .map((to) => `${page.pathname}: ${to.href}`),
    )
    assert.deepEqual(broken, [])
  })

  it('lists every page in the README', () => {
    const readme = read(pages[0])
    assert.deepEqual(
      docs.filter((name) => !readme.includes(`(docs/${name})`)),
      [],
    )
  })

  it('shows only commands and flags that exist', () => {
    const {commands} = JSON.parse(read(new URL('oclif.manifest.json', ROOT)))
    for (const page of pages)
      for (const [, block] of read(page).matchAll(/^```sh\n([^]*?)^```/gm))
        for (const [line, name] of block.matchAll(/^(?:\w+=\S+ )*ducks (\w+(?: comments)?)[^#'"\n]*/gm)) {
          const flags = Object.values(commands).find(({id, aliases}) =>
            [id, ...aliases].includes(name.replace(' ', ':')),
          )?.flags
          assert.ok(flags, line)
          for (const [, flag] of line.matchAll(/ --([\w-]+)/g))
            assert.ok(flags[flag] ?? flags[flag.replace(/^no-/, '')]?.allowNo, line)
        }
  })
})
