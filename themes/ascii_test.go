package themes

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestToASCII_KeepsLettersAndWidths(t *testing.T) {
	if actual, expected := ToASCII("╭─ \x1b[1m▌ café 别动。 €5 · ↑ █▁ ◆…\x1b[m ┓"), "+- \x1b[1m> café 别动。 €5 - ^ #_ *.\x1b[m +"; actual != expected {
		t.Errorf("ToASCII = %q, expected %q", actual, expected)
	}
	for r := rune(0xA0); r < 0x3100; r++ {
		if s := string(r); ansi.StringWidth(ToASCII(s)) != ansi.StringWidth(s) {
			t.Errorf("ToASCII changes the width of %q", s)
		}
	}
}

func TestUseASCII_FollowsSettingAndLocale(t *testing.T) {
	for _, c := range []struct {
		setting, all, lang string
		expected           bool
	}{
		{"auto", "", "en_GB.UTF-8", false}, {"auto", "", "zh_CN.utf8", false}, {"auto", "C", "en_GB.UTF-8", true},
		{"auto", "", "", true}, {"unicode", "C", "", false}, {"ascii", "", "C.UTF-8", true},
	} {
		env := map[string]string{"LC_ALL": c.all, "LANG": c.lang}
		if actual := UseASCII(c.setting, func(name string) string { return env[name] }); actual != c.expected {
			t.Errorf("%+v: UseASCII = %t", c, actual)
		}
	}
}
