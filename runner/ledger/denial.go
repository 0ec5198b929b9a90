package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

// DenialKind is the kind of resource to which access was denied.
type DenialKind string

// The comment on each kind describes [Denial.Target].
const (
	DenialRead     DenialKind = "read"  // an absolute path
	DenialWrite    DenialKind = "write" // an absolute path
	DenialVariable DenialKind = "env"   // the name of an environment variable
	DenialHost     DenialKind = "host"  // HOST for the ports 80 and 443, and otherwise HOST:PORT
	DenialTool     DenialKind = "tool"  // the name of a tool of the agent CLI
)

// denialKindSpec contains the properties of one [DenialKind].
type denialKindSpec struct {
	configKey string
	// phrase precedes the targets in a description.
	phrase string
}

func (k DenialKind) getSpec() denialKindSpec {
	return map[DenialKind]denialKindSpec{
		DenialRead:     {"sandbox.allow_read", "reads of"},
		DenialWrite:    {"sandbox.allow_write", "writes to"},
		DenialVariable: {"sandbox.allow_env", "access to the variable"},
		DenialHost:     {"sandbox.allow_hosts", "connections to"},
		DenialTool:     {"sandbox.allow_tools", "calls of the tool"},
	}[k]
}

// ConfigKey returns the name of the setting that allows targets of this kind.
func (k DenialKind) ConfigKey() string { return k.getSpec().configKey }

// selectList returns the field of settings for [DenialKind.ConfigKey], or nil for an unknown kind.
func (k DenialKind) selectList(settings *config.Sandbox) *config.List {
	return map[DenialKind]*config.List{
		DenialRead:     &settings.AllowRead,
		DenialWrite:    &settings.AllowWrite,
		DenialVariable: &settings.AllowEnv,
		DenialHost:     &settings.AllowHosts,
		DenialTool:     &settings.AllowTools,
	}[k]
}

// DenialClass states why a target needs care or cannot be allowed. It is empty for an ordinary target.
type DenialClass string

// The classes of target that the user must select individually.
const (
	ClassCredential DenialClass = "credential" // a credential store or a withheld variable
	ClassShared     DenialClass = "shared"     // a path whose content affects programs outside the sandbox
)

// The classes of target that cannot be allowed.
const (
	ClassGit      DenialClass = "git"       // the repository's git directory
	ClassCheckout DenialClass = "checkout"  // the user's checkout
	ClassRecords  DenialClass = "records"   // Nightlane's records, config and worktrees
	ClassReadOnly DenialClass = "read_only" // the agent CLI's settings and other projects
	ClassTooBroad DenialClass = "too_broad" // a directory that contains a protected path
	ClassCLIRule  DenialClass = "cli_rule"  // a tool call that the agent CLI denies even if the tool is allowed
	ClassNewFile  DenialClass = "new_file"  // a missing file in a directory that cannot be allowed
)

// Denial is an access that the sandbox or the agent CLI denied.
type Denial struct {
	Kind   DenialKind  `json:"kind"`
	Target string      `json:"target"`
	Class  DenialClass `json:"class,omitempty"`
}

// HasSameTarget reports whether d and other deny the same access.
func (d Denial) HasSameTarget(other Denial) bool {
	return d.Kind == other.Kind && d.Target == other.Target
}

// IsSensitive reports whether d may be allowed only if the user selects it individually.
func (d Denial) IsSensitive() bool { return d.Class == ClassCredential || d.Class == ClassShared }

// IsAllowable reports whether a setting can permit the access.
func (d Denial) IsAllowable() bool { return d.Class == "" || d.IsSensitive() }

// DescribeClass returns the risk of allowing d, or the reason why it cannot be allowed. It is empty for an ordinary target.
func (d Denial) DescribeClass() string {
	return map[DenialClass]string{
		ClassCredential: "a credential, which the agent could then read and send to its provider",
		ClassShared:     "programs outside the sandbox use this path",
		ClassGit:        "git's refs and config can never be allowed; remove that step, or run with --sandbox off",
		ClassCheckout:   "your checkout can never be allowed; list the ignored files that a lane needs under copy",
		ClassRecords:    "Nightlane's records, config and other worktrees can never be allowed",
		ClassReadOnly:   "the agent's own settings and other projects stay read-only",
		ClassTooBroad:   "a directory that contains a protected path can never be allowed",
		ClassCLIRule:    "the agent CLI refused single calls, not the whole tool; the transcript shows which, and only the CLI's settings can permit them",
		ClassNewFile:    "a missing file cannot be allowed; create the file, and add it to sandbox.allow_write",
	}[d.Class]
}

// String describes the denied access, as in "writes to /home/user/.sdk".
func (d Denial) String() string { return DescribeDenials([]Denial{d}) }

// DescribeRemedy returns the denied access with the setting that allows it, or with the reason why none does.
func (d Denial) DescribeRemedy() string {
	if !d.IsAllowable() {
		return fmt.Sprintf("the sandbox denies %s; %s", d, d.DescribeClass())
	}
	return fmt.Sprintf("the sandbox denies %s; the user can permit that with %s", d, d.Kind.ConfigKey())
}

// GroupDenials splits denials by kind. The groups are in the order of their first elements.
func GroupDenials(denials []Denial) (groups [][]Denial) {
	for _, denial := range denials {
		index := slices.IndexFunc(groups, func(group []Denial) bool { return group[0].Kind == denial.Kind })
		if index < 0 {
			groups = append(groups, []Denial{denial})
		} else {
			groups[index] = append(groups[index], denial)
		}
	}
	return groups
}

// DescribeDenials lists denials on one line, as in "connections to a.test, b.test; writes to /opt/sdk".
func DescribeDenials(denials []Denial) string {
	var descriptions []string
	for _, group := range GroupDenials(denials) {
		targets := make([]string, len(group))
		for i, denial := range group {
			targets[i] = denial.Target
		}
		descriptions = append(descriptions, group[0].Kind.getSpec().phrase+" "+text.JoinTruncated(targets, ", "))
	}
	return text.Clean(strings.Join(descriptions, "; "))
}

// MaxTargetBytes is the maximum length of [Denial.Target].
const MaxTargetBytes = 300

var (
	nameTargetPattern = text.LazyRegexp(`^\w[\w.-]*$`)
	hostTargetPattern = text.LazyRegexp(`^(?:\w[\w.-]*|\[[0-9a-fA-F:.]+\]|[0-9a-fA-F:]+)(?::\d{1,5})?$`)
)

// HasValidTarget reports whether d.Target names one resource, and is displayed exactly as it is stored.
// Targets come from an agent, so a wildcard, a list or a control character in one must not reach the config.
func (d Denial) HasValidTarget() bool {
	if d.Target != text.SingleLine(d.Target, MaxTargetBytes) {
		return false
	}
	switch d.Kind {
	case DenialRead, DenialWrite:
		return strings.HasPrefix(d.Target, "/")
	case DenialHost:
		return hostTargetPattern().MatchString(d.Target)
	case DenialVariable, DenialTool:
		return nameTargetPattern().MatchString(d.Target)
	}
	return false
}
