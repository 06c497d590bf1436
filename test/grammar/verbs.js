const model = [
  {name: 'model', kind: 'text'},
  {name: 'effort', kind: 'text', options: ['off', 'low', 'medium', 'high', 'max']},
  {name: 'turns', kind: 'integer', min: 1, max: 1000},
  {name: 'budget', kind: 'number'},
  {name: 'trust', kind: 'text', multiple: true},
  {name: 'message', char: 'm', kind: 'text'},
]
const force = {name: 'force', kind: 'boolean'}
const mode = {name: 'mode', kind: 'text', options: ['waves', 'sequential']}

/** A table with every kind of verb and flag that the grammar knows. */
export const grammar = {
  verbs: [
    {name: 'architect', aliases: ['design'], flags: model},
    {name: 'engineer', aliases: ['tactics'], flags: model},
    {name: 'execute', aliases: ['work', 'run'], flags: [...model, mode, force]},
    {name: 'fix', aliases: [], flags: [...model, force]},
    {name: 'review', aliases: [], flags: model},
    {name: 'close', aliases: [], flags: [force]},
    {
      name: 'clean comments',
      aliases: ['delete comments'],
      flags: [
        {name: 'issue', kind: 'integer', min: 1},
        {name: 'from', kind: 'integer'},
      ],
    },
  ],
}
