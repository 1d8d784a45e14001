// Package agentfile reads what other tools' files say about agents.
//
// [ReadTeam] reads Squad's charters and models, for package effort to resolve.
// [SetEffort] and [ClearEffort] change one effort in Squad's config.json, and
// leave the rest of its text as it is.
//
// [ReadDefinitions] reads the roles that a project defines in .claude/agents,
// and [InstallRoles] writes the four coordinator roles there.
package agentfile
