package contract

// ModelEfforts says how hard one model can reason.
type ModelEfforts struct {
	Model     string
	Supported []string
	Default   string // what it runs at when it is sent no effort
}

var upToHigh, upToXHigh = Efforts[:3:3], Efforts[:4:4]

// EffortsByModel lists the models whose efforts are known, as Copilot serves them.
var EffortsByModel = []ModelEfforts{
	{"claude-sonnet-4.6", upToHigh, "medium"},
	{"claude-opus-4.6", upToHigh, "medium"},
	{"claude-opus-4.7", []string{"medium"}, "medium"},
	{"claude-opus-4.7-1m-internal", upToXHigh, "medium"},
	{"gpt-5.5", upToXHigh, "medium"},
	{"gpt-5.4", upToXHigh, "medium"},
	{"gpt-5.2", upToHigh, "medium"},
	{"gpt-5.2-codex", upToXHigh, "high"},
	{"gpt-5-mini", upToHigh, "medium"},
	{"gpt-4.1", nil, ""},
}

// EffortValues lists what may be written where an effort belongs.
var EffortValues = effort.Values
