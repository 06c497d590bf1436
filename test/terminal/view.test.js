import assert from 'node:assert/strict'
import {plain} from '../../src/core/markdown.ts'
import {renderView} from '../../src/terminal/view.ts'

describe('what a terminal shows', () => {
  it('drops the marks of Markdown', () => {
    assert.equal(plain('**Nothing was verified:** `a` is false.'), 'Nothing was verified: `a` is false.')
    assert.equal(
      plain('✅ **`Engineer`**: ([`a[0]`](https://example.com/#x))'),
      '✅ `Engineer`: (`a[0]`: https://example.com/#x)',
    )
    assert.equal(plain('Diff:\n\n````diff\n+**a**\n ```\n````\nDone'), 'Diff:\n\n+**a**\n ```\nDone')
  })

  it('keeps what only looks like them', () => {
    for (const text of ['`**a**`', 'f(**kwargs, **more)', 'src/**/a/**', '2 ** 3 ** 4', 'a[0](b)', '```\nopen'])
      assert.equal(plain(text), text)
  })

  it('puts prose that does not fit below its row', () => {
    const table = {head: ['ID', 'ANSWER'], rows: [['F1', 'Return 0 for an empty list.']], prose: true}
    const drawn = (columns) => renderView([table], {columns, width: (text) => text.length, dim: String})
    assert.equal(drawn(80), 'ID  ANSWER\nF1  Return 0 for an empty list.')
    assert.equal(drawn(24), 'ID\nF1\n    Return 0 for an empty list.')
  })
})
