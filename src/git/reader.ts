// The part of isomorphic-git that ducks uses, so that the bundle holds no more. It must never write.
export {currentBranch, Errors, getConfig, listRemotes, readBlob, resolveRef} from 'isomorphic-git'
