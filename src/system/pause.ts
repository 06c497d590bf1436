import {setTimeout as sleep} from 'node:timers/promises'

/** Waits, or throws the signal's own reason as soon as it aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, {signal}).catch(() => signal.throwIfAborted())
