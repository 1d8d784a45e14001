package contracttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// buildDir holds the command while the tests run.
var buildDir string

var build = sync.OnceValue(func() error {
	const command = "github.com/agentsmode/agents-mode/cmd/agentsmode"
	out, err := exec.Command("go", "build", "-o", buildDir, command).CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})

// Main runs a package's tests, and then removes what [Build] made. Call it from TestMain.
func Main(m *testing.M) {
	var err error
	buildDir, err = os.MkdirTemp("", "agentsmode-contract-")
	if err != nil {
		panic(err)
	}
	m.Run()
	_ = os.RemoveAll(buildDir) // it is a temporary folder
}

// Build compiles the agentsmode command, once for all tests, and returns its path.
func Build(t testing.TB) string {
	t.Helper()
	must(t, build())
	return filepath.Join(buildDir, "agentsmode")
}
