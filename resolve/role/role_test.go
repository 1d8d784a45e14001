package role_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/role"
)

func TestBuiltin(t *testing.T) {
	var want []role.Role
	for _, row := range [][3]string{
		{"owner", "", "product-manager lead"},
		{"consultant", "advisory.design-adr", "consultant"},
		{"worker", "advisory.repo-understanding", "analyst"},
		{"worker", "advisory.design-adr", "product-analyst architect planner"},
		{"worker", "design.ui-ux-structure", "ux-designer"},
		{"worker", "worker.reasoning-constraints", "algorithm-scientist computational-scientist security-engineer"},
		{"worker", "worker.default-implementation", "backend-engineer data-engineer platform-engineer knowledge-archivist"},
		{"worker", "worker.systems-performance-implementation", "performance-engineer reliability-engineer toolchain-engineer"},
		{"worker", "worker.ui-implementation", "frontend-engineer qt-ui-engineer model-view-engineer"},
		{"worker", "worker.visual-graphics-visualization", "geometry-engineer graphics-engineer visualization-engineer"},
		{"reviewer", "review.pre-pr", "qa-engineer"},
		{"reviewer", "review.security", "security-reviewer"},
		{"reviewer", "review.performance-architecture", "architecture-reviewer performance-reviewer"},
		{"reviewer", "review.ui-visual-correctness", "accessibility-reviewer ux-reviewer ui-test-engineer"},
	} {
		for name := range strings.FieldsSeq(row[2]) {
			want = append(want, role.Role{Name: name, Family: role.Family(row[0]), Lane: agentsmode.Lane(row[1])})
		}
	}
	want = append(want,
		role.Role{Name: "researcher", Family: "worker", Lane: "advisory.repo-understanding", ReadOnly: true, Tools: []role.Tool{"Read", "Glob", "Grep", "WebFetch"}},
		role.Role{Name: "tech-lead", Family: "worker", Lane: "worker.reasoning-constraints"},
		role.Role{Name: "worker", Family: "worker", Lane: "worker.default-implementation"},
		role.Role{Name: "project-manager", Family: "owner", ReadOnly: true, Tools: []role.Tool{"Read", "Glob", "Grep", "Bash"}},
	)
	prose := cmpopts.IgnoreFields(role.Role{}, "Description")
	if diff := cmp.Diff(want, role.Builtin(), prose); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	for _, r := range want {
		for _, typed := range []string{r.Name, " $" + strings.ToUpper(r.Name), strings.ReplaceAll(r.Name, "-", "_")} {
			if got, err := role.Find(typed); !cmp.Equal(got, r, prose) || err != nil {
				t.Errorf("Find(%q) = %v, %v; want %v", typed, got, err, r)
			}
		}
	}
}

func TestOwnRoleReplacesBuiltin(t *testing.T) {
	for _, name := range []string{"qa-engineer", "QA Engineer", "$qa_engineer"} {
		own := role.Role{Name: name, Family: "reviewer", Lane: "review.security"}
		for _, typed := range []string{"qa-engineer", "$QA_Engineer", "ｑａ–engineer", name} {
			if got, err := role.Find(typed, own); !cmp.Equal(got, own) || err != nil {
				t.Errorf("Find(%q, %v) = %v, %v", typed, own, got, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	find := func(name string, own ...role.Role) error {
		_, err := role.Find(name, own...)
		return err
	}
	for _, tt := range []struct {
		err  error
		code diag.Code
		text string
	}{
		{find("planer"), "unknown-role", `did you mean "planner"`},
		{find("$"), "unknown-role", "use one of"},
		{find("scuot", role.Role{Name: "scout"}), "unknown-role", `did you mean "scout"`},
		{find("scout", role.Role{Name: "scout", Family: "wroker"}), "invalid-value", `did you mean "worker"`},
		{find("scout", role.Role{Name: "scout", Family: "worker", Lane: "review.security"}), "invalid-value", "cannot have the lane"},
		{find("scout", role.Role{Name: "scout", Family: "worker", ReadOnly: true, Tools: []role.Tool{"MultiEdit"}}), "invalid-value", "lists MultiEdit"},
		{find("Worker", role.Role{Name: "worker", Err: diag.Errorf("syntax", "broken")}), "syntax", "broken"},
		{role.Role{Family: "worker"}.Validate(), "invalid-value", "no name"},
	} {
		if !errors.Is(tt.err, tt.code) || !strings.Contains(tt.err.Error(), tt.text) {
			t.Errorf("got %v; want %s with %q", tt.err, tt.code, tt.text)
		}
	}
}

func TestTakes(t *testing.T) {
	for family, want := range map[role.Family][]string{
		"owner":      {"advisory", "design", "worker", "review", "docs"},
		"consultant": {"advisory"},
		"worker":     {"advisory", "design", "worker", "docs"},
		"reviewer":   {"review", "docs"},
		"":           {},
	} {
		got := slices.DeleteFunc([]string{"advisory", "design", "worker", "review", "docs"}, func(lane string) bool {
			return !role.Role{Family: family}.Takes(agentsmode.Lane(lane + ".x"))
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", family, diff)
		}
	}
}
