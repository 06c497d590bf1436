import assert from 'node:assert/strict'
import {readRegion, writeRegion} from '../../src/core/body.ts'
import {findMarker, marker, markersIn} from '../../src/core/markers.ts'
import {renderRegion} from '../../src/core/regions.ts'

const syntax = ['<!--', '-->', ' ducks:', ' autoducks:', 'task', ' v=1', ' key=', '%', '%3A', '--', '>', '```', '~~~']
const region = renderRegion('log', 'x', () => true).split(/(?<=\n)/)

export default [
  {
    name: 'markers',
    pieces: syntax,
    parse(text) {
      markersIn(text)
      assert.equal(findMarker(marker('task', {key: text}), 'task').key, text.toWellFormed())
    },
  },
  {
    name: 'regions',
    pieces: [...syntax, ...region],
    parse(text) {
      readRegion(text, 'log')
      if (text.length < 10_000) assert.equal(readRegion(writeRegion(text, 'log', 'new'), 'log'), 'new')
    },
  },
]
