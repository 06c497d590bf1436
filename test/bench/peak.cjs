// Preloaded into a measured process, to record its peak memory and its own CPU time.
process.on('exit', () => {
  const {readFileSync, writeFileSync} = require('node:fs')
  const {maxRSS, userCPUTime, systemCPUTime} = process.resourceUsage()
  // On Linux, maxRSS starts at the size of the parent, which holds the whole sandbox.
  const own = process.platform === 'linux' && /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]
  const used = {megabytes: Number(own || maxRSS) / 1024, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6}
  writeFileSync(`${process.env.TMPDIR}/peak`, JSON.stringify(used))
})
