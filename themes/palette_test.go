package themes

import (
	"math"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
)

func TestChoose_ResolvesSetting(t *testing.T) {
	for _, c := range []struct {
		setting     string
		noColor     bool
		dark, light string
	}{{"auto", false, "night", "day"}, {"ember", false, "ember", "ember"}, {"auto", true, "mono", "mono"}, {"paper", true, "mono", "mono"}} {
		choice, err := Choose(c.setting, c.noColor)
		if err != nil {
			t.Fatal(err)
		}
		dark, light := choice.ForBackground(true).palette.name, choice.ForBackground(false).palette.name
		if dark != c.dark || light != c.light || choice.IsAdaptive() != (dark != light) {
			t.Errorf("%+v: dark = %s, light = %s, adaptive = %t", c, dark, light, choice.IsAdaptive())
		}
	}
	if _, err := Choose("nigth", true); err == nil || !strings.Contains(err.Error(), "auto, night, day") {
		t.Errorf("error = %v, expected a list of the valid names", err)
	}
}

func TestMonoTheme_MarksFocusWithBorder(t *testing.T) {
	if mono := themeByName("mono"); mono.Focused == mono.Border {
		t.Error("the focused border equals the unfocused border")
	}
}

// The ratio and its threshold are those of WCAG's level AA.
func TestPalettes_MeetContrastRatio(t *testing.T) {
	for name, background := range map[string]string{"night": "#1E1E1E", "ember": "#1E1E1E", "day": "#FFFFFF", "paper": "#FFFFFF"} {
		p := themeByName(name).palette
		for _, color := range []string{p.muted, p.accent, p.info, p.success, p.warning, p.failure} {
			a, b := relativeLuminance(color)+0.05, relativeLuminance(background)+0.05
			if ratio := max(a, b) / min(a, b); ratio < 4.5 {
				t.Errorf("%s: %s on %s has a contrast of %.1f", name, color, background, ratio)
			}
		}
	}
}

func relativeLuminance(hex string) float64 {
	linear := func(channel uint32) float64 { return math.Pow((float64(channel)/0xFFFF+0.055)/1.055, 2.4) }
	r, g, b, _ := lipgloss.Color(hex).RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}
