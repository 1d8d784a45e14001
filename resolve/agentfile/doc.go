// Package agentfile reads what other tools' files say about agents.
//
// [ReadTeam] reads Squad's charters and models, for package effort to resolve.
// [SetEffort] and [ClearEffort] change one effort in Squad's config.json, and
// leave the rest of its text as it is.
package agentfile
