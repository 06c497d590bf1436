import {setTimeout as delay} from 'node:timers/promises'

/** A request that no script has a step for. */
export class Unscripted extends Error {}

function matches(match, call) {
  if (typeof match === 'function') return match(call)
  const {role, prompt = []} = typeof match === 'string' ? {role: match} : match
  const found = (wanted) => (typeof wanted === 'string' ? call.prompt.includes(wanted) : wanted.test(call.prompt))
  return (role === undefined || role === call.role) && [prompt].flat().every(found)
}

/** Chooses a script for each new conversation, and keeps each conversation's place in it. */
export class Scripts {
  #standing = []
  #single = []
  #conversations = []
  #added = 0

  add(match, steps, {once}) {
    this.#added += 1
    const script = {match, steps: steps.flat(Infinity)}
    if (once) this.#single.push(script)
    else this.#standing.unshift(script)
  }

  /** The reply or fault that comes next in this call's conversation. */
  async next(call, signal) {
    const conversation = this.#continued(call) ?? this.#begin(call)
    const {fault, steps} = conversation
    conversation.fault = undefined
    while (steps.length > 0) {
      const step = steps.shift()
      if (typeof step === 'function') steps.unshift(...[await step(call)].flat(Infinity).filter(isStep))
      else if (step.kind === 'sleep') await delay(step.ms, undefined, {signal})
      else return record(conversation, step)
    }
    if (fault) return record(conversation, fault)
    throw new Unscripted(
      `the script for role ${call.role} has no step for turn ${call.turn + 1}; last heard: ${call.heard}`,
    )
  }

  #continued(call) {
    const alike = this.#conversations.filter(({role, prompt}) => role === call.role && prompt === call.prompt)
    if (call.turn > 0) return alike.findLast(({turn}) => turn === call.turn) ?? alike.at(-1)
    return alike.findLast(({turn, fault, added}) => turn === 0 && fault && added === this.#added)
  }

  #begin(call) {
    const fits = ({match}) => matches(match, call)
    const index = this.#single.findIndex(fits)
    const script = index >= 0 ? this.#single.splice(index, 1)[0] : this.#standing.find(fits)
    if (!script) throw new Unscripted(`no script for role ${call.role} and this prompt: ${call.prompt.slice(0, 300)}`)
    const conversation = {role: call.role, prompt: call.prompt, steps: [...script.steps], turn: 0, added: this.#added}
    this.#conversations.push(conversation)
    return conversation
  }
}

const isStep = (value) =>
  typeof value === 'function' || ['reply', 'sleep', 'error', 'hang', 'cut'].includes(value?.kind)

function record(conversation, step) {
  if (step.kind === 'reply') conversation.turn += 1
  else conversation.fault = step
  return step
}
