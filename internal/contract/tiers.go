package contract

// FixedAdapter serves every task when routing is off and the caller names no adapter.
const FixedAdapter = Cursor

// TierAdapters gives the adapter of each tier that routing names none for.
var TierAdapters = map[string]string{"COMPLEX": Cursor, "MID": Cursor, "ROUTINE": Codex}
