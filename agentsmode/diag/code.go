package diag

// Code names a kind of diagnostic. Codes are stable, and later releases may add
// some; messages may change.
// A Code is an error so that it can be the target of [errors.Is].
type Code string

// Error returns the code's name.
func (c Code) Error() string { return string(c) }

// Codes for files that cannot be read at all.
const (
	CodeUnreadable    Code = "unreadable"     // no permission, or not a regular file
	CodeNotText       Code = "not-text"       // neither UTF-8 nor UTF-16 text
	CodeLimit         Code = "limit"          // too large, too deep or too many
	CodeSyntax        Code = "syntax"         // not valid in its format
	CodeMergeConflict Code = "merge-conflict" // holds git's conflict markers
	CodeExtraDocument Code = "extra-document" // holds a second YAML document
)

// Codes for what a file or a request says.
const (
	CodeInvalidValue   Code = "invalid-value"   // not one of the allowed values
	CodeWrongShape     Code = "wrong-shape"     // a list for a scalar, or the like
	CodeDuplicateKey   Code = "duplicate-key"   // set twice, to different values
	CodeUnknownKey     Code = "unknown-key"     // not a key, though it may be meant as one
	CodeUnknownLane    Code = "unknown-lane"    // no profile has the lane
	CodeUnknownRole    Code = "unknown-role"    // neither built in nor given
	CodeUnknownProfile Code = "unknown-profile" // no layer defines the profile
	CodeUnknownAdapter Code = "unknown-adapter" // no layer gives the adapter a command
	CodeBadRequest     Code = "bad-request"     // the call or command line contradicts itself
	CodeMigrated       Code = "migrated"        // an old form was read as its current one
	CodeShippedOrder   Code = "shipped-order"   // an attempt to change an order that the product owns
	CodeRiskyValue     Code = "risky-value"     // valid, but seldom what is wanted
)

// Codes for what routing makes of a valid config.
const (
	CodeUnroutable     Code = "unroutable"      // a lane can never be served on this host
	CodeCountIgnored   Code = "count-ignored"   // an opinion count does not apply
	CodeSameProvider   Code = "same-provider"   // several opinions come from one provider or vendor
	CodeNotRecommended Code = "not-recommended" // an example-only provider was chosen
	CodeEffortChanged  Code = "effort-changed"  // a route runs at another effort than was set
	CodeHostsDisagree  Code = "hosts-disagree"  // two hosts follow different policies in one project
	CodeAmbiguousHost  Code = "ambiguous-host"  // several hosts' marker variables are set
	CodeUnknownHost    Code = "unknown-host"    // the caller is inside an agent CLI that is none of the hosts
)

// Codes for what a provider's CLI says of a pinned model.
const (
	CodeStaleModel     Code = "stale-model"     // the CLI does not list the model, or names its successor
	CodeUncheckedModel Code = "unchecked-model" // the CLI cannot say whether it has the model
)

// Codes for what normalizing and editing do, besides [CodeMigrated].
const (
	CodeFilled       Code = "filled"        // a missing key got its default
	CodeEdited       Code = "edited"        // a value changed, as asked
	CodeReformatted  Code = "reformatted"   // only order, spelling or stock comments changed
	CodeNotCanonical Code = "not-canonical" // a file was read, and left untidy
	CodeLegacyFile   Code = "legacy-file"   // a legacy file was carried forward, or still supplies values
	CodeMasked       Code = "masked"        // another layer decides the key
)

// Codes for operations.
const (
	CodeUnwritable  Code = "unwritable"  // a file cannot or must not be written
	CodeLocked      Code = "locked"      // another process is at work there
	CodeUnsafe      Code = "unsafe"      // it was refused, because something could be lost
	CodeNotFound    Code = "not-found"   // something that was named is not there
	CodeUntrusted   Code = "untrusted"   // a command comes from the project, and is not trusted
	CodeDenied      Code = "denied"      // the policy denies the provider
	CodeUnavailable Code = "unavailable" // a provider cannot run now
	CodeExists      Code = "exists"      // it would overwrite something
	CodeStillOpen   Code = "still-open"  // a run or a gate keeps a work item from closing
	CodeMoved       Code = "moved"       // a change is no longer the one that was reviewed
	CodeFailed      Code = "failed"      // any other failure
)
