package main_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/tui/tuitest"
)

// hasAlignedBorders reports whether every bordered line of text is width columns wide and ends in a border character.
func hasAlignedBorders(text string, width int) bool {
	framed := 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		if strings.IndexAny(line, "╭│╰") != 0 {
			continue
		}
		framed++
		if ansi.StringWidth(line) != width || !regexp.MustCompile(`[╮│╯]$`).MatchString(line) {
			return false
		}
	}
	return framed > 0
}

func TestFault44_WideCharactersFitSmallScreen(t *testing.T) {
	env := newParallelEnv(t, `emit_message "`+strings.Repeat("读取配置文件", 30)+`"; wait_at_barrier work`)
	env.StartLane(strings.Repeat("整理解析器的错误信息", 8))
	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch("读取配置文件")
	// waitForLayout waits for aligned borders and for the cursor to be directly after typed.
	waitForLayout := func(width int, typed string) {
		t.Helper()
		screen.WaitForMatch(typed)
		screen.WaitUntil("aligned borders, and the cursor after "+typed, func(text string) bool {
			x, y, shown := screen.Cursor()
			lines := strings.Split(text, "\n")
			return shown && hasAlignedBorders(text, width) && y < len(lines) && strings.HasSuffix(ansi.Truncate(lines[y], x, ""), typed)
		})
	}
	goal := strings.Repeat("把文档翻译成中文，", 6) + "别动代码"
	screen.Type("n", goal)
	waitForLayout(120, "码")
	screen.Resize(40, 10)
	waitForLayout(40, "码")
	screen.Type("了", tuitest.Tab, strings.Repeat("全部通过", 5)+"为止")
	waitForLayout(40, "为止")
	screen.Resize(120, 40)
	waitForLayout(120, "为止")
	screen.WaitForMatch(`Goal[^\n]*\n[^\n]*把文档翻译成中文`, "Done when +"+strings.Repeat("全部通过", 5))
	screen.Type(tuitest.Enter, tuitest.Enter)
	env.WaitUntil("the second lane's brief contains the goal", func() bool { return strings.Contains(env.ReadBrief("2", 1), goal+"了") })
	screen.WaitForMatch("has started")
	screen.Type("s", "先看测试")
	waitForLayout(120, "先看测试")
	screen.Resize(40, 10)
	waitForLayout(40, "先看测试")
	screen.Resize(120, 40)
	waitForLayout(120, "先看测试")
	screen.Type(tuitest.Esc, "q")
	if code := screen.WaitForExit(); code != 0 || !screen.IsRestored() || strings.Contains(screen.Text(), "│") {
		t.Errorf("exit %d, terminal restored: %t\n%s", code, screen.IsRestored(), screen.Text())
	}
}
