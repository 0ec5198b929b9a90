package doctor

import (
	_ "embed" // for the AppArmor profile
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/text"
)

// packagedProfile is the AppArmor profile of the .deb.
//
//go:embed apparmor-profile
var packagedProfile string

func (c *checker) checkSandbox() Diagnosis {
	if !c.settings.Sandbox.Enabled {
		return skip("the sandbox is off, so agents can read and write whatever you can")
	}
	var checkout string
	var err error
	if c.openErr == nil {
		checkout = c.runner.Root()
		err = c.runner.CheckSandbox(c.settings, c.gitVersion)
	} else {
		err = sandbox.Check(c.settings.Sandbox, sandbox.Layout{})
	}
	if err != nil {
		return diagnose("", err)
	}
	layers, namespacesErr := sandbox.ProbeLayers(c.settings.Sandbox, checkout)
	diagnosis := diagnose(describeLayers(layers), nil)
	if namespacesErr != nil && !layers.Seatbelt {
		diagnosis.Instructions = explainMissingNamespaces(namespacesErr, readHostRestrictions())
	}
	return diagnosis
}

// describeLayers names the mechanisms in force, and the protections that they do not provide.
func describeLayers(layers sandbox.Layers) string {
	mechanisms := []string{fmt.Sprintf("Landlock ABI %d", layers.LandlockABI)}
	if layers.Seatbelt {
		mechanisms = []string{"Seatbelt"}
	}
	if layers.Namespaces {
		mechanisms = append(mechanisms, "namespaces")
	}
	if layers.PrivateNetwork {
		mechanisms = append(mechanisms, "a network filter")
	}
	description := "enforced by " + strings.Join(mechanisms, ", ")
	if gaps := layers.ListGaps(); len(gaps) > 0 {
		description += "; not restricted: " + strings.Join(gaps, ", ")
	}
	return description
}

// hostRestrictions are the known reasons for which a machine refuses user namespaces.
type hostRestrictions struct {
	// disablingSysctl is the NAME=VALUE setting that would enable user namespaces, if a sysctl disables them.
	disablingSysctl string
	isContainer     bool
	// appArmorExecutable is the path of this binary, if AppArmor restricts its user namespaces.
	appArmorExecutable string
}

func readHostRestrictions() hostRestrictions {
	readSysctl := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/"))
		return strings.TrimSpace(string(value))
	}
	var restrictions hostRestrictions
	for name, enablingValue := range map[string]string{"user.max_user_namespaces": "16384", "kernel.unprivileged_userns_clone": "1"} {
		if readSysctl(name) == "0" {
			restrictions.disablingSysctl = name + "=" + enablingValue
		}
	}
	for _, marker := range []string{"/.dockerenv", "/run/.containerenv"} {
		if _, err := os.Stat(marker); err == nil {
			restrictions.isContainer = true
		}
	}
	if readSysctl("kernel.apparmor_restrict_unprivileged_userns") == "1" {
		restrictions.appArmorExecutable, _ = os.Executable()
	}
	return restrictions
}

// explainMissingNamespaces returns the cause and the remedy, on several lines.
func explainMissingNamespaces(cause error, host hostRestrictions) string {
	explanation := "The sandbox runs without namespaces: " + text.SingleLine(cause.Error(), 500) + ".\n"
	switch {
	case errors.Is(cause, sandbox.ErrForeignOwner):
		return explanation + "To get them, run Nightlane as the user who owns that directory."
	case host.disablingSysctl != "":
		return explanation + "To get them, run this command, and add the setting to a file in /etc/sysctl.d:\n\n" +
			"sudo sysctl " + host.disablingSysctl
	case host.isContainer:
		return explanation + "This container refuses them. To get them, run Nightlane outside it, or in a container that may create user namespaces and mount /proc."
	case host.appArmorExecutable != "":
		return explanation + "AppArmor restricts them. To get them, save this profile as /etc/apparmor.d/nightlane-local,\n" +
			"and run: sudo apparmor_parser --replace /etc/apparmor.d/nightlane-local\n\n" + buildAppArmorProfile(host.appArmorExecutable)
	}
	return explanation + "To get them, allow unprivileged user namespaces on this machine, and do not run Nightlane inside another sandbox."
}

// buildAppArmorProfile returns a profile for executable, whose name differs from that of the packaged profile.
func buildAppArmorProfile(executable string) string {
	var pattern strings.Builder
	for _, character := range []byte(executable) {
		if character < ' ' || character > '~' || strings.IndexByte(`"\*?[]{}^@`, character) >= 0 {
			fmt.Fprintf(&pattern, `\x%02x`, character)
		} else {
			pattern.WriteByte(character)
		}
	}
	return strings.TrimSpace(strings.Replace(packagedProfile, "nightlane /usr/bin/nightlane", `nightlane-local "`+pattern.String()+`"`, 1))
}
