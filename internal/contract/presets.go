package contract

// Preset is a named set of values for a first file.
type Preset struct {
	Name     string
	Doc      string
	Opinions int // on each advisory and review lane; other lanes get 1
}

// Presets lists the presets, in the order of the columns of PresetValues.
var Presets = []Preset{
	{"default", "a calm start: nothing is sent out unasked", 1},
	{"absolute-balance", "daily work, with reviews sent out", 1},
	{"external-aggressive", "send out nearly everything", 1},
	{"correctness-first", "thorough, however long it takes", 2},
	{"power-mode", "everything on, for the toughest jobs", 2},
	{"max-speed", "the shortest wait", 1},
}

// PresetValues gives each scalar key's value in each preset.
var PresetValues = map[string][6]string{
	KeyConsultant:     {"disabled", "internal", "external", "external", "external", "disabled"},
	KeyDelegation:     {"manual", "auto", "force", "force", "force", "auto"},
	KeyParallel:       {"auto", "auto", "force", "auto", "force", "force"},
	KeyMCP:            {"auto", "auto", "auto", "force", "force", "auto"},
	KeyPreferWorker:   {"false", "false", "true", "true", "true", "false"},
	KeyPreferReviewer: {"false", "true", "true", "true", "true", "false"},
	KeyProvider:       {Auto, Auto, Auto, Auto, Auto, Auto},
	KeyProfile:        {Balanced, Balanced, Balanced, Balanced, QualityFirst, Balanced},
	KeyReserve:        {ReserveSonnet, ReserveSonnet, ReserveSonnet, ReserveSonnet, ReserveSonnet, ReserveSonnet},
	KeyCodexWorkdir:   {"neutral", "neutral", "neutral", "neutral", "neutral", "project"},
	KeyClaudeWorkdir:  {"neutral", "neutral", "neutral", "neutral", "neutral", "project"},
	KeyModelMode:      {"runtime-default", "runtime-default", "runtime-default", PinnedTop, PinnedTop, "runtime-default"},
	KeyCodexProfile:   {"gpt-5.5-xhigh", "default", "default", "gpt-5.5-xhigh", "gpt-5.5-xhigh", "gpt-5.5-fast"},
	KeyClaudeProfile:  {"opus-max", "sonnet-high", "sonnet-high", "opus-max", "opus-max", "sonnet-high"},
}
