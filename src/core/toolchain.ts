export interface Check {
  name: string
  run: string
}

/** How a project is installed and tested. */
export interface Toolchain {
  setup?: string
  commands: Check[]
}

/** The top of a project: which files it has, and the text of those in `DECLARING_FILES`. */
export interface Project {
  has(file: string): boolean
  text(file: string): string
}

const REQUIREMENTS = [
  'requirements.txt',
  ...['dev', 'test'].flatMap((use) => [
    `requirements-${use}.txt`,
    `requirements_${use}.txt`,
    `${use}-requirements.txt`,
  ]),
]
/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile']

export const DECLARING_FILES = ['package.json', 'pyproject.toml', 'composer.json', ...REQUIREMENTS, ...MAKEFILES]

const MANIFEST =
  /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-[\w-]+\.yaml|\.npmrc|\.yarnrc\.yml|bun\.lockb|[\w.-]+\.(?:lock|gemspec|csproj|patch)|Cargo\.toml|go\.(?:mod|sum|work)|pyproject\.toml|setup\.(?:py|cfg)|requirements[\w.-]*\.txt|Pipfile|Gemfile|composer\.json|pom\.xml|[\w.-]+\.gradle(?:\.kts)?|mix\.exs|Makefile|\.tool-versions)$/

/** Whether a change to this file can change what `setup` installs. */
export function affectsSetup(file: string, setup: string): boolean {
  return MANIFEST.test(file.slice(file.lastIndexOf('/') + 1)) || setup.includes(file)
}

const checks = (...lines: (string | false)[]): Check[] => lines.flatMap((run) => (run ? [{name: run, run}] : []))

type Manifest = Partial<Record<string, Partial<Record<string, unknown>>>>

/** A manifest that does not parse declares nothing. Installing it says what is wrong. */
function manifest(text: string): Manifest {
  try {
    return (JSON.parse(text.replace(/^\uFEFF/, '')) as Manifest | null) ?? {}
  } catch {
    return {}
  }
}

const NODE_INSTALLS: [lockfile: string, install: string][] = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  ['.yarnrc.yml', 'yarn install --immutable'],
  ['yarn.lock', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun install --frozen-lockfile'],
  ['bun.lockb', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm ci'],
  ['npm-shrinkwrap.json', 'npm ci'],
]

function node(project: Project): Toolchain | undefined {
  if (!project.has('package.json')) return undefined
  const {scripts, dependencies, devDependencies, workspaces} = manifest(project.text('package.json'))
  const needsInstall = workspaces ?? Object.keys({...dependencies, ...devDependencies}).length > 0
  const locked = NODE_INSTALLS.find(([lockfile]) => project.has(lockfile))?.[1]
  const manager = locked?.split(' ')[0] ?? 'npm'
  const declared = (name: string) => {
    const script = scripts?.[name]
    return typeof script === 'string' && script.trim() !== '' && !script.includes('no test specified')
  }
  return {
    setup: locked ?? (needsInstall ? 'npm install --no-package-lock' : undefined),
    commands: ['build', 'test']
      .filter(declared)
      .map((name) => ({name, run: manager === 'npm' && name === 'test' ? 'npm test' : `${manager} run ${name}`})),
  }
}

function python(project: Project): Toolchain | undefined {
  const tested =
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some((file) => project.has(file)) ||
    ['pyproject.toml', ...REQUIREMENTS].some((file) => project.text(file).includes('pytest'))
  if (project.has('uv.lock')) return {setup: 'uv sync --frozen', commands: checks(tested && 'uv run --no-sync pytest')}
  if (project.has('poetry.lock')) return {setup: 'poetry install', commands: checks(tested && 'poetry run pytest')}
  if (!tested) return undefined
  const needs = REQUIREMENTS.filter((file) => project.has(file)).map((file) => `-r ${file}`)
  // pip passes over the extras that a package lacks.
  if (/^\[build-system]/m.test(project.text('pyproject.toml'))) needs.push("-e '.[dev,test,tests]'")
  // On Windows, an environment's programs have other paths.
  if (needs.length === 0 || process.platform === 'win32') return {commands: checks('pytest')}
  return {
    setup: `python3 -m venv --clear .venv && .venv/bin/python -m pip install ${needs.join(' ')} pytest`,
    commands: [{name: 'pytest', run: '.venv/bin/python -m pytest'}],
  }
}

const rust = (project: Project): Toolchain | undefined =>
  project.has('Cargo.toml') ? {setup: 'cargo fetch', commands: checks('cargo test')} : undefined

const go = (project: Project): Toolchain | undefined =>
  project.has('go.mod') ? {setup: 'go mod download', commands: checks('go build ./...', 'go test ./...')} : undefined

const ruby = (project: Project): Toolchain | undefined =>
  project.has('Gemfile.lock') && project.has('.rspec')
    ? {setup: 'bundle install', commands: checks('bundle exec rspec')}
    : undefined

const php = (project: Project): Toolchain | undefined =>
  project.has('composer.lock')
    ? {
        setup: 'composer install --no-interaction',
        commands: checks(Boolean(manifest(project.text('composer.json')).scripts?.test) && 'composer test'),
      }
    : undefined

function make(project: Project): Check[] {
  const text = project.text(MAKEFILES.find((file) => project.has(file)) ?? 'Makefile')
  return checks(/^(?:[\w./-]+ +)*test(?: +[\w./-]+)* *:(?!:*=)/m.test(text) && 'make test')
}

/** The install that the lockfiles imply, and the build and test commands that the project plainly declares. */
export function detectToolchain(project: Project): Toolchain {
  const found = [node, python, rust, go, ruby, php].flatMap((detect) => detect(project) ?? [])
  const commands = found.flatMap((toolchain) => toolchain.commands)
  return {
    setup: found.flatMap(({setup}) => setup ?? []).join(' && ') || undefined,
    commands: commands.length > 0 ? commands : make(project),
  }
}
