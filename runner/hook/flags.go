package hook

import (
	"slices"
	"strings"
)

// flagSet maps the letter or long name of each flag of a command to its value.
type flagSet map[string]string

// lookupValue returns the value of the first of names that is set.
func (f flagSet) lookupValue(names ...string) (value string, ok bool) {
	for _, name := range names {
		if value, ok := f[name]; ok {
			return value, true
		}
	}
	return "", false
}

func (f flagSet) hasAny(names ...string) bool {
	_, ok := f.lookupValue(names...)
	return ok
}

// parseArgs splits args into flags and operands in the style of getopt_long. valueFlags names the flags that take a value.
func parseArgs(args []string, valueFlags ...string) (flags flagSet, operands []string) {
	flags = flagSet{}
	for i := 0; i < len(args); i++ {
		// setFlag consumes the next argument if the flag takes a value and none is attached.
		setFlag := func(name, value string) {
			if value == "" && slices.Contains(valueFlags, name) && i+1 < len(args) {
				i++
				value = args[i]
			}
			flags[name] = value
		}
		switch arg := args[i]; {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case strings.HasPrefix(arg, "--"):
			name, value, _ := strings.Cut(arg[2:], "=")
			setFlag(name, value)
		case strings.HasPrefix(arg, "-"):
			for j := 1; j < len(arg); j++ {
				letter := arg[j : j+1]
				setFlag(letter, arg[j+1:])
				if slices.Contains(valueFlags, letter) {
					break
				}
			}
		case arg != "":
			operands = append(operands, arg)
		}
	}
	return flags, operands
}
