# Records docs/demo.gif. With nightlane on your PATH, run: vhs demo.tape
Output docs/demo.gif
Require nightlane

Set Shell bash
Set FontFamily "JetBrains Mono"
Set FontSize 13
Set LetterSpacing 0
Set Width 1000
Set Height 590
Set Padding 16
Set Framerate 5
Set CursorBlink false
Set TypingSpeed 70ms
Set WaitTimeout 60s
Set Theme { "background": "#16161E", "foreground": "#DCDEEB", "cursor": "#A78BFA" }
Env LANG "C.UTF-8"
Env COLORTERM "truecolor"

Hide
Type "nightlane demo --speed 3"
Enter
Wait+Screen /Iteration 2/
Show

# The agent claims that all tests pass. The verify command fails, and a repair iteration fixes the failure.
Wait+Screen /Iteration 3 repair/
Sleep 2s

# Show the output of all four lanes.
Type "w"
Sleep 2.5s
Type "w"

# Answer the question of the lane that is waiting.
Type "a"
Sleep 1.5s
Down
Sleep 0.6s
Enter
Hide
Wait+Screen /4 done/

# Review the first lane, and pick its three commits. The last commit conflicts with main.
Type "1gr"
Sleep 1s
Show
Sleep 1.5s
Type@400ms " j j "
Sleep 2s
Type "L"
Sleep 1.5s
Enter
Wait+Screen /theirs: the lane/
Sleep 2.5s

# The agent resolves the conflict. The branch main moves only after the result is verified.
Type "a"
Wait+Screen /has not moved yet/
Sleep 2.5s
Enter
Wait+Screen /landed 3/
Sleep 3s

Hide
Type "q"
Wait+Screen /are gone/
