// Writes src/generated: a typed validator for each JSON schema, and the table of commands.
import {globSync} from 'tinyglobby'
import {mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs'
import path from 'node:path'
import {Ajv} from 'ajv'
import standalone from 'ajv/dist/standalone/index.js'

const OUT = 'src/generated'

/** Compiled ahead of time, since compiling a schema costs as much as starting Node three times. @param {string} file */
function writeSchema(file) {
  const name = path.basename(file, '.schema.json')
  const json = JSON.parse(readFileSync(file, 'utf8'))
  const ajv = new Ajv({allErrors: true, verbose: true, allowUnionTypes: true, inlineRefs: false, code: {source: true}})
  writeFileSync(`${OUT}/${name}.validate.cjs`, `// @ts-nocheck\n${standalone.default(ajv, ajv.compile(json))}`)
  writeFileSync(
    `${OUT}/${name}.ts`,
    `import type {FromSchema} from 'json-schema-to-ts'
import type {Schema} from '../core/schema.ts'
import validate from './${name}.validate.cjs'
const json = ${JSON.stringify(json)} as const
export type Value = FromSchema<typeof json, {keepDefaultedPropertiesOptional: true}>
export const schema: Schema<Value> = {json, validate: validate as unknown as Schema<Value>['validate']}
`,
  )
}

function writeCommands() {
  const files = globSync('**/*.ts', {cwd: 'src/commands'}).sort()
  const imports = files.map((file, index) => `import c${index} from '../commands/${file}'\n`)
  const entries = files.map((file, index) => `'${file.replace(/(\/index)?\.ts$/, '').replaceAll('/', ':')}': c${index}`)
  writeFileSync(`${OUT}/commands.ts`, `${imports.join('')}export const commands = {${entries.join(', ')}}\n`)
}

export function generate() {
  rmSync(OUT, {recursive: true, force: true})
  mkdirSync(OUT, {recursive: true})
  for (const file of globSync('schemas/**/*.schema.json')) writeSchema(file)
  writeCommands()
}
