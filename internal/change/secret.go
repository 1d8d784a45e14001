package change

import (
	"path"
	"slices"
	"strings"
)

// These are the usual names of files that hold passwords and keys, and of the samples that people commit beside them.
var (
	secretNames = []string{
		".env", ".env.*", ".env-*", "*.env", ".envrc", ".dev.vars", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx",
		".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", "kubeconfig",
		"credentials", "credentials.json", "service-account*.json", "client_secret*.json",
		"secrets.json", "secrets.y*ml", "secrets.toml", ".secrets", "*.tfvars", "*.tfstate", "*.tfstate.backup",
	}
	sampleNames = []string{"*.example", "*.sample", "*.template", "*.dist", "*.pub", "example.env", "sample.env"}
)

// MayHoldSecrets reports whether a file's name marks it as a store of secrets.
func MayHoldSecrets(file string) bool {
	name := strings.ToLower(path.Base(file))
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are ours
		return matched
	}
	return slices.ContainsFunc(secretNames, matches) && !slices.ContainsFunc(sampleNames, matches)
}
