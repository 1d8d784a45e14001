package agentsmode

import "github.com/agentsmode/agents-mode/internal/contract"

// Adapter returns a copy of what the layers set under adapters for one provider.
// It holds nothing of what is built in.
func (c *Config) Adapter(name Provider) Adapter {
	var a Adapter
	for _, e := range c.table().Section(contract.KeyAdapters) {
		if e.Leaf.Names[0] != string(name) {
			continue
		}
		switch e.Leaf.Names[1] {
		case contract.FieldCommand:
			a.Command = append([]string{}, e.List()...)
		case contract.FieldModelArgs:
			a.ModelArgs = append([]string{}, e.List()...)
		case contract.FieldEffortArgs:
			a.EffortArgs = append([]string{}, e.List()...)
		case contract.FieldReadOnlyArgs:
			a.ReadOnlyArgs = append([]string{}, e.List()...)
		case contract.FieldWriteArgs:
			a.WriteArgs = append([]string{}, e.List()...)
		case contract.FieldVendor:
			a.Vendor = Vendor(e.Leaf.Value)
		case contract.FieldModel:
			a.Model = e.Leaf.Value
		case contract.FieldOverflowModel:
			a.OverflowModel = e.Leaf.Value
		case contract.FieldMaxPromptBytes:
			a.MaxPromptBytes = e.Leaf.Count()
		}
	}
	return a
}
