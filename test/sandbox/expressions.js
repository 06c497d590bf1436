// Workflow expressions, evaluated by GitHub's own library.
import {data, Evaluator, Lexer, Parser} from '@actions/expressions'

export function evaluate(expression, contexts) {
  const parsed = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), []).parse()
  return new Evaluator(parsed, JSON.parse(JSON.stringify(contexts), data.reviver)).evaluate().coerceString()
}

export const interpolate = (text, contexts) =>
  text.replaceAll(/\$\{\{(.*?)}}/gs, (_, expression) => evaluate(expression, contexts))
