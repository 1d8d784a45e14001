// Package peerbench measures agents-mode beside koanf and viper, on the same
// files in one run. It is a module of its own so that no user downloads them.
package peerbench
