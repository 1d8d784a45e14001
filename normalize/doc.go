// Package normalize brings agents-mode files into canonical form, and edits
// them, without losing anything that a user wrote.
//
// [Source], [SetSource], [UnsetSource] and [ForkSource] are pure functions from
// bytes to bytes, and [Render] writes typed settings. [Load] tidies the files
// that it reads, [File] and [Layers] do so on request, and [Set], [Unset],
// [UnsetDefaults], [Fork] and [Install] edit one file. All of them keep these promises:
//
//  1. The effective values stay the same on every host that reads the file,
//     but for those that an edit is about.
//  2. Normalizing twice is normalizing once, and a canonical file is not written.
//  3. Every user's comment, and every unknown key's value, is still there.
//  4. A file with an error is left alone, unless an edit mends that error.
//
// The first and third are checked on the new bytes before each write. Writes
// are locked and atomic, and what they would discard is first copied to the
// state folder.
package normalize
