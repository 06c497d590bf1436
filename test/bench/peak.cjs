// Preloaded into a measured process, to record its peak memory in kilobytes.
process.on('exit', () => {
  const {writeFileSync} = require('node:fs')
  writeFileSync(`${process.env.TMPDIR}/peak`, String(process.resourceUsage().maxRSS))
})
