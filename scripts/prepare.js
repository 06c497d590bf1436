// Makes a checkout ready to run: installs the tools if they are missing, then builds.
import {execSync} from 'node:child_process'
import {existsSync} from 'node:fs'
import {fileURLToPath} from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

if (!existsSync('node_modules/esbuild')) {
  // The flags undo what a surrounding `npm install --global` or `npm pack --dry-run` passes down.
  const local = '--global=false --location=project --prefix . --dry-run=false'
  execSync(`npm ci ${local} --include=dev --ignore-scripts`, {stdio: ['ignore', 2, 2]})
}

await import('./bundle.js')
