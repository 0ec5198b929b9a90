# The demo's project and the agent's script. script.go documents the keys.
# Every command is executed, and must require only sh and git.

initial_files:
  .nightlane/config.yaml: |
    verify: [sh test.sh]
    max_iterations: 10
  README.md: |
    # tally

    Adds up a file of expenses.
  expenses.csv: |
    2026-07-03,coffee,3.20
    2026-07-19,books,24.00
    2026-08-02,coffee,3.40
    2026-08-11,train,41.90
    2026-09-05,books,12.50
  tally: |
    # Usage: sh tally COMMAND < expenses.csv
    for part in lib/*.sh; do . "./$part"; done

    case $1 in
      total) total ;;
      only) only "$2" | total ;;
      *) echo "tally: unknown command: $1" >&2; exit 2 ;;
    esac
  lib/money.sh: |
    # cents turns 3.20 into 320.
    cents() {
      whole=${1%.*} part=${1#*.}
      echo $((whole * 100 + ${part#0}))
    }

    # money turns 320 into 3.20.
    money() {
      printf '%d.%02d\n' $(($1 / 100)) $(($1 % 100))
    }
  lib/report.sh: |
    total() {
      sum=0
      while IFS=, read -r date category amount; do
        sum=$((sum + $(cents "$amount")))
      done
      money "$sum"
    }

    only() {
      while IFS=, read -r date category amount; do
        if [ "$category" = "$1" ]; then echo "$date,$category,$amount"; fi
      done
    }
  test.sh: |
    # Usage: sh test.sh [FILE...]
    for part in lib/*.sh; do . "./$part"; done
    passed=0 failed=0

    expect() {
      if [ "$2" = "$3" ]; then
        passed=$((passed + 1))
      else
        failed=$((failed + 1))
        echo "FAIL $1: expected '$2', actual '$3'"
      fi
    }

    [ $# -gt 0 ] || set -- tests/*.sh
    for file; do . "./$file"; done
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ]
  tests/money.sh: |
    expect "cents" 320 "$(cents 3.20)"
    expect "money" 3.05 "$(money 305)"
  tests/report.sh: |
    expect "total" 85.00 "$(sh tally total < expenses.csv)"
    expect "one category" 6.60 "$(sh tally only coffee < expenses.csv)"

# The first lane's last commit conflicts with this change.
concurrent_changes:
  README.md: |
    # tally

    Adds up a file of expenses.
    It requires only sh.

lanes:
  # The agent runs only its new test and reports success. The verify gate fails, and a repair iteration fixes it.
  - goal: Add a monthly report
    accept: [Each month has its total, The README has the command]
    turns:
      - steps:
          - read: lib/report.sh
          - message: Dates start with the month, so a prefix match is enough. I will add the filter first, and the command next.
          - write: lib/month.sh
            new: |
              # month keeps the expenses of one month, such as 2026-08.
              month() {
                while read -r line; do
                  case $line in "$1"-*) echo "$line" ;; esac
                done
              }
          - write: tests/month.sh
            new: |
              expect "filter" 45.30 "$(month 2026-08 < expenses.csv | total)"
          - run: sh test.sh
        result:
          success: true
          summary: Filter expenses by month
          key_changes_made: ["`month` in `lib/month.sh` keeps the rows of one month"]
          key_learnings: ["Every file in `lib/` and `tests/` is loaded automatically"]
          next: Add the `month` command.
      - steps:
          - read: tally
          - edit: tally
            old: |2
                only) only "$2" | total ;;
            new: |2
                month) month "$2" | total ;;
          - write: tests/month_command.sh
            new: |
              expect "month" 27.20 "$(sh tally month 2026-07 < expenses.csv)"
          - run: sh test.sh tests/month_command.sh
          - message: The command works, and all tests pass.
        result:
          success: true
          summary: Add the month command
          next: Document it.
      - steps:
          - message: The verify gate failed. I ran only my own test, and missed that another command broke.
          - run: sh test.sh
          - run: git diff HEAD -- tally
          - reasoning: My edit replaced the line for `only` instead of adding one below it.
          - edit: tally
            old: |2
                total) total ;;
            new: |2
                total) total ;;
                only) only "$2" | total ;;
          - run: sh test.sh
        result:
          success: true
          summary: Add the month command
          key_changes_made: ["`tally month 2026-07` prints that month's total"]
          key_learnings: ["Run all of `sh test.sh`: one file can pass while others fail"]
          next: Document it.
      - steps:
          - read: README.md
          - edit: README.md
            old: |
              Adds up a file of expenses.
            new: |
              Adds up a file of expenses.
              For one month, run `sh tally month 2026-08 < expenses.csv`.
          - run: sh tally month 2026-08 < expenses.csv
          - run: sh test.sh
        result:
          success: true
          summary: Document the month command
          done: true

  # A test reproduces each bug before the fix.
  - goal: Fix wrong cents
    accept: [Cents add up, A test covers it]
    turns:
      - steps:
          - read: lib/money.sh
          - reasoning: An amount with one decimal, such as 12.5, would be read as 12.05.
          - write: tests/decimals.sh
            new: |
              expect "one decimal" 1250 "$(cents 12.5)"
          - run: sh test.sh
          - message: That reproduces the bug. The decimals need padding to two digits.
          - edit: lib/money.sh
            old: |2
                echo $((whole * 100 + ${part#0}))
            new: |2
                case $part in ?) part=${part}0 ;; esac
                echo $((whole * 100 + ${part#0}))
          - run: sh test.sh
        result:
          success: true
          summary: Read 12.5 as 12.50, not 12.05
          key_changes_made: ["`cents` pads a single decimal"]
          key_learnings: ["Shell arithmetic treats a leading zero as octal, so `cents` strips it"]
          next: Amounts with no decimals look wrong too.
      - steps:
          - write: tests/whole.sh
            new: |
              expect "no decimals" 700 "$(cents 7)"
          - run: sh test.sh
          - edit: lib/money.sh
            old: |2
                whole=${1%.*} part=${1#*.}
            new: |2
                case $1 in *.*) ;; *) set -- "$1.00" ;; esac
                whole=${1%.*} part=${1#*.}
          - run: sh test.sh
          - message: Whole amounts and single decimals are both right now.
        result:
          success: true
          summary: Accept amounts without decimals
          done: true

  # A failed approach is shelved and rolled back, and the next iteration reads its learnings.
  - goal: Speed up totals
    accept: [Totals are as before]
    review_notes: No test would detect a performance regression.
    turns:
      - steps:
          - read: lib/report.sh
          - reasoning: Caching the last total would avoid the sum entirely.
          - edit: lib/report.sh
            old: |2
                money "$sum"
            new: |2
                money "$sum" > .total
                read -r cached < .total && echo "$cached"
          - edit: lib/report.sh
            old: |2
                sum=0
            new: |2
                if [ -f .total ]; then read -r cached < .total; echo "$cached"; return; fi
                sum=0
          - run: sh test.sh
          - message: The input is a pipe, so there is nothing to key a cache on. This approach cannot work.
        result:
          success: false
          summary: A cache gives stale totals for piped input
          key_learnings: ["Do not cache: `total` reads a pipe", "The real cost is one subshell for each row"]
      - steps:
          - message: The notes rule out a cache, and point at the subshell for each row.
          - read: lib/money.sh
          - edit: lib/report.sh
            old: |2
                  sum=$((sum + $(cents "$amount")))
            new: |2
                  part=${amount#*.}
                  sum=$((sum + ${amount%.*} * 100 + ${part#0}))
          - run: sh test.sh
        result:
          success: true
          summary: Add up rows without a subshell each
          key_changes_made: ["`total` does its arithmetic in place"]
          next: Check it on a large file.
      - steps:
          - write: tests/large.sh
            new: |
              rows() {
                n=0
                while [ $((n += 1)) -le 2000 ]; do echo 2026-01-01,coffee,1.05; done
              }
              expect "2000 rows" 2100.00 "$(rows | total)"
          - run: sh test.sh
        result:
          success: true
          summary: Test totals on 2,000 rows
          done: true

  # A blocking question pauses only this lane, and the answer selects the file that it writes.
  - goal: Write the manual
    turns:
      - steps:
          - read: tally
          - run: sh tally only books < expenses.csv
          - write: docs/commands.md
            new: |
              # Commands

              | Command | Prints |
              | --- | --- |
              | `total` | the sum of all expenses |
              | `only CATEGORY` | the sum of one category |
        result:
          success: true
          summary: List the commands
          next: Describe the file format.
          question:
            text: Where should the file format be described?
            options: ["On a page of its own", "In the README"]
            recommended: A
            blocking: true
      - steps:
          - read: expenses.csv
          - option: B
            edit: README.md
            old: |
              # tally
            new: |
              # tally

              The input has one expense a line, with no header: `date,category,amount`.
          - option: A
            write: docs/format.md
            new: |
              # The file

              One expense a line, with no header: `date,category,amount`.

                  2026-07-03,coffee,3.20
          - run: sh test.sh
        result:
          success: true
          summary: Describe the file format
          done: true
