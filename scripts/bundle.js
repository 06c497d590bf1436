// Builds dist/ and oclif.manifest.json.
import {rmSync, writeFileSync} from 'node:fs'
import {Plugin} from '@oclif/core'
import {build} from 'esbuild'
import {generate} from './generate.js'
import {notices} from './notices.js'
import {recordSource} from './source.js'

/** @type {import('esbuild').Plugin} */
const englishOnly = {
  name: "zod's translations, a quarter of what a provider loads",
  setup: (bundler) =>
    bundler.onLoad({filter: /zod.v4.locales.index\.js$/}, () => ({contents: "export {default as en} from './en.js'"})),
}

generate()
recordSource()
rmSync('dist', {recursive: true, force: true})
const {metafile} = await build({
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  loader: {'.md': 'text', '.yml': 'text'},
  alias: {
    // Its main file loads the rest in a way that a bundler cannot follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // Node gets its CommonJS build, from which nothing unused can be dropped.
    'isomorphic-git': './node_modules/isomorphic-git/index.js',
  },
  plugins: [englishOnly],
  // oclif asks for the compiler only to run unbuilt sources.
  external: ['typescript'],
  banner: {
    js: "import {createRequire as __require_from} from 'node:module';const require=__require_from(import.meta.url);",
  },
  logLevel: 'warning',
  metafile: true,
})
writeFileSync('dist/LICENSES.txt', notices(metafile))

const plugin = new Plugin({
  root: process.cwd(),
  type: 'core',
  ignoreManifest: true,
  errorOnManifestCreate: true,
  respectNoCacheDefault: true,
})
await plugin.load()
writeFileSync('oclif.manifest.json', `${JSON.stringify(plugin.manifest, null, 2)}\n`)
