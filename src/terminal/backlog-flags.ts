import {Flags} from '@oclif/core'

/** The flags that choose tickets. */
export const backlogFlags = {
  source: Flags.option({
    options: ['github', 'mentu'] as const,
    summary: 'Where tickets come from. By default Mentu if it is set up, else GitHub',
  })(),
  label: Flags.string({
    char: 'l',
    helpValue: 'NAME',
    multiple: true,
    multipleNonGreedy: true,
    summary: 'Take tickets with this label, type or kind, in place of bugs',
  }),
  all: Flags.boolean({exclusive: ['label'], summary: 'Take every open ticket'}),
}
