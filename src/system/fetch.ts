import module from 'node:module'

/**
 * V8 optimises the WebAssembly of fetch's HTTP parser in the background, which takes longer than a command's parsing
 * ever does, and holds up its exit. From Node 22 on, setting a flag would void the compile cache, which saves as much.
 */
export function spareFetchTheOptimiser(): void {
  if (!('enableCompileCache' in module)) process.getBuiltinModule('node:v8').setFlagsFromString('--liftoff-only')
}
