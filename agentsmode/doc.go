// Package agentsmode loads layered .agents-mode.yaml files into one typed,
// immutable [Config] that knows where each value came from.
//
// [Load] finds and reads the files of a host, a project and a home folder.
// [New] builds the same thing from bytes or typed [Settings], with no disk.
// Neither ever writes. Both follow these rules:
//
//   - Each leaf takes its value from the highest layer that sets it; see [Rank].
//   - Maps merge leaf by leaf. A list is one leaf.
//   - Old files are migrated in memory; see [Config.Migrations].
//   - A missing file is an absent layer. A file with an error fails the load,
//     with every error of every file in one [diag.List].
//
// Package resolve turns a Config into decisions, and package normalize edits the files.
package agentsmode
