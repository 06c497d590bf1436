// Runs after a job that failed or was cancelled, in case ducks was ended before it could report.
import {ducks, isBuilt} from './ducks.js'

if (isBuilt()) await ducks('dispatch', '--settle')
