import {readDesign, readRequest} from '../../core/design.ts'
import type {Issue, Threaded} from '../../core/entities.ts'
import {paragraphs} from '../../core/lines.ts'
import {type Pipeline, plannedTasks} from '../../core/pipeline.ts'
import {tagged} from '../../core/prompt.ts'
import {readTaskText} from '../../core/task-body.ts'
import type {Context} from '../../run/context.ts'
import {bodyAsCommanded, conversation} from '../../run/trust.ts'

const COMMENTS_SHOWN = 10

/** It comes first and is the same for every task, so that providers can cache it. */
async function feature(ctx: Context, parent: Pipeline): Promise<string> {
  const {number, title} = parent.issue
  const body = await bodyAsCommanded(ctx, parent.issue)
  const request = readRequest(body)
  const design = Object.entries(readDesign(body)).filter(([, text]) => !request.includes(text))
  const siblings = plannedTasks(parent).filter(({issue}) => issue.state !== 'not-planned')
  return paragraphs(
    'The task is part of this:',
    tagged('feature', paragraphs(request, ...design.map(([name, text]) => tagged(name, text))), {number, title}),
    tagged('all_tasks', siblings.map(({issue}) => `#${issue.number} ${issue.title}`).join('\n')),
  )
}

/** What a task asks for and what has been said of it, as a model gets it. */
export async function briefFor(ctx: Context, thread: Threaded<Issue>, parent: Pipeline | undefined): Promise<string> {
  const {number, title} = thread
  const said = conversation(ctx, thread, COMMENTS_SHOWN)
  return paragraphs(
    parent && parent.issue.number !== number && (await feature(ctx, parent)),
    `Your task:\n${tagged('task', readTaskText(await bodyAsCommanded(ctx, thread)), {number, title})}`,
    said && `The latest comments on it, oldest first:\n${said}`,
  )
}
