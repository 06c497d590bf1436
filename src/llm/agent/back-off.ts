import {pause} from '../../system/pause.ts'
import type {Session} from '../provider.ts'

export const RETRIES = 7
const FIRST_WAIT_MS = 500

export const backOffMs = (failures: number) => FIRST_WAIT_MS * 2 ** failures * (0.75 + Math.random() / 2)

export async function waitOut(trouble: string, waitMs: number, session: Session): Promise<void> {
  session.emit({kind: 'notice', text: `${trouble}; trying again in ${Math.ceil(waitMs / 1000)} s`})
  await pause(waitMs, session.signal)
}
